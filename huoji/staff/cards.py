"""Writes staff's posts about tickets and refunds, from what the database holds when they are sent."""

from huoji.agents.responses.wording import describe
from huoji.config.shop import ShopConfig
from huoji.live import Live
from huoji.messages import ConversationKey, Language
from huoji.shop.identity.visitor import Visitor
from huoji.shop.money import format_money
from huoji.shop.orders.model import SourceUnavailable
from huoji.shop.refunds.model import Refund
from huoji.shop.shop import Shop
from huoji.shop.tickets.model import Ticket, TicketStatus
from huoji.staff import repository
from huoji.staff.after_sales import describe_exchange, describe_refund, shipping_alert
from huoji.staff.notifier import LAST_LINES, RELAYED_AT_ONCE, News
from huoji.staff.posts import File, Post, clip, title_of
from huoji.staff.wording import WORDING
from huoji.store.attachments import find_attachment
from huoji.store.conversations import find_conversation
from huoji.store.database import Database

LISTED_ORDERS = 5
# In characters. Together they leave a card within one Telegram message.
NAME, DETAILS, SUMMARY, ORDERS, LINE = 150, 900, 400, 700, 200

_TICKET_VERBS: dict[TicketStatus, tuple[str, ...]] = {
    "waiting": ("claim", "close"),
    "claimed": ("back", "close", "takeover"),
    "closed": (),
}


