"""The settings of WeChat Customer Service."""

from typing import Annotated, ClassVar

from huoji.adapters.plugin import ChannelContext, ChannelPlugin, Options, Secret, Url, Variables
from huoji.adapters.ports import Capabilities, Channel
from huoji.adapters.wechat_common.limits import MESSAGE_GRANT, PHOTO_BYTES, TEXT_BYTES
from huoji.adapters.wechat_common.names import SettingNames
from huoji.adapters.wechat_common.options import Text, at_most

CHANNEL = "wechat_kf"
FILE_BYTES = 20_000_000
NAMES = SettingNames(
    "WECHAT_KF_CORP_ID", "WECHAT_KF_SECRET", "WECHAT_KF_TOKEN", "WECHAT_KF_AES_KEY", "WECHAT_KF_API_URL"
)


class KfVariables(Variables):
    needs: ClassVar = {
        "wechat_kf_corp_id": "wechat_kf_secret",
        "wechat_kf_secret": "wechat_kf_token",
        "wechat_kf_token": "wechat_kf_aes_key",
        "wechat_kf_aes_key": "wechat_kf_corp_id",
    }

    wechat_kf_corp_id: str = ""
    wechat_kf_secret: Secret = None
    wechat_kf_token: Secret = None
    wechat_kf_aes_key: Secret = None
    wechat_kf_api_url: Url = "https://qyapi.weixin.qq.com"


class KfOptions(Options, frozen=True):
    welcome: Annotated[Text, at_most(TEXT_BYTES)] | None = None
    service_desk: bool = False


KfContext = ChannelContext[KfVariables, KfOptions]


def build(context: KfContext) -> Channel | None:
    if not context.variables.wechat_kf_corp_id:
        return None
    from huoji.adapters.wechat_kf.channel import CustomerServiceChannel

    return CustomerServiceChannel(context)


PLUGIN = ChannelPlugin(
    name=CHANNEL,
    variables=KfVariables,
    options=KfOptions,
    build=build,
    how_to_connect="WECHAT_KF_CORP_ID, WECHAT_KF_SECRET, WECHAT_KF_TOKEN and WECHAT_KF_AES_KEY connect it.",
    capabilities=Capabilities(
        reply_window=MESSAGE_GRANT.lasts,
        voice_needs_ffmpeg=True,
        max_photo_bytes=PHOTO_BYTES,
        max_file_bytes=FILE_BYTES,
    ),
)
