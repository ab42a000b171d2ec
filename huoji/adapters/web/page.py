"""The page around the conversation."""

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


@dataclass(frozen=True)
class Storefront:
    shop: Live[ShopProfile]
    options: Live[WebOptions]
    public_url: str
    sample_orders: Callable[[], Awaitable[Sequence[SampleOrder]]]


async def render_page(request: web.Request, storefront: Storefront) -> str:
    shop, options = storefront.shop.current, storefront.options.current
    language = _language(request) or shop.language
    words = WORDING.entries[language]
    return _TEMPLATE.render(
        language=language,
        say=partial(WORDING.text, language, shop=shop.name, name=shop.assistant),
        script_words={key.partition(".")[2]: words[key] for key in words if key.startswith("script.")},
        shop=shop,
        suggestions=options.suggestions.get(language, ()),
        orders=await storefront.sample_orders() if options.show_sample_orders else (),
        max_text=MAX_TEXT,
    )


def _language(request: web.Request) -> Language | None:
    wishes = f"{request.query.get('lang', '')},{request.headers.get('Accept-Language', '')}".lower()
    wished = re.findall(r"(?:^|,)\s*([a-z]+)", wishes)
    return next((language for wish in wished for language in LANGUAGES if language == wish), None)
