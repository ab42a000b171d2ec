"""The products that "it" means."""

from huoji.agents.dialogue.state import Facts, Shopping
from huoji.agents.understanding.products.asks import is_of_postage
from huoji.agents.understanding.products.index import ProductIndex
from huoji.agents.understanding.products.mentions import mentions_in
from huoji.agents.understanding.products.text import scan
from huoji.knowledge_base.standard.cues import names_in
from huoji.messages import Page


def focus_of(facts: Facts, index: ProductIndex, page: Page | None = None) -> Shopping:
    """A page that they have just opened, or a later question to the documents, may name another product."""
    focus = facts.shopping
    if page and (address := page.url or page.title) != focus.page and (found := index.on_page(page)):
        ids = tuple(each.id for each in index.products(found))
        return focus.but(products=ids, options={}, asks=(), page=address)
    if facts.questions and (latest := facts.questions[-1]) != focus.question:
        named = [each.found for each in mentions_in(scan(latest), index) if each.is_sure]
        if named and named[0].isdisjoint(index.found(focus.products)):
            ids = tuple(each.id for each in index.products(named[0]))
            focus = focus.but(products=ids, options={}, asks=())
        if is_of_postage(latest) and not names_in(latest):  # "And if I only buy a mug?" may come next.
            focus = focus.but(asks=("postage",))
    return focus
