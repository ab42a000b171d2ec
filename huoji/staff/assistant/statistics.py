"""The standard statistics. Each answer says what was counted."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Row

from huoji.config.shop import ShopConfig
from huoji.messages import Language
from huoji.shop.money import format_money
from huoji.shop.refunds.model import VOID
from huoji.staff.assistant.answer import Answer, Link
from huoji.staff.assistant.repository.counts import count_groups, latest_references
from huoji.staff.assistant.tallies import Tally
from huoji.staff.assistant.wording import say
from huoji.store.database import Database

LINKS = 5


async def count(
    config: ShopConfig,
    database: Database,
    tally: Tally,
    language: Language,
    public_url: str,
    *,
    with_orders: bool,
) -> Answer:
    """A figure that left out a condition would be taken for the answer, so then there is none."""
    subject = tally.subject
    if tally.not_understood:
        return Answer(say(language, "count.not_understood", words=tally.not_understood))
    if subject == "orders" and not with_orders:
        return Answer(say(language, "count.orders_elsewhere"))
    groups = await count_groups(database, tally, config.time_zone)

    counted = [group for group in groups if tally.state or group.name not in VOID]
    headline = say(
        language,
        f"count.{subject}",
        when=say(language, "count.period", days=tally.period, zone=config.time_zone)
        if tally.period
        else say(language, "count.ever"),
        state=say(language, "count.state", state=say(language, f"status.{tally.state}"))
        if tally.state
        else "",
        count=sum(group.number for group in counted),
    )
    has_money = subject in ("refunds", "orders")
    lines = [
        (say(language, "count.customer", name=tally.customer) if tally.customer else "")
        + headline
        + (say(language, "count.sum", sums=_sums(counted)) if has_money and counted else ""),
        say(language, "count.void") if len(counted) < len(groups) else "",
        say(language, "count.imported") if subject == "orders" else "",
    ]
    by_channel = subject == "conversations"
    columns = ("channel" if by_channel else "status", "count", *(["amount"] if has_money else []))
    is_listed = (tally.state or tally.customer) and subject not in ("orders", "conversations")
    references = await latest_references(database, tally, config.time_zone, LINKS) if is_listed else ()
    pages = f"{public_url}/console/{'refunds' if subject == 'refunds' else 'tickets'}"
    return Answer(
        "\n".join(filter(None, lines)),
        columns=tuple(say(language, f"column.{name}") for name in columns),
        rows=tuple(
            (
                group.name if by_channel else say(language, f"status.{group.name}"),
                group.number,
                *([_sums([group])] if has_money else []),
            )
            for group in groups
        ),
        links=tuple(Link(reference, f"{pages}/{reference}") for reference in references),
    )


def _sums(groups: Sequence[Row[Any]]) -> str:
    totals: Counter[str] = Counter()
    for group in groups:
        totals[group.currency] += int(group.money)
    return " + ".join(format_money(total, currency) for currency, total in sorted(totals.items()))
