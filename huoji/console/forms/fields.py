"""What each settings page offers. The console can change these settings and no others."""

from functools import cache
from zoneinfo import available_timezones

from babel.core import get_global
from babel.dates import get_timezone_location
from babel.numbers import get_currency_name, get_territory_currencies

from huoji.console.forms.controls import (
    Choice,
    Control,
    Day,
    Days,
    Lines,
    Number,
    Options,
    Pairs,
    Paragraph,
    Rows,
    Shifts,
    Span,
    Switch,
    Ticks,
    Words,
)
from huoji.messages import LANGUAGES, Language
from huoji.shop.options import WEEKDAYS

Fields = dict[str, Control]
"""By the setting's dotted name."""


def _named(*values: str) -> Options:
    return lambda _: [(value, None) for value in values]


@cache
def _currencies(language: Language) -> list[tuple[str, str]]:
    codes = {code for land in get_global("territory_currencies") for code in get_territory_currencies(land)}
    return [(code, f"{code} {get_currency_name(code, locale=language)}") for code in sorted(codes)]


@cache
def _time_zones(language: Language) -> list[tuple[str, str]]:
    zones = sorted(available_timezones() & get_global("zone_territories").keys() - {"Etc/Unknown"})
    cities = [(zone, get_timezone_location(zone, language, return_city=True)) for zone in zones]
    return [(zone, zone if city.isascii() else f"{zone} {city}") for zone, city in cities]


TEXT, PARAGRAPH, NUMBER, SWITCH = Control(), Paragraph(), Number(), Switch()
_RULE = Choice(_named("automatic", "review", "refuse"))
_BUTTON = {"name": TEXT, "text": TEXT, "url": TEXT}
_PROMOTION: Fields = {
    **{"name": TEXT, "starts": Day(), "ends": Day(), "spend": NUMBER, "quantity": NUMBER, "off": NUMBER},
    **{"percent_off": NUMBER, "gift": TEXT, "code": TEXT, "products": Lines(), "except_products": Lines()},
    **dict.fromkeys(("free_postage", "repeats", "stacks", "secret"), SWITCH),
}


def _in(section: str, control: Control, *keys: str) -> Fields:
    return {f"{section}.{key}": control for key in keys}


FORMS: dict[str, dict[str, Fields]] = {
    "shop": {
        "basics": {
            "name": TEXT,
            "assistant": TEXT,
            "language": Choice(_named(*LANGUAGES)),
            "currency": Choice(_currencies),
            "time_zone": Choice(_time_zones),
        },
        "voice": {"persona": PARAGRAPH, **_in("welcome", PARAGRAPH, *LANGUAGES)},
        "privacy": {"retention_days": NUMBER, "max_attachment_mb": NUMBER, "blocked_words": Lines()},
    },
    "staff": {
        "hours": {
            "staff.workdays": Ticks(_named(*WEEKDAYS)),
            "staff.hours": Shifts(),
            **_in("staff", Days(), "holidays", "make_up_workdays"),
        },
        "waiting": _in("staff", NUMBER, "escalate_minutes", "escalate_request_minutes", "idle_minutes"),
        "telegram": {
            "staff.telegram_group": NUMBER,
            **_in("staff", Words(), "telegram_admin_ids", "telegram_ids"),
        },
    },
    "refunds": {
        "by_status": {
            **_in("refunds", _RULE, "pending", "shipped"),
            "refunds.delivered": Choice(_named("review", "refuse")),
        },
        "limits": {
            **_in("refunds", NUMBER, "automatic_limit", "daily_total", "max_data_age_hours"),
            **_in("refunds", NUMBER, "per_customer", "per_customer_days"),
            "refunds.automatic_on_proof": SWITCH,
        },
        "returns": {
            **_in("refunds", NUMBER, "return_window_days", "exchange_window_days"),
            **_in("refunds", NUMBER, "delivered_after_days", "deduct_return_postage"),
            "refunds.return_address": PARAGRAPH,
            "refunds.non_returnable": Lines(),
            **_in("refunds", SWITCH, "require_return", "deduct_outbound_postage"),
        },
        "payout": _in("refunds.working_days", Span(), "cancel", "stop_parcel", "return_goods", "money_only"),
    },
    "selling": {
        "promotions": {"promotions": Rows("promotion", _PROMOTION)},
        "stock": {
            **_in("products", NUMBER, "few_left", "max_stock_age_hours"),
            **_in("products", SWITCH, "show_counts", "show_skus"),
            **_in("products.haggling", PARAGRAPH, *LANGUAGES),
        },
    },
    "web": {
        "web": {"web.enabled": SWITCH, **_in("web.suggestions", Lines(), *LANGUAGES), "web.origins": Words()},
    },
    "wechat": {
        "official_account": {
            "wechat.welcome": PARAGRAPH,
            "wechat.keywords": Pairs("keyword", {"word": TEXT, "reply": PARAGRAPH}),
            "wechat.menu": Rows("menu", {**_BUTTON, "items": Rows("menu", _BUTTON, 5)}, 3),
            "wechat.service_desk": SWITCH,
        },
        "other_wechat": {
            "wechat_kf.welcome": PARAGRAPH,
            "wechat_kf.service_desk": SWITCH,
            "wechat_mini.service_desk": SWITCH,
        },
    },
}
SECTIONS = {name: fields for form in FORMS.values() for name, fields in form.items()}
CONTROLS = {name: control for fields in SECTIONS.values() for name, control in fields.items()}