class Cards:
    def __init__(self, config: Live[ShopConfig], database: Database, shop: Shop, public_url: str) -> None:
        self._config = config
        self._database = database
        self._shop = shop
        self._public_url = public_url

    @property
    def _language(self) -> Language:
        return self._config.current.language

    def _words(self, key: str, /, **values: object) -> str:
        return WORDING.text(self._language, key, **values)

    async def compose(self, news: News, *, takes_replies: bool) -> Post | None:
        """None when what it was about has been erased."""
        match news.kind:
            case "ticket":
                ticket = await self._shop.tickets.get(news.reference)
                return await self._ticket(ticket, news, takes_replies) if ticket else None
            case "refund":
                refund = await self._shop.refunds.get(news.reference)
                return await self._refund(refund, news) if refund else None
            case "line":
                return await self._line(news)
            case "file":
                return await self._file(news)
            case "words":
                return Post(f"{title_of(news.reference)}\n{news.text}" if news.reference else news.text)

    async def _ticket(self, ticket: Ticket, news: News, takes_replies: bool) -> Post:
        words = self._words
        title = title_of(
            ticket.reference,
            words(f"ticket.kind.{ticket.kind}"),
            words(f"priority.{ticket.priority}") if ticket.priority != "normal" else "",
            words(f"ticket.event.{news.what}", actor=news.actor),
        )
        post = Post(title, verbs=_TICKET_VERBS[ticket.status])
        if ticket.exchange:
            describe_exchange(post, words, ticket, ticket.exchange)
        is_whole = news.what in ("opened", "escalated", "taken_over")
        if is_whole or news.what == "added_to":
            post.say(self._link("tickets", ticket.reference))
            await self._describe(post, ticket)
        if is_whole:
            post.quote(words("heading.summary"), ticket.summary, SUMMARY)
        if ticket.conversation and (is_whole or news.what == "claimed"):
            await self._add_lines(post, ticket, only_newer=not is_whole)
            if ConversationKey.parse(ticket.conversation).is_group:
                post.say(words("heading.in_group"))
            if is_whole and takes_replies:
                post.say(words("heading.how_to_reply"))
        return post

    async def _describe(self, post: Post, ticket: Ticket) -> None:
        words = self._words
        if ticket.reason:
            reason = WORDING.entries[self._language].get(f"ticket.reason.{ticket.reason}", ticket.reason)
            post.say(words("heading.reason", reason=reason))
        if ticket.category:
            post.say(words("heading.category", category=ticket.category))
        if ticket.refund:
            post.say(words("heading.refund", reference=ticket.refund))
        origin = (ticket.platform, ticket.external_id)
        await self._add_customer(post, ticket.conversation, ticket.customer_id, *origin)
        latest = ticket.details if len(ticket.details) <= DETAILS else f"…{ticket.details[1 - DETAILS :]}"
        post.quote(words("heading.details"), latest, DETAILS)
        await self._add_orders(post, ticket.order_id, await self._visitor(ticket))

    async def _refund(self, refund: Refund, news: News) -> Post:
        words = self._words
        amount = format_money(refund.amount, refund.currency)
        title = title_of(
            refund.reference,
            words("refund.title" if refund.amount else "refund.title_without_sum", amount=amount),
            words(f"refund.event.{news.what}", actor=news.actor or words("refund.system")),
        )
        post = Post(f"{title}\n{shipping_alert(words, refund, news.what)}".strip())
        post.say(self._link("refunds", refund.reference))
        describe_refund(post, words, refund)
        await self._add_orders(post, refund.order_id)
        if news.what in ("requested", "accepted"):
            await self._add_customer(post, refund.conversation, refund.customer_id)
            post.quote(words("heading.customer_reason"), refund.customer_reason, DETAILS)
        post.quote(words("heading.tracking"), refund.return_tracking, NAME)
        post.quote(words("heading.note"), refund.note, SUMMARY)
        return post

    async def _line(self, news: News) -> Post | None:
        async with self._database.read() as connection:
            line = await repository.find_line(connection, news.row)
        if line is None:
            return None
        post = Post(title_of(news.reference, self._words("role.customer")))
        post.quote("", await self._who(line.conversation), NAME)
        post.quote("", line.text[news.offset : news.offset + RELAYED_AT_ONCE], RELAYED_AT_ONCE)
        return post

    async def _file(self, news: News) -> Post | None:
        async with self._database.read() as connection:
            kept = await find_attachment(connection, news.row)
        if kept is None:
            return None
        file = File(kept.content, kept.name or kept.kind, is_photo=kept.kind == "photo")
        return Post(title_of(news.reference, self._words("role.customer")), file=file)

    async def _who(self, conversation: str | None, *more: str | None) -> str:
        async with self._database.read() as connection:
            found = await find_conversation(connection, conversation or "")
        known = (*((clip(found.sender_name, 40), found.key.channel) if found else ()), *more)
        return " · ".join(" ".join(part.split()) for part in known if part)

    async def _add_customer(
        self, post: Post, conversation: str | None, customer_id: str | None, *more: str | None
    ) -> None:
        who = await self._who(conversation, *more, customer_id and f"ID {customer_id}")
        post.quote(self._words("heading.customer"), who, NAME)

    async def _visitor(self, ticket: Ticket) -> Visitor:
        async with self._database.read() as connection:
            found = await find_conversation(connection, ticket.conversation or "")
        if found is None:
            return Visitor(ticket.platform or "", None, ticket.customer_id)
        return await self._shop.identity.visitor(found.key.channel, found.sender, ticket.customer_id)

    async def _add_orders(self, post: Post, order_id: str | None, visitor: Visitor | None = None) -> None:
        """The order concerned, with its parcels, and then the customer's others."""
        lines = [order_id] if order_id else []
        try:
            if order := await self._shop.orders.get(order_id) if order_id else None:
                lines = [describe.order_line(self._language, order)]
                lines += [f"  {parcel.courier} {parcel.tracking_number}" for parcel in order.parcels]
                if order.admin_url:
                    post.say(self._words("heading.order_in_shopify", link=order.admin_url))
            for other in await self._shop.identity.orders(visitor, LISTED_ORDERS) if visitor else ():
                if not order or other.order_id != order.order_id:
                    lines.append(describe.order_line(self._language, other))
        except SourceUnavailable:
            post.say(self._words("heading.orders_unavailable"))
        post.quote(self._words("heading.orders"), "\n".join(lines), ORDERS)

    async def _add_lines(self, post: Post, ticket: Ticket, *, only_newer: bool) -> None:
        async with self._database.read() as connection:
            rows = await repository.latest_lines(connection, ticket, LAST_LINES, while_waiting=only_newer)
        if only_newer and all(row.role != "customer" for row in rows):
            return
        # One line each, so that a customer cannot write one that seems to be the bot's or a colleague's.
        said = (f"{self._words(f'role.{row.role}')}: {' '.join(row.text.split())}" for row in reversed(rows))
        heading = self._words("heading.lines_since" if only_newer else "heading.lines")
        post.quote(heading, "\n".join(clip(line, LINE) for line in said), LAST_LINES * (LINE + 1))

    def _link(self, page: str, reference: str) -> str:
        return f"{self._public_url}/console/{page}/{reference}"
