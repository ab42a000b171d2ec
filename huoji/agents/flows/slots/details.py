"""Words that staff need in order to act: a new address, an invoice's title, what happened."""

from dataclasses import dataclass

from huoji.agents.dialogue.context import Context
from huoji.agents.dialogue.flow import Filling, Slot
from huoji.agents.dialogue.results import Ask, Result
from huoji.agents.responses.parts import Message
from huoji.agents.understanding import cues


@dataclass(frozen=True)
class Details(Slot):
    """Optional, so that the ticket is opened at once and nothing is lost if they never come."""

    prompt: str | None = None
    """The catalogue's key for asking. Without one, remarks are taken but not asked for."""
    cue: str | None = None
    """How they look, in `cues.toml`."""
    name = "details"
    optional = True
    free_text = True

    async def recognises(self, text: str, context: Context) -> bool:
        return bool(self.cue and cues.has(self.cue, text))

    async def fill(self, context: Context) -> Filling:
        frame = context.frame
        given = frame.text(self.name) or "\n".join(
            [w for w in frame.words if await self.recognises(w, context)]
        )
        if given or not self.prompt:
            return Filling(given)
        return Filling(result=Result(ask=Ask("slot", [Message(self.prompt)], slot=self.name)))
