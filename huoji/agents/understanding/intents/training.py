"""Fits models to the shipped examples and a shop's own, and keeps the results on disk."""

import asyncio
import hashlib
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
import structlog
from filelock import AsyncFileLock

from huoji.agents.understanding.intents import delexicalising, features, model
from huoji.agents.understanding.intents.delexicalising import Delexicaliser
from huoji.agents.understanding.intents.fitting import fit
from huoji.agents.understanding.intents.labels import Label
from huoji.agents.understanding.intents.model import Model
from huoji.agents.understanding.intents.options import LABEL_NAMED, OwnExamples
from huoji.agents.understanding.products.thesaurus import lines_of
from huoji.knowledge_base.array_cache import read_arrays, write_arrays
from huoji.knowledge_base.encoders import Encoder, Vectors
from huoji.knowledge_base.progress import Progress
from huoji.text import normalizing as spelling

EXAMPLES = Path(__file__).with_name("examples")  # LANGUAGE/LABEL.txt, one message a line
KEPT_MODELS = 12  # Each change of the examples or the encoder leaves some megabytes behind.
SPARE_VECTORS = 4000
EMBEDDED_AT_ONCE = 320
LOCK_SECONDS = 180

log = structlog.get_logger()


def shipped_examples() -> list[tuple[str, Label]]:
    files = sorted(EXAMPLES.glob("*/*.txt"))
    return [(line, Label(file.stem)) for file in files for line in file.read_text("utf-8").splitlines()]


async def trained_model(
    encoder: Encoder | None, cache_dir: Path, own_examples: OwnExamples, progress: Progress | None = None
) -> Model:
    """May raise `EncoderUnavailable`."""
    own = [(text, LABEL_NAMED[name]) for name, texts in own_examples.items() for text in texts]
    file = (
        cache_dir
        / f"intent-model-{_digest(await asyncio.to_thread(_recipe), own, encoder and encoder.name)}.npz"
    )
    names = [field.name for field in fields(Model)]
    if arrays := await asyncio.to_thread(read_arrays, file, names):
        return Model(**arrays)
    async with _one_process_at_a_time(cache_dir / f"intent-{_digest(encoder and encoder.name)}.lock"):
        if arrays := await asyncio.to_thread(read_arrays, file, names):
            return Model(**arrays)
        fitted = await _train(encoder, cache_dir, own, progress)
        await asyncio.to_thread(_write, file, {name: getattr(fitted, name) for name in names})
    return fitted


@asynccontextmanager
async def _one_process_at_a_time(lock: Path) -> AsyncIterator[None]:
    """The lock only saves work, so one that cannot be had, or is held for too long, is done without."""
    async with AsyncExitStack() as stack:
        with suppress(OSError):
            await stack.enter_async_context(AsyncFileLock(lock, timeout=LOCK_SECONDS))
        yield


async def _train(
    encoder: Encoder | None, cache_dir: Path, own: Sequence[tuple[str, Label]], progress: Progress | None
) -> Model:
    seen = await asyncio.to_thread(Delexicaliser, [text for text, _ in own])
    shipped = await asyncio.to_thread(lambda: {seen(text): label for text, label in shipped_examples()})
    added = await asyncio.to_thread(lambda: {seen(text): label for text, label in own})
    examples = shipped | added
    texts = list(examples)
    vectors = await _vectors(encoder, texts, cache_dir, progress) if encoder else None
    is_own = [text in added for text in texts]
    return await fit(texts, list(examples.values()), vectors, is_own)


async def _vectors(encoder: Encoder, texts: list[str], cache_dir: Path, progress: Progress | None) -> Vectors:
    """Embeds only the texts that this encoder has not met, so an upgrade or an edit costs little."""
    file = cache_dir / f"intent-vectors-{_digest(encoder.name)}.npz"
    keys = await asyncio.to_thread(lambda: [_digest(text) for text in texts])
    known: dict[str, Vectors] = {}
    if arrays := await asyncio.to_thread(read_arrays, file, ["keys", "vectors"]):
        known = dict(zip(arrays["keys"].tolist(), arrays["vectors"], strict=True))
    if new := {key: text for key, text in zip(keys, texts, strict=True) if key not in known}:
        by_length = sorted(new, key=lambda key: len(new[key]))  # A batch is padded to its longest text.
        for start in range(0, len(new), EMBEDDED_AT_ONCE):
            part = by_length[start : start + EMBEDDED_AT_ONCE]
            known.update(zip(part, await encoder.embed([new[key] for key in part]), strict=True))
            if progress:
                progress(start + len(part), len(new), "")
        # Several shops may share the cache, so the newest of the vectors not in use here stay too.
        in_use = set(keys)
        kept = [key for key in known if key not in in_use][-SPARE_VECTORS:] + keys
        await asyncio.to_thread(_write, file, {"keys": kept, "vectors": [known[key] for key in kept]})
    return np.stack([known[key] for key in keys])


def _recipe() -> object:
    """All that an upgrade can change about a fitted model."""
    code = [Path(str(module.__file__)).read_bytes() for module in (delexicalising, features, model, spelling)]
    return code, model.LABELS, shipped_examples(), lines_of("goods.txt")


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]


def _write(file: Path, arrays: Mapping[str, Any]) -> None:
    try:
        write_arrays(file, arrays)
        for old in sorted(file.parent.glob("intent-model-*.npz"), key=lambda one: one.stat().st_mtime)[
            :-KEPT_MODELS
        ]:
            old.unlink()
    except OSError as failure:
        log.warning(
            "What was learned could not be saved, so the next start is slow too.", reason=str(failure)
        )
