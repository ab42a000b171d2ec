"""A Bot API server on loopback that enforces Telegram's limits.

async with TelegramStandIn() as tg:      # give the bot tg.url and tg.token
    alice = tg.customer()
    answer = await alice.ask("退货政策？")  # a `Sent`: .text, .buttons, .entities, .reply_to, .topic
    alice.press("确认")
    await alice.next_message()
    await tg.group().member(alice).ask(f"@{tg.username} hello")
"""

import asyncio
import itertools
import json
import math
import re
import time
from collections import Counter, defaultdict, deque

from aiohttp import web

from tests.standins.telegram_people import Chat, Group, Person, Sent, utf16_length
from tests.standins.telegram_updates import ApiError, Updates, bad_request

MAX_TEXT = 4096
MAX_DOWNLOAD = 20 * 1024 * 1024
# Messages in so many seconds. Like Telegram, they allow a short burst and some jitter.
CHAT_RATE, GROUP_RATE, OVERALL_RATE = (3, 2.5), (20, 59), (30, 0.9)
_JSON_FIELDS = re.compile(r"entities|reply_markup|reply_parameters|allowed_updates|commands|scope|reaction")


class TelegramStandIn:
    token = "7000000001:stand-in_TOKEN-0123456789abcdefghijk"
    username = "shop_bot"

    def __init__(self, *, rate_limits=True, privacy=False):
        self.rate_limits = rate_limits
        self.privacy = privacy
        self.me = {"id": 7000000001, "is_bot": True, "first_name": "Shop", "username": self.username}
        self.updates = Updates()
        self.chats = {}
        self.sent = []
        self.calls = Counter()
        self.refusals = []
        """The method and description of each call that failed."""
        self.commands = {}
        """By scope and language."""
        self.presses = {}
        self.files = {}
        self._customers = {}
        self._ids = itertools.count(5_000_001)
        self._faults = defaultdict(deque)
        self._recent_sends = deque(maxlen=OVERALL_RATE[0])

    async def __aenter__(self):
        app = web.Application(client_max_size=50 * 1024 * 1024)
        app.router.add_route("*", "/bot{token}/{method}", self._handle)
        app.router.add_get("/file/bot{token}/files/{file_id}", self._serve_file)
        self._runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=1024).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *exc_info):
        await self.updates.close()
        await self._runner.cleanup()

    def customer(self, user_id=None, *, name="Customer", language="zh-hans"):
        """A person in their private chat with the bot; the same one for the same id."""
        user_id = user_id or next(self._ids)
        if user_id not in self._customers:
            chat = self.chats[user_id] = Chat(self, {"id": user_id, "type": "private", "first_name": name})
            user = {"id": user_id, "is_bot": False, "first_name": name, "language_code": language}
            self._customers[user_id] = Person(chat, user)
        return self._customers[user_id]

    def group(self, chat_id=None):
        chat_id = chat_id or -1_000_000_000_000 - next(self._ids)
        self.chats[chat_id] = Group(self, {"id": chat_id, "type": "supergroup", "title": "Fans"})
        return self.chats[chat_id]

    def push(self, event):
        """Deliver any update, such as `{"message": ...}`, under the next id."""
        update = event | {"update_id": next(self.updates.ids)}
        self.updates.add(update)
        return update

    def redeliver(self, update):
        """Deliver an update again under its own id, as if its confirmation had been lost."""
        self.updates.add(update)

    def upload(self, content):
        file_id = f"file{len(self.files)}"
        self.files[file_id] = content
        return {"file_id": file_id, "file_unique_id": file_id, "file_size": len(content)}

    def fail(self, method, status=502, description="Bad Gateway", *, times=1, **parameters):
        """Refuse the next calls of a method."""
        self._faults[method].extend([ApiError(status, description, **parameters)] * times)

    def throttle(self, method="sendMessage", *, seconds=1, times=1):
        self.fail(method, 429, f"Too Many Requests: retry after {seconds}", times=times, retry_after=seconds)

    def stall(self, method, seconds, *, times=1):
        """Delay the next calls of a method."""
        self._faults[method].extend([seconds] * times)

    async def until(self, condition, within=20):
        async with asyncio.timeout(within):
            while not condition():  # noqa: ASYNC110
                await asyncio.sleep(0.005)

    async def settled(self, within=20):
        """Wait until the bot has confirmed every update."""
        await self.until(lambda: not self.updates.unconfirmed, within)

    async def _handle(self, request):
        method = request.match_info["method"]
        self.calls[method] += 1
        try:
            if request.match_info["token"] != self.token:
                raise ApiError(401, "Unauthorized")
            if not (handler := getattr(self, f"_api_{method}", None)):
                raise ApiError(404, "Not Found")
            parameters = await _parameters(request)
            if self._faults[method]:
                fault = self._faults[method].popleft()
                if isinstance(fault, ApiError):
                    raise fault
                await asyncio.sleep(fault)
            return web.json_response({"ok": True, "result": await handler(**parameters)})
        except ApiError as error:
            self.refusals.append((method, error.body["description"]))
            return web.json_response(error.body, status=error.status)

    async def _serve_file(self, request):
        content = self.files.get(request.match_info["file_id"])
        if content is None or request.match_info["token"] != self.token:
            raise web.HTTPNotFound
        return web.Response(body=content)

    async def _api_getMe(self):
        return self.me | {"can_join_groups": True, "can_read_all_group_messages": not self.privacy}

    async def _api_getUpdates(self, offset=0, limit=100, timeout=0, allowed_updates=None):  # noqa: ASYNC109
        if allowed_updates is not None:
            self.updates.allowed = allowed_updates
        return await self.updates.poll(int(offset), min(int(limit), 100), float(timeout))

    async def _api_setWebhook(self, url, secret_token="", allowed_updates=None, **_):
        if not re.fullmatch(r"[\w-]{0,256}", secret_token, re.ASCII):
            raise bad_request("secret token contains unallowed characters")
        if not url.startswith("http://127.0.0.1:"):
            raise bad_request("bad webhook: the stand-in delivers to loopback only")
        if allowed_updates is not None:
            self.updates.allowed = allowed_updates
        self.updates.set_webhook(url, secret_token)
        return True

    async def _api_deleteWebhook(self, drop_pending_updates=False):
        if drop_pending_updates in (True, "true"):
            self.updates.unconfirmed.clear()
        self.updates.set_webhook("")
        return True

    async def _api_getWebhookInfo(self):
        pending = len(self.updates.unconfirmed)
        return {
            "url": self.updates.webhook_url,
            "has_custom_certificate": False,
            "pending_update_count": pending,
            "last_error_message": self.updates.last_error,
            "last_error_date": self.updates.last_error_date,
        }

    async def _api_setMyCommands(self, commands, scope=None, language_code=""):
        listed = {command["command"]: command["description"] for command in commands}
        if not all(
            re.fullmatch(r"[a-z0-9_]{1,32}", name) and 0 < len(listed[name]) <= 256 for name in listed
        ):
            raise bad_request("BOT_COMMAND_INVALID")
        self.commands[scope["type"] if scope else "default", language_code] = listed
        return True

    async def _api_sendChatAction(self, chat_id, action, message_thread_id=None):
        self._chat(chat_id).typing.append(message_thread_id and int(message_thread_id))
        return True

    async def _api_sendMessage(self, chat_id, text="", entities=(), **options):
        if not text.strip(" \n\t\r\u200b\u200c\u200d\u2060\ufeff\xa0\u3000"):
            raise bad_request("message text is empty")
        if len(text) > MAX_TEXT:
            raise bad_request("message is too long")
        for entity in entities:
            if entity["offset"] < 0 or entity["offset"] + entity["length"] > utf16_length(text):
                raise bad_request("can't parse entities: entity ends after the end of the text")
            if entity["type"] == "text_link" and not re.match(r"(https?|tg)://[^\s/]", entity["url"], re.I):
                raise bad_request(f"entity URL '{entity['url']}' is invalid: Wrong HTTP URL")
        return self._post(chat_id, text, list(entities), **options)

    async def _api_sendDocument(self, chat_id, document=None, photo=None, caption="", **options):
        if len(caption) > 1024:
            raise bad_request("message caption is too long")
        file = document or photo
        content = file.file.read() if isinstance(file, web.FileField) else self.files[file]
        return self._post(chat_id, caption, [], file=content, **options)

    _api_sendPhoto = _api_sendDocument

    async def _api_editMessageReplyMarkup(self, chat_id, message_id, reply_markup=None):
        chat = self._chat(chat_id)
        sent = next((sent for sent in reversed(chat.sent) if sent.message_id == int(message_id)), None)
        if not sent:
            raise bad_request("message to edit not found")
        if sent.markup == (reply_markup or {}):
            raise bad_request("message is not modified")
        sent.markup = reply_markup or {}
        chat.messages[sent.message_id]["reply_markup"] = reply_markup
        return chat.messages[sent.message_id]

    async def _api_setMessageReaction(self, chat_id, message_id, reaction):
        chat = self._chat(chat_id)
        if int(message_id) not in chat.messages:
            raise bad_request("message to react not found")
        chat.reactions[int(message_id)] = reaction[0]["emoji"]
        return True

    async def _api_answerCallbackQuery(self, callback_query_id, text="", **_):
        toast = self.presses.get(callback_query_id)
        if not toast or toast.done():
            raise bad_request("query is too old and response timeout expired or query ID is invalid")
        if len(text) > 200:
            raise bad_request("MESSAGE_TOO_LONG")
        toast.set_result(text)
        return True

    async def _api_getFile(self, file_id):
        if file_id not in self.files:
            raise bad_request("invalid file_id")
        size = len(self.files[file_id])
        if size > MAX_DOWNLOAD:
            raise bad_request("file is too big")
        return {
            "file_id": file_id,
            "file_unique_id": file_id,
            "file_size": size,
            "file_path": f"files/{file_id}",
        }

    def _chat(self, chat_id):
        if not (chat := self.chats.get(int(chat_id))):
            raise bad_request("chat not found")
        if chat.blocked:
            raise ApiError(403, "Forbidden: bot was blocked by the user")
        if chat.migrated_to:
            raise bad_request(
                "group chat was upgraded to a supergroup chat", migrate_to_chat_id=chat.migrated_to
            )
        return chat

    def _post(self, chat_id, text, entities, *, file=None, **options):
        chat = self._chat(chat_id)
        markup = options.get("reply_markup") or {}
        topic = int(options.get("message_thread_id", 0)) or None
        if topic and "forum_topic_created" not in chat.messages.get(topic, {}):
            raise bad_request("message thread not found")
        target = options.get("reply_parameters") or {}
        reply_to = target.get("message_id")
        if reply_to and reply_to not in chat.messages:
            if not target.get("allow_sending_without_reply"):
                raise bad_request("message to be replied not found")
            reply_to = None
        _check_markup(chat, markup)
        if self.rate_limits:
            self._count_send(chat)
        sent = Sent(chat.id, next(chat.message_ids), text, entities, markup, topic, reply_to, file)
        message = {
            "message_id": sent.message_id,
            "date": int(time.time()),
            "chat": chat.info,
            "from": self.me,
        }
        message["text" if file is None else "caption"] = text
        if topic:
            message |= {"message_thread_id": topic, "is_topic_message": True}
        if "inline_keyboard" in markup:
            message["reply_markup"] = markup
        chat.messages[sent.message_id] = message
        self.sent.append(sent)
        chat.show(sent)
        return message

    def _count_send(self, chat):
        now = time.monotonic()
        rates = [(chat.recent_sends, CHAT_RATE), (self._recent_sends, OVERALL_RATE)]
        if isinstance(chat, Group):
            rates.append((chat.recent_sends, GROUP_RATE))
        for sends, (limit, seconds) in rates:
            if len(sends) >= limit and (wait := math.ceil(sends[-limit] + seconds - now)) > 0:
                raise ApiError(429, f"Too Many Requests: retry after {wait}", retry_after=wait)
        chat.recent_sends.append(now)
        self._recent_sends.append(now)


async def _parameters(request):
    if request.content_type == "application/json":
        given = await request.json()
    else:
        given = {**request.query, **await request.post()}
    return {
        name: json.loads(value) if isinstance(value, str) and _JSON_FIELDS.fullmatch(name) else value
        for name, value in given.items()
    }


def _check_markup(chat, markup):
    for button in itertools.chain(*markup.get("inline_keyboard", ())):
        if "url" not in button and not 1 <= len(button.get("callback_data", "").encode()) <= 64:
            raise bad_request("BUTTON_DATA_INVALID")
    for button in itertools.chain(*markup.get("keyboard", ())):
        if button.get("request_contact") and isinstance(chat, Group):
            raise bad_request("phone number can be requested in private chats only")
