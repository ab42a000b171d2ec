"""Publishes the Official Account's menu, for the command and for the console."""

from huoji.adapters.ports import Misconfigured
from huoji.adapters.wechat.plugin import PLUGIN, build
from huoji.runtime.factories.channels import ChannelFactory


async def publish_menu(factory: ChannelFactory) -> None:
    if not (channel := build(factory.context(PLUGIN))):
        raise Misconfigured("WeChat is not set up. Set WECHAT_APP_ID, WECHAT_APP_SECRET and WECHAT_TOKEN.")
    try:
        await channel.publish_menu()
    finally:
        await channel.close()
