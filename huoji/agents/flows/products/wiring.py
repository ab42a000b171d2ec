"""Which module answers which ask."""

from huoji.agents.dialogue.flow import Flow
from huoji.agents.flows.filing import TicketFiler
from huoji.agents.flows.products.availability import Availability
from huoji.agents.flows.products.browsing import Browsing
from huoji.agents.flows.products.choosing import Choosing
from huoji.agents.flows.products.comparing import Comparing
from huoji.agents.flows.products.details import Details
from huoji.agents.flows.products.documents import Documents
from huoji.agents.flows.products.look_up import LookUpProducts
from huoji.agents.flows.products.offers import Bargains
from huoji.agents.flows.products.picking import Picking
from huoji.agents.flows.products.restock import RestockWish
from huoji.agents.flows.products.returning import Returning
from huoji.agents.flows.products.sizes import Sizes
from huoji.agents.flows.products.totals import Totals
from huoji.agents.flows.products.turn import Answerer
from huoji.agents.flows.question import Question
from huoji.knowledge_base.knowledge import KnowledgeBase
from huoji.shop.shop import Shop


def product_flows(shop: Shop, knowledge: KnowledgeBase, question: Question, filer: TicketFiler) -> list[Flow]:
    documents = Documents(knowledge, question)
    availability, details = Availability(shop.products, shop.demand), Details(documents)
    sizes = Sizes(documents)
    picking = Picking(documents, sizes)
    browsing, choosing = Browsing(documents, shop.demand), Choosing(documents, picking)
    bargains, wish = (
        Bargains(shop.offers, shop.products, documents, filer),
        RestockWish(shop.restock, documents),
    )
    # In the order in which a reply takes them.
    answerers: dict[str, Answerer] = {
        "browse": browsing.browse,
        "recommend": choosing.recommend,
        **dict.fromkeys(("cheapest", "dearest"), choosing.by_price),
        "compare": Comparing(documents, picking).compare,
        **dict.fromkeys(("introduce", "price", "stock", "options"), availability.answer),
        **dict.fromkeys(("fact", "how_to"), details.fact),
        "size": sizes.answer,
        "total": Totals(shop.offers, shop.products, availability, documents).total,
        "postage": documents.postage,
        "returns": Returning(knowledge, question, shop.refunds).answer,
        "promotion": bargains.promotions,
        "haggle": bargains.haggle,
        "restock": wish.when,
        "notify": wish.notify,
        "stop_notifying": wish.stop_notifying,
        **dict.fromkeys(("link", "picture", "buy"), details.link),
        "bulk": bargains.bulk,
        "safety": details.safety,
    }
    return [LookUpProducts(answerers, browsing.not_sold, documents), wish]
