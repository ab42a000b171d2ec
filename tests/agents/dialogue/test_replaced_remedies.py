from types import SimpleNamespace

from huoji.agents.dialogue import stack
from huoji.agents.dialogue.commands import StartFlow
from huoji.agents.dialogue.state import DialogueState, Frame
from huoji.agents.flows.slots.items import items_meant
from tests.agents.understanding.test_items import PETS

FLOWS = {
    name: SimpleNamespace(name=name, slots=("order",), read_only=False, is_remedy=True)
    for name in ("refund", "exchange")
}


def meant_after_an_exchange(order_id):
    exchange = Frame(
        flow="exchange", words=("swap the jacket",), slots={"orders": [order_id]}, awaiting="variant"
    )
    state, _ = stack.apply(
        DialogueState(stack=(exchange,)), StartFlow(flow="refund", text="refund it"), FLOWS
    )
    return items_meant(SimpleNamespace(frame=state.top, facts=state.facts), PETS).units


def test_a_refund_in_place_of_an_exchange_is_for_its_item():
    assert meant_after_an_exchange(PETS.order_id) == {PETS.lines[0].key: 1}


def test_words_about_another_order_do_not_count():
    assert meant_after_an_exchange("B-2") == {}
