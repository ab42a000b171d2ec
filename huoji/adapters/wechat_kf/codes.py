"""The error codes that only WeCom has. Those that WeChat has too are in `wechat_common.errors`."""

RATE_LIMITED = {45009, 45033}
API_FORBIDDEN = 48002
NO_SUCH_ACCOUNT = {95000, 95004}
STALE_CALLBACK_TOKEN = 95007
WRONG_STATE = 95018
ALREADY_SENT = 95033

HELD = {95001: "allowance_spent", 95002: "window_closed", 95013: "session_closed"}
"""Refusals that the customer's next message ends, with the wording's name for each."""

HELD_LATER = {4: "window_closed", 5: "session_closed", 6: "allowance_spent"}
"""The same among the `fail_type` values of a failure event."""
FAILED_LATER = {
    1: "account_deleted",
    2: "app_closed",
    7: "not_verified",
    8: "not_verified",
    9: "not_verified",
    10: "refused_by_customer",
}
