"""Any order, refund, ticket or customer, by whatever names it."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import datetime
from urllib.parse import quote

from huoji.config.shop import ShopConfig
from huoji.messages import Language
from huoji.shop.money import format_money
from huoji.shop.orders.view import OrderView
from huoji.shop.phones import real_phone
from huoji.shop.shop import Shop
from huoji.staff.assistant.answer import Answer, Link
from huoji.staff.assistant.repository.customers import names_with, orders_named
from huoji.staff.assistant.wording import say
from huoji.store.database import Database

MAX_NAMED = 10
MAX_ORDERS = 20

_REFERENCE = re.compile(r"(?<![A-Z0-9-])[RT]-(?:[A-Z][A-Z0-9]){4}(?![A-Z0-9])")
_IDENTIFIER = re.compile(r"[!-~]{1,64}")
_DETAIL = re.compile(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+|\b[A-Z]*\d{8,}[A-Z]*\b", re.ASCII | re.IGNORECASE)
_AROUND_A_NAME = re.compile(
    r"(?:请|帮我|查询|查|找|看看|一下|客户|顾客|用户|手机号|电话|邮箱|运单号?|快递单号|订单号?|[ :]"
    r"|(?:look up|find|show|me|the|who is|orders?|of|for|from|by|customer|id"
    r"|phone|e-?mail|tracking|number)\b)*"
    r"(?P<name>.+?)"
    r"(?:的|所有|有(?:多少|哪些)|订单|信息|资料|退款链接|是谁|买了什么|买过什么|[ ?。]|['’]s\b|\borders?\b)*",
    re.IGNORECASE | re.ASCII | re.DOTALL,
)


class Lookups:
    def __init__(
        self, config: ShopConfig, database: Database, shop: Shop, public_url: str, language: Language
    ) -> None:
        self._config = config
        self._database = database
        self._shop = shop
        self._public_url = public_url
        self._language = language

    async def by_number(self, question: str) -> Answer | None:
        """The refunds, tickets and orders whose numbers stand in the question."""
        plain = unicodedata.normalize("NFKC", question).upper()
        numbers = self._shop.orders.numbers.find(_REFERENCE.sub(" ", plain))
        found = [
            await (self._refund(reference) if reference.startswith("R") else self._ticket(reference))
            for reference in list(dict.fromkeys(_REFERENCE.findall(plain)))[:MAX_NAMED]
        ]
        for number in numbers[:MAX_NAMED]:
            found.append(await self._named(number) or Answer(self._say("missing.order", number=number)))
        if len(found) <= 1:
            return found[0] if found else None
        links = dict.fromkeys(link for each in found for link in each.links)
        return Answer("\n\n".join(each.text for each in found), links=tuple(links))

    async def by_name(self, question: str) -> Answer | None:
        """When the whole question asks for a name, customer id, phone number, address or parcel."""
        words = _AROUND_A_NAME.fullmatch(unicodedata.normalize("NFKC", question))
        if words is None:
            return None
        # Any question is left over as a "name", and the shop's own system need not be sent each of them.
        if not self._shop.orders.takes_imports and not _IDENTIFIER.fullmatch(words["name"]):
            return None
        return await self._named(words["name"])

    async def by_detail(self, question: str) -> Answer | None:
        """A phone number, address or parcel that stands among other words."""
        detail = _DETAIL.search(unicodedata.normalize("NFKC", question))
        return await self._named(detail[0]) if detail else None

    async def _named(self, name: str) -> Answer | None:
        if order := await self._shop.orders.get(name):
            return self._order(order)
        orders = await self._orders_of(name)
        if not orders:
            return None
        shown = orders[:MAX_ORDERS]
        key = "orders.newest" if len(orders) > MAX_ORDERS else "orders.all"
        columns = ("order", "customer", "items", "amount", "status", "ordered_at")
        return Answer(
            self._say(key, name=name, count=len(shown)),
            columns=tuple(self._say(f"column.{column}") for column in columns),
            rows=tuple(tuple(self._order_fields(order)[column] for column in columns) for order in shown),
            links=self._links(order.order_id for order in shown[:3]),
        )

    async def _orders_of(self, name: str) -> list[OrderView]:
        book, phone = self._shop.orders, real_phone(name)
        if not book.takes_imports:
            by = {"phone": phone} if phone else {"customer_id": name}
            return await book.find(**by, limit=MAX_ORDERS + 1)
        orders = await orders_named(self._database, name, phone, MAX_ORDERS + 1)
        for whole in () if orders or phone else (await names_with(self._database, name))[:MAX_NAMED]:
            orders += await orders_named(self._database, whole, None, MAX_ORDERS + 1)
        return await book.views(orders)

    def _order(self, order: OrderView) -> Answer:
        return self._card(self._order_fields(order), order.order_id)

    def _order_fields(self, order: OrderView) -> dict[str, str]:
        return {
            "order": order.order_id,
            "status": self._status(order.status),
            "customer": _joined(order.customer_name, order.customer_id and f"({order.customer_id})"),
            "contact": _joined(order.phone, order.email),
            "items": ", ".join(f"{item.name} ×{item.quantity}" for item in order.items),
            "amount": format_money(order.paid, order.currency),
            "ordered_at": self._time(order.ordered_at),
            "parcels": "; ".join(_joined(each.courier, each.tracking_number) for each in order.parcels),
            "refund": "; ".join(
                _joined(each.reference, format_money(each.amount, each.currency), self._status(each.status))
                for each in order.refunds
            ),
            "refundable": format_money(order.refundable, order.currency),
            "known_at": self._time(order.known_at),
        }

    async def _refund(self, reference: str) -> Answer:
        refund = await self._shop.refunds.get(reference)
        if refund is None:
            return Answer(self._say("missing.refund", number=reference))
        fields = {
            "refund": refund.reference,
            "status": self._status(refund.status),
            "order": refund.order_id,
            "amount": format_money(refund.amount, refund.currency) if refund.amount else "?",
            "details": refund.customer_reason,
            "note": refund.note,
            "parcels": refund.return_tracking,
            "created_at": self._time(refund.created_at),
            "paid_at": self._time(refund.paid_at),
        }
        return self._card(fields, refund.order_id)

    async def _ticket(self, reference: str) -> Answer:
        ticket = await self._shop.tickets.get(reference)
        if ticket is None:
            return Answer(self._say("missing.ticket", number=reference))
        fields = {
            "ticket": _joined(ticket.reference, self._say(f"kind.{ticket.kind}")),
            "status": _joined(self._status(ticket.status), ticket.claimed_by and f"({ticket.claimed_by})"),
            "customer": ticket.customer_id or "",
            "order": ticket.order_id or "",
            "refund": ticket.refund or "",
            "details": ticket.details[:500],
            "created_at": self._time(ticket.created_at),
        }
        return self._card(fields, ticket.order_id)

    def _card(self, fields: dict[str, str], order_id: str | None) -> Answer:
        # One line a field, so that a customer's words cannot pose as another field.
        lines = (
            self._say("field", name=self._say(f"column.{name}"), value=" ".join(value.split()))
            for name, value in fields.items()
            if value
        )
        return Answer("\n".join(lines), links=self._links([order_id] if order_id else []))

    def _links(self, order_ids: Iterable[str]) -> tuple[Link, ...]:
        pages = f"{self._public_url}/console/orders/"
        return tuple(
            Link(self._say("refund_page", order=each), pages + quote(each, safe="")) for each in order_ids
        )

    def _time(self, moment: datetime | None) -> str:
        return f"{moment.astimezone(self._shop.timezone):%Y-%m-%d %H:%M}" if moment else ""

    def _status(self, status: str) -> str:
        return self._say(f"status.{status}")

    def _say(self, key: str, **values: object) -> str:
        return say(self._language, key, **values)


def _joined(*parts: str | None) -> str:
    return " ".join(filter(None, parts))
