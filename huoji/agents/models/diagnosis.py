"""Tries one provider as a turn would use it, for `huoji doctor`."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from langchain_core.messages import BaseMessage, HumanMessage, ToolMessage

from huoji.agents.models.endpoint import ModelUnavailable
from huoji.agents.models.provider import Provider
from huoji.agents.models.vision import TEST_PICTURE, photo_message

MOST_NAMES = 30
_PING = {"name": "ping", "description": "Tests the line.", "parameters": {"type": "object", "properties": {}}}
_TOOLS = [{"type": "function", "function": _PING}]


@dataclass(frozen=True)
class Diagnosis:
    model: str
    problem: str | None = None
    warning: str | None = None


async def diagnose(provider: Provider, *, tools: bool, photos: bool) -> Diagnosis:
    try:
        if photos:
            await provider.ask([photo_message("What colour is this?", TEST_PICTURE, "image/png")])
        elif not tools:
            await provider.ask([HumanMessage("Reply with the word OK.")])
        warning = (await _round_trip(provider) or await _context_warning(provider)) if tools else None
    except ModelUnavailable as failure:
        problem = str(failure).removeprefix(f"{provider.name}: ")
        return Diagnosis(
            provider.name, problem + await other_names(provider.name, problem, provider.list_models)
        )
    return Diagnosis(provider.name, warning=warning)


async def _round_trip(provider: Provider) -> str | None:
    """Several providers accept tools, and then refuse the request that brings a tool's result."""
    messages: list[BaseMessage] = [HumanMessage("Call the ping tool, and then tell me what it returned.")]
    answer = await provider.ask(messages, tools=_TOOLS)
    if not answer.tool_calls:
        return "it did not call a tool when asked to, so it may miss requests about orders"
    results = [ToolMessage("pong", tool_call_id=call["id"]) for call in answer.tool_calls]
    try:
        await provider.ask([*messages, answer, *results], tools=_TOOLS)
    except ModelUnavailable as failure:
        raise ModelUnavailable(f"{failure} (when it was given a tool's result)") from None
    return None


async def _context_warning(provider: Provider) -> str | None:
    """Ollama cuts a prompt that is too long, and only its count of tokens shows it."""
    default, assumed = provider.endpoint.provider.context_tokens, provider.endpoint.context
    if not (default and assumed):
        return None
    if assumed <= default:
        return (
            f"Ollama cuts prompts at {default} tokens by default, so the model gets few passages and little "
            "history. Start Ollama with OLLAMA_CONTEXT_LENGTH=32768, and set "
            "HUOJI_MODEL_CONTEXT_TOKENS to match"
        )
    words = default + 500
    answer = await provider.ask([HumanMessage(f"{'a b c d ' * (words // 4)}\nReply with the word OK.")])
    if answer.usage_metadata and answer.usage_metadata["input_tokens"] < words:
        return (
            f"it cuts prompts well below {assumed} tokens. Start Ollama with OLLAMA_CONTEXT_LENGTH={assumed}"
        )
    return None


async def other_names(model: str, problem: str, list_models: Callable[[], Awaitable[list[str]]]) -> str:
    """A sentence to follow the problem, if the endpoint lists its models and this is not one."""
    if not re.search("HTTP 4(00|03|04|10|22)", problem):
        return ""
    names = await list_models()
    if not names or model in names or f"{model}:latest" in names:
        return ""
    # An aggregator has hundreds, and the owner most likely wants a relative of the name that they gave.
    family = model.lower().rpartition("/")[2][:3]
    names.sort(key=lambda name: (family not in name.lower(), name))
    more = f" and {len(names) - MOST_NAMES} more" if len(names) > MOST_NAMES else ""
    return f". {model} is not among the endpoint's models: {', '.join(names[:MOST_NAMES])}{more}"
