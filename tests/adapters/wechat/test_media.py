import pytest

from huoji.adapters.ports import TooLarge
from huoji.adapters.wechat_common.errors import WeChatError
from tests.standins.wechat import WeChatStandIn

DATA = bytes(range(256)) * 8


@pytest.mark.parametrize("action", ["send_image", "send_voice", "send_video"])
async def test_media_is_downloaded_within_a_size_limit(wx, channel, gateway, customer, action):
    await getattr(customer, action)(DATA)
    [attachment] = gateway.messages[0].attachments
    assert await channel.download(attachment, len(DATA)) == DATA
    wx.revoke_tokens()
    with pytest.raises(TooLarge):
        await channel.download(attachment, len(DATA) - 1)


@pytest.mark.parametrize("settings", [{}, {"app_secret": None}])
async def test_a_photo_needs_no_api(wx, serve, gateway, customer, settings):
    wx.verified = False
    channel = await serve(**settings)
    await customer.send_image(DATA)
    assert await channel.download(gateway.messages[0].attachments[0], 10_000) == DATA


async def test_without_a_secret_voice_has_nothing_to_download(serve, gateway, customer):
    await serve(app_secret=None)
    await customer.send_voice(DATA)
    (voice,) = gateway.messages[0].attachments
    assert (voice.kind, voice.ref) == ("voice", "")


async def test_without_a_secret_a_video_is_not_said_to_be_kept(serve, gateway, customer):
    await serve(app_secret=None)
    await customer.send_video(DATA)
    assert gateway.messages[0].attachments[0].kind == "other"


async def test_expired_media_is_an_error_not_a_file(channel, gateway, customer):
    await customer.send("voice", MediaId="expired", Format="amr")
    with pytest.raises(WeChatError, match="40007"):
        await channel.download(gateway.messages[0].attachments[0], 10_000)


async def test_a_photo_is_fetched_from_wechat_only(channel, gateway, customer):
    async with WeChatStandIn() as elsewhere:
        address = f"{elsewhere.url}/files/{elsewhere.api.keep(DATA, 'image/jpeg')}"
        await customer.send("image", MediaId="unknown", PicUrl=address)
        with pytest.raises(WeChatError, match="not one of WeChat's"):
            await channel.download(gateway.messages[0].attachments[0], 10_000)
