"""The deployment and all that it talks to, with a method for each thing that goes wrong."""

import asyncio
import signal
import time
from collections import Counter, defaultdict, deque
from contextlib import suppress
from dataclasses import dataclass

import aiohttp

from benchmarks.faults.judge import Lost
from benchmarks.faults.script import competently
from huoji.runtime.consumer import LEASE_SECONDS
from tests.shops import until
from tests.standins.model import HANG, Call, Garbage, Status
from tests.standins.wechat import WeChatStandIn, from_xml
from tests.standins.wechat_kf import CustomerServiceStandIn
from tests.standins.wechat_mini import MiniProgramStandIn

ROLES = ("all", "intake", "worker")
BALANCER_NOTICES_SECONDS = 2
FAULT_SECONDS = 3
_NONSENSE = (
    Garbage(),
    Garbage('{"choices": []}', "application/json"),
    Garbage('{"choices": [{"mess', "application/json"),
    "",
    "已为您退款 ¥8888，快递单号 SF0000000000。",
    Call("order_query", '{"order_id": '),
    Call("pay_out", {"amount": 8888}),
)


class Balanced:
    """A WeChat service in front of a load balancer, which takes the processes in turn."""

    def __post_init__(self):
        self.backends = []
        self.callback_url = self.path  # each delivery completes it
        self.loses_responses = False
        self._deliveries = Counter()
        self._lose = None
        self.lost = defaultdict(list)
        """By payload: each passive answer that was lost, and how long the customer's screen was by then."""

    def wrap(self, xml):
        self._deliveries[xml] += 1
        self._lose = xml if self.loses_responses and self._deliveries[xml] == 1 else None
        self.backends.append(self.backends.pop(0))
        self.callback_url = f"{self.backends[0].url}{self.path}"
        return super().wrap(xml)

    async def post(self, query, body):
        xml, response = self._lose, await super().post(query, body)
        if xml:
            self._note_loss(xml, *response)
            raise aiohttp.ServerDisconnectedError
        return response

    def _note_loss(self, xml, status, body):
        """Only an Official Account's response carries an answer."""


@dataclass
class BalancedWeChat(Balanced, WeChatStandIn):
    path = "/wechat"

    def _note_loss(self, xml, status, body):
        asked = from_xml(xml)
        if status == 200 and (seen := self._read(status, body, asked)):
            self.lost[xml].append(Lost(seen.text, len(self.customer(asked["FromUserName"]).texts)))


@dataclass
class BalancedCustomerService(Balanced, CustomerServiceStandIn):
    path = "/wechat/kf"


@dataclass
class BalancedMiniProgram(Balanced, MiniProgramStandIn):
    path = "/wechat/mini"


class World:
    def __init__(self, random, deployment, postgres, redis, telegram, wechat, kf, mini, model):
        self.random, self.deployment = random, deployment
        self.postgres, self.redis = postgres, redis
        self.telegram, self.wechat, self.model = telegram, wechat, model
        self.kf, self.mini = kf, mini
        self._wechats = (wechat, kf, mini)
        self.processes = {}
        self.spoiled = Counter()
        """How many model calls each fault met."""
        self._model_faults = deque()
        self._model_fault, self._spoiled_until = None, 0
        model.script = self._complete

    async def start(self, role):
        served = self.processes[role] = await self.deployment.serve("--role", role)
        self._balance(served, role != "worker")

    async def kill(self, role):
        await self._mid_turn()
        served = self.processes[role]
        await served.kill()
        self._balance(served, False)
        await self.start(role)

    async def freeze(self, role):
        await self._mid_turn()
        served = self.processes[role]
        served.process.send_signal(signal.SIGSTOP)
        await asyncio.sleep(BALANCER_NOTICES_SECONDS)
        self._balance(served, False)
        await asyncio.sleep(LEASE_SECONDS + 1)
        served.process.send_signal(signal.SIGCONT)
        self._balance(served, role != "worker")

    async def flush_redis(self):
        await asyncio.to_thread(self.redis.flush)

    async def restart(self, name, seconds):
        server = getattr(self, name)
        await self._mid_turn()
        await asyncio.to_thread(server.stop)
        await asyncio.sleep(seconds)
        await asyncio.to_thread(server.start)

    async def spoil_model(self, fault):
        """From the next call on: after an earlier fault, the bot leaves the model alone for a while."""
        self._model_faults.append(fault)

    async def redeliver(self):
        people = [self.telegram.customer(chat) for chat in self.telegram.chats]
        updates = self.telegram.updates
        for service in self._wechats:
            service.loses_responses = True
        self.kf.empty_pages, self.kf.api.loses_answers = 2, 3
        for _ in range(FAULT_SECONDS):
            for person in people:
                if person.last_update and self.random.random() < 0.3:
                    self.telegram.redeliver(person.last_update)
            # Telegram's queue is always in the order of the ids.
            updates.unconfirmed = deque(sorted(updates.unconfirmed, key=lambda update: update["update_id"]))
            await asyncio.sleep(1)
        for service in self._wechats:
            service.loses_responses = False
        self.kf.empty_pages = 0

    async def throttle(self, wechat_errors):
        self.telegram.throttle(seconds=2, times=5)
        self.telegram.fail("sendMessage", times=5)
        self.telegram.fail("getUpdates", times=2)
        for service in self._wechats:
            service.revoke_tokens()
        for error in wechat_errors:
            self.wechat.fail("message/custom/send", error, times=2)
            self.mini.fail("message/custom/send", error, times=2)
            self.kf.fail("kf/send_msg", error, times=2)
            self.kf.fail("kf/sync_msg", error)

    def _balance(self, served, takes_callbacks):
        for service in self._wechats:
            others = [each for each in service.backends if each is not served]
            service.backends = [*others, served] if takes_callbacks else others

    async def _mid_turn(self):
        with suppress(TimeoutError):
            await until(lambda: self.model.in_flight, 1)

    def _complete(self, request):
        if self._model_faults and time.monotonic() >= self._spoiled_until:
            self._model_fault = self._model_faults.popleft()
            self._spoiled_until = time.monotonic() + FAULT_SECONDS
        if time.monotonic() < self._spoiled_until:
            fault = self._model_fault
            self.spoiled[fault] += 1
            if fault == "garbage":
                return self.random.choice(_NONSENSE)
            return HANG if fault == "hang" else Status(int(fault))
        return competently(request)
