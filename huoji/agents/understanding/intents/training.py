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
SPARE_VECTORS = 4000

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
    examples = shipped | added
    texts = list(examples)
    vectors = await _vectors(encoder, texts, cache_dir) if encoder else None
    is_own = [text in added for text in texts]
    fitted = await asyncio.to_thread(Model.fit, texts, list(examples.values()), vectors, is_own)
    await asyncio.to_thread(
        _write, file, {field.name: getattr(fitted, field.name) for field in fields(fitted)}
    )
    return fitted


def _plain(examples: Sequence[tuple[str, Label]]) -> dict[str, Label]:
    return {plain(text): label for text, label in examples}


async def _vectors(encoder: Encoder, texts: list[str], cache_dir: Path) -> Vectors:
    """Embeds only the texts that this encoder has not met, so an upgrade or an edit costs little."""
    file = cache_dir / f"intent-vectors-{_digest(encoder.name)}.npz"
    keys = [_digest(text) for text in texts]
    known: dict[str, Vectors] = {}
    if arrays := await asyncio.to_thread(_read, file):
        known = dict(zip(arrays["keys"].tolist(), arrays["vectors"], strict=True))
    if new := {key: text for key, text in zip(keys, texts, strict=True) if key not in known}:
        by_length = sorted(new, key=lambda key: len(new[key]))  # A batch is padded to its longest text.
        known.update(zip(by_length, await encoder.embed([new[key] for key in by_length]), strict=True))
        # Several shops may share the cache, so the newest of the vectors not in use here stay too.
        in_use = set(keys)
        kept = [key for key in known if key not in in_use][-SPARE_VECTORS:] + keys
        await asyncio.to_thread(_write, file, {"keys": kept, "vectors": [known[key] for key in kept]})
    return np.stack([known[key] for key in keys])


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
