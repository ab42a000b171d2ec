"""Templates, and how values look in them."""

import json
from dataclasses import dataclass
from datetime import date, datetime, timedelta, tzinfo
from pathlib import Path
from urllib.parse import quote
from uuid import uuid4

from babel.dates import format_timedelta
from babel.numbers import format_compact_decimal
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup

from huoji import clock
from huoji.console.explanation import explain
from huoji.console.wording import WORDING, in_language
from huoji.knowledge_base.notices import period_of
from huoji.messages import Language
from huoji.shop.money import format_money, to_major_units

# No HTML, links or pictures: a customer can steer what a model writes.
_MARKDOWN = MarkdownIt("zero").enable(["emphasis", "list", "escape", "backticks"])


def link_to(kind: str, name: object) -> str:
    """`link_to("orders", "#1001")` is that order's page."""
    return f"/console/{kind}/{quote(str(name), safe='')}"


TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.globals.update(
    link_to=link_to, money=format_money, major_units=to_major_units, fresh_key=uuid4, period_of=period_of
)
TEMPLATES.filters.update(
    explained=explain,
    markdown=lambda text: Markup(_MARKDOWN.render(text)),
    as_json=lambda value: json.dumps(value, ensure_ascii=False),
    number="{:,}".format,
    compact=lambda number, language: format_compact_decimal(number, locale=language, fraction_digits=1),
)


@dataclass(frozen=True)
class Translator:
    """Words and times in one reader's language. Templates know it as `t`."""

    language: Language
    zone: tzinfo

    def __call__(self, key: str, /, **values: object) -> str:
        return WORDING.text(self.language, key, **values)

    def term(self, table: str, code: str) -> str:
        """For a code from an open set, such as a channel's name. One with no translation stands as it is."""
        return WORDING.entries[self.language].get(f"{table}.{code}", code)

    def optional(self, key: str) -> str:
        """Empty where the wording has no such entry, as for a field that needs no hint."""
        return WORDING.entries[self.language].get(key, "")

    def cause(self, problem: object) -> str:
        """Why a file, a setting or a connection was refused, which the program says in English."""
        return in_language(self.language, problem)

    @property
    def today(self) -> date:
        return clock.now().astimezone(self.zone).date()

    def moment(self, moment: datetime | None) -> str:
        return f"{moment.astimezone(self.zone):%Y-%m-%d %H:%M}" if moment else "—"

    def time(self, moment: datetime) -> str:
        is_today = moment.astimezone(self.zone).date() == clock.now().astimezone(self.zone).date()
        return f"{moment.astimezone(self.zone):%H:%M}" if is_today else self.moment(moment)

    def ago(self, moment: datetime) -> str:
        age = clock.now() - moment
        if age < timedelta(minutes=1):
            return self("time.just_now")
        return format_timedelta(-age, threshold=1, add_direction=True, format="short", locale=self.language)

    def span(self, seconds: float) -> str:
        if seconds < 60:
            return self(
                "time.seconds", seconds=f"{seconds:.{2 if seconds < 1 else 1 if seconds < 10 else 0}f}"
            )
        hours, minutes = divmod(int(seconds // 60), 60)
        return self("time.hours" if hours else "time.minutes", hours=hours, minutes=minutes)
