"""Turn a sentence-transformers BERT model into int8 weights for CTranslate2, without PyTorch.

Run as a program (`MODEL TARGET`), so that the gigabyte which this takes goes back to the system.
"""

import json
import shutil
import sys
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2 import specs
from ctranslate2.specs import common_spec
from filelock import FileLock
from huggingface_hub import get_hf_file_metadata, hf_hub_url, snapshot_download
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from huoji.knowledge_base.encoders.local import PIECES_FILE, SETTINGS_FILE, TOKENIZER_FILE

HUB_TIMEOUT_SECONDS = 8
_POOLING, _LIMITS = "1_Pooling/config.json", "sentence_bert_config.json"
_NEEDED = ["config.json", "model.safetensors", TOKENIZER_FILE, _POOLING, _LIMITS]


def convert(model: str, target: Path) -> None:
    with FileLock(f"{target}.lock"):
        if target.exists():
            return
        source = Path(model) if Path(model).is_absolute() else _download(model)
        if missing := [name for name in _NEEDED if not (source / name).is_file()]:
            raise ValueError(f"{model} has no {', '.join(missing)}")
        draft = Path(f"{target}.draft")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        _write(source, draft)
        draft.rename(target)


def _download(model: str) -> Path:
    # A download retries for minutes where the hub is blocked; this gives up at once.
    get_hf_file_metadata(hf_hub_url(model, "config.json"), timeout=HUB_TIMEOUT_SECONDS)
    return Path(snapshot_download(model, allow_patterns=[*_NEEDED, PIECES_FILE]))


def _write(source: Path, target: Path) -> None:
    config, pooling, limits = (
        json.loads((source / name).read_bytes()) for name in ("config.json", _POOLING, _LIMITS)
    )
    if (config["model_type"], config["hidden_act"]) != ("bert", "gelu"):
        raise ValueError(f"only BERT models are supported, and this is {config['model_type']}")
    spec = _specification(config, load_file(source / "model.safetensors"))
    tokenizer = Tokenizer.from_file(str(source / TOKENIZER_FILE))
    tokens = [tokenizer.id_to_token(n) or f"<unused_{n}>" for n in range(config["vocab_size"])]
    spec.register_vocabulary(tokens)
    spec.config.unk_token = "<unk>" if "<unk>" in tokens else "[UNK]"
    spec.config.layer_norm_epsilon = config["layer_norm_eps"]
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(target))
    # For the default model's 250,000 pieces, SentencePiece needs 200 MB less than tokenizers.
    kept = PIECES_FILE if (source / PIECES_FILE).exists() else TOKENIZER_FILE
    shutil.copyfile(source / kept, target / kept)
    settings = {"first_token": pooling["pooling_mode_cls_token"], "max_tokens": limits["max_seq_length"]}
    (target / SETTINGS_FILE).write_text(json.dumps(settings))


def _specification(config: dict[str, Any], weights: dict[str, Any]) -> Any:
    def fill(part: Any, *names: str, fields: tuple[str, str] = ("weight", "bias")) -> None:
        for field, kind in zip(fields, ("weight", "bias"), strict=True):
            setattr(part, field, np.concatenate([weights[f"{name}.{kind}"] for name in names]))

    norm = ("gamma", "beta")
    encoder = specs.TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=common_spec.Activation.GELU,
        layernorm_embedding=True,
        num_source_embeddings=2,
        embeddings_merge=common_spec.EmbeddingsMerge.ADD,
    )
    encoder.scale_embeddings = False
    encoder.embeddings[0].weight = weights["embeddings.word_embeddings.weight"]
    encoder.embeddings[1].weight = weights["embeddings.token_type_embeddings.weight"]
    encoder.position_encodings.encodings = weights["embeddings.position_embeddings.weight"]
    fill(encoder.layernorm_embedding, "embeddings.LayerNorm", fields=norm)
    for number, layer in enumerate(encoder.layer):
        at, attention = f"encoder.layer.{number}", layer.self_attention
        fill(attention.linear[0], *(f"{at}.attention.self.{part}" for part in ("query", "key", "value")))
        fill(attention.linear[1], f"{at}.attention.output.dense")
        fill(attention.layer_norm, f"{at}.attention.output.LayerNorm", fields=norm)
        fill(layer.ffn.linear_0, f"{at}.intermediate.dense")
        fill(layer.ffn.linear_1, f"{at}.output.dense")
        fill(layer.ffn.layer_norm, f"{at}.output.LayerNorm", fields=norm)
    return specs.TransformerEncoderModelSpec(encoder)


if __name__ == "__main__":
    try:
        convert(sys.argv[1], Path(sys.argv[2]))
    except Exception as failure:
        print(f"{type(failure).__name__}: {failure}")
        sys.exit(1)
