"""Turns a finished turn's working papers into what is stored and sent."""

import re
from dataclasses import asdict
from typing import Any

from huoji.agents.facts import facts_of
from huoji.agents.models import Usage
from huoji.agents.responses.wording import WORDING
from huoji.agents.state import ThreadState
from huoji.agents.turn import InboundMessage, Outcome, Turn
from huoji.agents.understanding.intents.labels import Intent
from huoji.knowledge_base.findings import Hit
from huoji.messages import Reply

LONGEST_RECORDED = 20_000
_DIGRESSIONS = (None, Intent.FAQ, Intent.CHITCHAT, Intent.OUT_OF_SCOPE)
_MARKDOWN_MARKS = re.compile(r"[\\`*_\[\]<>~|#$]")


def outcome_of(turn: Turn, before: ThreadState, usage: Usage) -> Outcome:
    state = turn.state
    if turn.paragraphs:
        state.choices = [button.value for button in turn.buttons if button.kind == "choice"]
    if state.proposed and "proposal" not in turn.done:
        state.proposed.lapsed = True
        state.proposed = None if state.proposed.proposal.expired else state.proposed
    _keep_waiting(turn)
    if "miss" not in turn.done and turn.intent not in (None, Intent.CHITCHAT):
        state.misses = 0
    if turn.sources:
        turn.say("answer.source", sources=turn.words("comma").join(_source_names(turn)))
    name = turn.heard[-1].message.sender_name or turn.conversation.sender_name
    return Outcome(
        heard=[(heard.receipt, _as_recorded(turn, heard, before)) for heard in turn.heard],
        replies=[_reply(turn, usage)] if turn.paragraphs else [],
        state=state.model_dump(mode="json", exclude_defaults=True),
        customer_id=turn.customer_id,
        sender_name="" if "forget" in turn.done else name,
        effects=[*(kept for heard in turn.heard for kept in heard.kept), *turn.effects],
        trace=_trace(turn, usage),
        facts=facts_of(turn),
        for_staff="silent" in turn.done,
    )


def _keep_waiting(turn: Turn) -> None:
    """A proof is awaited through any digression; an order number or details through one."""
    asked, now = turn.asked, turn.state.awaited
    if asked and asked.what == "yes_to_person":
        asked = asked.before
    if asked is None or turn.intent not in _DIGRESSIONS or (asked.lapsed and asked.what != "proof"):
        return
    asked = asked.model_copy(update={"lapsed": True})
    if now is None:
        turn.state.awaited = asked
    elif now.what == "yes_to_person":
        turn.state.awaited = now.model_copy(update={"before": asked})


def _source_names(turn: Turn) -> list[str]:
    def name(hit: Hit) -> str:
        # A table's title is only its file's name.
        title = turn.words("answer.faq") if hit.answer and hit.source.lower().startswith("faq") else hit.title
        return turn.words("answer.title_page" if hit.page else "answer.title", title=title, page=hit.page)

    return list(dict.fromkeys(map(name, turn.sources)))


def _reply(turn: Turn, usage: Usage) -> Reply:
    markdown = any(paragraph.markdown for paragraph in turn.paragraphs)
    texts = [
        _MARKDOWN_MARKS.sub(r"\\\g<0>", paragraph.text)
        if markdown and not paragraph.markdown
        else paragraph.text
        for paragraph in turn.paragraphs
    ]
    # A phone shows the request for a contact in place of other buttons, not beside them.
    buttons = [button for button in turn.buttons if button.kind != "contact"] or turn.buttons[:1]
    if any(button.kind == "confirm" for button in buttons):
        buttons = [button for button in buttons if button.kind != "feedback"]
    return Reply(
        text="\n\n".join(texts),
        language=turn.language,
        markdown=markdown,
        buttons=tuple(buttons),
        reply_to=turn.heard[-1].message.message_id if turn.in_group else "",
        hands_over="transfer_human" in _tools(turn),
        intent=turn.intent or Intent.CHITCHAT,
        sources=tuple(dict.fromkeys(hit.source for hit in turn.sources)),
        tools=_tools(turn),
        model_calls=usage.calls,
    )


def _tools(turn: Turn) -> tuple[str, ...]:
    return tuple(dict.fromkeys(call["name"] for call in turn.calls))


def _as_recorded(turn: Turn, heard: InboundMessage, before: ThreadState) -> str:
    """For staff and for the model's history. Codes and tokens are left out."""
    message, language = heard.message, turn.kit.persona.language
    if message.kind == "button" and message.text in before.offers:
        return before.offers[message.text].label
    if message.kind == "command":
        return f"/{message.command} {'' if message.command == 'start' else message.text}".strip()
    if message.kind != "message":
        return WORDING.text(language, f"transcript.{message.kind}")
    text = heard.text[:LONGEST_RECORDED]
    if turn.kit.shop.identity.find_link_code(text):
        return WORDING.text(language, "transcript.link_code")
    attached = (
        f"{WORDING.text(language, f'transcript.{each.kind}')} {each.name}" for each in message.attachments
    )
    return " ".join((*map(str.strip, attached), text)).strip()


def _trace(turn: Turn, usage: Usage) -> dict[str, Any]:
    hits = {hit.id: hit for found in turn.findings.values() for hit in found.hits[:3]}
    used = {hit.id for hit in turn.sources}
    return turn.notes | {
        "intent": turn.intent or Intent.CHITCHAT,
        "worded_by": "model" if any(paragraph.markdown for paragraph in turn.paragraphs) else "code",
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
        "tools": turn.calls,
        "usage": asdict(usage),
        "missed": "miss" in turn.done,
    }
