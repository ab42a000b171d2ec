"""What the assistant is built from. Flows and steps are each given only the parts that they use."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from langchain_core.tools import BaseTool

from huoji.agents.memory import Memory
from huoji.agents.models import Models
from huoji.agents.understanding.intents.classifier import IntentClassifier
from huoji.knowledge_base.knowledge import KnowledgeBase
from huoji.live import Live
from huoji.messages import Language
from huoji.shop.options import ComplaintOptions
from huoji.shop.shop import Shop
from huoji.store.database import Database
from huoji.text.normalizing import normalize


@dataclass(frozen=True)
class Persona:
    shop: str
    name: str
    character: str = ""
    language: Language = "zh"
    blocked_words: Sequence[str] = ()
    max_attachment_mb: float = 10
    welcomes: Mapping[Language, str] = field(default_factory=dict)

    def blocks(self, text: str) -> bool:
        if not self.blocked_words:
            return False
        plain = normalize(text)
        return any(_occurs(normalize(word), plain) for word in self.blocked_words)


def _occurs(word: str, text: str) -> bool:
    """An English word counts only when it stands alone; a Chinese one also with spaces put into it."""
    if word.isascii():
        return bool(re.search(rf"(?<![a-z0-9]){re.escape(word)}(?![a-z0-9])", text))
    return word.replace(" ", "") in text.replace(" ", "")


@dataclass(frozen=True)
class Dependencies:
    persona: Live[Persona]
    complaints: Live[ComplaintOptions]
    database: Database
    shop: Shop
    knowledge: KnowledgeBase
    classifier: IntentClassifier
    memory: Memory
    models: Models | None = None
    own_tools: Sequence[BaseTool] = ()
