"""A Mini Program's settings."""

from typing import ClassVar

from huoji.adapters.plugin import ChannelContext, ChannelPlugin, Options, Secret, Url, Variables
from huoji.adapters.ports import Capabilities, Channel
from huoji.adapters.wechat_common.limits import MESSAGE_GRANT, PHOTO_BYTES
from huoji.adapters.wechat_common.names import SettingNames

CHANNEL = "wechat_mini"
NAMES = SettingNames(
    "WECHAT_MINI_APP_ID", "WECHAT_MINI_APP_SECRET", "WECHAT_MINI_TOKEN", "WECHAT_MINI_AES_KEY"
)


class MiniVariables(Variables):
    needs: ClassVar = {
        "wechat_mini_app_id": "wechat_mini_app_secret",
        "wechat_mini_app_secret": "wechat_mini_token",
        "wechat_mini_token": "wechat_mini_app_id",
    }

    wechat_mini_app_id: str = ""
    wechat_mini_app_secret: Secret = None
    wechat_mini_token: Secret = None
    wechat_mini_aes_key: Secret = None
    wechat_api_url: Url = "https://api.weixin.qq.com"


class MiniOptions(Options, frozen=True):
    service_desk: bool = False


MiniContext = ChannelContext[MiniVariables, MiniOptions]


def build(context: MiniContext) -> Channel | None:
    if not context.variables.wechat_mini_app_id:
        return None
    from huoji.adapters.wechat_mini.channel import MiniProgramChannel

    return MiniProgramChannel(context)


PLUGIN = ChannelPlugin(
    name=CHANNEL,
    variables=MiniVariables,
    options=MiniOptions,
    build=build,
    how_to_connect="WECHAT_MINI_APP_ID, WECHAT_MINI_APP_SECRET and WECHAT_MINI_TOKEN connect it.",
    capabilities=Capabilities(
        reply_window=MESSAGE_GRANT.lasts, voice_needs_ffmpeg=True, max_photo_bytes=PHOTO_BYTES
    ),
    warnings=lambda variables: [] if variables.wechat_mini_aes_key else [NAMES.plain_mode_warning],
)
