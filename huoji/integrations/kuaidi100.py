"""Parcel scans from Kuaidi100's real-time query."""

import hashlib
import json
from datetime import datetime
from http import HTTPStatus
from zoneinfo import ZoneInfo

import aiohttp
from pydantic import BaseModel, ValidationError

from huoji.shop.parcels.model import ParcelState, Scan, ScanSource, ScansUnavailable

API_URL = "https://poll.kuaidi100.com"
MAX_RESPONSE_BYTES = 1_000_000
CHINA = ZoneInfo("Asia/Shanghai")
NOTHING_YET = "500"

_STATES: dict[str, ParcelState] = {
    "2": "problem",
    "3": "signed",
    "4": "returning",  # signed for by the sender
    "5": "out_for_delivery",
    "6": "returning",
    "13": "problem",  # held at customs
    "14": "returning",  # refused
}
_OF_THE_ACCOUNT = {
    "503": "Kuaidi100 refuses the signature: check KUAIDI100_CUSTOMER and KUAIDI100_KEY",
    "601": "The Kuaidi100 account has no credit left",
}


class AccountRefused(ScansUnavailable):
    """No parcel can be looked up until the owner acts."""


class ParcelRefused(ScansUnavailable):
    """The account is in order, and this courier, number or phone is not."""


class _Event(BaseModel):
    time: datetime
    context: str = ""

    @property
    def at(self) -> datetime:
        return self.time if self.time.tzinfo else self.time.replace(tzinfo=CHINA)


class _Answer(BaseModel, coerce_numbers_to_str=True):
    """A success has `state` and `data`. A failure has `returnCode`."""

    returnCode: str | None = None
    nu: str = ""
    state: str = ""
    data: list[_Event] | None = None


class Kuaidi100(ScanSource):
    def __init__(self, customer: str, key: str, url: str = API_URL, *, timeout_seconds: float = 2.5) -> None:
        self._customer = customer
        self._key = key
        self._url = f"{url}/poll/query.do"
        self._timeout = aiohttp.ClientTimeout(total=timeout_seconds)
        self._session: aiohttp.ClientSession | None = None

    async def latest(self, courier: str, number: str, phone: str) -> Scan | None:
        answer = await self._ask({"com": courier, "num": number, **({"phone": phone} if phone else {})})
        code = answer.returnCode
        if code in _OF_THE_ACCOUNT:
            raise AccountRefused(_OF_THE_ACCOUNT[code], counted=False)
        if code in ("400", "408"):
            raise ParcelRefused(
                f"Kuaidi100 refuses the parcel's {'phone' if code == '408' else 'courier or number'}"
            )
        if code not in (None, "200", NOTHING_YET):
            raise ScansUnavailable(f"Kuaidi100 answered with the code {code!s:.10}")
        if not answer.data:
            return None
        if answer.nu.upper() != number:
            raise ScansUnavailable("Kuaidi100 answered about another parcel")
        newest = max(answer.data, key=lambda event: event.at)
        # A state of three digits, such as 301, is a kind of the state that it begins with.
        state = answer.state[0] if len(answer.state) == 3 else answer.state
        return Scan(state=_STATES.get(state, "in_transit"), at=newest.at, text=newest.context)

    async def close(self) -> None:
        if self._session:
            await self._session.close()

    async def _ask(self, question: dict[str, str]) -> _Answer:
        param = json.dumps(question, separators=(",", ":"))
        sign = hashlib.md5(f"{param}{self._key}{self._customer}".encode(), usedforsecurity=False)
        form = {"customer": self._customer, "param": param, "sign": sign.hexdigest().upper()}
        self._session = self._session or aiohttp.ClientSession(timeout=self._timeout)
        try:
            async with self._session.post(self._url, data=form, allow_redirects=False) as response:
                if response.status != HTTPStatus.OK:
                    raise ScansUnavailable(f"Kuaidi100 answered {response.status}")
                body = bytearray()
                async for chunk in response.content.iter_any():
                    body += chunk
                    if len(body) > MAX_RESPONSE_BYTES:
                        raise ScansUnavailable("Kuaidi100's answer is larger than 1 MB")
            return _Answer.model_validate_json(body)
        except (aiohttp.ClientError, TimeoutError) as error:
            was_sent = not isinstance(error, aiohttp.ClientConnectorError)
            reason = f"Kuaidi100 did not answer ({type(error).__name__})"
            raise ScansUnavailable(reason, counted=was_sent) from None
        except ValidationError:
            raise ScansUnavailable("Kuaidi100's answer cannot be read") from None
