"""One question from staff, one answer. Code answers what it fully understands; a model gets the rest."""

from huoji import clock
from huoji.agents.language import detect_language
from huoji.bot.core import Core
from huoji.bot.staff_assistant.answer import Answer
from huoji.bot.staff_assistant.lookups import Lookups
from huoji.bot.staff_assistant.statistics import count
from huoji.bot.staff_assistant.tallies import read_tally
from huoji.bot.staff_assistant.wording import say
from huoji.messages import Language
from huoji.shop.orders.model import SourceUnavailable

MAX_QUESTION_LENGTH = 500


class StaffAssistant:
    """It only reads. The caller has checked that staff are asking."""

    def __init__(self, core: Core) -> None:
        self._core = core

    async def ask(self, question: str, language: Language | None = None) -> Answer:
        """Without `language`, it answers in that of the question."""
        question = question.replace("\0", "").encode(errors="replace").decode().strip()
        language = language or detect_language(question, self._core.home.config.language) or "zh"
        if len(question) > MAX_QUESTION_LENGTH:
            return Answer(say(language, "too_long", limit=MAX_QUESTION_LENGTH))
        if question.lower().lstrip("/") in ("", "start", "help", "帮助"):
            return Answer(say(language, "help"))
        try:
            return await self._answer(question, language)
        except SourceUnavailable:
            return Answer(say(language, "orders_unreachable"))

    async def _answer(self, question: str, language: Language) -> Answer:
        core = self._core
        lookups = Lookups(core, language)
        if found := await lookups.by_number(question):
            return found
        tally = read_tally(question, clock.now().astimezone(core.shop.timezone).date())
        if tally and not tally.not_understood:
            return await count(core, tally, language)
        if found := await lookups.by_name(question):
            return found
        # 退款多少天到账 counts nothing, though it has the words for it.
        if not (tally and tally.period) and (quoted := await self._from_documents(question, language)):
            return quoted
        if tally:
            return await count(core, tally, language)
        return Answer(f"{say(language, 'nothing')}\n{say(language, 'help')}")

    async def _from_documents(self, question: str, language: Language) -> Answer | None:
        findings = await self._core.knowledge.search(question, internal=True, limit=3)
        hits = findings.hits[:2] if findings.answerable else findings.near
        if not hits:
            return None
        passages = (
            say(
                language,
                "documents.internal" if hit.internal else "documents.public",
                source=" > ".join((hit.source, *hit.headings[-1:])),
                text=hit.text,
            )
            for hit in hits
        )
        heading = say(language, "documents.found" if findings.answerable else "documents.near")
        return Answer("\n\n".join((heading, *passages)))
