"""Checks of the encoder and the models. Each configured one gets a few small calls."""

import asyncio
import glob
import io
import shutil
import wave
from pathlib import Path

from platformdirs import user_cache_path
from pydantic import BaseModel

from huoji.adapters.registry import capabilities_of
from huoji.agents.models import ModelUnavailable
from huoji.knowledge_base.encoders import EncoderUnavailable
from huoji.knowledge_base.endpoint import EndpointFailed
from huoji.knowledge_base.reranker import rerank_endpoint
from huoji.ops.doctor.findings import CheckContext, Finding, Findings
from huoji.runtime.factories.models import build_models, build_transcriber
from huoji.runtime.factories.search import open_encoder

RERANK_SECONDS = 10


class _Ranked(BaseModel):
    results: list[object]


async def encoder(context: CheckContext) -> Findings:
    settings = context.directory.settings
    if not settings.huoji_embedding_model:
        if settings.huoji_encoder == "off":
            yield Finding("off", "Search uses keywords alone.")
            return
        if not await asyncio.to_thread(_is_prepared, settings.huoji_encoder):
            yield Finding(
                "warning",
                f"{settings.huoji_encoder} is not prepared yet. `huoji kb sync` does it; "
                "where Hugging Face is out of reach, set HF_ENDPOINT to a mirror.",
            )
            return
        if context.in_server:
            yield Finding("ok", settings.huoji_encoder)
            return
    async with open_encoder(context.directory) as opened:
        if opened is None:
            yield Finding(
                "failed", "It does not load. Delete its folder in the cache, and run `huoji kb sync`."
            )
            return
        try:
            await opened.embed(["你好"])
        except EncoderUnavailable as error:
            yield Finding("failed", f"{error} Check the HUOJI_EMBEDDING_ settings.")
        else:
            yield Finding("ok", opened.name)


async def reranker(context: CheckContext) -> Findings:
    settings = context.directory.settings
    if not (settings.huoji_rerank_model and settings.huoji_rerank_base_url):
        return
    endpoint = rerank_endpoint(settings.huoji_rerank_base_url, settings.huoji_rerank_api_key, RERANK_SECONDS)
    try:
        await endpoint.post({"model": settings.huoji_rerank_model, "query": "a", "documents": ["a"]}, _Ranked)
    except EndpointFailed as error:
        yield Finding("failed", f"{error} Check the HUOJI_RERANK_ settings.")
    else:
        yield Finding("ok", settings.huoji_rerank_model)
    finally:
        await endpoint.close()


async def chat(context: CheckContext) -> Findings:
    settings = context.directory.settings
    if not (models := build_models(context.directory, context.scratch.database)):
        if settings.openai_base_url or settings.huoji_fallback_model or settings.huoji_small_model:
            yield Finding("warning", "No model is used until HUOJI_MODEL names one.")
        else:
            yield Finding("off", "Answers are quoted from the documents. HUOJI_MODEL names a model.")
        return
    try:
        for each in await models.diagnose():
            if each.problem:
                yield Finding("failed", f"{each.model}: {each.problem}")
            elif each.warning:
                yield Finding("warning", f"{each.model} answers, but {each.warning}.")
            else:
                yield Finding("ok", f"{each.model} answers")
    finally:
        await models.close()


async def transcription(context: CheckContext) -> Findings:
    settings = context.directory.settings
    if not (transcriber := build_transcriber(settings)):
        yield Finding("off", "Customers are asked to type. HUOJI_TRANSCRIPTION_MODEL names a model.")
        return
    try:
        await transcriber.transcribe(_silence(), "audio/wav")
        problem = None
    except ModelUnavailable as error:
        problem = None if str(error).endswith("no words were made out") else str(error)
        if problem:
            from huoji.agents.models.diagnosis import other_names

            name = settings.huoji_transcription_model or ""
            problem += await other_names(name, problem, transcriber.list_models)
    finally:
        await transcriber.close()
    yield (
        Finding("failed", problem)
        if problem
        else Finding("ok", f"{settings.huoji_transcription_model} answers")
    )
    if any(capabilities_of(name).voice_needs_ffmpeg for name in context.channels) and not shutil.which(
        "ffmpeg"
    ):
        yield Finding(
            "warning", "Few providers read WeChat's AMR recordings. Install ffmpeg to convert them."
        )


def _is_prepared(model: str) -> bool:
    """Loading one that is not would download or convert it."""
    folder = Path(model).expanduser()
    name = (
        f"{glob.escape(folder.resolve().name)}-*"
        if folder.is_dir()
        else glob.escape(model.replace("/", "--"))
    )
    return any(each.is_dir() for each in (user_cache_path("huoji") / "encoders").glob(name))


def _silence() -> bytes:
    with wave.open(audio := io.BytesIO(), "wb") as writer:
        writer.setparams((1, 2, 16000, 0, "NONE", ""))
        writer.writeframes(bytes(32000))
    return audio.getvalue()
