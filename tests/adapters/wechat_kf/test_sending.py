from datetime import timedelta

import pytest

from huoji.adapters.ports import Misconfigured
from huoji.adapters.wechat_common.errors import WeChatError
from huoji.messages import Button, Hold, Outgoing, OutgoingFile, Reply, RetryLater, Undeliverable
from tests.shops import until
from tests.standins.wechat_kf_customer import QUEUED

SEND = "kf/send_msg"


@pytest.fixture
async def host(start, customer):
    """The customer has written once."""
    host = await start()
    customer.say("你好")
    await host.messages(1)
    return host


def choices(count, label="选项"):
    return tuple(Button(label=f"{label}{number}", value=f"v{number}") for number in range(count))


async def test_five_messages_and_the_last_says_how_to_go_on(kf, host, customer, key):
    await host.reply(key, "这是一句话。" * 700)
    assert "用完" in await host.problem_of_last(key, "held")
    assert ["继续" in text for text in customer.texts] == [False] * 4 + [True]
    customer.say("继续")
    await host.problem_of_last(key, "delivered")
    assert "".join(customer.texts).count("这是一句话。") == 700
    customer.say("继续")
    assert [message.fixed_reply for message in await host.messages(3)] == [None, "", None]


async def test_the_48_hours_run_from_the_message_and_not_from_its_reading(
    kf, host, customer, key, skip_ahead
):
    skip_ahead(days=5)
    customer.say("read late", ago=timedelta(hours=49))
    await host.messages(2)
    await host.reply(key, "您好")
    assert "时限" in await host.problem_of_last(key, "held")
    assert SEND not in kf.api.calls


async def test_choices_are_a_menu_where_they_fit(host, customer, key):
    rating = Button(label="👍", value="good", kind="feedback")
    await host.reply(key, Reply(text="哪一个？", buttons=(*choices(2), rating)))
    assert list((await customer.next()).menu) == ["选项0", "选项1"]
    customer.tap("选项1")
    tap = (await host.messages(2))[-1]
    assert (tap.kind, tap.text) == ("button", "v1")
    for reply in (Reply(text="哪一个？", buttons=choices(11)), Reply(text="长。" * 200, buttons=choices(2))):
        await host.reply(key, reply)
        assert "\n2. 选项1" in (await customer.next()).text
    await host.reply(key, Reply(text="长。" * 400, buttons=choices(1, "很长" * 40)))
    first, last = await customer.next(), await customer.next()
    assert (first.text + last.text, len(last.menu)) == ("长。" * 400, 1)


async def test_a_failure_that_comes_later_shows_on_the_reply(kf, host, customer, key):
    customer.refuses = True
    await host.reply(key, "一")
    assert "拒收" in await host.problem_of_last(key, "failed")
    customer.refuses, kf.most_customers = False, 0
    await host.reply(key, "二")
    assert "未完成验证" in await host.problem_of_last(key, "failed")
    kf.most_customers = None
    await host.reply(key, "三")
    await host.problem_of_last(key, "delivered")
    assert customer.texts == ["三"]


@pytest.mark.parametrize("at_once", [False, True])
async def test_a_wrong_count_loses_nothing(kf, host, customer, key, at_once):
    kf.refuses_at_once, customer.left = at_once, 1
    await host.reply(key, "这是一句话。" * 300)
    assert "用完" in await host.problem_of_last(key, "held")
    await until(lambda: kf.api.calls[-1] == (SEND if at_once else "kf/sync_msg"))
    customer.say("然后呢")
    await until(lambda: "".join(customer.texts).count("这是一句话。") == 300, 20)


async def test_a_retry_is_not_shown_twice_where_wecom_says_so(kf, host, customer, key):
    for number, (kf.repeat_error, times) in enumerate([(95033, 1), (None, 2), (95999, 2)]):
        outgoing, kf.api.loses_answers = Outgoing(number, key, Reply(text=str(number))), 1
        with pytest.raises(WeChatError):
            await host.channel.send(outgoing)
        assert await host.channel.send(outgoing) is None
        assert customer.texts.count(str(number)) == times


async def test_each_refusal_has_its_verdict(kf, host, key):
    verdicts = {95002: Hold, 95013: Hold, 45009: RetryLater, 60020: Misconfigured, 95017: Misconfigured}
    for code, verdict in (verdicts | {95000: Undeliverable, 99999: Undeliverable, -1: WeChatError}).items():
        kf.api.faults.clear()
        kf.fail(SEND, code, times=2)
        with pytest.raises(verdict):
            await host.channel.send(Outgoing(1, key, Reply(text="您好")))


async def test_an_agent_who_takes_over_replaces_the_bots_answer_but_not_staffs_words(host, customer, key):
    customer.agent_joins()
    with pytest.raises(Undeliverable, match="接手"):
        await host.channel.send(Outgoing(99, key, Reply(text="答"), answers=1))
    await host.reply(key, "退款已到账")
    assert "接待人员" in await host.problem_of_last(key, "held")
    customer.agent_leaves()
    customer.say("在吗")
    assert (await customer.next()).text == "退款已到账"


async def test_the_service_desk_gets_whoever_asks_for_a_person(host, customer, key):
    handing_over = Reply(text="已为您转人工", hands_over=True)
    await host.channel.send(Outgoing(1, key, handing_over))
    assert customer.state != QUEUED
    host.context.options.replace(host.context.options.current.model_copy(update={"service_desk": True}))
    await host.channel.send(Outgoing(2, key, handing_over))
    assert (customer.state, len(customer.seen)) == (QUEUED, 2)


async def test_staffs_pictures_and_files(kf, host, customer, key):
    for number, kind in enumerate(("photo", "file")):
        file = OutgoingFile(id=1, kind=kind, name='发票"1".pdf', mime="application/pdf")
        await host.channel.send(Outgoing(number, key, Reply(text="[文件]", file=file), content=kind.encode()))
    assert [shown.content for shown in customer.seen] == [b"photo", b"file"]
    assert kf.api.uploaded == ["photo.jpg", "发票_1_.pdf"]
