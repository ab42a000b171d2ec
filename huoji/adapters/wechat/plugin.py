"""A WeChat Official Account's settings."""

from typing import TYPE_CHECKING, ClassVar

from huoji.adapters.plugin import ChannelContext, ChannelPlugin, Secret, Url, Variables
from huoji.adapters.ports import Capabilities
from huoji.adapters.wechat.options import WeChatOptions
from huoji.adapters.wechat_common.limits import MESSAGE_GRANT, PHOTO_BYTES
from huoji.adapters.wechat_common.names import OFFICIAL_ACCOUNT

if TYPE_CHECKING:
    from huoji.adapters.wechat.channel import WeChatChannel


class WeChatVariables(Variables):
    needs: ClassVar = {"wechat_app_id": "wechat_token", "wechat_token": "wechat_app_id"}

    wechat_app_id: str | None = None
    wechat_app_secret: Secret = None
    wechat_token: Secret = None
    wechat_aes_key: Secret = None
    wechat_api_url: Url = "https://api.weixin.qq.com"


def build(context: ChannelContext[WeChatVariables, WeChatOptions]) -> "WeChatChannel | None":
    variables = context.variables
    if not (variables.wechat_app_id and variables.wechat_token):
        return None
    from huoji.adapters.wechat.channel import WeChatChannel

    return WeChatChannel(
        context.gateway,
        context.state,
        context.options.current,
        app_id=variables.wechat_app_id,
        app_secret=variables.wechat_app_secret,
        token=variables.wechat_token,
        aes_key=variables.wechat_aes_key,
        api_url=variables.wechat_api_url,
        language=context.shop.current.language,
    )


def warnings(variables: WeChatVariables) -> list[str]:
    return [] if variables.wechat_aes_key else [OFFICIAL_ACCOUNT.plain_mode_warning]


PLUGIN = ChannelPlugin(
    name="wechat",
    variables=WeChatVariables,
    options=WeChatOptions,
    build=build,
    how_to_connect="WECHAT_APP_ID and WECHAT_TOKEN connect it.",
    capabilities=Capabilities(
        reply_window=MESSAGE_GRANT.lasts, voice_needs_ffmpeg=True, max_photo_bytes=PHOTO_BYTES
    ),
    warnings=warnings,
)
