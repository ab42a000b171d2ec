"""The page around the conversation, and the script that frames it on the shop's site."""

import json
import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from aiohttp import web
from jinja2 import Environment, StrictUndefined

from huoji.adapters.chats import SampleOrder
from huoji.adapters.plugin import ShopProfile
from huoji.adapters.web.plugin import WebOptions
from huoji.adapters.web.posts import MAX_TEXT
from huoji.live import Live
from huoji.messages import LANGUAGES, Language
from huoji.text.translations import Translations

_HERE = Path(__file__).parent
STATIC = _HERE / "static"
WORDING = Translations(_HERE / "wording")
_TEMPLATE = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True).from_string(
    (_HERE / "page.html").read_text("utf-8")
)
_WIDGET = (STATIC / "widget.js").read_text("utf-8")


@dataclass(frozen=True)
class Storefront:
    shop: Live[ShopProfile]
    options: Live[WebOptions]
    public_url: str
    sample_orders: Callable[[], Awaitable[Sequence[SampleOrder]]]


def is_embedded(request: web.Request) -> bool:
    return "embedded" in request.query


def render_widget(storefront: Storefront) -> str:
    shop = storefront.shop.current
    words = {
        language: {key: WORDING.text(language, f"widget.{key}", shop=shop.name) for key in ("open", "close")}
        for language in LANGUAGES
    }
    settings = {"origins": storefront.options.current.origins, "language": shop.language, "words": words}
    return f"(function (settings) {{\n{_WIDGET}}})({json.dumps(settings)});\n"


async def render_page(request: web.Request, storefront: Storefront) -> str:
    shop, options = storefront.shop.current, storefront.options.current
    language = _language(request) or shop.language
    words, embedded = WORDING.entries[language], is_embedded(request)
    return _TEMPLATE.render(
        language=language,
        say=partial(WORDING.text, language, shop=shop.name, name=shop.assistant),
        script_words={key.partition(".")[2]: words[key] for key in words if key.startswith("script.")},
        shop=shop,
        suggestions=options.suggestions.get(language, ()),
        orders=await storefront.sample_orders() if options.show_sample_orders and not embedded else (),
        embedded=embedded,
        max_text=MAX_TEXT,
    )


def _language(request: web.Request) -> Language | None:
    wishes = f"{request.query.get('lang', '')},{request.headers.get('Accept-Language', '')}".lower()
    wished = re.findall(r"(?:^|,)\s*([a-z]+)", wishes)
    return next((language for wish in wished for language in LANGUAGES if language == wish), None)
