"""WeChat's error codes, grouped by what to do about them."""

from huoji.adapters.wechat_common.names import SettingNames

BUSY = -1
STALE_TOKEN = {40001, 40014, 42001}
WINDOW_CLOSED = {43004, 45015}
BAD_MESSAGE = {40003, 40005, 40006, 40009, 44004, 45001, 45002}
NOT_TYPING_NOW = {45080, 45081}
DAILY_LIMIT = 45009
MINUTE_LIMIT = 45011
ALLOWANCE_SPENT = 45047
NOT_PERMITTED = 48001
BLOCKLISTED = 43019
MUTED = 48002
SUSPENDED = {48004, 50002}
"""The account still gets a token, so only a refused call shows these."""

ACCOUNT_PROBLEMS = {
    40001: "Check {names.secret}.",
    40013: "Check {names.app_id}.",
    40125: "Check {names.secret}.",
    40164: "Add this server's address to the account's IP allow-list.",
    40243: "The AppSecret is frozen. Unfreeze it in the account's developer settings.",
    48004: "WeChat has blocked this API for the account. Its admin pages say why.",
    50002: "WeChat has restricted the account. Its admin pages say why.",
    60020: "Add this server's address to the app's trusted IPs (企业可信IP).",
    89503: "The account's administrator must approve this server's address in WeChat.",
    95017: "Put the service account under API management, and list the app under 可调用接口的应用.",
}
ACCOUNT_WIDE = {*ACCOUNT_PROBLEMS, *STALE_TOKEN, DAILY_LIMIT, MINUTE_LIMIT}
"""While one of these lasts, no customer can be reached."""
_ADVICE = ACCOUNT_PROBLEMS | {NOT_PERMITTED: "The account lacks this API; most need a verified account."}


class WeChatError(Exception):
    """An error that WeChat's API returned. Its text never holds a secret."""


class ApiError(WeChatError):
    def __init__(self, code: int, message: str, names: SettingNames) -> None:
        advice = _ADVICE.get(code, "").format(names=names)
        super().__init__(f"WeChat answered {code} ({message}). {advice}".rstrip())
        self.code = code


class Unreachable(WeChatError):
    def __init__(self, cause: str, names: SettingNames) -> None:
        super().__init__(f"WeChat cannot be reached ({cause}). Check the network and {names.api_url}.")
