"""Downloads what customers send."""

from urllib.parse import urlsplit

from aiohttp import ClientResponse

from huoji.adapters.ports import TooLarge
from huoji.adapters.wechat_common.api import Api, Http, read_answer
from huoji.adapters.wechat_common.errors import WeChatError

_PICTURE_DOMAIN = ".qpic.cn"


class Media:
    def __init__(self, http: Http, api: Api | None, api_url: str, seconds: float) -> None:
        self._http = http
        self._api = api
        self._api_host = urlsplit(api_url).netloc
        self._seconds = seconds

    async def download(self, ref: str, max_bytes: int) -> bytes:
        """`ref` is a media id, then for a photo a space and its public address, which needs no API."""
        media_id, _, address = ref.partition(" ")
        if api := self._api:
            try:
                return await api.with_token(lambda token: self._by_id(api, token, media_id, max_bytes))
            except WeChatError:
                if not address:
                    raise
        # In plain mode nothing signs the body, so the address could be anybody's.
        host = urlsplit(address).netloc
        if host != self._api_host and not host.endswith(_PICTURE_DOMAIN):
            raise WeChatError("The photo's address is not one of WeChat's.")
        return (await self._get(address, max_bytes))[1]

    async def _by_id(self, api: Api, token: str, media_id: str, max_bytes: int) -> bytes:
        response, data = await self._get(
            f"{api.url}/media/get", max_bytes, access_token=token, media_id=media_id
        )
        # A customer's own text file has a name. An error, or a video's address, has none.
        if response.content_type in ("application/json", "text/plain") and not response.content_disposition:
            _, data = await self._get(read_answer(data, self._http.names)["video_url"], max_bytes)
        return data

    async def _get(self, url: str, max_bytes: int, **query: str) -> tuple[ClientResponse, bytes]:
        async with self._http.request(
            "GET", url, self._seconds, params=query, allow_redirects=False
        ) as response:
            if (response.content_length or 0) > max_bytes:
                raise TooLarge
            data = bytearray()
            async for chunk in response.content.iter_any():
                data += chunk
                if len(data) > max_bytes:
                    raise TooLarge
            return response, bytes(data)
