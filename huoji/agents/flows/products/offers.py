"""Promotions, haggling, and orders large enough for staff to quote."""

import re
from collections.abc import Sequence

from huoji.agents.dialogue.results import Result
from huoji.agents.flows.filing import TicketFiler
from huoji.agents.flows.products.documents import Documents
from huoji.agents.flows.products.turn import Answer, Turn, paragraph
from huoji.agents.responses import products as words
from huoji.agents.responses.parts import Message, Part, Verbatim
from huoji.agents.responses.products import Joined, Offer
from huoji.shop.products.offers import Offers
from huoji.shop.products.promotions import Promotion
from huoji.shop.products.service import Products

MOST_WORDS = 40
_LOOKS_LIKE_A_CODE = re.compile(r"(?<![A-Za-z\d])[A-Z]{2,}\d+(?![A-Za-z\d])")


def codes_in(text: str, offers: Offers) -> list[str]:
    return [word for word in re.findall(r"[\w-]+", text, re.ASCII)[:MOST_WORDS] if offers.with_code(word)]


class Bargains:
    def __init__(self, offers: Offers, products: Products, documents: Documents, filer: TicketFiler) -> None:
        self._offers = offers
        self._products = products
        self._documents = documents
        self._filer = filer

    async def promotions(self, turn: Turn) -> Answer:
        """Those in the settings. A shop that has none there may have written of them in its documents."""
        enquiry, offers = turn.enquiry, self._offers
        if codes := codes_in(turn.words, offers):
            named = [each for code in codes if (each := offers.with_code(code))]
            return Answer(
                Result([Message("products.offer.code_works", offer=self._listed(named))]),
                {"codes": tuple(codes)},
            )
        selection = enquiry.selections[0] if enquiry.is_named and len(enquiry.selections) == 1 else None
        current = offers.current(selection.product if selection else None)
        is_reduced = selection and any(each.list_price for each in selection.variants)
        wants_a_code = re.search("[券码]|code|coupon|voucher", enquiry.text.plain) and not any(
            each.code for each in current
        )
        if (not offers.are_kept and not is_reduced) or wants_a_code or (enquiry.about and not selection):
            if written := await self._documents.naming(turn, enquiry.about if offers.are_kept else ""):
                return written
            if not offers.are_kept:
                return await self._documents.general(
                    turn, "discounts"
                ) or await self._documents.as_any_question(turn)
        key = ("current" if current else "none") + ("_for" if selection else "")
        title = words.title(selection.product) if selection else ""
        unknown = _LOOKS_LIKE_A_CODE.search(turn.words) if not enquiry.is_named else None
        sentences = [
            Message("products.offer.code_unknown", code=unknown[0]) if unknown else None,
            Message(
                "products.price.is", product=title, price=words.price(selection.product, selection.variants)
            )
            if selection and is_reduced
            else None,
            Message(f"products.offer.{key}", product=title, offers=self._listed(current))
            if current or not is_reduced
            else None,
        ]
        return Answer(Result(paragraph(*sentences)))

    async def haggle(self, turn: Turn) -> Answer:
        line: Part | None = (
            Verbatim(own) if (own := self._products.options.haggling_line(turn.context.language)) else None
        )
        if not line and not turn.index.everything:
            return await self._documents.as_any_question(turn)
        if not line and (written := await self._documents.standard(turn, "bargaining")):
            return written
        selections = turn.enquiry.selections
        current = self._offers.current(selections[0].product if len(selections) == 1 else None)
        offers = Message("products.offer.current", offers=self._listed(current)) if current else None
        return Answer(Result([line or Message("products.offer.no_haggling"), *filter(None, [offers])]))

    async def bulk(self, turn: Turn) -> Answer:
        """Whether the shop sells in bulk at all is a question, and its documents may answer it."""
        enquiry = turn.enquiry
        if not (enquiry.quantities or enquiry.is_named) and (written := await self._documents.general(turn)):
            return written
        unnamed = [] if enquiry.is_named else [each.product.name for each in enquiry.selections[:1]]
        whole = "\n".join(each.text for each in turn.context.messages)
        filed = await self._filer.file(
            turn.context, "bulk_enquiry", "\n".join([*unnamed, whole or turn.words])
        )
        said = Message(
            "products.bulk.filed" if filed.is_new else "request.added", reference=filed.ticket.reference
        )
        # The shop may have written its terms for such orders.
        terms = await self._documents.standard(turn, "bulk_orders")
        rule = terms.result if terms else Result()
        counts = [*enquiry.quantities.values()]
        basket = tuple(
            (each.product.id, dict(each.options), counts[0]) for each in enquiry.selections[:1] if counts
        )
        return Answer(Result([*rule.say, said], effects=[filed], sources=rule.sources), {"basket": basket})

    def _listed(self, promotions: Sequence[Promotion]) -> Part:
        return Joined([Offer(each, self._offers.currency) for each in promotions], "products.semicolon")
