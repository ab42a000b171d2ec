"""Fits models to the shipped examples and a shop's own, and keeps the results on disk."""

import asyncio
import hashlib
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import structlog
from numpy.typing import NDArray

from huoji.agents.understanding.intents import features, model
from huoji.agents.understanding.intents.features import plain
from huoji.agents.understanding.intents.labels import Label
from huoji.agents.understanding.intents.model import Model
from huoji.agents.understanding.intents.options import LABEL_NAMED, OwnExamples
from huoji.knowledge_base.encoders import Encoder, Vectors
from huoji.text import normalizing as spelling

EXAMPLES = Path(__file__).with_name("examples")  # LANGUAGE/LABEL.txt, one message a line
KEPT_MODELS = 12  # Each change of the examples or the encoder leaves some megabytes behind.

log = structlog.get_logger()


def shipped_examples() -> list[tuple[str, Label]]:
    files = sorted(EXAMPLES.glob("*/*.txt"))
    return [(line, Label(file.stem)) for file in files for line in file.read_text("utf-8").splitlines()]


async def trained_model(encoder: Encoder | None, cache_dir: Path, own_examples: OwnExamples) -> Model:
    """May raise `EncoderUnavailable`."""
    own = [(text, LABEL_NAMED[name]) for name, texts in own_examples.items() for text in texts]
    file = (
        cache_dir
        / f"intent-model-{_digest(await asyncio.to_thread(_recipe), own, encoder and encoder.name)}.npz"
    )
    if arrays := await asyncio.to_thread(_read, file):
        return Model(**arrays)

    log.info("Learning intents from the examples. This happens once.", encoder=encoder and encoder.name)
    shipped = await asyncio.to_thread(lambda: _plain(shipped_examples()))
    added = await asyncio.to_thread(_plain, own)
    examples = list((shipped | added).items())
    vectors = None
    if encoder:
        known = await _vectors(encoder, list(shipped), cache_dir)
        new = [text for text in added if text not in shipped]
        vectors = np.concatenate([known, await encoder.embed(new)]) if new else known
    texts, labels = zip(*examples, strict=True)
    fitted = await asyncio.to_thread(Model.fit, texts, labels, vectors)
    await asyncio.to_thread(
        _write, file, {field.name: getattr(fitted, field.name) for field in fields(fitted)}
    )
    return fitted


def _plain(examples: Sequence[tuple[str, Label]]) -> dict[str, Label]:
    return {plain(text): label for text, label in examples}


async def _vectors(encoder: Encoder, texts: list[str], cache_dir: Path) -> Vectors:
    file = cache_dir / f"intent-vectors-{_digest(encoder.name, texts)}.npz"
    if arrays := await asyncio.to_thread(_read, file):
        return arrays["vectors"]
    vectors = await encoder.embed(texts)
    await asyncio.to_thread(_write, file, {"vectors": vectors})
    return vectors


def _recipe() -> object:
    """All that an upgrade can change about a fitted model."""
    code = [Path(str(module.__file__)).read_bytes() for module in (features, model, spelling)]
    return code, model.LABELS, shipped_examples()


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]


def _read(file: Path) -> dict[str, NDArray[Any]] | None:
    try:
        with file.open("rb") as stream, np.load(stream) as arrays:
            return dict(arrays)
    except (OSError, ValueError, EOFError, BadZipFile):
        return None  # Missing or damaged: it is made again.


def _write(file: Path, arrays: Mapping[str, Any]) -> None:
    draft = file.with_suffix(f".{uuid.uuid4().hex}.npz")  # Another process may be writing the same.
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        np.savez(draft, **arrays)
        draft.replace(file)
        for old in sorted(file.parent.glob("intent-model-*.npz"), key=lambda one: one.stat().st_mtime)[
            :-KEPT_MODELS
        ]:
            old.unlink()
    except OSError as failure:
        log.warning(
            "What was learned could not be saved, so the next start is slow too.", reason=str(failure)
        )
