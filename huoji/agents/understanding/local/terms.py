"""Readings of what a buyer asks about the shop's terms. Each gives nothing if it does not apply."""

from huoji.agents.dialogue.commands import AskQuestion, Command
from huoji.agents.understanding import cues
from huoji.agents.understanding.clauses import clauses_of, is_question
from huoji.agents.understanding.intents.labels import Intent
from huoji.agents.understanding.local.request import Request
from huoji.knowledge_base.standard.library import questions
from huoji.knowledge_base.standard.recogniser import recogniser

MOST_QUESTIONS = 3
_BEFORE_BUYING = frozenset({"postage", "packaging", "offers", "quality"})


async def several_questions(request: Request) -> list[Command]:
    """能开票吗 包邮吗 is two standard questions, and one passage seldom answers both."""
    text = request.text
    clauses = [text[each.start : each.end] for each in clauses_of(text)]
    if request.prediction.intent != Intent.FAQ or request.numbers or not 1 < len(clauses) <= MOST_QUESTIONS:
        return []
    readings = [recogniser().recognise(each) for each in clauses]
    asked = {each.question for each in readings if each.sure}
    if len(asked) < len(clauses) or not all(map(is_question, clauses)):
        return []
    sources: dict[str, str] = {}
    for earlier, clause in zip(["", *clauses], clauses, strict=False):
        found = await request.context.lookups.search(clause, earlier)
        sources.setdefault(found.hits[0].id if found.answerable else "", clause)
    return [AskQuestion(text=each) for each in sources.values()] if len(sources) > 1 else []


async def wish_before_buying(request: Request) -> list[Command]:
    """While they choose goods, "no price in the box" asks what the shop does. There is no order to change."""
    facts, text = request.context.facts, request.text
    has_an_order = request.numbers or facts.order or facts.topic or cues.is_about_own_order(text)
    if not request.flow or has_an_order or not facts.shopping.products:
        return []
    found = await request.context.search(text)
    is_of_terms = found.question is not None and questions()[found.question].group in _BEFORE_BUYING
    return [AskQuestion(text=text)] if found.answerable and is_of_terms else []
