"""The question that a proposal asks."""

from collections.abc import Sequence

from pydantic import BaseModel

from huoji.agents.dialogue.commands import Confirm, Decline
from huoji.agents.dialogue.results import Ask, Choice
from huoji.agents.dialogue.state import Proposal
from huoji.agents.responses.parts import Message, Part


def ask_to_confirm(
    key: str, terms: BaseModel, prompt: Sequence[Part], yes: str, no: str = "button.decline"
) -> Ask:
    """`yes` and `no` are the keys of the buttons' labels. A yes gives `terms` back to `Flow.confirmed`."""
    buttons = [
        Choice(Message(yes), Confirm(proposal=key), "confirm", key),
        Choice(Message(no), Decline(proposal=key), "confirm", key),
    ]
    return Ask("confirm", prompt, buttons, proposal=Proposal(id=key, terms=terms.model_dump(mode="json")))
