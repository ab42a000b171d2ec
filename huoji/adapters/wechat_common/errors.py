"""WeChat's error codes, grouped by what to do about them."""

BUSY = -1
STALE_TOKEN = {40001, 40014, 42001}
WINDOW_CLOSED = {43004, 45015}
BAD_MESSAGE = {40003, 44004, 45002}
NOT_TYPING_NOW = {45080, 45081}
DAILY_LIMIT = 45009
MINUTE_LIMIT = 45011
ALLOWANCE_SPENT = 45047
NOT_PERMITTED = 48001

ACCOUNT_PROBLEMS = {
    40001: "Check WECHAT_APP_SECRET.",
    40013: "Check WECHAT_APP_ID.",
    40125: "Check WECHAT_APP_SECRET.",
    40164: "Add this server's address to the account's IP allow-list.",
    40243: "The AppSecret is frozen. Unfreeze it in the account's developer settings.",
    89503: "The account's administrator must approve this server's address in WeChat.",
}
_ADVICE = ACCOUNT_PROBLEMS | {NOT_PERMITTED: "The account lacks this API; most need a verified account."}


class WeChatError(Exception):
    """An error that WeChat's API returned. Its text never holds a secret."""


class ApiError(WeChatError):
    def __init__(self, code: int, message: str) -> None:
        super().__init__(f"WeChat answered {code} ({message}). {_ADVICE.get(code, '')}".rstrip())
        self.code = code


class Unreachable(WeChatError):
    def __init__(self, cause: str) -> None:
        super().__init__(f"WeChat cannot be reached ({cause}). Check the network and WECHAT_API_URL.")
