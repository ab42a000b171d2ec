"""The first step of a turn: whatever needs no understanding, and whether the bot speaks at all."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from huoji.agents import accounts
from huoji.agents.dependencies import Persona
from huoji.agents.dialogue.commands import AskForPerson, Command, Repeat, SmallTalk, StartFlow
from huoji.agents.dialogue.context import Context
from huoji.agents.dialogue.results import Result, offer_person
from huoji.agents.flows.slots.order import PRIVATE_PREFIX, go_private
from huoji.agents.private_numbers import hide_numbers, with_numbers_hidden
from huoji.agents.responses.parts import Message, Part, Verbatim
from huoji.agents.staff_chat import identify
from huoji.agents.turn import MAX_TEXT, InboundMessage
from huoji.agents.understanding.entities import is_only_hidden_numbers
from huoji.agents.understanding.products.reader import shared_product
from huoji.agents.understanding.rules import typed_button
from huoji.live import Live
from huoji.messages import Incoming
from huoji.shop.identity.links import Linking
from huoji.shop.shop import Shop
from huoji.store.database import Database
from huoji.store.inbox import messages_from
from huoji.text.language import detect_language

_CARRIED_OVER = re.compile(rf"{PRIVATE_PREFIX}(\d{{1,15}})-(\d)")
_SAID_OF = {
    "photo": "kept",
    "file": "kept",
    "video": "kept",
    "voice": "voice",
    "location": "place",
    "link": "place",
    "sticker": "sticker",
}


@dataclass(frozen=True)
class Admitted:
    """What is left to do. With neither texts nor commands, the turn goes straight to the reply."""

    context: Context
    texts: Sequence[str] = ()
    commands: Sequence[Command] = ()
    for_staff: bool = False
    """The customer is talking to a person, or waiting for one while the bot is paused."""


class Guard:
    def __init__(self, shop: Shop, database: Database, persona: Live[Persona]) -> None:
        self._shop = shop
        self._database = database
        self._persona = persona

    async def admit(self, context: Context) -> Admitted:
        message = context.messages[-1].message
        typed = (
            m.text for m in context.messages if m.message.kind == "message" and m.message.fixed_reply is None
        )
        context = self._in_their_language(context, [*typed])
        if message.command == "forget":
            return Admitted(await accounts.forget(context, self._shop))
        if message.fixed_reply == "":  # it only fetches waiting replies, so an open question stays open
            return Admitted(context)
        context = await with_numbers_hidden(context, self._shop)
        closed = replace(context, dialogue=context.dialogue.but(question=None))
        if context.conversation.taken_by or message.outside_agent:
            state = closed.dialogue.but(facts=context.facts.but(misses=0))
            return Admitted(
                await identify(replace(context, dialogue=state), self._shop),
                for_staff=bool(context.conversation.taken_by),
            )
        if message.kind == "unfollow":
            return Admitted(closed)
        if "bot" in await self._shop.pause_switches.paused():
            return await self._while_paused(closed)
        if message.fixed_reply:
            return Admitted(_saying(closed, Verbatim(message.fixed_reply)))
        if message.kind == "command":
            return await self._obey(closed, message)
        if message.kind == "button":
            return _press(context, message.text)
        if message.kind == "contact":
            linking = self._shop.identity.link_by_contact(context.visitor, message.text)
            return _link(closed, linking, "identity.phone_linked", "identity.not_own_contact")
        return await self._screen(context)

    def _in_their_language(self, context: Context, texts: Sequence[str]) -> Context:
        """A guess is stored too, so that notices follow it for someone who only presses buttons."""
        state = context.dialogue
        language = None if state.language_guessed else state.language
        for text in texts:
            language = detect_language(text[:MAX_TEXT], language)
        guess = context.messages[-1].message.language_hint or state.language or self._persona.current.language
        return replace(
            context, dialogue=state.but(language=language or guess, language_guessed=language is None)
        )

    async def _while_paused(self, context: Context) -> Admitted:
        """The customer is told once. After that their words only go to staff."""
        inbound = context.messages[-1]
        pressed = context.dialogue.buttons.get(inbound.text) if inbound.message.kind == "button" else None
        if pressed:
            context = _saying(context, Message("person.paused_button", label=pressed.label))
        if await self._shop.tickets.open_handoff(context.key):
            return Admitted(await identify(context, self._shop), for_staff=True)
        words = inbound.text if inbound.message.kind == "message" else pressed.label if pressed else ""
        return Admitted(
            _saying(context, Message("person.paused")),
            commands=[AskForPerson(text=words, slots={"reason": "paused"})],
        )

    async def _obey(self, context: Context, message: Incoming) -> Admitted:
        match message.command:
            case "orders":
                return Admitted(context, commands=[StartFlow(flow="list_orders")])
            case "human":
                return Admitted(context, commands=[AskForPerson(text=context.messages[-1].text)])
            case "reset":
                return Admitted(_saying(accounts.start_afresh(context), Message("chat.reset")))
            case "start" if self._shop.identity.find_link_code(message.text):
                return await self._link_by_code(context, message.text)
            case "start" if carried := await self._carry_over(context, message):
                return carried
            case command:
                return Admitted(
                    context,
                    commands=[SmallTalk(slots={"topic": "welcome" if command == "start" else "help"})],
                )

    async def _carry_over(self, context: Context, start: Incoming) -> Admitted | None:
        """Continues what this sender asked in a group. Anyone can press the link; it works for them alone."""
        if context.in_group or not (named := _CARRIED_OVER.fullmatch(start.text)):
            return None
        async with self._database.read() as connection:
            earlier = await messages_from(connection, int(named[1]), int(named[2]))
        if not all(
            m.key.is_group and (m.key.channel, m.sender) == (start.key.channel, start.sender) for m in earlier
        ):
            return None
        for message in earlier:
            if message.command == "orders":
                return await self._obey(context, message)
            if self._shop.identity.find_link_code(message.text):
                return await self._link_by_code(context, message.text)
        texts = [message.text for message in earlier if message.kind == "message" and message.text]
        hidden = [await hide_numbers(text[:MAX_TEXT], context, self._shop) for text in texts]
        return Admitted(self._in_their_language(context, texts), hidden) if texts else None

    async def _link_by_code(self, context: Context, text: str) -> Admitted:
        context = replace(context, dialogue=context.dialogue.but(question=None))
        if context.in_group:
            return Admitted(context.noting(go_private(context)))
        linking = await self._shop.identity.link_by_code(context.visitor, text)
        return _link(context, linking, "identity.linked", "identity.bad_code")

    async def _screen(self, context: Context) -> Admitted:
        """Attachments, and texts that are too long, blocked, a link code, a button's label or a card."""
        # An edit that is answered together with its original stands for both.
        latest = {each.message.message_id or each.receipt.id: each for each in context.messages}
        texts = [text for each in latest.values() if (text := each.text.strip())]
        if not texts and (shared := await shared_product(context)):
            return Admitted(context, commands=shared)
        for inbound in context.messages:
            context = self._acknowledge(context, inbound, briefly=bool(texts))
        state = context.dialogue
        # Only words can answer, so a question stays open over a picture. A proposal does not.
        closed = (
            replace(context, dialogue=state.but(question=None))
            if state.question and state.question.proposal
            else context
        )
        if not texts:
            sent_something = any(each.message.attachments for each in context.messages)
            return Admitted(
                closed, commands=[] if sent_something else [SmallTalk(slots={"topic": "greeting"})]
            )
        if len(longest := max(texts, key=len)) > MAX_TEXT:
            return Admitted(_saying(closed, Message("chat.too_long", length=len(longest), limit=MAX_TEXT)))
        if len(texts) == 1 and self._shop.identity.find_link_code(texts[0]):
            return await self._link_by_code(context, texts[0])
        if len(texts) == 1 and (token := typed_button(texts[0], state)):
            return _press(context, token)
        if all(map(is_only_hidden_numbers, texts)):
            waits = state.top and state.top.awaiting in ("order", "proof")
            return Admitted(
                _saying(closed, Message("chat.private_number")), commands=[Repeat()] if waits else []
            )
        allowed = [text for text in texts if not self._persona.current.blocks(text)]
        if len(allowed) < len(texts):
            context = closed.noting(Result([Message("chat.blocked")], choices=[offer_person()]))
        return Admitted(context, allowed)

    def _acknowledge(self, context: Context, inbound: InboundMessage, *, briefly: bool) -> Context:
        message, state = inbound.message, context.dialogue
        same_album = message.album and message.album == state.album
        context = replace(context, dialogue=state.but(album=message.album or state.album))
        if inbound.problem:
            return _saying(
                context, Message(f"media.{inbound.problem}", limit=self._persona.current.max_attachment_mb)
            )
        if not message.attachments or same_album:
            return context
        said = _SAID_OF.get(message.attachments[0].kind, "other")
        if said == "kept" and (briefly or state.top):
            return _saying(context, Message("media.kept_briefly"))
        return context if briefly else _saying(context, Message(f"media.{said}"))


def _saying(context: Context, part: Part) -> Context:
    return context.noting(Result([part]))


def _press(context: Context, token: str) -> Admitted:
    """Buttons live in the conversation that they were sent to, so nobody else's press finds one."""
    state = context.dialogue
    if (pressed := state.buttons.get(token)) is None:
        return Admitted(
            _saying(replace(context, dialogue=state.but(question=None)), Message("chat.stale_button"))
        )
    live = {
        name: other
        for name, other in state.buttons.items()
        if name != token and not (pressed.group and other.group == pressed.group)
    }
    return Admitted(replace(context, dialogue=state.but(buttons=live)), commands=[pressed.command])


def _link(context: Context, linking: Linking | None, done: str, refused: str) -> Admitted:
    if linking is None:
        return Admitted(_saying(context, Message(refused)))
    context = accounts.link(context, linking, done)
    waits = context.dialogue.top and context.dialogue.top.awaiting in ("order", "proof")
    return Admitted(context, commands=[Repeat()] if waits else [])
