"""One question from staff, one answer. Code answers what it fully understands; a model gets the rest."""

import asyncio
from dataclasses import replace
from datetime import date
from importlib import import_module

from huoji import clock
from huoji.agents.models import Models, ModelUnavailable
from huoji.config.shop import ShopConfig
from huoji.knowledge_base.knowledge import KnowledgeBase
from huoji.live import Live
from huoji.messages import Language
from huoji.shop.orders.model import SourceUnavailable
from huoji.shop.shop import Shop
from huoji.staff.assistant.answer import Answer
from huoji.staff.assistant.lookups import Lookups
from huoji.staff.assistant.repository.customers import as_a_word, names_in, names_with
from huoji.staff.assistant.statistics import count
from huoji.staff.assistant.tallies import Tally, read_tally
from huoji.staff.assistant.wording import say
from huoji.store.database import Database
from huoji.text.language import detect_language

MAX_QUESTION_LENGTH = 500


class StaffAssistant:
    """Answers staff's questions, and only reads. The caller has checked that staff are asking."""

    def __init__(
        self,
        config: Live[ShopConfig],
        database: Database,
        shop: Shop,
        knowledge: KnowledgeBase,
        models: Models | None,
        public_url: str,
    ) -> None:
        self._config = config
        self._database = database
        self._shop = shop
        self._knowledge = knowledge
        self._models = models
        self._public_url = public_url

    def _lookups(self, language: Language) -> Lookups:
        return Lookups(self._config.current, self._database, self._shop, self._public_url, language)

    async def ask(self, question: str, language: Language | None = None) -> Answer:
        """Without `language`, it answers in that of the question."""
        question = question.replace("\0", "").encode(errors="replace").decode().strip()
        language = language or detect_language(question, self._config.current.language) or "zh"
        if len(question) > MAX_QUESTION_LENGTH:
            return Answer(say(language, "too_long", limit=MAX_QUESTION_LENGTH))
        if question.lower().lstrip("/") in ("", "start", "help", "帮助"):
            return Answer(say(language, "help"))
        try:
            return await self._answer(question, language)
        except SourceUnavailable:
            return Answer(say(language, "orders_unreachable"))

    async def _answer(self, question: str, language: Language) -> Answer:
        lookups = self._lookups(language)
        if found := await lookups.by_number(question):
            return found
        today = clock.now().astimezone(self._shop.timezone).date()
        tally = read_tally(question, today)
        if tally and not tally.not_understood:
            return await self._count(tally, language)
        if found := await lookups.by_name(question) or await self._about_someone(question, today, language):
            return found
        if self._models is None:
            return await self._nearest(question, tally, language)
        # It is slow to load, and a shop without a model never needs it.
        await asyncio.to_thread(import_module, "sqlglot")
        from huoji.staff.assistant.free_questions import answer_with_sql

        try:
            queried = await answer_with_sql(
                self._config.current,
                self._database,
                self._models,
                question,
                language,
                with_orders=self._shop.orders.takes_imports,
            )
        except ModelUnavailable:
            nearest = await self._nearest(question, tally, language)
            return replace(nearest, text=f"{say(language, 'query.no_model')}\n{nearest.text}")
        return queried or await self._nearest(question, tally, language)

    async def _count(self, tally: Tally, language: Language) -> Answer:
        return await count(
            self._config.current,
            self._database,
            tally,
            language,
            self._public_url,
            with_orders=self._shop.orders.takes_imports,
        )

    async def _about_someone(self, question: str, today: date, language: Language) -> Answer | None:
        """A statistic of one customer, where their name is all that the standard words leave over."""
        if (whole := read_tally(question, today, is_about_someone=True)) is None or not whole.not_understood:
            return None
        for name in await names_in(self._database, question):
            tally = read_tally(as_a_word(name).sub(" ", question), today, is_about_someone=True)
            if tally and not tally.not_understood:
                return await self._count(replace(tally, customer=name), language)
        names = await names_with(self._database, whole.not_understood)
        if len(names) == 1:
            return await self._count(replace(whole, customer=names[0], not_understood=""), language)
        return Answer(say(language, "which_customer", names=", ".join(names))) if names else None

    async def _nearest(self, question: str, tally: Tally | None, language: Language) -> Answer:
        if found := await self._lookups(language).by_detail(question):
            return found
        findings = await self._knowledge.search(question, internal=True, limit=3)
        if tally and (tally.wants_a_figure or not findings.answerable):
            return await self._count(tally, language)
        hits = findings.hits if findings.answerable else findings.near
        if not hits:
            return Answer(f"{say(language, 'nothing')}\n{say(language, 'help')}")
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
