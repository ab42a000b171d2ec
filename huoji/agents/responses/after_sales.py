"""Refunds and exchanges in a customer's words."""

from collections.abc import Iterable, Sequence
from functools import partial

from huoji.agents.responses.wording import WORDING
from huoji.messages import Language
from huoji.shop.events import RefundEvent
from huoji.shop.money import format_money
from huoji.shop.refunds.model import Refund, Refused, RefusedItem, Terms, Units
from huoji.shop.refunds.service import Refunds
from huoji.shop.tickets.exchange_model import ExchangeItem, ExchangeOffer
from huoji.shop.tickets.model import Ticket

LISTED_ITEMS = 12


def item_list(language: Language, items: Sequence[Units]) -> str:
    listed = WORDING.text(language, "comma").join(item.label for item in items[:LISTED_ITEMS])
    more = len(items) - LISTED_ITEMS
    return _text(language, "and_more", items=listed, count=more) if more > 0 else listed


def refund_terms(language: Language, terms: Terms) -> str:
    """What a proposal says beside its items and its sum."""
    text, money = partial(_text, language), partial(format_money, currency=terms.currency)
    refused = {item.key for item in terms.refused if item.reason != "already_refunded"}
    kept = [each for each in terms.staying if each.key not in refused or terms.kind == "cancel"]
    staying = "still_ships" if terms.kind == "cancel" else "stays"
    return _lines(
        kept and text(f"terms.{staying}", items=item_list(language, kept)),
        *_left_out(language, terms.refused),
        terms.amount is None and text("terms.sum_by_staff"),
        terms.postage and text("terms.postage", amount=money(terms.postage)),
        terms.postage_kept and text("terms.postage_kept", amount=money(terms.postage_kept)),
        terms.return_postage and text("terms.return_postage", amount=money(terms.return_postage)),
    )


def refusal(language: Language, order_id: str, refused: Refused) -> str:
    """Of a refund or an exchange, item by item where the reasons are the items'."""
    if not refused.items:
        return WORDING.text(language, f"refund.refused.{refused.reason}", order=order_id)
    heading = _text(language, "refused.heading", order=order_id)
    return _lines(heading, *_left_out(language, refused.items), _text(language, "refused.person"))


def refund_state(refunds: Refunds, language: Language, refund: Refund) -> str:
    """Where a refund stands, whoever asks and whenever it is said."""
    state, text = _state_of(refund), partial(_text, language)
    fewest, most = refunds.working_days(refund.kind)
    items = item_list(language, refund.items)
    sentence = WORDING.text(
        language,
        f"refund.state.{state}",
        order=refund.order_id,
        items=items,
        amount=format_money(refund.amount, refund.currency),
        reference=refund.reference,
        days=str(most) if fewest == most else f"{fewest}-{most}",
        address=refund.return_address,
        tracking=refund.return_tracking,
    )
    if refund.amount < refund.requested and refund.counts:
        requested = format_money(refund.requested, refund.currency)
        sentence += WORDING.text(language, "refund.part", requested=requested)
    return _lines(
        sentence,
        refund.partial and state != "items_cancelled" and text("terms.items", items=items),
        refund.order_resumes and text("items_resume" if refund.partial else "order_resumes"),
        refund.message and refund.status != "paid" and text("message", message=refund.message),
    )


def refund_notice(refunds: Refunds, language: Language, event: RefundEvent) -> str | None:
    """What the customer is sent when staff or the shop's system change a refund. None if it is no news."""
    refund = event.refund
    is_reduced = event.actor.kind == "staff" and refund.amount < refund.requested
    if event.what == "held" or (event.what == "resumed" and not is_reduced):
        return None
    is_goods_news = event.what == "returned" or (event.what == "stopped" and not refund.partial)
    news = is_goods_news and _text(language, f"goods.{event.what}")
    return _lines(news, refund_state(refunds, language, refund))


def exchange_terms(language: Language, offer: ExchangeOffer) -> str:
    """The lines of a proposal that say what is exchanged. The question is the caller's."""
    return _lines(
        *(_swap(language, item) for item in offer.items),
        *_left_out(language, offer.refused),
        _difference(language, offer.difference, offer.currency),
    )


def exchange_state(language: Language, ticket: Ticket) -> str:
    """Where an exchange stands. Empty for a ticket that is not an exchange with items."""
    if (exchange := ticket.exchange) is None:
        return ""
    state: str = exchange.stage
    if state == "awaiting_return" and exchange.return_tracking:
        state = "return_on_its_way"
    elif state == "awaiting_dispatch" and not exchange.has_shipped:
        state = "changing_order"
    elif state == "awaiting_dispatch" and exchange.return_address:
        state = "goods_arrived"
    elif state == "done" and exchange.replacement_tracking:
        state = "dispatched"
    sentence = _text(
        language,
        f"exchange.{state}",
        order=ticket.order_id,
        reference=ticket.reference,
        address=exchange.return_address,
        tracking=exchange.replacement_tracking or exchange.return_tracking,
    )
    is_decision = state in ("awaiting_return", "awaiting_dispatch", "changing_order")
    return _lines(
        sentence,
        *(_swap(language, item) for item in ticket.items),
        is_decision and exchange.difference and _difference(language, exchange.difference, exchange.currency),
        (is_decision or state == "declined")
        and exchange.message
        and _text(language, "message", message=exchange.message),
    )


def _state_of(refund: Refund) -> str:
    if refund.conflict:
        return "held"
    if refund.status == "awaiting_approval" and not refund.amount:
        return "awaiting_sum"
    if refund.status == "awaiting_payment" and refund.kind == "cancel":
        return "items_cancelled" if refund.partial else "cancelled_awaiting_payment"
    if refund.status == "awaiting_return" and refund.return_tracking:
        return "return_on_its_way"
    return refund.status


def _left_out(language: Language, refused: Sequence[RefusedItem]) -> Iterable[str]:
    for reason in dict.fromkeys(item.reason for item in refused):
        items = item_list(language, [item for item in refused if item.reason == reason])
        yield _text(language, f"refused.{reason}", items=items)


def _swap(language: Language, item: ExchangeItem) -> str:
    return _text(language, "exchange.swap", old=item.label, new=item.new_variant or item.new_sku)


def _difference(language: Language, difference: int | None, currency: str) -> str:
    if not difference:
        return _text(language, "difference.unknown" if difference is None else "difference.none")
    key = "difference.dearer" if difference > 0 else "difference.cheaper"
    return _text(language, key, amount=format_money(abs(difference), currency))


def _text(language: Language, key: str, /, **values: object) -> str:
    return WORDING.text(language, f"after_sales.{key}", **values)


def _lines(*lines: object) -> str:
    """Joins those that apply."""
    return "\n".join(str(line) for line in lines if line)
