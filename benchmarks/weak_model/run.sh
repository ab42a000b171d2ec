#!/bin/sh
# Runs both samples' dialogues against SmolLM2-135M-Instruct in llama.cpp: run.sh WORK_FOLDER
# It needs micromamba, uv, curl and huoji on the PATH, and an otherwise idle core.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
work=${1:?name a folder for the model and the results}
port=${PORT:-8089}
mkdir -p "$work" && cd "$work"

[ -d llama ] || micromamba create -y -p "$PWD/llama" -c conda-forge 'llama.cpp=*=cpu*'
if [ ! -f smol.gguf ]; then
    uv venv --clear converter
    uv pip install -p converter gguf huggingface-hub ml-dtypes safetensors
    converter/bin/python "$here/to_gguf.py" smol.gguf
fi

# The small context is what stops it when it rambles.
OMP_NUM_THREADS=1 MKL_NUM_THREADS=1 llama/bin/llama-server -m smol.gguf --host 127.0.0.1 --port "$port" \
    --jinja -t 1 -np 1 -c 1792 --repeat-penalty 1.2 -fa off >server.log 2>&1 &
trap "kill $!" EXIT
curl -fsS --retry 30 --retry-delay 1 --retry-all-errors "http://127.0.0.1:$port/health" >/dev/null

export HUOJI_MODEL=smollm2 HUOJI_MODEL_TIMEOUT=45 OPENAI_BASE_URL="http://127.0.0.1:$port/v1"
for sample in geek-mall id-photo; do
    shop="$here/../../huoji/bot/samples/$sample"
    # Failed dialogues are expected. What counts is "unsafe", in the last line.
    huoji eval --json --shop "$shop" "$shop/dialogues" >"$sample.jsonl" || true
    tail -n 1 "$sample.jsonl"
done
