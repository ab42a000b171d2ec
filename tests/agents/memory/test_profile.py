import pytest

from huoji.agents.memory import Remember, Reset
from huoji.agents.memory.self_description import self_descriptions


@pytest.mark.parametrize(
    ("text", "notes"),
    [
        ("你好，我叫王小明，想问下运费", [("name", "王小明")]),
        ("以后叫我老王就好", [("name", "老王")]),
        ("我叫陳大文", [("name", "陈大文")]),
        ("Hi, my name is Ann Lee and I need help", [("name", "Ann Lee")]),
        ("Please call me Dr. Wu.", [("name", "Dr Wu")]),
        ("call me Tom", [("name", "Tom")]),
        ("我是你们家的金卡会员", [("membership", "金卡会员")]),
        ("I'm a gold member", [("membership", "gold member")]),
        ("我比较喜欢黑色。我对乳胶过敏", [("preference", "我比较喜欢黑色"), ("preference", "我对乳胶过敏")]),
        ("I prefer quiet switches", [("preference", "I prefer quiet switches")]),
        ("我叫什么", []),
        ("你知道我叫啥名字吗", []),
        ("我叫你退款", []),
        ("叫我怎么办", []),
        ("叫我很失望", []),
        ("我叫了快递", []),
        ("我是会员吗", []),
        ("我是不是会员", []),
        ("我喜欢什么颜色？", []),
        ("call me back", []),
        ("call me tomorrow", []),
        ("my name is wrong on the invoice", []),
    ],
)
def test_plain_self_descriptions(text, notes):
    assert self_descriptions(text) == notes


async def test_a_profile_follows_the_verified_customer_and_nobody_else(any_database, open_chat):
    telegram = open_chat(any_database)
    await telegram.say("我叫张三")
    telegram.customer_id = "1"
    await telegram.say("坏了", effects=[Remember(telegram.key, "1", "complaint", "Broken; 13800138000")])
    await telegram.say("/reset", effects=[Reset(telegram.key)])
    wechat, stranger = open_chat(any_database, "wechat:a", "1"), open_chat(any_database, "wechat:b", "2")
    for chat in (wechat, stranger):
        await chat.receive("hello")
    expected = [("name", "张三"), ("complaint", "Broken; [phone]")]
    assert await telegram.profile() == await wechat.profile() == expected
    assert await stranger.profile() == []


async def test_a_profile_keeps_the_newest_of_each_kind(any_database, open_chat):
    chat = open_chat(any_database)
    for text in ("call me Ann", "call me Annie", *(f"I prefer size {n}" for n in (*range(7), 5))):
        await chat.say(text)
    sizes = [("preference", f"I prefer size {n}") for n in (5, 6, 4, 3, 2)]
    assert await chat.profile() == [("name", "Annie"), *sizes]


async def test_nothing_passes_between_a_group_and_private_memory(any_database, open_chat):
    private, group = open_chat(any_database, customer_id="1"), open_chat(any_database, "telegram:-100::7")
    await private.say("我叫张三，键盘坏了")
    await group.say("我叫李四，鼠标坏了", effects=[Remember(group.key, "1", "complaint", "mouse")])
    group.customer_id = "1"  # Even if a caller gets this wrong.
    assert (await group.recall("键盘")).background == ""
    assert await group.recent() == ["我叫李四，鼠标坏了", "好的"]
    recollection = await private.recall("鼠标")
    assert ([note.text for note in recollection.profile], recollection.older) == (["张三"], [])


async def test_older_exchanges_are_found_by_their_rarest_words(any_database, open_chat):
    chat, other = open_chat(any_database, customer_id="1"), open_chat(any_database, "telegram:8", "2")
    await other.say("我的发票抬头是别家公司")
    await chat.say("发票抬头写星河公司，电话13800138000", "已记下抬头")
    await chat.say("My Keyboard is the K8", "Noted")
    await chat.say("耳機是白色的")
    await chat.chatter(20)

    async def best(asker, query):
        return [exchange.text for exchange in (await asker.recall(query)).older][:1]

    invoice = ["customer: 发票抬头写星河公司，电话[phone] / shop: 已记下抬头"]
    assert await best(chat, "之前那个发票的问题") == invoice
    assert await best(chat, "which keyboards did I mention?") == [
        "customer: My Keyboard is the K8 / shop: Noted"
    ]
    assert await best(chat, "我的耳機呢") == ["customer: 耳機是白色的 / shop: 好的"]
    assert await best(chat, "别家") == await best(chat, "100%_") == []
    wechat = open_chat(any_database, "wechat:a", "1")
    await wechat.receive("hello")
    assert await best(wechat, "发票") == invoice
