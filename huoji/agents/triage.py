"""Sorts a complaint by the shop's procedure. At most it leads to a refund request that staff must approve."""

import asyncio
import re
from contextlib import suppress

from pydantic import BaseModel, ValidationError

from huoji.agents import prompts
from huoji.agents.kit import Kit
from huoji.agents.models import ModelUnavailable
from huoji.knowledge_base.findings import Hit
from huoji.shop.options import PRIORITIES, ComplaintCategory, Priority

SECTIONS_READ = 6


class _Verdict(BaseModel):
    category: str
    priority: Priority
    refund: bool


async def triage(kit: Kit, text: str, model_seconds: float) -> ComplaintCategory:
    """By the categories' keywords, else by the procedure's nearest section. A model may only add to that."""
    options = kit.complaints
    named = {category.name: category for category in options.categories}
    category = options.categorise(text)
    found = await kit.knowledge.search(text, internal="only", limit=SECTIONS_READ)
    sections = [hit for hit in found.hits if options.procedure in (None, hit.source)]
    if category.name not in named and found.answerable and sections:
        category = named.get(sections[0].label, category)
    if not (sections and model_seconds and (verdict := await _ask(kit, text, sections, model_seconds))):
        return category
    if category.name not in named:
        category = named.get(verdict.category, category)
    priority = max(category.priority, verdict.priority, key=PRIORITIES.index)
    return category.model_copy(update={"priority": priority, "refund": category.refund or verdict.refund})


async def _ask(kit: Kit, text: str, sections: list[Hit], seconds: float) -> _Verdict | None:
    if kit.models:
        instructions = prompts.TRIAGE.format(
            categories=", ".join(category.name for category in kit.complaints.categories),
            procedure=prompts.passages(sections),
        )
        with suppress(ModelUnavailable, TimeoutError, ValidationError):
            async with asyncio.timeout(seconds):
                answer = await kit.models.complete(instructions, text)
            if verdict := re.search(r"\{.*\}", answer, re.DOTALL):
                return _Verdict.model_validate_json(verdict[0])
    return None
