"""The dialogue state in words: a summary that needs no model."""

from huoji.agents.dialogue.state import DialogueState
from huoji.agents.responses.wording import WORDING
from huoji.messages import Language


def summarise(state: DialogueState, language: Language) -> str:
    facts, comma = state.facts, WORDING.text(language, "comma")
    proposed = [order for frame in state.stack if frame.proposal for order in frame.texts("orders")]
    known = {
        "orders": comma.join(facts.orders),
        "questions": comma.join(f"“{question}”" for question in facts.questions),
        "proposal": comma.join(proposed),
        "handed_off": facts.handed_off,
    }
    return "".join(WORDING.text(language, f"facts.{key}", **known) for key in known if known[key]).strip()
