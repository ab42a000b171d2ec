"""Searches the documents for each request that they might answer."""

from huoji.agents.actions import answers
from huoji.agents.state import Request
from huoji.agents.turn import Turn
from huoji.agents.understanding.intents.labels import INTENT_OF, Intent, Label
from huoji.knowledge_base.findings import Findings

LIKELY_FROM = 0.45
CLEAR_MARGIN = 0.25
"""What overrules a sure reading. Weather in a city that the shipping page names stays below it."""
_OPEN_ENDED = (Label.FAQ, Label.SMALLTALK, Label.OUT_OF_SCOPE)


async def retrieve(turn: Turn) -> None:
    """The documents have the last word on scope: what they clearly answer is a question about the shop."""
    for request in turn.requests:
        if request.label in _OPEN_ENDED or not request.sure:
            found = await answers.search(turn, request.text)
            if request.sure and request.label != Label.FAQ and found.margin < CLEAR_MARGIN:
                turn.findings[request.text] = Findings(answerable=False)
            elif found.answerable and not request.orders and not is_likely_action(request):
                request.label = Label.FAQ


def is_likely_action(request: Request) -> bool:
    acts = INTENT_OF[request.label] not in (Intent.FAQ, Intent.CHITCHAT, Intent.OUT_OF_SCOPE)
    return acts and (request.sure or request.confidence >= LIKELY_FROM)
