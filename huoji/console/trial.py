"""What a new customer would be told. It is the real turn, but none of its effects is applied."""

from dataclasses import dataclass, replace
from uuid import uuid4

from huoji import clock
from huoji.agents.assistant import Assistant
from huoji.agents.turn import InboundMessage
from huoji.console.repository.threads import ShownLine
from huoji.messages import ConversationKey, Incoming, Receipt, Reply
from huoji.store.conversations import Conversation

LONGEST_QUESTION = 500


@dataclass(frozen=True)
class Trial:
    lines: tuple[ShownLine, ...]
    """The question, and then the replies."""
    replies: tuple[Reply, ...]

    @property
    def sources(self) -> list[str]:
        return [source for reply in self.replies for source in reply.sources]


async def try_question(assistant: Assistant, question: str) -> Trial:
    visitor, now = uuid4().hex, clock.now()
    key = ConversationKey("web", visitor)
    message = Incoming(key=key, account="console", delivery_key=visitor, sender=visitor, text=question)
    inbound = InboundMessage(Receipt(0, message, now, 1), question)
    outcome = await assistant.answer(Conversation(key, sender=visitor), [inbound])
    asked = ShownLine(0, "customer", None, question, now, None, None, None, ())
    answers = (replace(asked, role="bot", text=reply.text, trace=outcome.trace) for reply in outcome.replies)
    return Trial((asked, *answers), tuple(outcome.replies))
