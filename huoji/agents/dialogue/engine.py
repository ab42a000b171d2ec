"""Runs the flows that a turn's commands made due, and picks the one question that the reply asks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import get_args

from huoji import clock
from huoji.agents.dialogue import stack
from huoji.agents.dialogue.commands import UNSPOKEN, Command, words_of
from huoji.agents.dialogue.context import Context
from huoji.agents.dialogue.flow import Filling, Flow, Flows, Slot
from huoji.agents.dialogue.results import Ask, Result, ToolCall, offer_person
from huoji.agents.dialogue.state import DialogueState, Frame, OpenQuestion, QuestionKind
from huoji.agents.responses.parts import Message
from huoji.agents.understanding.intents.labels import Intent
from huoji.shop.orders.model import SourceUnavailable
from huoji.shop.orders.numbers import loose_key
from huoji.text.masking import mask

MAX_STEPS = 12


@dataclass(frozen=True)
class Progress:
    """The turn after its flows have run. Nothing is real until the transaction that ends the turn."""

    context: Context
    ask: Ask | None


class Engine:
    def __init__(self, flows: Flows) -> None:
        self.flows = flows

    async def run(self, context: Context, commands: Sequence[Command]) -> Progress:
        return await _Run(self.flows, context).play(commands)


class _Run:
    """One turn's working state."""

    def __init__(self, flows: Flows, context: Context) -> None:
        self._flows = flows
        self._context = context
        self._asks: list[tuple[Ask, Frame | None]] = []
        self._advanced: list[Frame] = []

    @property
    def _state(self) -> DialogueState:
        return self._context.dialogue

    def _become(self, state: DialogueState) -> None:
        self._context = replace(self._context, dialogue=state)

    async def play(self, commands: Sequence[Command]) -> Progress:
        known = self._context.visitor
        self._become(self._state.but(facts=self._state.facts.but(just_confirmed=False)))
        self._apply(commands)
        await self._run_due()
        if self._context.visitor != known:  # a proof opens the order for every request that waited for it
            waiting = [f for f in self._untouched() if f.awaiting and not f.has_run and self._may_go_on(f)]
            for frame in waiting:
                self._become(self._state.replacing(frame, frame.but(due=True)))
            await self._run_due()
        await self._return_from_detour()
        for frame in self._untouched():
            self._become(self._state.replacing(frame, frame.but(detours=frame.detours + 1)))
        ask = self._choose_question()
        self._remember_words(commands)
        return Progress(self._context, ask)

    def _remember_words(self, commands: Sequence[Command]) -> None:
        """They last until the subject is settled: confirmed, dropped or thanked for."""
        facts = self._state.facts
        if facts.just_confirmed or any(result.closes_topic for result in self._context.results):
            facts = facts.but(said=())
        elif not self._context.in_group:
            for text in filter(None, map(words_of, commands)):
                facts = facts.with_said(mask(text))
        self._become(self._state.but(facts=facts))

    def _may_go_on(self, frame: Frame) -> bool:
        opened = set(map(loose_key, self._state.facts.orders))
        return opened.issuperset(map(loose_key, frame.texts("orders")))

    def _apply(self, commands: Sequence[Command]) -> None:
        for command in commands:
            state, results = stack.apply(self._state, command, self._flows)
            self._become(state)
            for result in results:
                self._note(result)

    def _untouched(self) -> list[Frame]:
        return [frame for frame in self._state.stack if not any(frame is each for each in self._advanced)]

    async def _run_due(self) -> None:
        for _ in range(MAX_STEPS):
            if not (due := [frame for frame in self._state.stack if frame.due]):
                return
            await self._advance(min(due, key=lambda frame: not self._flows[frame.flow].runs_first))

    async def _advance(self, before: Frame) -> None:
        """Fills the frame's slots as far as they go, and runs its flow if none is lacking."""
        flow = self._flows[before.flow]
        self._context = replace(self._context, frame=before)
        self._become(self._state.without(before))
        if flow.tool and not self._context.in_group:
            call = ToolCall(flow.tool, {"flow": flow.name, "orders": before.texts("orders")})
            self._note(Result(calls=[call]))
        try:
            result, ask = await self._step(flow)
        except SourceUnavailable:
            self._note(Result([Message("order.unavailable")], choices=[offer_person(before.story)]), flow)
            # It goes on when the customer comes back to it. A reminder would only meet the outage again.
            waiting = before.awaiting or (None if before.proposal else "order")
            self._keep(self._context.frame.but(awaiting=waiting, times_asked=1), detours=1)
            return
        frame = self._context.frame
        if frame.slots.get(UNSPOKEN) and not (ask and ask.kind == "slot"):
            result, ask = replace(result, say=()), None
        if ask and ask.kind in ("slot", "confirm"):
            again = ask.slot == before.awaiting
            frame = self._keep(
                frame.but(awaiting=ask.slot, proposal=None, times_asked=frame.times_asked + 1 if again else 1)
            )
            self._asks.append((ask, frame))
        elif result.stays_open:
            self._keep(frame.but(awaiting=None))
        self._note(replace(result, ask=ask if ask and ask.kind not in ("slot", "confirm") else None), flow)
        if flow.slots:
            facts = self._state.facts.but(
                last_flow=flow.name, topic=flow.name, just_confirmed=before.confirmed
            )
            self._become(self._state.but(facts=facts))
        self._apply(result.then)

    async def _step(self, flow: Flow) -> tuple[Result, Ask | None]:
        frame = self._context.frame
        if frame.confirmed and frame.proposal:
            result = await flow.confirmed(self._context, frame.proposal)
            return result, result.ask
        values, lacking = {}, None
        for slot in flow.slots:
            filling = await self._fill(slot)
            frame = frame.but(slots=frame.slots | filling.slots)
            self._context = replace(self._context, frame=frame)
            if filling.value is None and not slot.optional:
                return filling.result, filling.result.ask
            self._note(replace(filling.result, ask=None))
            values[slot.name], lacking = filling.value, lacking or filling.result.ask
        if frame.has_run and not frame.news and lacking:
            return Result(), lacking
        result = await flow.run(self._context, **values)
        if not (result.ask and result.ask.kind in ("slot", "confirm")):
            self._context = replace(self._context, frame=frame.but(has_run=True, words_used=len(frame.words)))
        return result, result.ask or (lacking if result.stays_open else None)

    async def _fill(self, slot: Slot) -> Filling:
        try:
            return await slot.fill(self._context)
        except SourceUnavailable:
            if slot.optional:
                return Filling()
            raise

    def _keep(self, frame: Frame, detours: int = 0) -> Frame:
        frame = frame.but(due=False, confirmed=False, detours=detours, updated_at=clock.now())
        self._advanced.append(frame)
        self._become(self._state.pushing(frame))
        return frame

    def _note(self, result: Result, flow: Flow | None = None) -> None:
        self._context = self._context.noting(
            replace(result, intent=result.intent or (flow.intent if flow else None))
        )
        if result.ask:
            self._asks.append((result.ask, None))

    async def _return_from_detour(self) -> None:
        """Goes back to the newest unfinished request, once, if nothing else needs an answer."""
        results = self._context.results
        pressing = any(ask.kind in ("confirm", "slot", "clarify") for ask, _ in self._asks)
        waiting = [frame for frame in self._untouched() if frame.awaiting or not frame.has_run]
        if pressing or not waiting or any(result.closes_topic for result in results):
            return
        frame = waiting[-1]
        if frame.proposal:
            if not frame.detours:
                self._note(Result([Message("dialogue.unconfirmed")]))
        elif not frame.times_asked:  # its question had to wait for another
            await self._advance(frame)
        elif not frame.detours and (ask := await self._question_of(frame)) and ask.reminds:
            back = Message("dialogue.back", wish=Message(f"wish.{frame.flow}"), question=ask.prompt[0])
            self._become(self._state.replacing(frame, frame := frame.but(detours=1)))
            self._advanced.append(frame)
            self._asks.append((replace(ask, prompt=[back, *ask.prompt[1:]]), frame))

    async def _question_of(self, frame: Frame) -> Ask | None:
        """What the frame would ask now, unless finding that out would change something."""
        context = replace(self._context, frame=frame.but(times_asked=0, stuck=False))
        for slot in self._flows[frame.flow].slots:
            try:
                filling = await slot.fill(context)
            except SourceUnavailable:
                return None
            if filling.result.effects:
                return None
            if ask := filling.result.ask:
                return ask if not slot.optional or ask.slot == frame.awaiting else None
        return None

    def _choose_question(self) -> Ask | None:
        """The others' buttons stay on offer, and their flows ask when their turn comes."""
        asks = sorted(self._asks, key=lambda each: get_args(QuestionKind).index(each[0].kind))
        live = [
            (ask, frame) for ask, frame in asks if frame is None or any(frame is f for f in self._state.stack)
        ]
        for ask, frame in live[1:]:
            if frame:
                self._become(self._state.replacing(frame, frame.but(times_asked=0)))
                self._note(Result([Message("dialogue.one_at_a_time")] if ask.proposal else []))
            else:
                self._note(Result(choices=ask.choices))
        self._open_question(*(live[0] if live else (None, None)))
        return live[0][0] if live else None

    def _open_question(self, ask: Ask | None, frame: Frame | None) -> None:
        if ask and frame:
            proposal = ask.proposal and ask.proposal.but(replied_to=self._context.message_id)
            self._become(self._state.without(frame).pushing(frame.but(proposal=proposal)))
        question = ask and OpenQuestion(
            kind=ask.kind,
            proposal=ask.proposal and ask.proposal.id,
            on_yes=ask.on_yes,
            options=ask.options,
        )
        results, facts = self._context.results, self._state.facts
        helped = any(result.intent not in (None, Intent.CHITCHAT) for result in results)
        if helped and not any(result.missed for result in results):
            facts = facts.but(misses=0)
        self._become(self._state.but(question=question, facts=facts))
