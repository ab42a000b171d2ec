"""The shop's chat models as one: it answers, or raises `ModelUnavailable`."""

import asyncio
from collections.abc import Callable, Sequence
from datetime import UTC, tzinfo
from functools import partial
from typing import TYPE_CHECKING, Any

import structlog

from huoji.agents.models.endpoint import Endpoint, ModelUnavailable
from huoji.agents.models.usage import Usage
from huoji.text.masking import mask

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel
    from langchain_core.messages import AIMessage, BaseMessage

    from huoji.agents.models.diagnosis import Diagnosis
    from huoji.agents.models.provider import Provider
    from huoji.store.database import Database

log = structlog.get_logger()
BUDGET_SPENT = "today's token budget is spent"


def _ignore(*_: object) -> None:
    pass


class Models:
    """The hooks must neither block nor raise.

    `on_usage(model, usage)` follows each answer, and `on_failure(model, reason)` each failed call.
    `on_outage(reason)` is called once in each process when a provider goes down, refuses
    one request after another, or the budget is spent.
    """

    def __init__(
        self,
        main: Endpoint,
        fallback: Endpoint | None = None,
        small: Endpoint | None = None,
        *,
        vision: Endpoint | None = None,
        document_tokens: int = 32_000,
        timeout: float = 20,
        daily_tokens: int | None = None,
        database: "Database | None" = None,
        time_zone: tzinfo = UTC,
        on_usage: Callable[[str, Usage], None] = _ignore,
        on_failure: Callable[[str, str], None] = _ignore,
        on_outage: Callable[[str], None] = _ignore,
    ) -> None:
        # These take seconds to import, which a shop without a model should not pay.
        from huoji.agents.models.budget import Budget
        from huoji.agents.models.chat import GuardedChat
        from huoji.agents.models.provider import Listener, Provider

        self.on_usage, self.on_failure, self.on_outage = on_usage, on_failure, on_outage
        self._budget = Budget(daily_tokens, database, time_zone)
        self._was_spent = False
        listener = Listener(self._used, self._failed, self._went_down)
        self._providers = {
            each: Provider(each, timeout, listener)
            for each in dict.fromkeys((main, fallback, small, vision))
            if each
        }
        self._line = self._in_order(main, fallback)
        self._vision = self._in_order(vision)
        self.document_tokens = document_tokens
        """How much of the shop's documents a prompt may hold."""
        self.context_tokens = main.context
        self.chat: BaseChatModel = GuardedChat(name=main.model, ask=partial(self._ask, self._line))
        self._small_chat = GuardedChat(
            name=(small or main).model, ask=partial(self._ask, self._in_order(small, main, fallback))
        )

    @property
    def available(self) -> bool:
        """Whether `chat` would try a provider now."""
        return not self._budget.spent and any(provider.breaker.admits for provider in self._line)

    @property
    def used_today(self) -> Usage:
        return self._budget.today

    async def complete(self, system: str, user: str, *, small: bool = False) -> str:
        """One answer in plain text. `user` is masked on the way."""
        chat = self._small_chat if small else self.chat
        answer = await chat.ainvoke([("system", system), ("user", mask(user))])
        if not answer.text:
            raise ModelUnavailable("a tool call in place of an answer")
        return str(answer.text)

    @property
    def sees_photos(self) -> bool:
        return bool(self._vision)

    async def describe_photo(self, photo: bytes, mime: str, language: str) -> str:
        """What the vision model sees, masked. `language` is the English name of one."""
        from huoji.agents.models.vision import DESCRIBE, LARGEST_PHOTO, photo_message

        if not self._vision or len(photo) > LARGEST_PHOTO:
            raise ModelUnavailable("no vision model" if not self._vision else "the photo is too large")
        answer = await self._ask(
            self._vision, [photo_message(DESCRIBE.format(language=language), photo, mime)]
        )
        if not answer.text:
            raise ModelUnavailable("a tool call in place of an answer")
        return mask(answer.text)

    async def flush(self) -> None:
        """Share today's usage with other processes. Call it at the start, and then every few seconds."""
        await self._budget.flush()
        self._watch_the_budget()

    async def diagnose(self) -> list["Diagnosis"]:
        """Tries each model with a few small calls, in the way that it is used."""
        from huoji.agents.models.diagnosis import diagnose

        return await asyncio.gather(
            *(
                diagnose(provider, tools=provider in self._line, photos=provider in self._vision)
                for provider in self._providers.values()
            )
        )

    async def check(self) -> list[tuple[str, str | None]]:
        """Each model's name, and why it cannot be used or None."""
        return [(each.model, each.problem) for each in await self.diagnose()]

    async def close(self) -> None:
        """Call it before the database closes."""
        for provider in self._providers.values():
            await provider.close()
        await self.flush()

    def _in_order(self, *endpoints: Endpoint | None) -> list["Provider"]:
        return [self._providers[endpoint] for endpoint in dict.fromkeys(endpoints) if endpoint]

    async def _ask(
        self, line: Sequence["Provider"], messages: Sequence["BaseMessage"], **options: Any
    ) -> "AIMessage":
        if self._budget.spent:
            raise ModelUnavailable(BUDGET_SPENT)
        problems = []
        for provider in line:
            if not provider.breaker.admits:
                problems.append(f"{provider.name}: paused after failing")
                continue
            try:
                return await provider.ask(messages, **options)
            except ModelUnavailable as problem:
                problems.append(str(problem))
        raise ModelUnavailable("; ".join(problems))

    def _used(self, model: str, usage: Usage) -> None:
        self._budget.add(usage)
        self.on_usage(model, usage)
        self._watch_the_budget()

    def _watch_the_budget(self) -> None:
        was_spent, self._was_spent = self._was_spent, self._budget.spent
        if self._was_spent and not was_spent:
            self._went_down(BUDGET_SPENT)

    def _failed(self, model: str, reason: str) -> None:
        log.warning("model call failed", model=model, reason=reason)
        self.on_failure(model, reason)

    def _went_down(self, reason: str) -> None:
        log.error("model unavailable", reason=reason)
        self.on_outage(reason)
