"""The encoder that runs on this machine's CPU."""

import asyncio
import hashlib
import json
import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np
import structlog
from platformdirs import user_cache_path

from huoji.knowledge_base.encoders.base import BatchingEncoder, Encoder, EncoderUnavailable, Vectors
from huoji.knowledge_base.encoders.checksums import has_checksums, is_intact, write_checksums
from huoji.knowledge_base.progress import Progress

DEFAULT_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
PIECES_FILE, TOKENIZER_FILE, SETTINGS_FILE = "sentencepiece.bpe.model", "tokenizer.json", "encoder.json"
CONVERSION_TIMEOUT_SECONDS = 3600
PROGRESS_PREFIX = "megabytes"
BATCH_SIZE = 32
BATCH_BYTES = 600  # A customer's message waits for at most this much of a document.
TOKENS_A_PASS = 512

log = structlog.get_logger()


class LocalModel:
    def __init__(self, folder: Path) -> None:
        import ctranslate2

        settings = json.loads((folder / SETTINGS_FILE).read_bytes())
        self._first_token_only = settings["first_token"]
        self._tokenize = _tokenizer(folder, settings["max_tokens"])
        # One thread: more gain little on short texts, and spin on the core that the bot needs.
        self._network = ctranslate2.Encoder(str(folder), compute_type="auto", intra_threads=1)
        self._thread = ThreadPoolExecutor(1, "encoder")

    async def encode(self, texts: list[str]) -> Vectors:
        return await asyncio.get_running_loop().run_in_executor(self._thread, self.encode_now, texts)

    def encode_now(self, texts: list[str]) -> Vectors:
        tokens = [self._tokenize(text) for text in texts]
        longest_first = sorted(range(len(texts)), key=lambda n: -len(tokens[n]))
        rows = {}
        while longest_first:  # Texts of like length go together: padding costs as much as text.
            count = max(1, TOKENS_A_PASS // len(tokens[longest_first[0]]))
            batch, longest_first = longest_first[:count], longest_first[count:]
            output = self._network.forward_batch([tokens[n] for n in batch])
            for n, states in zip(batch, np.asarray(output.last_hidden_state), strict=True):
                rows[n] = states[: 1 if self._first_token_only else len(tokens[n])].mean(axis=0)
        return np.stack([rows[n] for n in range(len(texts))])


def _tokenizer(folder: Path, max_tokens: int) -> Callable[[str], list[str]]:
    if (folder / PIECES_FILE).exists():
        from sentencepiece import SentencePieceProcessor

        pieces = SentencePieceProcessor(model_proto=(folder / PIECES_FILE).read_bytes())
        return lambda text: ["<s>", *pieces.encode(text, out_type=str)[: max_tokens - 2], "</s>"]

    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(folder / TOKENIZER_FILE))
    tokenizer.no_padding()
    tokenizer.enable_truncation(max_tokens)
    return lambda text: tokenizer.encode(text).tokens


async def load_local_encoder(model: str = DEFAULT_MODEL, cache_dir: Path | None = None) -> Encoder | None:
    """`model` is a name on the Hugging Face hub, or a folder. None, with a warning, if it cannot be had."""
    try:
        return await prepare_local_encoder(model, cache_dir)
    except EncoderUnavailable as failure:
        warn_of_missing_encoder(model, failure)
        return None


async def prepare_local_encoder(
    model: str, cache_dir: Path | None, progress: Progress | None = None
) -> Encoder:
    """Converts the model if the cache lacks it or is damaged. Raises `EncoderUnavailable`."""
    try:
        source, name = await asyncio.to_thread(_identify, model)
        folder = (cache_dir or user_cache_path("huoji")) / "encoders" / name.replace("/", "--")
        if (loaded := await asyncio.to_thread(_cached, folder)) is None:
            await _convert(source, folder, progress)
            loaded = await asyncio.to_thread(LocalModel, folder)
    except Exception as failure:
        raise EncoderUnavailable(str(failure) or type(failure).__name__) from failure
    return BatchingEncoder(name, loaded.encode, BATCH_SIZE, BATCH_BYTES)


def warn_of_missing_encoder(model: str, failure: EncoderUnavailable, **details: object) -> None:
    log.warning(
        "The encoder could not be loaded, so search uses keywords alone. Set HF_ENDPOINT to a mirror "
        "of the Hugging Face hub, or HUOJI_ENCODER to a folder that holds the model.",
        model=model,
        reason=str(failure),
        **details,
    )


def _cached(folder: Path) -> LocalModel | None:
    if not folder.exists():
        return None
    if is_intact(folder):
        return LocalModel(folder)
    if not has_checksums(folder):  # An earlier release wrote none, so what loads is taken for whole.
        with suppress(Exception):
            loaded = LocalModel(folder)
            loaded.encode_now(["."])
            with suppress(OSError):
                write_checksums(folder)
            return loaded
    log.warning("The encoder's cache is damaged, and is made again.", folder=str(folder))
    return None


def _identify(model: str) -> tuple[str, str]:
    """Where the model comes from, and a name that changes when a folder's weights do."""
    folder = Path(model).expanduser()
    if not folder.is_dir():
        return model, model
    stamp = (folder / "model.safetensors").stat()
    version = hashlib.sha256(f"{stamp.st_size} {stamp.st_mtime}".encode()).hexdigest()[:12]
    return str(folder.resolve()), f"{folder.resolve().name}-{version}"


async def _convert(source: str, folder: Path, progress: Progress | None) -> None:
    log.info("Fetching the encoder. This happens once; the default is a download of 480 MB.", model=source)
    folder.parent.mkdir(parents=True, exist_ok=True)
    # A mirror passes on the hub's pointers into Xet storage, whose own servers are then out of reach.
    without_xet = {"HF_HUB_DISABLE_XET": "1"} if os.environ.get("HF_ENDPOINT") else {}
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", "huoji.knowledge_base.encoders.convert", source, str(folder)),
        stdin=asyncio.subprocess.DEVNULL,
        stdout=asyncio.subprocess.PIPE,
        env=without_xet | dict(os.environ),
    )
    assert process.stdout
    reason = ""
    try:
        async with asyncio.timeout(CONVERSION_TIMEOUT_SECONDS):
            async for line in process.stdout:
                match (text := line.decode(errors="replace")).split():
                    case [word, done, total] if word == PROGRESS_PREFIX:
                        if progress:
                            progress(int(done), int(total), "")
                    case _:
                        reason += text
            await process.wait()
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()
    if process.returncode:
        raise RuntimeError(reason.strip() or f"the conversion ended with {process.returncode}")
