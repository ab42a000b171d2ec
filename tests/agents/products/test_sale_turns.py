from datetime import timedelta

from tests.standins.model import Call

GOODS = """名称,颜色,尺码,价格,库存,描述,链接
灯芯绒衬衫,绿色,M,120,9,纯棉。可以机洗。,https://shop.example.com/shirt
灯芯绒衬衫,绿色,L,120,0,纯棉。可以机洗。,https://shop.example.com/shirt
核桃酥,,,20,9,含小麦和核桃。,
芝麻酥,,,25,9,酥脆。,
"""
CHART = """# 衬衫尺码

| 尺码 | 身高(cm) | 体重(kg) |
|---|---|---|
| M | 160-170 | 50-62 |
| L | 171-180 | 63-75 |
"""


async def test_a_sale_from_the_owners_files(start_bot, tmp_path):
    """One shop for all of it, since opening one is slow."""
    bot = await start_bot()
    (tmp_path / "shop/products/more.csv").write_text(GOODS)
    (tmp_path / "shop/knowledge/sizes.md").write_text(CHART)
    await bot.app.watched_files.import_products(timedelta())
    await bot.app.sync_knowledge()

    assert "身高和体重" in (await bot.say("衬衫穿什么码")).text
    advice = (await bot.say("175 140斤")).text
    assert "建议选 L" in advice
    assert "没货" in advice
    assert "一到货" in (await bot.say("有货吗", "好的")).text
    assert "https://shop.example.com/shirt" in (await bot.say("链接发我一下")).text

    assert "哪一款" in (await bot.say("酥 链接", user="second")).text
    assert "含小麦和核桃" in (await bot.say("核桃酥有麸质吗 我过敏", user="third")).text
    assert not await bot.tickets()
    assert "核桃" not in (await bot.say("芝麻酥呢", user="third")).text
    assert [ticket.kind for ticket in await bot.tickets()] == ["handoff"]

    assert "商品介绍" not in (await bot.say("好评有返现吗", user="sixth")).text
    assert "订单号" in (await bot.say("我买的衬衫怎么还没发货", user="fourth")).text
    assert "退货" in (await bot.say("衬衫不合适可以退货吗", user="fifth")).text


HOME = """名称,规格,价格,库存,描述
恒温煨奶壶,,90,5,可以定时。
电动挤奶器,,200,5,很安静。
水润唇釉,101 杏仁,40,5,适合冷白皮
水润唇釉,102 砖红,40,0,适合小麦肤色
棉纱睡袍,M,80,5,系带。
棉纱睡袍,L,80,5,系带。
桑蚕丝眼罩,,30,5,带收纳袋。
退烧贴,,12,5,
"""
NOTES = """# 保养

- 棉纱：可以机洗，不要漂白。
- 桑蚕丝：只能冷水手洗。

# 睡袍尺码

M适合80-110斤，L适合110-140斤。
"""


async def test_loose_words_and_the_documents_sentences_on_a_product(start_bot, tmp_path):
    bot = await start_bot()
    (tmp_path / "shop/products/more.csv").write_text(HOME)
    (tmp_path / "shop/knowledge/notes.md").write_text(NOTES)
    await bot.app.watched_files.import_products(timedelta())
    await bot.app.sync_knowledge()
    cases = [
        (["煨奶器多少钱"], "¥90", "挤奶器"),
        (["杏仁唇油有货吗"], "101 杏仁", "没有找到"),
        (["唇釉哪个适合冷白皮"], "建议选「水润唇釉」（101 杏仁", "砖红"),
        (["睡袍125斤穿什么码"], "建议选 L", "80-110"),
        (["眼罩可以机洗吗"], "冷水手洗", "漂白"),
        (["眼罩怎么洗"], "冷水手洗", "漂白"),
        (["挤奶器是哪国造的"], "很安静", "需要为您转人工"),
        (["特价眼罩带袋子吗"], "收纳袋", "优惠"),
        (["你们有退烧贴卖吗"], "有货", "退货"),
        (["有没有婴儿车"], "没有找到", "相近"),
        (["多少钱包邮", "要是只买一个眼罩呢"], "一共 ¥30", "介绍"),
    ]
    for number, (messages, right, wrong) in enumerate(cases):
        for message in messages:
            reply = (await bot.say(message, user=f"buyer{number}")).text
        assert right in reply, messages
        assert wrong not in reply, messages


async def test_a_model_looks_products_up_and_cannot_misquote_them(model_bot, scripted):
    scripted.say([Call("look_up_products", {"words": "鼠标多少钱"})], "无线鼠标 159 元。")
    assert (await model_bot.say("鼠标多少钱")).text.startswith("无线鼠标 159 元。")
    assert "¥159" in scripted.requests[-1].tool_results[0]

    scripted.say("充电宝 159 元。", "充电宝 159 元。")
    assert "¥149" in (await model_bot.say("充电宝多少钱")).text
