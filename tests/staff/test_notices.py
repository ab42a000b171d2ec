import asyncio
import base64
import email
import email.policy
import hmac
import json

import pytest
from apprise import Apprise

from huoji.shop.tickets.model import TicketRequest
from huoji.staff.cards import Cards
from huoji.staff.notices import NoticeFailed, NoticeSender
from huoji.store.tables.messaging import transcript
from tests.shops import open_shop, serving, until
from tests.staff.office import open_office, shown

ROBOTS = {
    "wecom": "wecombot://robot-key-0123",
    "dingtalk": "dingtalk://abcdef0123456789",
    "feishu": "feishu://abcdef-0123456789",
}


async def complain(app, details):
    request = TicketRequest(kind="complaint", platform="taobao", external_id="1", details=details)
    ticket = (await app.shop.tickets.file(request)).ticket
    app.signals.notify("outbox")
    return ticket


@pytest.fixture
def robots(receiver, monkeypatch):
    for name, url in ROBOTS.items():
        monkeypatch.setattr(
            type(Apprise.instantiate(url)), "notify_url", f"http://{receiver.address}/{name}?k=v"
        )
    return receiver


@pytest.mark.parametrize(("name", "code"), [("wecom", 93000), ("dingtalk", 310000)])
async def test_a_robots_refusal_inside_a_200_is_a_failure(tmp_path, robots, name, code):
    async with open_shop(tmp_path) as app:
        send, news = (
            NoticeSender(Cards(app.config, app.database, app.shop, ""), None, "notice:1", ROBOTS[name]),
            {"kind": "words", "text": "新消息"},
        )
        robots.codes[name] = code
        with pytest.raises(NoticeFailed, match=f"error {code}"):
            await send(news)
        robots.codes.clear()
        await send(news)
    assert [message["text"]["content"] for message in robots.taken[name]] == ["新消息"]


async def test_a_notice_to_dingtalk_is_signed(tmp_path, robots):
    async with open_shop(tmp_path) as app:
        await NoticeSender(
            Cards(app.config, app.database, app.shop, ""), None, "notice:1", "dingtalk://SEC0123@abcdef"
        )({"kind": "words", "text": "hi"})
    query = robots.queries["dingtalk"]
    signature = hmac.digest(b"SEC0123", f"{query['timestamp']}\nSEC0123".encode(), "sha256")
    assert (query["k"], query["sign"]) == ("v", base64.b64encode(signature).decode())


async def test_group_robots_get_a_complaint_in_which_nobody_is_called(tmp_path, receiver, robots):
    async with open_shop(tmp_path, huoji_notify_urls=" ".join(ROBOTS.values())) as app, serving(app):
        ticket = await complain(app, '@all <at user_id="all">x</at> <@all> 发到 a@example.com ' + "差" * 800)
        await until(lambda: len(receiver.taken) == 3)
    (wecom,), (dingtalk,), (feishu,) = (receiver.taken[name] for name in ROBOTS)
    for text in (wecom["text"]["content"], dingtalk["text"]["content"], feishu["content"]["text"]):
        assert text.startswith(f"🎫 {ticket.reference} · 投诉")
        assert f"/console/tickets/{ticket.reference}" in text
        assert "a@example.com" in text
        assert "@all" not in text
        assert "<" not in text
    assert 2000 < len(wecom["text"]["content"].encode()) <= 2048
    assert not dingtalk["at"]["isAtAll"]


async def test_a_notice_goes_by_mail_as_text(tmp_path):
    mails = asyncio.Queue()

    async def take_mail(reader, writer):
        writer.write(b"220 ready\r\n")
        while (line := (await reader.readline()).upper()) and not line.startswith(b"QUIT"):
            if line.startswith(b"DATA"):
                writer.write(b"354 go on\r\n")
                mails.put_nowait(await reader.readuntil(b"\r\n.\r\n"))
            writer.write(b"250 ok\r\n")
        writer.write(b"221 bye\r\n")
        writer.close()

    async with await asyncio.start_server(take_mail, "127.0.0.1", 0) as server:
        port = server.sockets[0].getsockname()[1]
        url = f"mailto://127.0.0.1:{port}?from=bot@example.com&to=staff@example.com&smtp=127.0.0.1"
        async with open_shop(tmp_path, huoji_notify_urls=url) as app, serving(app):
            ticket = await complain(app, "<img src=x>坏了\r\nBcc: x@example.com")
            mail = email.message_from_bytes(
                await asyncio.wait_for(mails.get(), 30), policy=email.policy.default
            )
    body = mail.get_body().get_content()
    assert ticket.reference in mail["Subject"]
    assert "坏了" in body
    assert "<img" not in body
    assert mail["Bcc"] is None


async def test_each_address_is_retried_by_itself_and_stays_secret(tmp_path, receiver, caplog, capsys):
    urls = [f"json://{receiver.address}/{name}/s3cret-key" for name in ("well", "ill")]
    receiver.refusing["ill"] = 500
    async with open_office(tmp_path, huoji_notify_urls=" ".join([*urls, "nonsense://s3cret-key"])) as office:
        await office.waiting_customer()

        async def problems():
            found = {row.destination: row.problem for row in await office.rows() if row.problem}
            return len(found) == 2 and found

        assert "Correct it in HUOJI_NOTIFY_URLS" in (await until(problems))["notice:3"]
        receiver.refusing.clear()
        await until(lambda: receiver.taken["ill"] and receiver.taken["well"])
        assert len(receiver.taken["well"]) == 1
        assert "s3cret" not in f"{await office.rows()}{caplog.text}{capsys.readouterr()}"


async def test_forget_leaves_no_words_in_the_outbox(tmp_path, receiver):
    hook = {"huoji_webhook_url": f"http://{receiver.address}/hook", "huoji_webhook_secret": "signing"}
    async with open_office(tmp_path, huoji_notify_urls=f"json://{receiver.address}/robot", **hook) as office:
        customer = office.tg.customer(name="Marmalade")
        await customer.ask("/human I live in Marmalade Lane")
        card = await shown(office.group, "Marmalade Lane")
        office.amy.say("Marmalade Lane, got it", reply_to=card)
        await shown(customer.chat, "got it")
        await office.settled()
        assert "Marmalade Lane" in json.dumps(receiver.taken["hook"])

        office.group.blocked = True
        customer.say("Number 7, Marmalade Lane")
        await until(lambda: office.tg.refusals)
        await customer.ask("/forget")

        async def is_forgotten():
            return "Marmalade" not in str(await office.rows(transcript))

        await until(is_forgotten)
        assert "Marmalade" not in str(await office.rows())
        office.group.blocked = False
        await office.settled()
        assert not any("Number 7" in sent.text for sent in office.group.sent)
