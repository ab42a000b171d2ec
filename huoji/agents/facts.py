"""The structured state in words: a summary that needs no model."""

from huoji.agents.responses.wording import WORDING
from huoji.agents.turn import Turn


def facts_of(turn: Turn) -> str:
    state, language = turn.state, turn.kit.persona.language
    comma = WORDING.text(language, "comma")
    known = {
        "orders": state.orders,
        "questions": state.questions,
        "proposal": state.proposed,
        "handed_off": state.handed_off,
    }
    values = {
        "orders": comma.join(state.orders),
        "questions": comma.join(f"“{question}”" for question in state.questions),
        "order": state.proposed and state.proposed.proposal.order_id,
    }
    return "".join(WORDING.text(language, f"facts.{key}", **values) for key in known if known[key]).strip()


def summary_for_staff(turn: Turn) -> str:
    # Without a model the stored summary is only an older copy of the facts.
    earlier = turn.conversation.summary if turn.kit.models else ""
    return f"{earlier}\n{facts_of(turn)}".strip()
