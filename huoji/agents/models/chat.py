"""`Models` as a LangChain chat model."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from langchain_core.language_models import BaseChatModel, LanguageModelInput
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.runnables import Runnable
from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic import Field


class GuardedChat(BaseChatModel):
    ask: Callable[..., Awaitable[AIMessage]] = Field(exclude=True, repr=False)

    @property
    def _llm_type(self) -> str:
        return "huoji"

    def bind_tools(
        self, tools: Sequence[Any], *, tool_choice: str | None = None, **options: Any
    ) -> Runnable[LanguageModelInput, AIMessage]:
        """`tool_choice` is not passed on: most providers refuse or ignore a forced call."""
        return self.bind(tools=[convert_to_openai_tool(tool) for tool in tools], **options) if tools else self

    async def _agenerate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: Any = None,
        **options: Any,
    ) -> ChatResult:
        answer = await self.ask(messages, stop=stop, **options)
        return ChatResult(generations=[ChatGeneration(message=answer)])

    def _generate(self, *_: Any, **__: Any) -> ChatResult:
        raise NotImplementedError("A blocking call would stall every conversation; use ainvoke.")
