"""Builds the chat and transcription models from the settings."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from huoji.agents.models import Endpoint, Models, Transcriber, Usage
from huoji.config.directory import ShopDirectory
from huoji.config.errors import SetupError
from huoji.config.settings import Settings
from huoji.knowledge_base.phrasings import Ask
from huoji.runtime import metrics
from huoji.store.database import Database


def build_models(directory: ShopDirectory, database: Database) -> Models | None:
    settings = directory.settings
    if not (main := _endpoint(settings, settings.huoji_model)):
        return None
    fallback = _endpoint(
        settings,
        settings.huoji_fallback_model,
        settings.huoji_fallback_base_url,
        settings.huoji_fallback_api_key,
        settings.huoji_fallback_extra_body,
    )
    vision = _endpoint(
        settings, settings.huoji_vision_model, settings.huoji_vision_base_url, settings.huoji_vision_api_key
    )
    with _as_setup_error():
        return Models(
            main,
            fallback,
            _endpoint(settings, settings.huoji_small_model),
            vision=vision,
            document_tokens=settings.huoji_model_document_tokens,
            timeout=settings.huoji_model_timeout,
            daily_tokens=settings.huoji_daily_tokens,
            database=database,
            time_zone=directory.config.time_zone,
            on_usage=_count_tokens,
            on_failure=lambda model, _: metrics.MODEL_ERRORS.labels(model).inc(),
        )


def phrasing_writer(models: Models) -> Ask:
    return partial(models.complete, "You help a shop to index its help pages.", small=True)


def build_transcriber(settings: Settings) -> Transcriber | None:
    endpoint = _endpoint(
        settings,
        settings.huoji_transcription_model,
        settings.huoji_transcription_base_url,
        settings.huoji_transcription_api_key,
    )
    with _as_setup_error():
        return Transcriber(endpoint, timeout=settings.huoji_model_timeout) if endpoint else None


def _endpoint(
    settings: Settings,
    model: str | None,
    url: str | None = None,
    key: str | None = None,
    body: str | None = None,
) -> Endpoint | None:
    """Without an address of its own, a model is at the main provider. The main key goes nowhere else."""
    if not model:
        return None
    endpoint = partial(Endpoint, model, max_tokens=settings.huoji_model_max_tokens)
    with _as_setup_error("HUOJI_MODEL_PRESET: "):
        if url:
            return endpoint(url, key, extra_body=json.loads(body or "{}"))
        return endpoint(
            settings.openai_base_url,
            key or settings.openai_api_key,
            settings.huoji_model_preset,
            extra_body=json.loads(body or settings.huoji_model_extra_body or "{}"),
            context_tokens=settings.huoji_model_context_tokens,
        )


@contextmanager
def _as_setup_error(prefix: str = "") -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise SetupError(f"{prefix}{error}") from error


def _count_tokens(_: str, usage: Usage) -> None:
    metrics.MODEL_TOKENS.labels("input").inc(usage.input_tokens)
    metrics.MODEL_TOKENS.labels("output").inc(usage.output_tokens)
