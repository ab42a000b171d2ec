"""What understanding and flows may know of a turn. They read it, and return their changes."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from huoji import clock
from huoji.agents.dialogue.lookups import Lookups
from huoji.agents.dialogue.results import Result
from huoji.agents.dialogue.state import DialogueState, Facts, Frame
from huoji.agents.responses.wording import WORDING
from huoji.agents.turn import InboundMessage
from huoji.knowledge_base.findings import Findings
from huoji.messages import Language
from huoji.shop.identity.visitor import Visitor
from huoji.shop.orders.view import OrderView
from huoji.store.conversations import Conversation


@dataclass(frozen=True)
class Context:
    conversation: Conversation
    messages: Sequence[InboundMessage]
    visitor: Visitor
    dialogue: DialogueState
    lookups: Lookups
    deadline: datetime
    """When a model must have answered."""
    results: Sequence[Result] = ()
    """Those of this turn so far."""
    frame: Frame = field(default_factory=lambda: Frame(flow=""))
    """That of the flow which is running."""

    @property
    def facts(self) -> Facts:
        return self.dialogue.facts

    @property
    def language(self) -> Language:
        return self.dialogue.language or "zh"

    @property
    def key(self) -> str:
        return str(self.conversation.key)

    @property
    def in_group(self) -> bool:
        return self.conversation.key.is_group

    @property
    def customer_id(self) -> str | None:
        """The verified customer. None in a group."""
        return None if self.in_group else self.visitor.customer_id

    @property
    def message_id(self) -> int:
        """The inbox id of the message that the reply answers."""
        return self.messages[-1].receipt.id

    @property
    def seconds_left(self) -> float:
        return clock.seconds_until(self.deadline)

    def noting(self, result: Result) -> "Context":
        """With one more result, and with the facts and the visitor that it gives."""
        dialogue = self.dialogue.but(facts=result.facts) if result.facts else self.dialogue
        return replace(
            self, results=[*self.results, result], visitor=result.visitor or self.visitor, dialogue=dialogue
        )

    def within(self, frame: Frame) -> "Context":
        return replace(self, frame=frame)

    async def own_orders(self) -> Sequence[OrderView]:
        """Newest first, and none in a group. May raise `SourceUnavailable`."""
        return () if self.in_group else await self.lookups.orders(self.visitor)

    async def search(self, question: str) -> Findings:
        """Searches the public documents, with the last subject as context for a follow-up."""
        topic = WORDING.entries[self.language].get(f"subject.{self.facts.topic}")
        earlier = self.messages[-1].message.quoted or topic or next(reversed(self.facts.questions), "")
        found = await self.lookups.search(question, earlier)
        if topic and found.near and not found.answerable:  # after a return, "the postage" is the return's
            narrowed = await self.lookups.search(f"{topic} {question}", "")
            if narrowed.answerable and narrowed.hits[0].id == found.near[0].id:
                return narrowed
        return found
