"""What the engine needs of a flow and of a slot."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from huoji.agents.dialogue.commands import Slots
from huoji.agents.dialogue.context import Context
from huoji.agents.dialogue.results import Result
from huoji.agents.dialogue.state import Proposal
from huoji.agents.responses.parts import Message
from huoji.agents.understanding.intents.labels import Intent, Label


@dataclass(frozen=True)
class Filling:
    """A slot's value. Without one, `result` asks for it or says why the flow ends."""

    value: Any = None
    result: Result = field(default_factory=Result)
    slots: Slots = field(default_factory=dict)
    """What the frame should keep."""


class Slot(ABC):
    """One thing that a flow needs from the customer."""

    name: str
    optional: bool = False
    """The flow runs without it, and again once it is given."""
    free_text: bool = False
    """Any remark that is not plainly something else may be its value."""

    @abstractmethod
    async def fill(self, context: Context) -> Filling:
        """Finds the value in what the customer has given, or asks for it."""

    async def recognises(self, text: str, context: Context) -> bool:
        """Whether these words are plainly a value for this slot."""
        return False


class Flow(ABC):
    """One task, on one page."""

    name: str
    intent: Intent
    labels: Sequence[Label] = ()
    """The local classifier's labels that start it."""
    slots: Sequence[Slot] = ()
    tool: str | None = None
    """Its name in `Reply.tools`."""
    subject: str = ""
    """Words of the shopping vocabulary by which a customer refers to it."""
    has_policy: bool = False
    """The shop may have a rule about it, so a question about it need not be a request."""
    read_only: bool = False
    """It changes nothing, so it may run on an unsure reading. Unfinished, it yields to the next request."""
    is_remedy: bool = False
    """One of the ways to put an order right. A newer one replaces an unfinished older one."""
    runs_first: bool = False

    @abstractmethod
    async def run(self, *args: Any, **kwargs: Any) -> Result:
        """Called with the `Context`, and with each slot's value by its name."""

    async def confirmed(self, context: Context, proposal: Proposal) -> Result:
        """Called only for a yes to that very proposal."""
        raise NotImplementedError(f"{self.name} proposes nothing")

    def dropped(self) -> Result:
        """When the customer takes it back before it is done."""
        return Result([Message("dialogue.dropped")], closes_topic=True)


class Flows:
    """The registry, from which the local classifier's commands and a model's tools both come."""

    def __init__(self, flows: Iterable[Flow]) -> None:
        self._by_name = {flow.name: flow for flow in flows}
        self._by_label = {label: flow for flow in self for label in flow.labels}

    def __iter__(self) -> Iterator[Flow]:
        return iter(self._by_name.values())

    def __contains__(self, name: str) -> bool:
        return name in self._by_name

    def __getitem__(self, name: str) -> Flow:
        return self._by_name[name]

    def for_label(self, label: Label) -> Flow | None:
        return self._by_label.get(label)
