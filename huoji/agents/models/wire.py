"""LangChain's messages to and from the JSON of the Chat Completions API.

ChatOpenAI drops the fields that other providers add to it, and some refuse a tool result without them.
"""

import json
from collections.abc import Mapping, Sequence
from typing import Any
from uuid import uuid4

from langchain_core.messages import AIMessage, BaseMessage, ToolCall, convert_to_openai_messages

from huoji.agents.models.cleaning import BrokenText, clean, has_lone_surrogate

_ECHO = "echo"
# Kimi's and DeepSeek's reasoning, OpenRouter's, and Gemini's thought signature.
_ECHOED_FIELDS = ("reasoning_content", "reasoning_details", "extra_content")


class NotACompletion(ValueError):
    pass


def write_messages(messages: Sequence[BaseMessage], model: str) -> list[dict[str, Any]]:
    return [_write(message, model) for message in messages]


def _write(message: BaseMessage, model: str) -> dict[str, Any]:
    [written] = convert_to_openai_messages([message])
    written.pop("name", None)  # LangChain's own label, which strict servers refuse.
    echo = message.additional_kwargs.get(_ECHO)
    if echo and echo["model"] == model:  # A fallback would refuse another provider's fields.
        written |= echo["message"]
        for call in written.get("tool_calls", ()):
            call |= echo["calls"].get(call["id"], {})
    return written


def read_choice(completion: Any) -> Mapping[str, Any]:
    """Raises `NotACompletion`."""
    match completion:
        case {"choices": [{"message": {"role": "assistant"}} as choice, *_]}:
            return dict(choice)
    raise NotACompletion


def read_answer(choice: Mapping[str, Any], model: str) -> AIMessage:
    """The cleaned answer. Raises `BrokenText` if it is unusable."""
    message = choice["message"]
    if has_lone_surrogate(json.dumps(message, ensure_ascii=False)):
        raise BrokenText("text that is not valid Unicode")
    raw_calls = message.get("tool_calls") or []
    calls = [_read_call(call) for call in raw_calls]
    try:
        text = clean(AIMessage(message.get("content") or "").text)
    except BrokenText:
        if not calls:
            raise
        text = ""
    if not (text or calls):
        raise BrokenText("an empty answer")
    echoed = {str(call["id"]): _echoed(raw) for call, raw in zip(calls, raw_calls, strict=True)}
    return AIMessage(
        text,
        tool_calls=calls,
        additional_kwargs={_ECHO: {"model": model, "message": _echoed(message), "calls": echoed}},
        response_metadata={"model_name": model, "finish_reason": choice.get("finish_reason")},
    )


def _read_call(call: Any) -> ToolCall:
    try:
        name, arguments = call["function"]["name"], call["function"].get("arguments") or {}
        if isinstance(arguments, str):
            arguments = json.loads(arguments)
        written = json.dumps(arguments, ensure_ascii=False)
    except (LookupError, TypeError, AttributeError, ValueError, RecursionError):
        raise BrokenText("a malformed tool call") from None
    storable = not has_lone_surrogate(written) and "\\u0000" not in written
    if not (name and isinstance(name, str) and isinstance(arguments, dict) and storable):
        raise BrokenText("a malformed tool call")
    # Gemini has sent calls with an empty id.
    return ToolCall(name=name, args=arguments, id=str(call.get("id") or f"call_{uuid4().hex[:12]}"))


def _echoed(part: Mapping[str, Any]) -> dict[str, Any]:
    return {name: part[name] for name in _ECHOED_FIELDS if part.get(name) is not None}
