"""Proves that a callback is WeChat's, decrypts it, and encrypts the response to match."""

import base64
import hmac
import re
import secrets
import struct
from collections.abc import Mapping
from typing import Any
from xml.parsers.expat import ExpatError

import xmltodict  # type: ignore[import-untyped]
from wechatpy.crypto import PrpCrypto, WeChatCrypto
from wechatpy.exceptions import InvalidAppIdException
from wechatpy.utils import WeChatSigner

from huoji import clock
from huoji.adapters.ports import Misconfigured
from huoji.adapters.wechat_common.limits import CLOCK_SKEW
from huoji.adapters.wechat_common.names import OFFICIAL_ACCOUNT, SettingNames
from huoji.adapters.wechat_common.text import without_controls

Query = Mapping[str, str]


class Refused(Exception):
    """A callback that fails verification. The message names the setting most likely wrong."""


class Malformed(Refused):
    pass


class Unsigned(Refused):
    """A callback without a valid signature, which anybody may have sent."""


class Envelope:
    def __init__(
        self, app_id: str, token: str, aes_key: str | None, names: SettingNames = OFFICIAL_ACCOUNT
    ) -> None:
        if not token:
            raise Misconfigured(f"{names.token} is empty. Copy the Token of the account's server settings.")
        if aes_key and not re.fullmatch(r"[A-Za-z0-9+/]{43}", aes_key):
            raise Misconfigured(f"{names.aes_key} must be the EncodingAESKey: 43 letters and digits.")
        self._names = names
        self._app_id = app_id
        self._token = token
        self._aes_key = aes_key

    def verify(self, query: Query) -> None:
        """Check the query's own signature, which does not cover the body."""
        self._check_signature(query, "signature")
        check_time(query)

    def echo(self, query: Query) -> str:
        """The response that proves to WeChat that this server has the token."""
        self.verify(query)
        return query.get("echostr", "")

    def open(self, query: Query, body: bytes) -> dict[str, Any]:
        """The fields of a callback whose query has been verified."""
        fields = self.parse(body.decode(errors="replace"))
        encrypted = fields.get("Encrypt")
        if not self._aes_key:
            if encrypted and "MsgType" not in fields:
                raise Refused(
                    f"The account is in safe mode. Set {self._names.aes_key} to its EncodingAESKey."
                )
            return fields
        if not isinstance(encrypted, str):
            raise Refused(
                f"Plaintext is refused while {self._names.aes_key} is set. Put the account in safe mode."
            )
        return self.parse(self.decrypt(query, encrypted))

    def parse(self, text: str) -> dict[str, Any]:
        # WeChat passes on control characters that a customer pastes, although XML forbids them.
        try:
            fields = xmltodict.parse(without_controls(text)).get("xml")
        except (ExpatError, ValueError):
            fields = None
        if not isinstance(fields, dict):
            raise Malformed("The body is not WeChat's XML. Set the account's data format to XML.")
        return fields

    def decrypt(self, query: Query, encrypted: str) -> str:
        self._check_signature(query, "msg_signature", encrypted)
        try:
            return str(PrpCrypto(base64.b64decode(f"{self._aes_key}=")).decrypt(encrypted, self._app_id))
        except InvalidAppIdException:
            names = self._names
            raise Refused(f"The AppID does not match. Check {names.app_id}, then {names.aes_key}.") from None
        except (ValueError, IndexError, struct.error):
            raise Refused(f"The message cannot be decrypted. Check {self._names.aes_key}.") from None

    def seal(self, xml: str) -> str:
        if not self._aes_key:
            return xml
        crypto = WeChatCrypto(self._token, self._aes_key, self._app_id)
        return str(crypto.encrypt_message(xml, str(secrets.randbits(32)), str(int(clock.now().timestamp()))))

    def _check_signature(self, query: Query, name: str, *covered: str) -> None:
        signer = WeChatSigner()
        signer.add_data(self._token, query.get("timestamp", ""), query.get("nonce", ""), *covered)
        if not hmac.compare_digest(signer.signature.encode(), query.get(name, "").encode()):
            raise Unsigned(
                f"The {name} is wrong. Check {self._names.token} against the account's server settings."
            )


def check_time(query: Query) -> None:
    timestamp = query.get("timestamp", "")
    if not re.fullmatch(r"[0-9]{1,12}", timestamp):
        raise Malformed("The timestamp is not a number of seconds.")
    if (skew := abs(clock.now().timestamp() - int(timestamp))) > CLOCK_SKEW.total_seconds():
        raise Refused(f"The timestamp is {skew:.0f} s off: a replay, or this server's clock is wrong.")
