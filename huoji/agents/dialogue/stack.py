"""What each command does to the stack of open flows. Pure: nothing runs, reads or writes here."""

from collections.abc import Sequence
from datetime import timedelta

from huoji import clock
from huoji.agents.dialogue.commands import (
    Cancel,
    CannotAnswer,
    Clarify,
    Command,
    Confirm,
    Decline,
    GiveProof,
    MentionOrder,
    Repeat,
    SetSlots,
    Slots,
    StartFlow,
    Suggest,
)
from huoji.agents.dialogue.flow import Flows
from huoji.agents.dialogue.results import Ask, Result, offer
from huoji.agents.dialogue.state import DialogueState, Frame, Proof
from huoji.agents.responses.parts import Message
from huoji.shop.orders.numbers import order_key

MAX_OPEN_FLOWS = 8
MAX_WORDS = 20
MAX_REPLACED = 4
KEPT_FOR, SUBJECT_KEPT_FOR = timedelta(hours=24), timedelta(hours=1)
DETOURS_UNFINISHED, DETOURS_FOR_DETAILS = 5, 3

Applied = tuple[DialogueState, Sequence[Result]]


def apply(state: DialogueState, command: Command, flows: Flows) -> Applied:
    """Marks the frames that must run as due. A repair that needs no flow gives its result at once."""
    match command:
        case StartFlow():
            return _start(state, command, flows), ()
        case SetSlots():
            return _set_slots(state, command, flows), ()
        case MentionOrder():
            return state.but(facts=state.facts.but(order=command.number)), ()
        case GiveProof():
            proof = Proof(value=command.value, offered=not command.incidental)
            return state.but(facts=state.facts.but(proof=proof)), ()
        case Confirm():
            return _confirm(state, command)
        case Decline():
            return _decline(state, command, flows)
        case Cancel():
            return _cancel(state, command, flows)
        case CannotAnswer() if (top := state.top) and (top.awaiting or top.due):
            return state.replacing(top, top.but(stuck=True, due=True)), ()
        case Repeat() if not state.top and state.question and len(state.question.options) > 1:
            return apply(state, Clarify(options=state.question.options), flows)
        case CannotAnswer() | Repeat():
            return _repeat(state, next((f for f in reversed(state.stack) if flows[f.flow].slots), None))
        case Clarify():
            return state, [
                Result(ask=_clarifying(command.options), intent=flows[command.options[0].flow].intent)
            ]
        case Suggest() if state.frame_of(command.option.flow):
            return state, ()
        case Suggest():
            ask = Ask(
                "suggestion",
                [Message("dialogue.suggest", wish=Message(f"wish.{command.option.flow}"))],
                [offer(command.option)],
                on_yes=command.option,
                options=(command.option,),
            )
            return state, [Result(ask=ask)]


def without_expired(state: DialogueState) -> DialogueState:
    def is_live(frame: Frame) -> bool:
        patience = DETOURS_FOR_DETAILS if frame.has_run else DETOURS_UNFINISHED
        return frame.detours <= patience and clock.now() - frame.updated_at < KEPT_FOR

    facts = state.facts
    if facts.said_at and clock.now() - facts.said_at > SUBJECT_KEPT_FOR:
        facts = facts.but(said=(), said_at=None)
    return state.but(stack=tuple(filter(is_live, state.stack))[-MAX_OPEN_FLOWS:], facts=facts)


def _start(state: DialogueState, command: StartFlow, flows: Flows) -> DialogueState:
    flow, new = flows[command.flow], Frame(flow=command.flow)
    if not flow.slots:
        return state.pushing(_given(new, command.text, command.slots))
    if same := state.frame_of(flow.name):
        other_order = _are_other_orders(same, command.slots)
        if not (same.due and other_order):  # two orders in one message are two requests
            state = state.without(same)
            starts_over = flow.read_only or same.proposal is not None or (same.has_run and other_order)
            new = new if starts_over else same
    replaced = [
        frame
        for frame in state.stack
        if not (frame.due or frame.has_run)
        and (flows[frame.flow].read_only or (flow.is_remedy and flows[frame.flow].is_remedy))
    ]
    for frame in replaced:
        if (
            frame.awaiting
            and not (new.slots or flow.read_only)
            and not _are_other_orders(frame, command.slots)
        ):
            new = new.but(slots={"orders": [*frame.texts("orders")]})
    if remedies := [f for f in (same, *replaced) if f and f.words != new.words and flows[f.flow].is_remedy]:
        new = _succeeding(new, remedies[-1]) if flow.is_remedy else new
    return state.without(*replaced).pushing(_given(new, command.text, command.slots))


