"""The encoder that runs on this machine's CPU."""

import asyncio
import hashlib
import json
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np
import structlog
from platformdirs import user_cache_path

from huoji.knowledge_base.encoders.base import BatchingEncoder, Encoder, Vectors

DEFAULT_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
PIECES_FILE, TOKENIZER_FILE, SETTINGS_FILE = "sentencepiece.bpe.model", "tokenizer.json", "encoder.json"
CONVERSION_TIMEOUT_SECONDS = 3600
BATCH_SIZE = 32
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
        return await asyncio.get_running_loop().run_in_executor(self._thread, self._encode, texts)

    def _encode(self, texts: list[str]) -> Vectors:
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
        source, name = await asyncio.to_thread(_identify, model)
        folder = (cache_dir or user_cache_path("huoji")) / "encoders" / name.replace("/", "--")
        if not folder.exists():
            await _convert(source, folder)
        loaded = await asyncio.to_thread(LocalModel, folder)
    except (OSError, RuntimeError, ValueError) as failure:
        log.warning(
            "The encoder could not be loaded, so search uses keywords alone. Set HF_ENDPOINT to a mirror "
            "of the Hugging Face hub, or HUOJI_ENCODER to a folder that holds the model.",
            model=model,
            reason=str(failure) or type(failure).__name__,
        )
        return None
    return BatchingEncoder(name, loaded.encode, BATCH_SIZE)


def _identify(model: str) -> tuple[str, str]:
    """Where the model comes from, and a name that changes when a folder's weights do."""
    folder = Path(model).expanduser()
    if not folder.is_dir():
        return model, model
    stamp = (folder / "model.safetensors").stat()
    version = hashlib.sha256(f"{stamp.st_size} {stamp.st_mtime}".encode()).hexdigest()[:12]
    return str(folder.resolve()), f"{folder.resolve().name}-{version}"


async def _convert(source: str, folder: Path) -> None:
    log.info("Preparing the encoder. This happens once; the default is a download of 480 MB.", model=source)
    folder.parent.mkdir(parents=True, exist_ok=True)
    arguments = ("-P", "-m", "huoji.knowledge_base.encoders.convert", source, str(folder))
    process = await asyncio.create_subprocess_exec(
        sys.executable, *arguments, stdin=asyncio.subprocess.DEVNULL, stdout=asyncio.subprocess.PIPE
    )
    try:
        reason, _ = await asyncio.wait_for(process.communicate(), CONVERSION_TIMEOUT_SECONDS)
    finally:
        with suppress(ProcessLookupError):
            process.kill()
    if process.returncode:
        raise RuntimeError(
            reason.decode(errors="replace").strip() or f"the conversion ended with {process.returncode}"
        )
