"""Calls to one endpoint, each with a time-out, behind a breaker."""

import asyncio
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.messages.ai import UsageMetadata

from huoji.agents.models import wire
from huoji.agents.models.breaker import Breaker
from huoji.agents.models.cleaning import BrokenText
from huoji.agents.models.endpoint import Endpoint, ModelUnavailable
from huoji.agents.models.tokens import count_tokens
from huoji.agents.models.transport import Transport, is_about_the_request, is_content_filter, providers_words
from huoji.agents.models.usage import Usage, meter

PROBE_PATIENCE_SECONDS = 3
REFUSALS_IN_A_ROW = 5
"""So many HTTP 400s with no answer between them are not one customer's doing."""


@dataclass(frozen=True)
class Listener:
    used: Callable[[str, Usage], None]
    failed: Callable[[str, str], None]
    went_down: Callable[[str], None]


class Provider:
    def __init__(self, endpoint: Endpoint, timeout: float, listener: Listener) -> None:
        self.endpoint = endpoint
        self.name = endpoint.model
        self.breaker = Breaker()
        self._timeout = timeout
        self._listener = listener
        self._calls: set[asyncio.Task[AIMessage | str]] = set()
        self._transport = Transport(endpoint)
        self._fields = {**endpoint.provider.body, endpoint.provider.token_cap: endpoint.max_tokens}
        self._refusals = 0

    async def ask(self, messages: Sequence[BaseMessage], **options: Any) -> AIMessage:
        """The call outlives a caller who gives up: only its end shows what it cost, or that it hung."""
        probe = self.breaker.is_open
        self.breaker.probing |= probe
        meter(Usage(calls=1))
        call = asyncio.create_task(self._call(list(messages), options, probe))
        self._calls.add(call)
        call.add_done_callback(self._calls.discard)
        await asyncio.wait([call], timeout=PROBE_PATIENCE_SECONDS if probe else None)
        outcome = call.result() if call.done() and not call.cancelled() else "no answer in time"
        if isinstance(outcome, str):
            raise ModelUnavailable(f"{self.name}: {outcome}")
        return outcome

    async def list_models(self) -> list[str]:
        return await self._transport.list_models(self._timeout)

    async def close(self) -> None:
        self._abandon_calls()
        await asyncio.gather(*self._calls, return_exceptions=True)
        await self._transport.close()

    async def _call(
        self, messages: list[BaseMessage], options: dict[str, Any], probe: bool
    ) -> AIMessage | str:
        """The answer, or why there is none."""
        answers_before = self.breaker.answers
        try:
            async with asyncio.timeout(self._timeout):
                completion = await self._post(messages, options)
            choice = wire.read_choice(completion)
            usage = _usage(messages, options, completion)
        except Exception as error:  # A body in the wrong shape can raise anything in the parser.
            self._judge(error, alone=self.breaker.answers == answers_before)
            return self._report(self._transport.explain(error))
        finally:
            self.breaker.probing &= not probe
        self.breaker.answered()
        self._refusals = 0
        meter(Usage(0, usage.input_tokens, usage.output_tokens))
        self._listener.used(self.name, usage)
        try:
            answer = wire.read_answer(choice, self.name)
        except (ValueError, TypeError) as error:
            return self._report(str(error) if isinstance(error, BrokenText) else "a malformed answer")
        answer.usage_metadata = UsageMetadata(
            input_tokens=usage.input_tokens, output_tokens=usage.output_tokens, total_tokens=usage.tokens
        )
        return answer

    async def _post(self, messages: list[BaseMessage], options: dict[str, Any]) -> Any:
        """A request that is refused for one of our own fields is mended, and what works is kept."""
        request = {"model": self.name, "messages": wire.write_messages(messages, self.name), **options}
        tried = [self._fields]
        while True:
            whole = {**tried[-1], **self.endpoint.extra_body, **request}
            body = {name: value for name, value in whole.items() if value is not None}
            try:
                completion = await self._transport.chat(body)
            except Exception as error:
                mended = _mend(tried[-1], providers_words(error), self.endpoint.extra_body)
                if not is_about_the_request(error) or mended in tried:
                    raise
                tried.append(mended)
            else:
                if len(tried) > 1:
                    self._fields = tried[-1]
                return completion

    def _judge(self, error: Exception, *, alone: bool) -> None:
        if is_about_the_request(error):
            if not is_content_filter(error):
                self._refusals += 1
                if self._refusals == REFUSALS_IN_A_ROW:
                    self._listener.went_down(f"{self.name}: {self._transport.explain(error)}")
            return
        was_open = self.breaker.is_open
        silent = alone and isinstance(error, TimeoutError)
        self.breaker.failed(silent=silent)
        if silent:
            self._abandon_calls()  # Those who came later need not sit out a wait of their own.
        if self.breaker.is_open and not was_open:
            self._listener.went_down(f"{self.name}: {self._transport.explain(error)}")

    def _abandon_calls(self) -> None:
        for call in self._calls - {asyncio.current_task()}:
            call.cancel()
        self.breaker.probing = False

    def _report(self, reason: str) -> str:
        self._listener.failed(self.name, reason)
        return reason


def _mend(fields: dict[str, Any], refusal: str, owners: Mapping[str, Any]) -> dict[str, Any]:
    """Our fields as the refusal asks for them. A provider's models differ in the switches they take."""
    for cap, other in (("max_tokens", "max_completion_tokens"), ("max_completion_tokens", "max_tokens")):
        if cap in fields and "max_completion_tokens" in refusal:
            return {other if name == cap else name: value for name, value in fields.items()}
    named = [
        name for name in fields if name in refusal and name not in owners and not name.startswith("max_")
    ]
    if named:
        return {name: value for name, value in fields.items() if name not in named}
    if "reasoning_effort" in refusal and "reasoning_effort" not in owners:
        return fields | {"reasoning_effort": "none"}  # OpenAI's newest take tools only so.
    return fields


def _usage(messages: Sequence[BaseMessage], options: dict[str, Any], completion: Any) -> Usage:
    match completion.get("usage"):
        case {"prompt_tokens": int(read), "completion_tokens": int(written)} if read > 0 and written >= 0:
            return Usage(1, read, written)
    # The budget must hold for a provider that reports nothing, too.
    prompt = "\n".join([*(message.text for message in messages), *map(str, options.get("tools", ()))])
    answer = json.dumps(completion["choices"][0]["message"], ensure_ascii=False)
    return Usage(1, count_tokens(prompt), count_tokens(answer))
