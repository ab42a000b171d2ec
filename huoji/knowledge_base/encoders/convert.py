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
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from huoji.knowledge_base.encoders.checksums import is_intact, write_checksums
from huoji.knowledge_base.encoders.download import differs_from_hub, download
from huoji.knowledge_base.encoders.local import PIECES_FILE, SETTINGS_FILE, TOKENIZER_FILE

_WEIGHTS = "model.safetensors"
_POOLING, _LIMITS = "1_Pooling/config.json", "sentence_bert_config.json"
_NEEDED = ["config.json", _WEIGHTS, TOKENIZER_FILE, _POOLING, _LIMITS]


class UnsuitableModel(ValueError):
    """A model that no second download would mend."""


def convert(model: str, target: Path) -> None:
    with FileLock(f"{target}.lock"):
        if is_intact(target):
            return
        draft = Path(f"{target}.draft")
        if Path(model).is_absolute():
            _write(model, Path(model), draft)
        else:
            _write_from_hub(model, draft)
        write_checksums(draft)
        shutil.rmtree(target, ignore_errors=True)
        target.unlink(missing_ok=True)
        draft.rename(target)


def _write_from_hub(model: str, target: Path) -> None:
    """The hub's own cache can be damaged too, and is then downloaded once more."""
    names = [*_NEEDED, PIECES_FILE]
    source = download(model, names)
    if not any(differs_from_hub(model, source / name) for name in (_WEIGHTS, TOKENIZER_FILE, PIECES_FILE)):
        try:
            return _write(model, source, target)
        except Exception as failure:
            if isinstance(failure, UnsuitableModel | OSError | MemoryError):
                raise
    return _write(model, download(model, names, afresh=True), target)


def _write(model: str, source: Path, target: Path) -> None:
    if missing := [name for name in _NEEDED if not (source / name).is_file()]:
        raise UnsuitableModel(f"{model} has no {', '.join(missing)}")
    shutil.rmtree(target, ignore_errors=True)
    target.mkdir()
    config, pooling, limits = (
        json.loads((source / name).read_bytes()) for name in ("config.json", _POOLING, _LIMITS)
    )
    if (config["model_type"], config["hidden_act"]) != ("bert", "gelu"):
        raise UnsuitableModel(f"only BERT models are supported, and this is {config['model_type']}")
    spec = _specification(config, load_file(source / _WEIGHTS))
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
