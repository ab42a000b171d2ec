"""The web chat's settings."""

import re
from typing import TYPE_CHECKING, Annotated

from pydantic import AfterValidator, Field, StringConstraints
from yarl import URL

from huoji.adapters.plugin import ChannelContext, ChannelPlugin, Options, Variables
from huoji.adapters.ports import Capabilities
from huoji.messages import Language

if TYPE_CHECKING:
    from huoji.adapters.web.channel import WebChannel

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


def _origin(address: str) -> str:
    """As a browser spells it, since it is compared with what the browser says."""
    url = URL(address.strip())
    host = url.raw_host or ""
    if url.scheme not in ("http", "https") or not re.fullmatch(r"[a-z0-9-]+(\.[a-z0-9-]+)*", host):
        raise ValueError("it must be a site's address, such as https://shop.example.com")
    return f"{url.scheme}://{host}" + ("" if url.is_default_port() else f":{url.port}")


class WebOptions(Options, frozen=True):
    enabled: bool = False
    suggestions: dict[Language, tuple[Text, ...]] = Field(default_factory=dict)
    origins: tuple[Annotated[str, AfterValidator(_origin)], ...] = ()
    """The sites that may show the chat bubble."""
    show_sample_orders: bool = False
    """Lists orders with their proofs on the chat page. Only for a shop whose orders are made up."""


def build(context: ChannelContext[Variables, WebOptions]) -> "WebChannel | None":
    if not context.options.current.enabled:
        return None
    from huoji.adapters.web.channel import WebChannel
    from huoji.adapters.web.page import Storefront

    storefront = Storefront(context.shop, context.options, context.public_url, context.sample_orders)
    return WebChannel(
        context.gateway, context.chats, storefront, context.state if context.rate_limits else None
    )


PLUGIN = ChannelPlugin(
    name="web",
    variables=Variables,
    options=WebOptions,
    build=build,
    how_to_connect="enabled = true under [web] turns the web chat on.",
    capabilities=Capabilities(
        pushes=False, page="/chat", cards=True, max_photo_bytes=20_000_000, max_file_bytes=20_000_000
    ),
)
