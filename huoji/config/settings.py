"""Secrets and addresses, from the environment and the shop's .env."""

import re
from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, Field, PositiveFloat, PositiveInt, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict


def _http(url: str) -> str:
    if not url.startswith(("http://", "https://")):
        raise ValueError("it must begin with https:// or http://")
    return url.rstrip("/")


def _redis(url: str) -> str:
    if not url.startswith(("redis://", "rediss://", "unix://")):
        raise ValueError("it must begin with redis://, rediss:// or unix://")
    return url


Url = Annotated[str, AfterValidator(_http)]
Secret = Annotated[str | None, Field(repr=False)]

_NEEDS = {
    "wechat_app_id": "wechat_token",
    "wechat_token": "wechat_app_id",
    "telegram_webhook_url": "telegram_bot_token",
    "huoji_webhook_url": "huoji_webhook_secret",
    "huoji_embedding_model": "huoji_embedding_base_url",
    "huoji_rerank_model": "huoji_rerank_base_url",
}


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_ignore_empty=True, frozen=True, str_strip_whitespace=True)

    huoji_host: str = "127.0.0.1"
    huoji_port: int = Field(8080, ge=0, le=65535)
    huoji_public_url: Url | None = None
    huoji_data_dir: Path | None = None
    huoji_rate_limits: bool = True
    huoji_log_json: bool = False
    huoji_api_token: Secret = None
    huoji_metrics_token: Secret = None

    huoji_model: str | None = None
    openai_base_url: Url | None = None
    openai_api_key: Secret = None
    huoji_model_preset: str | None = None
    huoji_small_model: str | None = None
    huoji_model_timeout: PositiveFloat = 20
    huoji_model_max_tokens: PositiveInt = 2048
    huoji_daily_tokens: PositiveInt | None = None
    huoji_fallback_model: str | None = None
    huoji_fallback_base_url: Url | None = None
    huoji_fallback_api_key: Secret = None
    huoji_transcription_model: str | None = None
    huoji_transcription_base_url: Url | None = None
    huoji_transcription_api_key: Secret = None

    huoji_encoder: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    huoji_embedding_model: str | None = None
    huoji_embedding_base_url: Url | None = None
    huoji_embedding_api_key: Secret = None
    huoji_rerank_model: str | None = None
    huoji_rerank_base_url: Url | None = None
    huoji_rerank_api_key: Secret = None

    telegram_bot_token: Secret = None
    telegram_api_url: Url = "https://api.telegram.org"
    telegram_webhook_url: Url | None = None
    telegram_proxy: Secret = None

    wechat_app_id: str | None = None
    wechat_app_secret: Secret = None
    wechat_token: Secret = None
    wechat_aes_key: Secret = None
    wechat_api_url: Url = "https://api.weixin.qq.com"

    database_url: Secret = None
    redis_url: Annotated[str, AfterValidator(_redis)] | None = Field(None, repr=False)
    qdrant_url: Url | None = None
    qdrant_api_key: Secret = None

    huoji_order_api_token: Secret = None
    huoji_webhook_url: Url | None = None
    huoji_webhook_secret: Secret = None
    huoji_notify_urls: Secret = None

    @model_validator(mode="after")
    def _complete(self) -> Self:
        for given, needed in _NEEDS.items():
            if getattr(self, given) and not getattr(self, needed):
                raise ValueError(f"{given.upper()} is set, so {needed.upper()} must be too")
        return self

    @property
    def public_url(self) -> str:
        """Where staff reach this server."""
        host = "127.0.0.1" if self.huoji_host in ("0.0.0.0", "::") else self.huoji_host
        return self.huoji_public_url or f"http://{f'[{host}]' if ':' in host else host}:{self.huoji_port}"

    def secrets(self) -> list[str]:
        """Whatever must not be logged, with the passwords inside addresses."""
        values = (getattr(self, name) for name, field in type(self).model_fields.items() if not field.repr)
        whole = [part for value in values if value for part in value.split()]
        return [*whole, *(found[1] for each in whole if (found := re.search(r"://[^:/]*:(.+)@", each)))]
