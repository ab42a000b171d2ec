"""A scripted OpenAI-compatible provider.

    async with ModelStandIn() as model:
        model.say(Call("order_query", {"order_id": "ORD-2024-001"}), "It has shipped.")
        model.script = lambda request: Status(500) if "boom" in request.last else "Hello."

Queued answers go first, then `script` (an answer, or a function of the request that gives one).
"""

import asyncio
import inspect
import json
import re
from collections import deque
from dataclasses import dataclass, field
from itertools import count

from aiohttp import web

AUDIO_FORMATS = ("flac", "m4a", "mp3", "mp4", "mpeg", "mpga", "oga", "ogg", "wav", "webm")
REASONING = "A tool will know."
SIGNATURE = {"google": {"thought_signature": "c2lnbmVk"}}


@dataclass(frozen=True)
class Call:
    """A tool call; a list of them, and of text, is one answer. Arguments as a string are sent as they are."""

    name: str
    arguments: dict | str = field(default_factory=dict)


@dataclass(frozen=True)
class Cut:
    """An answer that the token cap ended."""

    text: str


@dataclass(frozen=True)
class Status:
    code: int
    message: str = "scripted failure"
    error_code: str | None = None


@dataclass(frozen=True)
class Garbage:
    """Status 200, with this in place of a completion."""

    body: str = "<html>Bad gateway</html>"
    content_type: str = "text/html"


@dataclass(frozen=True)
class Hang:
    """No answer until the client gives up."""


HANG = Hang()


@dataclass(frozen=True)
class Request:
    body: dict

    @property
    def messages(self):
        return self.body["messages"]

    @property
    def tools(self):
        return [tool["function"]["name"] for tool in self.body.get("tools", ())]

    def said_by(self, *roles):
        return [_text(message) for message in self.messages if message["role"] in roles]

    @property
    def system(self):
        return "\n".join(self.said_by("system", "developer"))

    @property
    def last(self):
        """The newest user message."""
        return (self.said_by("user") or [""])[-1]

    @property
    def tool_results(self):
        return self.said_by("tool")

    @property
    def photos(self):
        parts = [part for m in self.messages if isinstance(m.get("content"), list) for part in m["content"]]
        return [part["image_url"]["url"] for part in parts if part["type"] == "image_url"]

    @property
    def text(self):
        """Every word of the prompt."""
        return "\n".join(map(_text, self.messages))


@dataclass(frozen=True)
class Recording:
    model: str
    filename: str
    content: bytes


def obliging(request):
    """Says OK, after calling the tool that `huoji doctor` offers."""
    return Call("ping") if request.tools == ["ping"] and not request.tool_results else "OK"


