"""An exchange: find the item and its new variant, check the stock, propose, and act on a yes."""

from collections.abc import Sequence
from uuid import uuid4

from huoji.agents.dialogue.commands import SetSlots, StartFlow
from huoji.agents.dialogue.context import Context
from huoji.agents.dialogue.results import Ask, Choice, Result, offer, offer_person
from huoji.agents.dialogue.state import Proposal
from huoji.agents.flows.confirming import ask_to_confirm
from huoji.agents.flows.filing import FiledTicket, TicketFiler
from huoji.agents.flows.requests import OrderRequest
from huoji.agents.flows.slots.details import Details
from huoji.agents.flows.slots.items import (
    MAX_BUTTONS,
    Items,
    ask_which,
    exact,
    has_parcel,
    items_meant,
    reason_for,
    reports_on,
    said_about,
)
from huoji.agents.flows.slots.order import OwnOrder
from huoji.agents.responses.orders import ExchangeProposal, ExchangeState, Refusal
from huoji.agents.responses.parts import Listed, Message, Part, Verbatim
from huoji.agents.understanding import cues
from huoji.agents.understanding.intents.labels import Label
from huoji.agents.understanding.items import ItemReading
from huoji.agents.understanding.swaps import product_of, wanted_variants, wants_other_goods
from huoji.shop.orders.view import OrderView
from huoji.shop.products.model import Product, Variant
from huoji.shop.products.service import Products
from huoji.shop.products.stock import nearest_in_stock
from huoji.shop.refunds.model import Refused
from huoji.shop.tickets.exchange_model import ExchangeOffer, ExchangeRequest, Swap
from huoji.shop.tickets.exchanges import Exchanges, ExistingExchange
from huoji.shop.tickets.service import Filing
from huoji.text.masking import mask

TIMES_TO_ASK = 2


class Exchange(OrderRequest):
    """Exchanges an item for another size or colour, or changes it before the order ships.

    What the catalogue cannot settle goes to staff as a plain ticket, in the customer's own words.
    """

    name = "exchange"
    labels = (Label.EXCHANGE,)
    subject = "换货"
    has_policy = True
    is_remedy = True
    details = Details("request.details.exchange", "variant")

    def __init__(self, order: OwnOrder, filer: TicketFiler, exchanges: Exchanges, products: Products) -> None:
        super().__init__(order, filer)
        self.slots = (order, Items(other_request="money_back"), self.details)
        self._exchanges = exchanges
        self._products = products

    async def run(
        self, context: Context, order: OrderView, details: str | None, items: object = None
    ) -> Result:
        frame = context.frame
        gives_up = frame.stuck or (
            frame.awaiting in ("items", "variant") and frame.times_asked > TIMES_TO_ASK
        )
        proposed = None if frame.has_run or gives_up else await self._propose(context, order)
        return proposed or await super().run(context, order, details)

    async def confirmed(self, context: Context, proposal: Proposal) -> Result:
        terms, story = ExchangeOffer.model_validate(proposal.terms), context.frame.story
        again = Result(
            [Message("exchange.changed")],
            then=[StartFlow(flow=self.name, text=story, slots=context.frame.slots)],
        )
        catalogue = await self._products.refresh()
        wanted = [catalogue.variant(swap.variant_id) for swap in terms.request.swaps]
        if not all(found and found[1].availability != "sold_out" for found in wanted):
            return again
        match outcome := await self._exchanges.confirm(
            terms, context.visitor, context.key, mask(story, [terms.order_id])
        ):
            case Filing(ticket=ticket, effect=effect):
                return Result([ExchangeState(ticket)], effects=[FiledTicket(ticket, True, effect)])
            case ExchangeOffer():
                return again
            case _:
                return _why_not(context, outcome, terms.order_id)

    async def _propose(self, context: Context, order: OrderView) -> Result | None:
        await self._products.refresh()
        index, reports = await context.lookups.products(), await reports_on(context, order)
        known = {line.key: found for line in order.lines if (found := product_of(line, index))}
        if not known or order.status in ("cancelled", "refunded"):
            return None
        reading = items_meant(context, order, reports)
        if not reading.units and len(only := order.lines_left or order.lines) == 1:
            count = only[0].quantity if reading.everything else None if only[0].quantity > 1 else 1
            reading = ItemReading({only[0].key: count})
        elif reading.everything:
            reading = ItemReading({line.key: line.quantity for line in order.lines_left})
        if not order.lines_left and not reading.units:
            return None
        if question := ask_which(context, order, reading, offers_all=False):
            return Result(ask=question)
        units, reason = exact(reading), reason_for(context, order, reports)
        if not units.keys() <= known.keys():
            return None
        said, is_faulty = said_about(context, order), reason != "change_of_mind"
        if all(wants_other_goods(said, known[key][0]) for key in units):
            return None
        wanted = {key: self._wanted(said, *known[key], is_faulty=is_faulty) for key in units}
        if any(wanted.values()):  # other goods were only mentioned, as in "to go with the table"
            units = {key: count for key, count in units.items() if wanted[key] is not None}
        say: list[Part] = []  # why they cannot have what they asked for
        if len(units) == 1 and not _is_settled(wanted[key := next(iter(units))]):
            say, choices = _alternatives(*known[key], wanted[key])
            wanted[key] = choices
        new = {key: (wanted[key] or known[key][0].variants)[0] for key in units}
        swaps = tuple(_swap(key, count, order, *known[key], new[key]) for key, count in units.items())
        request = ExchangeRequest(swaps=swaps, reason=reason, has_parcel=has_parcel(context, order))
        decision = self._exchanges.assess(order, context.visitor, request)
        if not isinstance(decision, ExchangeOffer):
            return _why_not(context, decision, order.order_id)
        if not say and all(_is_settled(wanted[key]) for key in units):
            unsure = {each.availability for each in new.values() if not each.in_stock}
            prompt: list[Part] = [
                *(Message(f"exchange.stock.{each}") for each in unsure),
                ExchangeProposal(decision),
            ]
            return Result(
                [Message("photo.with_proposal")] if is_faulty else [],
                ask=ask_to_confirm(uuid4().hex, decision, prompt, "exchange.yes", "exchange.no"),
            )
        key, *others = units
        if others or len(known[key][0].variants) == 1:
            return None
        return self._ask_variant(context, order, known[key][0], wanted[key] or [], say)

    def _wanted(
        self, said: Sequence[str], product: Product, current: Variant | None, *, is_faulty: bool
    ) -> list[Variant] | None:
        """Faulty goods are replaced by the same, unless another variant is named."""
        named = wanted_variants(said, product, current)
        wants_the_same = is_faulty or any(cues.has("replaces", text) for text in said)
        return [current] if named is None and wants_the_same and current else named

    def _ask_variant(
        self,
        context: Context,
        order: OrderView,
        product: Product,
        choices: Sequence[Variant],
        say: Sequence[Part],
    ) -> Result:
        refund = offer(StartFlow(flow="refund", text=context.frame.story, slots={"orders": [order.order_id]}))
        if not choices:
            return Result(
                [*say, Message("exchange.none_left", item=product.name)],
                choices=[refund, offer_person(context.frame.story)],
            )
        buttons = [
            Choice(
                Verbatim(each.label),
                SetSlots(flow=self.name, text=each.label, slots={"orders": [order.order_id]}),
            )
            for each in choices[:MAX_BUTTONS]
        ]
        prompt = Message(
            "exchange.which_variant",
            item=product.name,
            variants=Listed([v.label for v in choices[: 2 * MAX_BUTTONS]]),
        )
        return Result(say, ask=Ask("slot", [prompt], [*buttons, refund] if say else buttons, slot="variant"))