def _succeeding(new: Frame, old: Frame) -> Frame:
    """After an exchange of the gloves, "then refund them" is still about the gloves."""
    own = {name: value for name, value in old.slots.items() if name != "replaced"}
    frames = [*old.replaced, old.but(slots=own)][-MAX_REPLACED:]
    kept = [frame.model_dump(mode="json", include={"flow", "words", "slots"}) for frame in frames]
    return new.but(slots=new.slots | {"replaced": kept})


def _set_slots(state: DialogueState, command: SetSlots, flows: Flows) -> DialogueState:
    if (frame := state.frame_of(command.flow)) is None:
        return _start(state, StartFlow(flow=command.flow, text=command.text, slots=command.slots), flows)
    if orders := command.slots.get("orders"):
        # Requests that wait for the same order all get it, so that it is asked for once.
        for other in state.stack:
            if other is not frame and other.awaiting and other.texts("orders") == frame.texts("orders"):
                state = state.replacing(
                    other, other if other.has_run else _given(other, "", {"orders": orders})
                )
    return state.without(frame).pushing(_given(frame, command.text, command.slots))


def _given(frame: Frame, text: str, slots: Slots) -> Frame:
    """Whatever changes a frame voids its proposal, which was made on the old values."""
    words = (*frame.words, text) if text and len(frame.words) < MAX_WORDS else frame.words
    return frame.but(
        words=words,
        slots=frame.slots | slots,
        proposal=None,
        confirmed=False,
        stuck=False,
        due=True,
    )


def _are_other_orders(frame: Frame, slots: Slots) -> bool:
    had, given = (set(map(order_key, each.texts("orders"))) for each in (frame, Frame(flow="", slots=slots)))
    return bool(had and given and had != given)


def _proposing(state: DialogueState, proposal: str | None) -> Frame | None:
    return next((frame for frame in state.stack if frame.proposal and frame.proposal.id == proposal), None)


def _confirm(state: DialogueState, command: Confirm) -> Applied:
    """A yes counts only while that proposal is the open question. Later, it is proposed afresh."""
    if (frame := _proposing(state, command.proposal)) is None:
        return state, [Result([Message("chat.stale_button")])]
    if state.question and state.question.proposal == command.proposal:
        return state.replacing(frame, frame.but(confirmed=True, due=True)), ()
    return _repeat(state, frame)


def _repeat(state: DialogueState, frame: Frame | None) -> Applied:
    if frame and frame.due and not frame.confirmed:
        return state, ()  # it is about to ask anyway
    if frame is None or not (frame.awaiting or frame.proposal):
        return state, [Result([Message("dialogue.nothing_open")])]
    why = Message("dialogue.once_more" if frame.detours else "dialogue.needs_plain_yes")
    note = [Result([why])] if frame.proposal else []
    return state.without(frame).pushing(_given(frame, "", {})), note


def _decline(state: DialogueState, command: Decline, flows: Flows) -> Applied:
    question = state.question
    if proposal := command.proposal or (question and question.proposal):
        if frame := _proposing(state, proposal):
            return _drop(state, frame, flows)
        return state, [Result([Message("chat.stale_button")])]
    if question and question.kind == "slot" and (top := state.top):
        if not top.has_run:
            return _drop(state, top, flows)
        return state.without(top), [Result([Message("chat.acknowledge")], closes_topic=True)]
    return state, [Result([Message("dialogue.carry_on")])]


def _cancel(state: DialogueState, command: Cancel, flows: Flows) -> Applied:
    meant = (
        frame
        for frame in reversed(state.stack)
        if flows[frame.flow].slots
        and (not command.flows or frame.flow in command.flows)
        and not _are_other_orders(frame, {"orders": [*command.orders]})
    )
    if (frame := next(meant, None)) is None:
        return _start(state, command.too_late, flows), ()
    if not frame.has_run:
        return _drop(state, frame, flows)
    return _start(
        state.without(frame), command.model_copy(update={"flows": (frame.flow,)}).too_late, flows
    ), ()


def _drop(state: DialogueState, frame: Frame, flows: Flows) -> Applied:
    return state.without(frame), [flows[frame.flow].dropped()]


def _clarifying(options: Sequence[StartFlow]) -> Ask:
    first, *others = options
    wishes = [Message(f"wish.{option.flow}") for option in options]
    if others:
        prompt = Message("dialogue.which", first=wishes[0], second=wishes[1])
        return Ask("clarify", [prompt], [*map(offer, options)], options=tuple(options))
    prompt = Message("dialogue.whether", wish=wishes[0])
    return Ask("clarify", [prompt], [offer(first)], on_yes=first, options=(first,))
