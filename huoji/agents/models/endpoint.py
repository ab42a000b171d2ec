"""Where a model is, and what its provider needs to be told."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit


class ModelUnavailable(Exception):
    """No usable answer came. The text says why, and holds no secret and nothing that a customer wrote."""


@dataclass(frozen=True)
class Preset:
    url: str
    marks: tuple[str, ...] = ()
    """Endings of the host and port by which the provider is recognised."""
    body: Mapping[str, Any] = field(default_factory=dict)
    token_cap: str = "max_tokens"
    context_tokens: int | None = None
    """Where the provider silently cuts a prompt, unless it is told otherwise."""


# Thinking is switched off: it is too slow for a chat, and several providers refuse tool calls during it.
PRESETS = {
    "openai": Preset("https://api.openai.com/v1", (".openai.com",), token_cap="max_completion_tokens"),
    "deepseek": Preset("https://api.deepseek.com/v1", (".deepseek.com",), {"thinking": {"type": "disabled"}}),
    "qwen": Preset(
        "https://dashscope.aliyuncs.com/compatible-mode/v1", (".aliyuncs.com",), {"enable_thinking": False}
    ),
    "siliconflow": Preset(
        "https://api.siliconflow.cn/v1", (".siliconflow.cn", ".siliconflow.com"), {"enable_thinking": False}
    ),
    "kimi": Preset(
        "https://api.moonshot.cn/v1", (".moonshot.cn", ".moonshot.ai"), {"thinking": {"type": "disabled"}}
    ),
    "gemini": Preset("https://generativelanguage.googleapis.com/v1beta/openai", ("language.googleapis.com",)),
    "ollama": Preset(
        "http://127.0.0.1:11434/v1", (":11434",), {"reasoning_effort": "none"}, context_tokens=4096
    ),
}


@dataclass(frozen=True)
class Endpoint:
    model: str
    base_url: str | None = None
    api_key: str | None = field(default=None, repr=False)
    preset: str | None = None
    """Without one, the provider is recognised from `base_url`; without either, it is OpenAI."""
    max_tokens: int = 2048
    extra_body: Mapping[str, Any] = field(default_factory=dict, hash=False)
    """The owner's fields for every request. They override the preset's, and null takes one out."""
    context_tokens: int | None = None

    def __post_init__(self) -> None:
        if self.preset and self.preset.lower() not in PRESETS:
            raise ValueError(f"There is no model preset {self.preset!r}. Choose from {', '.join(PRESETS)}.")
        if self.base_url and not self.base_url.startswith(("http://", "https://")):
            raise ValueError(f"The base URL of the model {self.model} must begin with https:// or http://")

    @property
    def provider(self) -> Preset:
        if self.preset or not self.base_url:
            return PRESETS[(self.preset or "openai").lower()]
        host = urlsplit(self.base_url).netloc.lower()
        return next(
            (known for known in PRESETS.values() if host.endswith(known.marks)), Preset(self.base_url)
        )

    @property
    def url(self) -> str:
        """Providers' pages give the whole address of a call, or the bare host, so both are understood."""
        url = (self.base_url or self.provider.url).rstrip("/").removesuffix("/chat/completions")
        return url if urlsplit(url).path else url + urlsplit(self.provider.url).path.rstrip("/")

    @property
    def context(self) -> int | None:
        """The most tokens of a prompt and its answer together, where that is known."""
        return self.context_tokens or self.provider.context_tokens

    @property
    def key(self) -> str:
        # Never empty: a server that needs no key may still refuse a request without the header.
        return self.api_key or "none"
