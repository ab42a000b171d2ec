"""Secrets and addresses, from the environment and the shop's .env."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self, cast

from pydantic import AfterValidator, Field, PositiveFloat, PositiveInt, model_validator

from huoji.adapters.plugin import OwnVariables, Secret, Url, Variables
from huoji.adapters.registry import plugins


def _redis(url: str) -> str:
    if not url.startswith(("redis://", "rediss://", "unix://")):
        raise ValueError("it must begin with redis://, rediss:// or unix://")
    return url


def _json_object(text: str) -> str:
    with suppress(ValueError, RecursionError):
        if isinstance(json.loads(text), dict):
            return text
    raise ValueError('it must be a JSON object, such as {"temperature": 0.3}')


def _shopify_domain(shop: str) -> str:
    """From the store's name, its domain, or the address of any page of its admin."""
    name = r"([a-z0-9][a-z0-9-]*)"
    written = rf"(?:https?://)?(?:admin\.shopify\.com/store/{name}|{name}(?:\.myshopify\.com)?)(?:/.*)?"
    if not (found := re.fullmatch(written, shop.lower())):
        raise ValueError("give the store's myshopify.com domain, such as example.myshopify.com")
    return f"{found[1] or found[2]}.myshopify.com"


JsonObject = Annotated[str, AfterValidator(_json_object)] | None
SHORTEST_SECRET = 6
"""Blanking a shorter one everywhere would shred a log, and give it away besides."""


class Settings(Variables):
    """Huoji's own variables, and through `of` each channel's. The console may add to them."""

    needs: ClassVar = {
        "huoji_webhook_url": "huoji_webhook_secret",
        "huoji_embedding_model": "huoji_embedding_base_url",
        "huoji_rerank_model": "huoji_rerank_base_url",
        "shopify_access_token": "shopify_shop",
        "shopify_client_id": "shopify_client_secret",
        "shopify_client_secret": "shopify_client_id",
        "kuaidi100_customer": "kuaidi100_key",
        "kuaidi100_key": "kuaidi100_customer",
    }
    _channels: tuple[Variables, ...] = ()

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
    huoji_model_document_tokens: PositiveInt = 32_000
    huoji_model_context_tokens: Annotated[int, Field(ge=2048)] | None = None
    huoji_model_extra_body: JsonObject = None
    huoji_daily_tokens: PositiveInt | None = None
    huoji_fallback_model: str | None = None
    huoji_fallback_base_url: Url | None = None
    huoji_fallback_api_key: Secret = None
    huoji_fallback_extra_body: JsonObject = None
    huoji_vision_model: str | None = None
    huoji_vision_base_url: Url | None = None
    huoji_vision_api_key: Secret = None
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

    database_url: Secret = None
    redis_url: Annotated[str, AfterValidator(_redis)] | None = Field(None, repr=False)
    qdrant_url: Url | None = None
    qdrant_api_key: Secret = None

    huoji_order_api_token: Secret = None
    huoji_webhook_url: Url | None = None
    huoji_webhook_secret: Secret = None
    huoji_notify_urls: Secret = None

    shopify_shop: Annotated[str, AfterValidator(_shopify_domain)] | None = None
    shopify_client_id: str | None = None
    shopify_client_secret: Secret = None
    shopify_access_token: Secret = None
    shopify_api_url: Url | None = None
    kuaidi100_customer: Secret = None
    kuaidi100_key: Secret = None
    kuaidi100_api_url: Url | None = None

    def __init__(self, **values: Any) -> None:
        channels = tuple(
            plugin.variables(
                **{name: values[name] for name in plugin.variables.model_fields if name in values}
            )
            for plugin in plugins()
        )
        theirs = {name for each in channels for name in type(each).model_fields}
        super().__init__(**{name: value for name, value in values.items() if name not in theirs})
        self._channels = channels

    @model_validator(mode="after")
    def _shopify_is_complete(self) -> Self:
        if bool(self.shopify_shop) != bool(self.shopify_client_id or self.shopify_access_token):
            raise ValueError(
                "Shopify needs SHOPIFY_SHOP, and SHOPIFY_CLIENT_ID with SHOPIFY_CLIENT_SECRET "
                "or else SHOPIFY_ACCESS_TOKEN"
            )
        return self

    @classmethod
    def variable_names(cls) -> set[str]:
        kinds = (cls, *(plugin.variables for plugin in plugins()))
        return {name.upper() for kind in kinds for name in kind.model_fields}

    def of(self, kind: type[OwnVariables]) -> OwnVariables:
        """A channel's variables. Settings made by `model_construct` have no channel set up."""
        given = (each for each in self._channels if type(each) is kind)
        return cast(OwnVariables, next(given, None) or kind.model_construct())

    def given(self) -> dict[str, Any]:
        """The variables that are set, by their names in lower case."""
        groups = (self, *self._channels)
        return {name: getattr(group, name) for group in groups for name in group.model_fields_set}

    @property
    def public_url(self) -> str:
        """Where staff reach this server."""
        host = "127.0.0.1" if self.huoji_host in ("0.0.0.0", "::") else self.huoji_host
        return self.huoji_public_url or f"http://{f'[{host}]' if ':' in host else host}:{self.huoji_port}"

    def secrets(self) -> list[str]:
        """Whatever must not be logged, with the passwords inside addresses."""
        values = (
            getattr(group, name)
            for group in (self, *self._channels)
            for name, field in type(group).model_fields.items()
            if not field.repr
        )
        whole = [part for value in values if value for part in value.split()]
        return [*whole, *(found[1] for each in whole if (found := re.search(r"://[^:/]*:(.+)@", each)))]

    def without_secrets(self, text: str) -> str:
        for secret in sorted(self.secrets(), key=len, reverse=True):
            text = text.replace(secret, "[secret]") if len(secret) >= SHORTEST_SECRET else text
        return text
