"""Calls to one endpoint, each with a time-out, behind a breaker."""

import asyncio
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, cast

from langchain_core.messages import AIMessage, BaseMessage
from langchain_openai import ChatOpenAI
from pydantic import SecretStr

from huoji.agents.models.breaker import Breaker
from huoji.agents.models.endpoint import Endpoint, ModelUnavailable
from huoji.agents.models.tokens import count_tokens
from huoji.agents.models.transport import explain, http_client, is_about_the_request
from huoji.agents.models.usage import Usage, meter

PROBE_PATIENCE_SECONDS = 3
# Some chat templates open the tag themselves, and a token cap can cut the answer before it closes.
_THINKING = re.compile(r"<think>.*?(?:</think>|\Z)|\A(?:(?!<think>).)*?</think>", re.DOTALL)


@dataclass(frozen=True)
class Listener:
    used: Callable[[str, Usage], None]
    failed: Callable[[str, str], None]
    went_down: Callable[[str], None]


class Provider:
    def __init__(self, endpoint: Endpoint, timeout: float, listener: Listener) -> None:
        self.name = endpoint.model
        self.breaker = Breaker()
        self._timeout = timeout
        self._listener = listener
        self._calls: set[asyncio.Task[AIMessage | str]] = set()
        self._http = http_client()
        self._client = ChatOpenAI(
            model=endpoint.model,
            base_url=endpoint.url,
            api_key=SecretStr(endpoint.key),
            max_retries=0,
            use_responses_api=False,
            http_async_client=self._http,
            extra_body={**endpoint.provider.body, endpoint.provider.token_cap: endpoint.max_tokens},
        )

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

    async def close(self) -> None:
        self._abandon_calls()
        await asyncio.gather(*self._calls, return_exceptions=True)
        await self._http.aclose()

    async def _call(
        self, messages: list[BaseMessage], options: dict[str, Any], probe: bool
    ) -> AIMessage | str:
        """The answer, or why there is none."""
        answers_before = self.breaker.answers
        try:
            async with asyncio.timeout(self._timeout):
                # Not `ainvoke`: the model that LangChain was handed has run the callbacks already.
                result = await self._client._agenerate(messages, **self._with_plain_tools(options))
            answer = cast(AIMessage, result.generations[0].message)
            usage = _usage(messages, options, answer)
            answer.content = _THINKING.sub("", answer.text).strip()
        except Exception as error:  # A body in the wrong shape can raise anything in the parser.
            self._judge(error, alone=self.breaker.answers == answers_before)
            return self._report(explain(error))
        finally:
            self.breaker.probing &= not probe
        self.breaker.answered()
        meter(Usage(0, usage.input_tokens, usage.output_tokens))
        self._listener.used(self.name, usage)
        if answer.invalid_tool_calls or not all(call["id"] and call["name"] for call in answer.tool_calls):
            return self._report("a malformed tool call")
        return answer if answer.content or answer.tool_calls else self._report("an empty answer")

    def _with_plain_tools(self, options: dict[str, Any]) -> dict[str, Any]:
        """As part of the extra body, the tools' schemas are spared the SDK's slow walk over every field."""
        if "tools" not in options:
            return options
        rest = {name: value for name, value in options.items() if name != "tools"}
        return rest | {"extra_body": {**(self._client.extra_body or {}), "tools": options["tools"]}}

    def _judge(self, error: Exception, *, alone: bool) -> None:
        if is_about_the_request(error):
            return
        was_open = self.breaker.is_open
        silent = alone and isinstance(error, TimeoutError)
        self.breaker.failed(silent=silent)
        if silent:
            self._abandon_calls()  # Those who came later need not sit out a wait of their own.
        if self.breaker.is_open and not was_open:
            self._listener.went_down(f"{self.name}: {explain(error)}")

    def _abandon_calls(self) -> None:
        for call in self._calls - {asyncio.current_task()}:
            call.cancel()
        self.breaker.probing = False

    def _report(self, reason: str) -> str:
        self._listener.failed(self.name, reason)
        return reason


def _usage(messages: Sequence[BaseMessage], options: dict[str, Any], answer: AIMessage) -> Usage:
    if (reported := answer.usage_metadata) and reported["input_tokens"]:
        return Usage(1, int(reported["input_tokens"]), int(reported["output_tokens"]))
    # The budget must hold for a provider that reports nothing, too.
    prompt = "\n".join([*(message.text for message in messages), *map(str, options.get("tools", ()))])
    return Usage(1, count_tokens(prompt), count_tokens(answer.text + str(answer.tool_calls or "")))
