"""The API half of the Customer Service stand-in."""

import re
import secrets
from datetime import timedelta

from aiohttp import web

from huoji import clock
from tests.standins.wechat_api import TEXT_BYTES, Api, Refusal
from tests.standins.wechat_kf_customer import ENDED, NEW, QUEUED, WINDOW, WITH_AGENT, WITH_BOT, Shown

KEPT_FOR = timedelta(days=3)
MOVES = {NEW: (WITH_BOT, QUEUED, WITH_AGENT), WITH_BOT: (QUEUED, WITH_AGENT), QUEUED: (WITH_AGENT,)}
REFUSALS = {4: 95002, 5: 95013, 6: 95001}
"""By the `fail_type` that would otherwise follow."""
INVALID = 40058


class CustomerServiceApi(Api):
    TOKEN_CALL = "gettoken"
    NOT_ALLOW_LISTED = 60020

    def __init__(self, wechat):
        super().__init__(wechat)
        self.codes = {}
        self.reads = []
        """The body of every `sync_msg` that was answered."""
        self.loses_answers = 0
        """So many messages are delivered, and their calls then fail."""
        self._message_ids = set()
        self._reads_without_token = []

    def handlers(self):
        return {
            ("GET", "gettoken"): self._token,
            ("GET", "media/get"): self._media,
            ("POST", "media/upload"): self._upload,
            ("POST", "kf/account/list"): self._accounts if self.wechat.lists_accounts else None,
            ("POST", "kf/sync_msg"): self._read,
            ("POST", "kf/send_msg"): self._send,
            ("POST", "kf/send_msg_on_event"): self._send_on_event,
            ("POST", "kf/service_state/get"): lambda body: {"service_state": self._customer(body).state},
            ("POST", "kf/service_state/trans"): self._move,
        }

    def _authorise(self, token):
        if token not in self.tokens:
            raise Refusal(40014)
        if self.tokens[token] <= clock.now():
            raise Refusal(42001)
        if not self.wechat.api_enabled:
            raise Refusal(95017)

    def _token(self, query):
        if query["corpid"] != self.wechat.app_id:
            raise Refusal(40013)
        if query["corpsecret"] != self.wechat.app_secret:
            raise Refusal(40001)
        token = next(reversed(self.tokens), None)
        if token is None or self.tokens[token] <= clock.now():
            token = f"access-{secrets.token_hex(16)}"
            self.tokens[token] = clock.now() + timedelta(seconds=self.wechat.token_seconds)
        return {"errcode": 0, "access_token": token, "expires_in": self.wechat.token_seconds}

    def _accounts(self, _):
        listed = self.wechat.accounts.items()
        return {
            "account_list": [
                {"open_kfid": id_, "name": name, "manage_privilege": True} for id_, name in listed
            ]
        }

    def _read(self, body):
        feed = self.wechat.feeds.get(self._account(body), [])
        self._admit_reading(body.get("token"))
        self.reads.append(body)
        position, blanks = map(int, body.get("cursor", "0.0").split("."))
        if position < len(feed) and blanks < self.wechat.empty_pages:
            return {"msg_list": [], "has_more": 1, "next_cursor": f"{position}.{blanks + 1}"}
        page = feed[position : position + min(body.get("limit", 1000), self.wechat.page_size)]
        position += len(page)
        kept = [item for item in page if item["send_time"] > (clock.now() - KEPT_FOR).timestamp()]
        return {"msg_list": kept, "has_more": int(position < len(feed)), "next_cursor": f"{position}.0"}

    def _admit_reading(self, token):
        now = clock.now()
        if self.wechat.callback_tokens.get(token, now) > now:
            return
        if token and self.wechat.refuses_stale_token:
            raise Refusal(95007)
        recent = [moment for moment in self._reads_without_token if now - moment < timedelta(minutes=1)]
        if len(recent) >= self.wechat.reads_without_token:
            raise Refusal(45009)
        self._reads_without_token = [*recent, now]

    def _send(self, body):
        customer, shown = self._customer(body, "touser"), self._content(body)
        message_id = body.get("msgid") or secrets.token_hex(8)
        _require(re.fullmatch(r"[0-9a-zA-Z_-]{1,32}", message_id))
        if (customer.account, message_id) in self._message_ids and self.wechat.repeat_error:
            raise Refusal(self.wechat.repeat_error)
        if customer.state in (QUEUED, WITH_AGENT):
            raise Refusal(95018)
        failure = self._failure(customer)
        if failure in REFUSALS and self.wechat.refuses_at_once:
            raise Refusal(REFUSALS[failure])
        self._message_ids.add((customer.account, message_id))
        if failure:
            customer.event("msg_send_fail", fail_msgid=message_id, fail_type=failure)
        else:
            customer.left -= 1
            customer.show(shown)
        if self.loses_answers:
            self.loses_answers -= 1
            raise web.HTTPBadGateway
        return {"errcode": 0, "msgid": message_id}

    def _failure(self, customer):
        most = self.wechat.most_customers
        reasons = {
            10: customer.refuses,
            8: most is not None and list(self.wechat.customers.values()).index(customer) >= most,
            5: customer.state == ENDED,
            4: not customer.wrote_at or clock.now() - customer.wrote_at >= WINDOW,
            6: not customer.left,
        }
        return next((fail_type for fail_type, applies in reasons.items() if applies), None)

    def _send_on_event(self, body):
        customer, until = self.codes.pop(body["code"], (None, None))
        _require(customer and clock.now() < until)
        customer.show(self._content(body))

    def _content(self, body):
        details = body[kind := body["msgtype"]]
        if kind in ("image", "file"):
            return Shown(content=self.kept(details["media_id"]))
        if kind == "text":
            _require(_fits(details["content"], TEXT_BYTES))
            return Shown(details["content"])
        items = [item["click"] for item in details["list"]]
        _require(_fits(details["head_content"], 1024) and 0 < len(items) <= 10)
        _require(all(_fits(item["id"], 64) and _fits(item["content"], 128) for item in items))
        return Shown(details["head_content"], {item["content"]: item["id"] for item in items})

    def _move(self, body):
        customer, state = self._customer(body), body["service_state"]
        if state not in MOVES.get(customer.state, ()):
            raise Refusal(95016)
        if state == WITH_AGENT and not body.get("servicer_userid"):
            raise Refusal(95014)
        customer.state = state

    def _account(self, body):
        if body.get("open_kfid") not in self.wechat.accounts:
            raise Refusal(95000)
        return body["open_kfid"]

    def _customer(self, body, field="external_userid"):
        if (who := (self._account(body), body[field])) not in self.wechat.customers:
            raise Refusal(40096)
        return self.wechat.customers[who]


def _fits(text, limit):
    return 0 < len(text.encode()) <= limit


def _require(condition):
    if not condition:
        raise Refusal(INVALID)