@dataclass
class ModelStandIn:
    script: object = obliging
    delay: float = 0
    api_key: str | None = None
    """When set, any other key is refused."""
    usage: tuple[int, int] | None = (100, 20)
    """The input and output tokens that each answer reports."""
    heard: object = "你好"
    """What a recording says; or a Status, Garbage or HANG."""
    audio_formats: tuple[str, ...] = AUDIO_FORMATS
    keep_requests: bool = True
    port: int = 0
    models: tuple[str, ...] | None = None
    """When set, /models lists these, and any other name is refused in DeepSeek's words."""

    # Providers' quirks.
    inline_thinking: bool = False
    """llama.cpp: the reasoning is part of the content."""
    wants_reasoning_back: bool = False
    """DeepSeek: unless thinking is disabled, a tool call must come back with its reasoning."""
    thinks_only_when_streaming: bool = False
    """DashScope: `enable_thinking` must be false."""
    old_token_cap: bool = False
    """Ollama, SiliconFlow: only `max_tokens` is known."""
    new_token_cap: bool = False
    """OpenAI's reasoning models: only `max_completion_tokens` is known."""
    tools_need_no_reasoning: bool = False
    """OpenAI's newest: tools only with `reasoning_effort` "none"."""
    signs_thoughts: bool = False
    """Gemini: a tool call must come back with its signature, and errors come in a list."""
    always_thinks: bool = False
    """Kimi: a tool call must come back with its `reasoning_content`, whatever the request says."""
    no_thinking_switch: bool = False
    """SiliconFlow, for some models: `enable_thinking` is refused."""
    context: int | None = None
    """Ollama: a prompt is cut to so many tokens, here words, and only the usage shows it."""
    no_forced_tools: bool = False
    no_json_schema: bool = False

    def __post_init__(self):
        self.requests: list[Request] = []
        self.recordings: list[Recording] = []
        self.refusals: list[str] = []
        self.calls = self.in_flight = self.most_in_flight = 0
        self._queue = deque()
        self._ids = count(1)

    def say(self, *answers):
        self._queue.extend(answers)

    async def __aenter__(self):
        app = web.Application(client_max_size=25 * 2**20)
        app.router.add_post("/v1/chat/completions", self._chat)
        app.router.add_get("/v1/models", self._list_models)
        app.router.add_post("/v1/audio/transcriptions", self._transcribe)
        self._runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.05)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", self.port, backlog=4096).start()
        self.port = self._runner.addresses[0][1]
        self.url = f"http://127.0.0.1:{self.port}/v1"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    async def _chat(self, http):
        request = Request(await http.json())
        self.calls += 1
        if self.keep_requests:
            self.requests.append(request)
        if (refusal := self._wrong_key(http)) is not None:
            return refusal
        body = request.body
        if reason := self._wrong_model(body["model"]) or _broken_tool_use(request) or self._quirk(body):
            self.refusals.append(reason)
            return self._refuse(reason)
        self.in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            answer = self._queue.popleft() if self._queue else self.script
            answer = answer(request) if callable(answer) else answer
            answer = await answer if inspect.isawaitable(answer) else answer
            return await self._respond(answer, lambda: self._completion(request, answer))
        finally:
            self.in_flight -= 1

    async def _transcribe(self, http):
        if (refusal := self._wrong_key(http)) is not None:
            return refusal
        form = await http.post()
        with form["file"].file as audio:
            recording = Recording(form["model"], form["file"].filename, audio.read())
        self.recordings.append(recording)
        if reason := self._wrong_model(recording.model):
            return self._refuse(reason)
        if recording.filename.rpartition(".")[2] not in self.audio_formats:
            return _error(400, f"Invalid file format. Supported formats: {list(self.audio_formats)}")
        return await self._respond(self.heard, lambda: {"text": self.heard})

    async def _list_models(self, _):
        if self.models is None:
            return _error(404, "Not found")
        return web.json_response({"object": "list", "data": [{"id": name} for name in self.models]})

    def _wrong_model(self, name):
        if self.models is None or name in self.models:
            return None
        return f"The supported API model names are {', '.join(self.models)}, but you passed {name}"

    def _refuse(self, reason):
        if self.signs_thoughts:
            error = {"code": 400, "message": reason, "status": "INVALID_ARGUMENT"}
            return web.json_response([{"error": error}], status=400)
        if self.no_thinking_switch:
            return web.json_response({"code": 20015, "message": reason, "data": None}, status=400)
        return _error(400, reason)

    async def _respond(self, answer, body):
        if answer is HANG:
            await asyncio.Future()
        if self.delay:
            await asyncio.sleep(self.delay)
        if isinstance(answer, Status):
            return _error(answer.code, answer.message, answer.error_code)
        if isinstance(answer, Garbage):
            return web.Response(text=answer.body, content_type=answer.content_type)
        return web.json_response(body())

    def _wrong_key(self, http):
        given = http.headers.get("Authorization", "").removeprefix("Bearer ")
        return _error(401, f"Incorrect API key: {given}") if self.api_key not in (None, given) else None

    def _quirk(self, body):
        thinking = self.wants_reasoning_back and body.get("thinking") != {"type": "disabled"}
        if thinking and any("tool_calls" in m and "reasoning_content" not in m for m in body["messages"]):
            return "The reasoning_content in the thinking mode must be passed back to the API."
        calling = [message for message in body["messages"] if "tool_calls" in message]
        if self.always_thinks and any(message.get("reasoning_content") != REASONING for message in calling):
            return "thinking is enabled but reasoning_content is missing in assistant tool call message"
        if self.signs_thoughts and any(m["tool_calls"][0].get("extra_content") != SIGNATURE for m in calling):
            return "Function call is missing a thought_signature in functionCall parts."
        if self.tools_need_no_reasoning and "tools" in body and body.get("reasoning_effort") != "none":
            return (
                "Function tools with reasoning_effort are not supported in /v1/chat/completions. "
                "To use function tools, use /v1/responses or set reasoning_effort to 'none'."
            )
        if self.no_thinking_switch and "enable_thinking" in body:
            return "Value error, current model does not support parameter `enable_thinking`."
        if self.new_token_cap and "max_tokens" in body:
            return "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."
        if self.thinks_only_when_streaming and body.get("enable_thinking") is not False:
            return "parameter.enable_thinking must be set to false for non-streaming calls"
        if self.old_token_cap and "max_completion_tokens" in body:
            return "Unknown parameter: max_completion_tokens"
        if (thinking or self.no_forced_tools) and body.get("tool_choice", "auto") not in ("auto", "none"):
            return "This tool_choice is not supported"
        if self.no_json_schema and body.get("response_format", {}).get("type") == "json_schema":
            return "This response_format type is unavailable now"
        return None

    def _completion(self, request, answer):
        if isinstance(answer, str):
            thought = "<think>\nLet me see.\n</think>\n\n" if self.inline_thinking else ""
            message, finish = {"content": thought + answer}, "stop"
        elif isinstance(answer, Cut):
            message, finish = {"content": answer.text}, "length"
        else:
            parts = [answer] if isinstance(answer, Call) else answer
            calls = [self._tool_call(part) for part in parts if isinstance(part, Call)]
            text = "".join(part for part in parts if isinstance(part, str))
            message, finish = {"content": text or None, "tool_calls": calls}, "tool_calls"
            if self.signs_thoughts:
                calls[0]["extra_content"] = SIGNATURE
            if self.always_thinks:
                message["reasoning_content"] = REASONING
        completion = {
            "id": f"chatcmpl-{next(self._ids)}",
            "object": "chat.completion",
            "created": 0,
            "model": request.body["model"],
            "choices": [{"index": 0, "message": {"role": "assistant", **message}, "finish_reason": finish}],
        }
        if usage := (min(len(request.text.split()), self.context), 1) if self.context else self.usage:
            names = ("prompt_tokens", "completion_tokens", "total_tokens")
            completion["usage"] = dict(zip(names, (*usage, sum(usage)), strict=True))
        return completion

    def _tool_call(self, call):
        arguments = call.arguments if isinstance(call.arguments, str) else json.dumps(call.arguments)
        function = {"name": call.name, "arguments": arguments}
        return {"id": f"call_{next(self._ids)}", "type": "function", "function": function}


def _broken_tool_use(request):
    if not all(re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", name) for name in request.tools):
        return "Invalid 'tools.function.name'"
    if request.body.get("tools") == []:
        return "Invalid 'tools': empty array"
    unanswered = set()
    for message in [*request.messages, {"role": "end"}]:
        if message["role"] == "tool":
            if message.get("tool_call_id") not in unanswered:
                return "Messages with role 'tool' must be a response to a preceding message with 'tool_calls'"
            unanswered.remove(message["tool_call_id"])
        elif unanswered:
            return "An assistant message with 'tool_calls' must be followed by a tool message for each"
        else:
            unanswered = {call["id"] for call in message.get("tool_calls", ())}
    return None


def _text(message):
    content = message.get("content") or ""
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)


def _error(status, message, code=None):
    headers = {"Retry-After": "1"} if status == 429 else {}
    return web.json_response({"error": {"message": message, "code": code}}, status=status, headers=headers)
