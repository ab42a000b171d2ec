"""The real encoder, loaded once a process (`await shared_encoder()`), and a tiny model to convert."""

import json
import os

import numpy as np
import pytest
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from huoji.knowledge_base.encoders import load_local_encoder

_loaded = []


async def shared_encoder():
    if not _loaded:
        _loaded.append(await load_local_encoder())
    if _loaded[0] is None:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up("the encoder could not be downloaded; set HF_ENDPOINT to a mirror")
    return _loaded[0]


def write_tiny_model(folder):
    vocabulary = {token: n for n, token in enumerate(["[UNK]", "[CLS]", "red", "blue"])}
    tokenizer = Tokenizer(models.WordPiece(vocabulary))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.TemplateProcessing("[CLS] $A", special_tokens=[("[CLS]", 1)])
    (folder / "1_Pooling").mkdir(parents=True)
    tokenizer.save(str(folder / "tokenizer.json"))
    config = {"model_type": "bert", "hidden_act": "gelu", "layer_norm_eps": 1e-12, "vocab_size": 16}
    for name, content in {
        "config.json": {**config, "num_hidden_layers": 1, "num_attention_heads": 2},
        "1_Pooling/config.json": {"pooling_mode_cls_token": True},
        "sentence_bert_config.json": {"max_seq_length": 16},
    }.items():
        (folder / name).write_text(json.dumps(content))
    attention = [
        f"attention.{part}"
        for part in ("self.query", "self.key", "self.value", "output.dense", "output.LayerNorm")
    ]
    parts = [
        f"encoder.layer.0.{part}"
        for part in (*attention, "intermediate.dense", "output.dense", "output.LayerNorm")
    ]
    parts += [
        f"embeddings.{part}"
        for part in ("word_embeddings", "token_type_embeddings", "position_embeddings", "LayerNorm")
    ]
    random = np.random.default_rng(0)
    weights = {f"{part}.weight": random.normal(size=16 if "Norm" in part else (16, 16)) for part in parts}
    weights |= {f"{part}.bias": np.zeros(16) for part in parts}
    save_file(
        {name: value.astype(np.float32) for name, value in weights.items()}, folder / "model.safetensors"
    )
