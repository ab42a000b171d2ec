"""Kuaidi100's real-time query on loopback.

The attributes under "unconfirmed" switch between the behaviours that the vendor's pages leave open.
"""

import asyncio
import hashlib
import json
from datetime import timedelta
from zoneinfo import ZoneInfo

from aiohttp import web
from aiohttp.test_utils import TestServer

from huoji import clock


class Kuaidi100StandIn:
    customer, key = "CUSTOMER0123456789", "kuaidi-key"

    def __init__(self):
        self.parcels, self.asked = {}, []
        self.credit = 100
        self.body = None
        """Replaces every answer."""
        self.hangs = False
        self._last_asked, self.locked = {}, set()
        # Unconfirmed:
        self.locks_within = timedelta(minutes=30)
        self.zone = ZoneInfo("Asia/Shanghai")
        self.takes_four_digits = True

    async def __aenter__(self):
        app = web.Application()
        app.router.add_post("/poll/query.do", self._query)
        self._server = TestServer(app, host="127.0.0.1", handler_cancellation=True)
        await self._server.start_server()
        self.url = str(self._server.make_url("")).rstrip("/")
        return self

    async def __aexit__(self, *_):
        await self._server.close()

    @property
    def settings(self):
        return {"kuaidi100_customer": self.customer, "kuaidi100_key": self.key, "kuaidi100_api_url": self.url}

    def scan(self, courier, number, text, state=0, hours_ago=1, phones=()):
        """Returns its time."""
        at = (clock.now() - timedelta(hours=hours_ago)).replace(microsecond=0)
        parcel = self.parcels.setdefault((courier, number), {"data": [], "phones": phones})
        time = f"{at.astimezone(self.zone):%Y-%m-%d %H:%M:%S}"
        parcel["data"].insert(0, {"time": time, "ftime": time, "context": text})
        parcel["state"] = str(state)
        return at

    async def _query(self, request):
        if request.content_type != "application/x-www-form-urlencoded":
            return _failure(400, "提交的数据不完整")
        form = await request.post()
        sign = hashlib.md5(f"{form['param']}{self.key}{self.customer}".encode()).hexdigest().upper()
        if (form["customer"], form["sign"]) != (self.customer, sign):
            return _failure(503, "验证签名失败")
        if self.credit <= 0:
            return _failure(601, "key已过期")
        self.credit -= 1
        self.asked.append(param := json.loads(form["param"]))
        if self.hangs:
            await asyncio.Event().wait()
        return self._look_up(**param) if self.body is None else web.Response(text=self.body)

    def _look_up(self, com, num, phone="", **_):
        if com != com.lower() or len(num) > 32:
            return _failure(400, "找不到对应公司")
        if num in self._last_asked and clock.now() - self._last_asked[num] < self.locks_within:
            self.locked.add(num)
        self._last_asked[num] = clock.now()
        if (parcel := self.parcels.get((com, num))) is None or num in self.locked:
            return _failure(500, "查询无结果，请隔段时间再查")
        endings = [each[-4:] for each in parcel["phones"] if self.takes_four_digits]
        if com in ("shunfeng", "zhongtong") and phone not in (*parcel["phones"], *endings):
            return _failure(408, "快递公司参数异常：验证码错误")
        found = {
            "state": parcel["state"],
            "ischeck": str(int(parcel["state"] == "3")),
            "data": parcel["data"],
        }
        return web.json_response({"message": "ok", "status": "200", "com": com, "nu": num} | found)


def _failure(code, message):
    return web.json_response({"result": False, "returnCode": str(code), "message": message})
