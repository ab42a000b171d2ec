"""When sold-out goods return, and the wish to be told."""

from huoji.agents.dialogue.commands import StartFlow
from huoji.agents.dialogue.context import Context
from huoji.agents.dialogue.flow import Flow
from huoji.agents.dialogue.results import Ask, Result, offer
from huoji.agents.flows.products.documents import Documents
from huoji.agents.flows.products.turn import Answer, Turn
from huoji.agents.responses import products as words
from huoji.agents.responses.parts import Message
from huoji.agents.understanding.intents.labels import Intent
from huoji.agents.understanding.products.variants import Selection, values_of
from huoji.shop.products.restock import Restock


def offer_to_notify(selection: Selection) -> Ask:
    ids = [variant.id for variant in selection.variants] if selection.options else []
    wish = StartFlow(flow=RestockWish.name, slots={"product": selection.product.id, "variants": [*ids]})
    return Ask("offer", [Message("products.stock.offer")], [offer(wish)], on_yes=wish, reminds=False)


class RestockWish(Flow):
    """Records a yes to being told when sold-out goods return."""

    name = "restock_wish"
    intent = Intent.FAQ

    def __init__(self, restock: Restock, documents: Documents) -> None:
        self._restock = restock
        self._documents = documents

    async def run(self, context: Context) -> Result:
        catalogue, frame = (await context.lookups.products()).catalogue, context.frame
        if (product := catalogue.product(frame.text("product"))) is None:
            return Result([Message("products.gone")])
        variants = [each for each in product.variants if each.id in frame.texts("variants")]
        return self._note(context, Selection(product, values_of(variants)))

    async def notify(self, turn: Turn) -> Answer:
        return Answer(self._note(turn.context, _awaited(turn.enquiry.selections[0])))

    async def stop_notifying(self, turn: Turn) -> Answer:
        product = turn.enquiry.selections[0].product if turn.enquiry.is_named else None
        cancel = self._restock.cancel(turn.context.key, product)
        return Answer(Result([Message("products.restock.cancelled")], effects=[cancel]))

    async def when(self, turn: Turn) -> Answer:
        selection = _awaited(turn.enquiry.selections[0])
        title = words.title_of(selection)
        if any(each.in_stock for each in selection.variants):
            return Answer(Result([Message("products.restock.no_need", product=title)]))
        written = await self._documents.saying(turn, "补货 , restock")
        say = written.result.say if written else ()
        sources = written.result.sources if written else ()
        no_date = Message("products.restock.no_date", product=title)
        return Answer(Result([no_date, *say], offer_to_notify(selection), sources=sources))

    def _note(self, context: Context, selection: Selection) -> Result:
        title = words.title_of(selection)
        if any(each.in_stock for each in selection.variants):
            return Result([Message("products.restock.no_need", product=title)])
        variants = selection.variants if selection.options else ()
        wish = self._restock.wish(context.key, context.language, selection.product, variants)
        return Result([Message("products.restock.noted", product=title)], effects=[wish])


def _awaited(selection: Selection) -> Selection:
    """If just one of those meant is sold out, that is the one."""
    gone = [each for each in selection.variants if each.availability == "sold_out"]
    return Selection(selection.product, values_of(gone)) if len(gone) == 1 else selection
