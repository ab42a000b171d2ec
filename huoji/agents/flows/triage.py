"""Sorts a complaint by the shop's procedure. At most it leads to a refund request that staff must approve."""

import asyncio
import re
from contextlib import suppress

from pydantic import BaseModel, ValidationError

from huoji.agents import prompts
from huoji.agents.models import Models, ModelUnavailable
from huoji.knowledge_base.findings import Hit
from huoji.knowledge_base.knowledge import KnowledgeBase
from huoji.live import Live
from huoji.shop.options import PRIORITIES, ComplaintCategory, ComplaintOptions, Priority

SECTIONS_READ = 6
SHORTEST_USEFUL_CALL_SECONDS = 0.3


class _Verdict(BaseModel):
    category: str
    priority: Priority
    refund: bool


class Triage:
    def __init__(
        self, options: Live[ComplaintOptions], knowledge: KnowledgeBase, models: Models | None
    ) -> None:
        self._options = options
        self._knowledge = knowledge
        self._models = models

    async def __call__(self, text: str, model_seconds: float) -> ComplaintCategory:
        """By the categories' keywords, else by the procedure's nearest section. A model only adds to that."""
        options = self._options.current
        named = {category.name: category for category in options.categories}
        category = options.categorise(text)
        found = await self._knowledge.search(text, internal="only", limit=SECTIONS_READ)
        sections = [hit for hit in found.hits if options.procedure in (None, hit.source)]
        if category.name not in named and found.answerable and sections:
            category = named.get(sections[0].label, category)
        if not (sections and (verdict := await self._ask(text, list(named), sections, model_seconds))):
            return category
        if category.name not in named:
            category = named.get(verdict.category, category)
        priority = max(category.priority, verdict.priority, key=PRIORITIES.index)
        return category.model_copy(update={"priority": priority, "refund": category.refund or verdict.refund})

    async def _ask(
        self, text: str, categories: list[str], sections: list[Hit], seconds: float
    ) -> _Verdict | None:
        if self._models and self._models.available and seconds > SHORTEST_USEFUL_CALL_SECONDS:
            instructions = prompts.TRIAGE.format(
                categories=", ".join(categories), procedure=prompts.passages(sections)
            )
            with suppress(ModelUnavailable, TimeoutError, ValidationError):
                async with asyncio.timeout(seconds):
                    answer = await self._models.complete(instructions, text)
                if verdict := re.search(r"\{.*\}", answer, re.DOTALL):
                    return _Verdict.model_validate_json(verdict[0])
        return None
