"""Reads a stored dialogue state of any version."""

from collections.abc import Mapping
from typing import Any

from huoji.agents.dialogue.commands import AskQuestion, Command, Confirm, Decline, StartFlow
from huoji.agents.dialogue.state import ButtonAction, DialogueState, Facts, Frame, OpenQuestion, Proposal

Stored = Mapping[str, Any]


def load_state(stored: Stored) -> DialogueState:
    return DialogueState.model_validate(stored) if "version" in stored else _from_version_1(stored)


def button_labels(stored: Stored) -> dict[str, str]:
    """The live buttons, by token."""
    return {token: button.label for token, button in load_state(stored).buttons.items()}


def _from_version_1(old: Stored) -> DialogueState:
    awaited, proposed, question = old.get("awaited"), old.get("proposed"), None
    if awaited and awaited["what"] == "yes_to_person":
        question = OpenQuestion(kind="offer", on_yes=_start(awaited["request"]))
        awaited = awaited.get("before")
    stack = [_awaiting(awaited)] if awaited else []
    if awaited and not awaited.get("lapsed"):
        question = question or OpenQuestion(kind="slot")
    if proposed:
        frame = _proposing(proposed)
        stack.insert(0 if proposed.get("lapsed") else len(stack), frame)
        # Version 1 could ask two questions at once. A yes to such a reply confirms nothing.
        if not proposed.get("lapsed") and not (question and question.kind == "offer"):
            question = OpenQuestion(kind="confirm", proposal=proposed["proposal"]["key"])
    return DialogueState(
        language=old.get("language"),
        stack=tuple(stack),
        question=question,
        facts=Facts(
            order=old.get("focus"),
            orders=old.get("orders", ()),
            questions=old.get("questions", ()),
            misses=old.get("misses", 0),
            handed_off=old.get("handed_off", False),
        ),
        buttons={
            token: ButtonAction(label=offer["label"], command=_pressed(offer), group=offer.get("ref", ""))
            for token, offer in old.get("offers", {}).items()
        },
        choices=old.get("choices", ()),
        album=old.get("album", ""),
    )


def _start(request: Stored) -> StartFlow:
    text, orders = request.get("text", ""), list(request.get("orders", ()))
    if tracking := request.get("return_tracking"):
        return StartFlow(flow="return_sent", slots={"orders": orders, "tracking": tracking})
    return StartFlow(flow=request["label"], text=text, slots={"orders": orders} if orders else {})


def _awaiting(awaited: Stored) -> Frame:
    start = _start(awaited["request"])
    words = (start.text,) if start.text else ()
    filed = awaited["what"] == "details" or start.flow == "complaint"
    return Frame(
        flow=start.flow,
        words=words,
        slots=start.slots,
        awaiting=awaited["what"],
        has_run=filed,
        words_used=len(words) if filed else 0,
        times_asked=1,
        detours=int(awaited.get("lapsed", False)),
    )


def _proposing(proposed: Stored) -> Frame:
    terms = proposed["proposal"]
    return Frame(
        flow="refund",
        words=(terms["customer_reason"],) if terms.get("customer_reason") else (),
        slots={"orders": [terms["order_id"]]},
        proposal=Proposal(id=terms["key"], terms=terms, replied_to=proposed["answers"]),
    )


def _pressed(offer: Stored) -> Command:
    match offer["does"]:
        case "request":
            return _start(offer["request"])
        case "passage":
            return AskQuestion(text=offer["label"], slots={"passage": offer["ref"]})
        case "confirm":
            return Confirm(proposal=offer["ref"])
        case "decline":
            return Decline(proposal=offer["ref"])
        case rating:
            question = offer.get("request", {}).get("text", "")
            slots = {"answer": int(offer["ref"]), "helpful": rating == "helpful"}
            return StartFlow(flow="feedback", text=question, slots={**slots})
