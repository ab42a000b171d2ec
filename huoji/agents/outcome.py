"""What a finished turn stores: the transcript's lines, the state, the effects and the trace."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from huoji.agents.dialogue.context import Context
from huoji.agents.dialogue.state import DialogueState
from huoji.agents.graph import TurnState
from huoji.agents.models import Usage
from huoji.agents.responses.render import intent_of
from huoji.agents.responses.summary import summarise
from huoji.agents.responses.wording import WORDING
from huoji.agents.turn import InboundMessage, Outcome
from huoji.messages import Language
from huoji.shop.identity.links import find_link_code

LONGEST_RECORDED = 20_000


def outcome_of(turn: TurnState, before: DialogueState, usage: Usage, staff_language: Language) -> Outcome:
    context, reply = turn["context"], turn.get("reply")
    last = context.messages[-1].message
    forgotten = last.command == "forget"
    return Outcome(
        heard=[(each.receipt, _as_recorded(each, before, staff_language)) for each in context.messages],
        replies=[reply.model_copy(update={"model_calls": usage.calls})] if reply else [],
        state={} if forgotten else context.dialogue.stored(),
        customer_id=context.customer_id,
        sender_name="" if forgotten else last.sender_name or context.conversation.sender_name,
        effects=[
            *(kept for each in context.messages for kept in each.kept),
            *(effect for result in context.results for effect in result.effects),
        ],
        trace=_trace(context, turn.get("trace", {}), usage)
        | {"worded_by": "model" if reply and reply.markdown else "code"},
        facts=summarise(context.dialogue, staff_language),
        orders=context.facts.orders,
        for_staff=turn.get("for_staff", False),
    )


def _as_recorded(inbound: InboundMessage, before: DialogueState, language: Language) -> str:
    """For staff and for the model's history. Codes and tokens are left out."""
    message = inbound.message
    if message.kind == "button" and message.text in before.buttons:
        return before.buttons[message.text].label
    if message.kind == "command":
        return f"/{message.command} {'' if message.command in ('start', 'forget') else message.text}".strip()
    if message.kind != "message":
        return WORDING.text(language, f"transcript.{message.kind}")
    text = (inbound.verbatim or inbound.text)[:LONGEST_RECORDED]
    if find_link_code(text):
        return WORDING.text(language, "transcript.link_code")
    attached = (
        f"{WORDING.text(language, f'transcript.{each.kind}')} {each.name}" for each in message.attachments
    )
    seen = [WORDING.text(language, "model.photo_shows", description=inbound.photo)] if inbound.photo else []
    return " ".join((*map(str.strip, attached), *seen, text)).strip()


def _trace(context: Context, notes: Mapping[str, Any], usage: Usage) -> dict[str, Any]:
    """For the console's "Why it said that", and for the figures."""
    hits = {hit.id: hit for found in context.lookups.findings.values() for hit in found.hits[:3]}
    used = {hit.id for result in context.results for hit in result.sources}
    return {
        **notes,
        "intent": intent_of(context),
        "passages": [
            {
                "source": hit.source,
                "heading": hit.label,
                "text": hit.text[:200],
                "score": round(hit.score, 3),
                "used": hit.id in used,
            }
            for hit in hits.values()
        ],
        "tools": [asdict(call) for result in context.results for call in result.calls],
        "usage": asdict(usage),
        "missed": any(result.missed for result in context.results),
    }
