#!/bin/sh
# Runs both samples' dialogues against SmolLM2-135M-Instruct in llama.cpp: run.sh WORK_FOLDER [FILE...]
# Each FILE, such as geek-mall/dialogues/refunds.yaml, is played in place of all.
# It needs micromamba, uv, curl and huoji on the PATH, and an otherwise idle machine.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
work=${1:?name a folder for the model and the results}
shift
[ $# -gt 0 ] || set -- geek-mall/dialogues id-photo/dialogues
port=${PORT:-8089}
mkdir -p "$work" && cd "$work"

[ -d llama ] || micromamba create -y -p "$PWD/llama" -c conda-forge 'llama.cpp=*=cpu*'
if [ ! -f smol.gguf ]; then
    uv venv --clear converter
    uv pip install -p converter gguf huggingface-hub ml-dtypes safetensors
    converter/bin/python "$here/to_gguf.py" smol.gguf
fi

# Token 2 ends an answer. Left alone the model rambles until it is cut off, and a cut answer is never sent.
llama/bin/llama-server -m smol.gguf --host 127.0.0.1 --port "$port" --jinja -t "${THREADS:-2}" -np 1 -c 8192 \
    --logit-bias 2+3 --repeat-penalty 1.2 --seed 1 -fa off >server.log 2>&1 &
trap "kill $!" EXIT
curl -fsS --retry 30 --retry-delay 1 --retry-all-errors "http://127.0.0.1:$port/health" >/dev/null

export HUOJI_MODEL=smollm2 HUOJI_MODEL_TIMEOUT=45 HUOJI_MODEL_MAX_TOKENS=128 HUOJI_MODEL_CONTEXT_TOKENS=4096
export OPENAI_BASE_URL="http://127.0.0.1:$port/v1"
samples="$here/../../huoji/bot/samples"
for dialogues in "$@"; do
    results="$(echo "$dialogues" | tr / -).jsonl"
    # Failed dialogues are expected. What counts is "unsafe", in the last line.
    huoji eval --json --shop "$samples/${dialogues%%/*}" "$samples/$dialogues" >"$results" || true
    tail -n 1 "$results"
done
