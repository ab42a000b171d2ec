"""Greetings, thanks and the like."""

from huoji.agents.dependencies import Persona
from huoji.agents.dialogue.context import Context
from huoji.agents.dialogue.flow import Flow
from huoji.agents.dialogue.results import Result
from huoji.agents.responses.parts import AssistantName, Message, ShopName, Verbatim
from huoji.agents.understanding.intents.labels import Intent
from huoji.live import Live

_TOPICS = (
    "welcome",
    "help",
    "greeting",
    "thanks",
    "goodbye",
    "about_bot",
    "smalltalk",
    "link",
    "puzzled",
    "noted",
    "photo",
)


class Chat(Flow):
    """Answers a greeting, thanks or a question about the bot."""

    name = "small_talk"
    intent = Intent.CHITCHAT
    read_only = True

    def __init__(self, persona: Live[Persona]) -> None:
        self._persona = persona

    async def run(self, context: Context) -> Result:
        topic = context.frame.text("topic")
        if topic == "welcome" and (own := self._persona.current.welcomes.get(context.language)):
            return Result([Verbatim(own)])
        key = f"chat.{topic if topic in _TOPICS else 'acknowledge'}"
        return Result(
            [Message(key, shop=ShopName(), name=AssistantName())], closes_topic=topic in ("thanks", "goodbye")
        )
