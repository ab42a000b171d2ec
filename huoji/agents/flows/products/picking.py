"""Which of one product's variants suits a buyer, by what the shop says of each."""

from collections.abc import Sequence
from dataclasses import replace

from huoji.agents.dialogue.results import Result
from huoji.agents.flows.products.documents import Documents
from huoji.agents.flows.products.sizes import Sizes
from huoji.agents.flows.products.turn import Answer, Turn, paragraph
from huoji.agents.responses import products as words
from huoji.agents.responses.parts import Message
from huoji.agents.understanding.products.facts import Fact, fit
from huoji.agents.understanding.products.text import Text, scan
from huoji.agents.understanding.products.variants import Selection, select, values_of
from huoji.shop.products.model import Product, Variant


class Picking:
    def __init__(self, documents: Documents, sizes: Sizes) -> None:
        self._documents = documents
        self._sizes = sizes

    async def pick(self, turn: Turn) -> Answer | None:
        """Nothing, unless one product is meant and the shop's words single out some of its variants."""
        enquiry = turn.enquiry
        if len(enquiry.selections) != 1 or not enquiry.about or enquiry.budget or "others" in enquiry.stated:
            return None
        product, about = enquiry.selections[0].product, scan(enquiry.about)
        if sized := await self._sizes.by_ranges(turn):
            return sized
        own = [(value, [each]) for each in product.variants for value in each.attributes.values()]
        if best := _best(about, own, product):
            reason, variants = best
            return _advice(product, variants, Result([words.also([Fact(reason)])]))
        notes = {each.text: each for each in await self._documents.notes(turn, product)}
        if best := _best(about, [(text, select(text, product).variants) for text in notes], product):
            reason, variants = best
            return _advice(product, variants, self._documents.quoting(turn, notes[reason]).result)
        return None


def _best(
    about: Text, remarks: Sequence[tuple[str, list[Variant]]], product: Product
) -> tuple[str, list[Variant]] | None:
    """The one remark that fits best, and the variants that it is made of."""
    meant: dict[str, list[Variant]] = {}
    for text, variants in remarks:
        meant.setdefault(text, []).extend(variants)
    telling = [text for text, variants in meant.items() if 0 < len(variants) < len(product.variants)]
    fits = {text: fit(about, Fact(text), loosely=False) for text in telling}
    best = max(telling, key=fits.__getitem__, default="")
    if not fits.get(best) or not scan(best).denied.isdisjoint(about.offered):
        return None

    def is_as_good(other: str) -> bool:
        """Chinese shortens freely, so 黑发 is as near to 黑头发 as 浅色头发 is."""
        own, theirs = (len(set(about.keys) & set(scan(each).keys)) for each in (best, other))
        return fits[other] == fits[best] or 0 < theirs >= own

    is_alone = not any(is_as_good(each) for each in telling if meant[each] != meant[best])
    return (best, meant[best]) if is_alone else None


def _advice(product: Product, variants: Sequence[Variant], reason: Result) -> Answer:
    options = {
        name: values for name, values in values_of(variants).items() if values != product.options[name]
    }
    chosen = Selection(product, options)
    said = Message("products.advice.variant", product=words.priced(product, chosen.variants, options))
    return Answer(replace(reason, say=paragraph(said, *reason.say)), {"options": options})
