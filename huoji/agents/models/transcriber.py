"""Voice messages as text, through an OpenAI-compatible audio endpoint."""

import asyncio
from contextlib import suppress

import structlog

from huoji.agents.models.breaker import Breaker
from huoji.agents.models.endpoint import Endpoint, ModelUnavailable

log = structlog.get_logger()
# Providers go by the file name's ending, and a voice message has no name.
_ENDINGS = {
    "audio/aac": "m4a",
    "audio/amr": "amr",
    "audio/flac": "flac",
    "audio/mp4": "m4a",
    "audio/mpeg": "mp3",
    "audio/speex": "speex",
    "audio/wav": "wav",
    "audio/webm": "webm",
    "audio/x-m4a": "m4a",
    "audio/x-wav": "wav",
    "video/mp4": "mp4",
}
_AMR_TO_WAV = "ffmpeg -loglevel quiet -f amr -i pipe:0 -t 120 -ar 16000 -f wav pipe:1"


class Transcriber:
    def __init__(self, endpoint: Endpoint, *, timeout: float = 20) -> None:
        from huoji.agents.models.transport import Transport

        self._model = endpoint.model
        self._timeout = timeout
        self._breaker = Breaker()
        self._calls: set[asyncio.Task[str | ModelUnavailable]] = set()
        self._transport = Transport(endpoint)

    async def transcribe(self, audio: bytes, mime: str = "") -> str:
        """The words that were spoken. Raises `ModelUnavailable`, also when none were made out."""
        if not self._breaker.admits:
            raise ModelUnavailable(f"{self._model}: paused after failing")
        probe = self._breaker.probing = self._breaker.is_open
        # The call outlives a caller who gives up: only its end shows that the provider hangs.
        call = asyncio.create_task(self._call(audio, mime, probe))
        self._calls.add(call)
        call.add_done_callback(self._calls.discard)
        outcome = await asyncio.shield(call)
        if isinstance(outcome, ModelUnavailable):
            raise outcome
        return outcome

    async def list_models(self) -> list[str]:
        return await self._transport.list_models(self._timeout)

    async def close(self) -> None:
        for call in self._calls:
            call.cancel()
        await asyncio.gather(*self._calls, return_exceptions=True)
        await self._transport.close()

    async def _call(self, audio: bytes, mime: str, probe: bool) -> str | ModelUnavailable:
        from huoji.agents.models.transport import is_about_the_request, is_unknown_model

        answers_before = self._breaker.answers
        try:
            async with asyncio.timeout(self._timeout):
                heard = await self._transport.transcribe(self._model, *await _as_file(audio, mime))
            text = str.strip(heard["text"])
        except Exception as error:  # A body in the wrong shape can raise anything in the parser.
            reason = "it refused the audio; WeChat's AMR needs ffmpeg on this machine"
            if is_unknown_model(error) or not is_about_the_request(error):
                reason = self._transport.explain(error)
                alone = self._breaker.answers == answers_before
                self._breaker.failed(silent=alone and isinstance(error, TimeoutError))
            log.warning("transcription failed", model=self._model, reason=reason)
            return ModelUnavailable(f"{self._model}: {reason}")
        finally:
            self._breaker.probing &= not probe
        self._breaker.answered()
        return text or ModelUnavailable(f"{self._model}: no words were made out")


async def _as_file(audio: bytes, mime: str) -> tuple[str, bytes]:
    if audio.startswith(b"#!AMR"):
        wav = await _decode_amr(audio)
        return ("voice.wav", wav) if wav else ("voice.amr", audio)
    return f"voice.{_ENDINGS.get(mime.partition(';')[0].lower(), 'ogg')}", audio


async def _decode_amr(audio: bytes) -> bytes | None:
    """WeChat records AMR, which few providers read. None without ffmpeg."""
    pipe = asyncio.subprocess.PIPE
    try:
        ffmpeg = await asyncio.create_subprocess_exec(*_AMR_TO_WAV.split(), stdin=pipe, stdout=pipe)
    except FileNotFoundError:
        return None
    try:
        wav, _ = await ffmpeg.communicate(audio)
    finally:
        with suppress(ProcessLookupError):
            ffmpeg.kill()
    return None if ffmpeg.returncode else wav
