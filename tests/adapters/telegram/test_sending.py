import pytest
from telegram.error import NetworkError

from huoji import clock
from huoji.adapters.ports import Misconfigured
from huoji.messages import Button, ConversationKey, Outgoing, Reply, RetryLater, Undeliverable


@pytest.fixture
def stopped_clock(monkeypatch):
    now = clock.monotonic()
    monkeypatch.setattr(clock, "monotonic", lambda: now)


def to(person, text="你好", **fields):
    member = str(person.id) if person.chat.id < 0 else ""
    key = ConversationKey("telegram", str(person.chat.id), str(person.topic or ""), member)
    return Outgoing(1, key, Reply(text=text, **fields))


async def test_plain_text_goes_out_as_it_stands(tg, connect):
    text = "**a** <b> & _c_ + %20"
    assert await connect().send(to(tg.customer(), text, reply_to="1")) is None
    assert [(sent.text, sent.entities, sent.reply_to) for sent in tg.sent] == [(text, [], None)]


async def test_a_long_answer_goes_part_by_part_into_its_topic(tg, connect, gateway):
    group = tg.group()
    member = group.member(topic=group.open_topic("售后"))
    asked = member.say("@shop_bot 退货？")["message_id"]
    text = "七天内可以退货。" * 1200
    outgoing = to(member, text, reply_to=str(asked), buttons=(Button(label="转人工", value="h"),))
    channel = connect()
    assert await channel.send(outgoing) == 1
    gateway.outbox[1] = Outgoing(1, outgoing.key, outgoing.reply, progress=1)
    await gateway.drain(connect())
    assert "".join(sent.text for sent in tg.sent) == text
    assert [(sent.topic, sent.reply_to, len(sent.buttons)) for sent in tg.sent] == [
        (member.topic, asked, 0),
        (member.topic, None, 0),
        (member.topic, None, 1),
    ]


async def test_a_deleted_question_is_still_answered(tg, connect):
    await connect().send(to(tg.group().member(), reply_to="999"))
    assert [sent.reply_to for sent in tg.sent] == [None]


async def test_refused_formatting_goes_out_plain_with_its_links(tg, connect):
    tg.fail("sendMessage", 400, "Bad Request: ENTITIES_TOO_LONG")
    await connect().send(to(tg.customer(), "**See** [this](https://shop.example/a)", markdown=True))
    assert [(sent.text, sent.entities) for sent in tg.sent] == [("See this\nhttps://shop.example/a", [])]


@pytest.mark.parametrize(
    "text",
    [
        "",
        " \n",
        "\u200b",
        "\x00",
        "**",
        "[a](b)",
        "[](https://a.example)",
        "```",
        "<b>",
        "😀" * 5000,
        ">" * 3000,
    ],
    ids=range(11),
)
@pytest.mark.parametrize("markdown", [True, False])
async def test_no_text_makes_a_send_fail(tg, connect, gateway, text, markdown):
    gateway.outbox[1] = to(tg.customer(), text, markdown=markdown)
    await gateway.drain(connect())
    assert tg.sent
    assert tg.refusals == []


async def test_429_is_a_pause_of_the_length_asked_for(tg, connect):
    tg.throttle(seconds=7)
    with pytest.raises(RetryLater) as raised:
        await connect().send(to(tg.customer()))
    assert raised.value.seconds == 7


async def test_a_blocked_chat_is_given_up_and_holds_up_no_other(tg, connect):
    channel, mei, tom = connect(paced=True), tg.customer(), tg.customer()
    mei.block()
    with pytest.raises(Undeliverable, match="blocked by the user"):
        await channel.send(to(mei))
    await channel.send(to(tom))
    assert tg.calls["sendMessage"] == 2
    assert len(tom.received) == 1


@pytest.mark.parametrize(
    ("status", "description", "error"),
    [
        (400, "Bad Request: chat not found", Undeliverable),
        (401, "Unauthorized", Misconfigured),
        (502, "Bad Gateway", NetworkError),
    ],
)
async def test_only_a_permanent_error_ends_the_attempts(tg, connect, status, description, error):
    tg.fail("sendMessage", status, description)
    with pytest.raises(error):
        await connect().send(to(tg.customer()))


async def test_an_answer_follows_its_group_to_the_supergroup(tg, connect):
    channel, member = connect(), tg.group(-5).member()
    outgoing = to(member, reply_to=str(member.say("@shop_bot 你好")["message_id"]))
    supergroup = member.chat.migrate()
    supergroup.member().say("another message with the same id")
    with pytest.raises(RetryLater):
        await channel.send(outgoing)
    assert await channel.send(outgoing) is None
    assert [sent.reply_to for sent in supergroup.sent] == [None]


async def test_a_chat_gets_a_message_a_second(tg, connect, stopped_clock, skip_ahead):
    channel, mei = connect(paced=True), tg.customer()
    await channel.send(to(mei))
    with pytest.raises(RetryLater):
        await channel.send(to(mei))
    await channel.send(to(tg.customer()))
    skip_ahead(seconds=1)
    await channel.send(to(mei))
    assert len(mei.received) == 2


async def test_a_group_gets_twenty_a_minute_for_all_its_members(tg, connect, skip_ahead):
    channel, group = connect(paced=True), tg.group()
    for _ in range(20):
        await channel.send(to(group.member()))
        skip_ahead(seconds=1)
    with pytest.raises(RetryLater) as raised:
        await channel.send(to(group.member()))
    assert 1 < raised.value.seconds <= 40


async def test_all_chats_get_thirty_a_second(tg, connect, stopped_clock):
    tg.rate_limits = True
    channel = connect(paced=True)
    for _ in range(30):
        await channel.send(to(tg.customer()))
    with pytest.raises(RetryLater):
        await channel.send(to(tg.customer()))
    assert tg.refusals == []


async def test_typing_shows_in_the_topic(tg, connect):
    group = tg.group()
    member = group.member(topic=group.open_topic("售后"))
    await connect().show_typing(to(member).key)
    assert group.typing == [member.topic]
