"""Turns a turn's results into one reply."""

import re
import secrets
from collections.abc import Iterable, Sequence

from huoji.agents.dialogue.context import Context
from huoji.agents.dialogue.results import Ask, ChannelButton, Choice
from huoji.agents.dialogue.state import ButtonAction, DialogueState
from huoji.agents.responses.parts import Listed, Locale, Message, Part, Verbatim
from huoji.agents.understanding.intents.labels import Intent
from huoji.knowledge_base.findings import Hit
from huoji.messages import Button, Reply

LIVE_BUTTONS = 16
_MARKDOWN_MARKS = re.compile(r"[\\`*_\[\]<>~|#$]")


def render(context: Context, ask: Ask | None, locale: Locale) -> tuple[Reply | None, DialogueState]:
    """The reply, with its question last, and the state with the reply's buttons live."""
    results = context.results
    sources = [hit for result in results for hit in result.sources]
    parts = [part for result in results for part in result.say]
    parts += [_credit(sources, locale)] if sources else []
    parts += ask.prompt if ask else []
    if not parts:
        return None, context.dialogue
    choices = [*(ask.choices if ask else ()), *(choice for result in results for choice in result.choices)]
    buttons, state = _buttons(choices, context.dialogue, locale)
    tools = tuple(dict.fromkeys(call.name for result in results for call in result.calls))
    markdown = any(map(_is_markdown, parts))
    reply = Reply(
        text="\n\n".join(dict.fromkeys(_paragraph(part, locale, in_markdown=markdown) for part in parts)),
        language=locale.language,
        markdown=markdown,
        buttons=tuple(buttons),
        reply_to=context.messages[-1].message.message_id if context.in_group else "",
        hands_over="transfer_human" in tools,
        intent=intent_of(context),
        sources=tuple(dict.fromkeys(hit.source for hit in sources)),
        tools=tools,
        card=next((result.card for result in results if result.card), None),
    )
    return reply, state


def intent_of(context: Context) -> Intent:
    intents = (result.intent for result in context.results if result.intent not in (None, Intent.CHITCHAT))
    return next(intents, None) or Intent.CHITCHAT


def _is_markdown(part: Part) -> bool:
    return isinstance(part, Verbatim) and part.markdown


def _paragraph(part: Part, locale: Locale, *, in_markdown: bool) -> str:
    text = part.words(locale)
    return _MARKDOWN_MARKS.sub(r"\\\g<0>", text) if in_markdown and not _is_markdown(part) else text


def _credit(sources: Sequence[Hit], locale: Locale) -> Message:
    """Code names the sources, whoever worded the answer."""

    def name(hit: Hit) -> str:
        # A table's title is only its file's name.
        title = (
            locale.text("answer.faq") if hit.answer and hit.source.lower().startswith("faq") else hit.title
        )
        return locale.text("answer.title_page" if hit.page else "answer.title", title=title, page=hit.page)

    return Message("answer.source", sources=Listed(list(dict.fromkeys(map(name, sources)))))


def _buttons(
    choices: Iterable[Choice | ChannelButton], state: DialogueState, locale: Locale
) -> tuple[list[Button], DialogueState]:
    by_label: dict[str, Choice | ChannelButton] = {}
    for choice in choices:
        by_label.setdefault(choice.label.words(locale), choice)
    kinds = {choice.kind for choice in by_label.values()}
    # A phone shows the request for a contact in place of other buttons, not beside them.
    hidden = {"contact"} if kinds - {"contact"} else set()
    hidden |= {"feedback"} if "confirm" in kinds else set()
    buttons, live = [], dict(state.buttons)
    for label, choice in by_label.items():
        if choice.kind in hidden:
            continue
        if isinstance(choice, ChannelButton):
            buttons.append(choice.labelled(label))
        else:
            token = secrets.token_urlsafe(6)
            live[token] = ButtonAction(label=label, command=choice.command, group=choice.group)
            buttons.append(Button(label=label, value=token, kind=choice.kind))
    numbered = tuple(button.value for button in buttons if button.kind == "choice")
    return buttons, state.but(buttons=dict([*live.items()][-LIVE_BUTTONS:]), choices=numbered)
