"""Deals with whatever needs no understanding, and passes the remaining words on."""

import re

from huoji.agents.actions import access, account, orders, tickets
from huoji.agents.state import Request
from huoji.agents.steps import expected
from huoji.agents.turn import InboundMessage, Turn
from huoji.agents.understanding.intents.labels import Intent, Label
from huoji.messages import Incoming
from huoji.store.inbox import messages_from
from huoji.text.language import detect_language

MAX_TEXT = 2000
_CARRIED_OVER = re.compile(rf"{access.PRIVATE_PREFIX}(\d{{1,15}})-(\d)")
_SAID_OF = {
    "photo": "kept",
    "file": "kept",
    "video": "kept",
    "voice": "voice",
    "location": "place",
    "link": "place",
}


async def screen(turn: Turn) -> None:
    message = turn.heard[-1].message
    for heard in turn.heard:
        if heard.message.kind == "message" and heard.message.fixed_reply is None:
            turn.state.language = detect_language(heard.text[:MAX_TEXT], turn.state.language)
    if message.command == "forget":
        account.forget(turn)
    elif message.fixed_reply == "":
        turn.state.awaited = turn.asked
        turn.done.add("proposal")  # it stands as it did
    elif turn.conversation.taken_by:
        turn.done.add("silent")
        turn.state.misses = 0
    elif message.kind == "unfollow":
        pass
    elif "bot" in await turn.kit.shop.pause_switches.paused():
        await _wait_for_a_person(turn)
    elif message.fixed_reply:
        turn.say_text(message.fixed_reply)
    elif message.kind == "command":
        await _obey(turn, message)
    elif message.kind == "button":
        await expected.press(turn, message.text)
    elif message.kind == "contact":
        account.link_by_contact(turn, message.text)
    else:
        await _read(turn)


async def _wait_for_a_person(turn: Turn) -> None:
    """The customer is told once. After that their words only go to staff."""
    if await turn.kit.shop.tickets.open_handoff(str(turn.conversation.key)):
        turn.done.add("silent")
    else:
        turn.say("person.paused")
        await tickets.transfer_human(
            turn, Request(label=Label.TRANSFER_HUMAN, text=turn.heard[-1].text), "paused"
        )


async def _obey(turn: Turn, message: Incoming) -> None:
    persona = turn.kit.persona
    match message.command:
        case "orders":
            turn.intent = Intent.ORDER_QUERY
            await orders.list_orders(turn)
        case "human":
            turn.requests.append(Request(label=Label.TRANSFER_HUMAN, text=message.text))
        case "reset":
            account.start_afresh(turn)
            turn.say("chat.reset")
        case "start" if turn.kit.shop.identity.find_link_code(message.text):
            await account.link_by_code(turn, message.text)
        case "start" if await _carry_over(turn, message):
            pass
        case _:
            key = "chat.welcome" if message.command == "start" else "chat.help"
            turn.say(key, shop=persona.shop, name=persona.name)


async def _carry_over(turn: Turn, start: Incoming) -> bool:
    """Take up what this sender asked in a group. Anyone can press the link; it works for them alone."""
    if turn.in_group or not (named := _CARRIED_OVER.fullmatch(start.text)):
        return False
    async with turn.kit.database.read() as connection:
        earlier = await messages_from(connection, int(named[1]), int(named[2]))
    for message in earlier:
        if not message.key.is_group or (message.key.channel, message.sender) != (
            start.key.channel,
            start.sender,
        ):
            return False
        if message.command == "orders":
            await _obey(turn, message)
        elif turn.kit.shop.identity.find_link_code(message.text):
            await account.link_by_code(turn, message.text)
        elif message.kind == "message" and message.text:
            turn.state.language = detect_language(message.text, turn.state.language)
            turn.texts.append(message.text)
    return bool(turn.texts or turn.paragraphs)


async def _read(turn: Turn) -> None:
    # An edit that is answered together with its original stands for both.
    latest = {heard.message.message_id or heard.receipt.id: heard for heard in turn.heard}
    texts = [text for heard in latest.values() if (text := heard.text.strip())]
    for heard in turn.heard:
        _acknowledge_attachments(turn, heard, briefly=bool(texts))
    if not texts:
        turn.state.awaited = turn.asked
        if not any(heard.message.attachments for heard in turn.heard):
            turn.say("chat.greeting", shop=turn.kit.persona.shop, name=turn.kit.persona.name)
    elif len(longest := max(texts, key=len)) > MAX_TEXT:
        turn.say("chat.too_long", length=len(longest), limit=MAX_TEXT)
    elif len(texts) > 1 or not await expected.take_up(turn, texts[0]):
        turn.texts = [text for text in texts if not turn.kit.persona.blocks(text)]
        if len(turn.texts) < len(texts):
            turn.say("chat.blocked")
            turn.offer_person()


def _acknowledge_attachments(turn: Turn, heard: InboundMessage, *, briefly: bool) -> None:
    message = heard.message
    same_album = message.album and message.album == turn.state.album
    turn.state.album = message.album or turn.state.album
    if heard.problem:
        turn.say(f"media.{heard.problem}", limit=turn.kit.max_attachment_mb)
    elif message.attachments and not same_album:
        said = _SAID_OF.get(message.attachments[0].kind, "other")
        if not briefly:
            turn.say(f"media.{said}")
        elif said == "kept":
            turn.say("media.kept_briefly")