def _is_settled(wanted: Sequence[Variant] | None) -> bool:
    return wanted is not None and len(wanted) == 1 and wanted[0].availability != "sold_out"


def _alternatives(
    product: Product, current: Variant | None, wanted: Sequence[Variant] | None
) -> tuple[list[Part], list[Variant]]:
    """Why what they asked for cannot be had, if so, and what can."""
    say: list[Part] = []
    on_sale = [each for each in wanted or () if each.availability != "sold_out"]
    if wanted is not None and not on_sale:
        title = product.title(wanted[0]) if len(wanted) == 1 else product.name
        say.append(
            Message("exchange.sold_out" if len(wanted) == 1 else "exchange.no_such_variant", item=title)
        )
    near = wanted[0] if wanted else current
    others = (near and nearest_in_stock(product, near)) or product.variants
    return say, [v for v in on_sale or others if v != current and v.availability != "sold_out"]


def _swap(
    key: str, count: int, order: OrderView, product: Product, current: Variant | None, new: Variant
) -> Swap:
    """Prices are compared list to list, so that the customer keeps any discount."""

    def price(variant: Variant | None) -> int | None:
        is_known = variant and variant.has_exact_price and product.currency == order.currency
        return variant.price if variant and is_known else None

    same_for_all = {price(each) for each in product.variants} == {price(new)}
    return Swap(
        key=key,
        quantity=count,
        variant_id=new.id,
        new_sku=new.sku,
        new_variant=new.label or product.name,
        new_price=price(new),
        old_price=price(new) if same_for_all else price(current),
    )


def _why_not(context: Context, obstacle: ExistingExchange | Refused, order_id: str) -> Result:
    if isinstance(obstacle, ExistingExchange):
        return Result([ExchangeState(obstacle.ticket)], choices=[offer_person(context.frame.story)])
    return Result([Refusal(order_id, obstacle)], choices=[offer_person(context.frame.story)])
