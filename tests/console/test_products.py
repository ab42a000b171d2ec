"""The catalogue in a running shop: its pages, and what customers hear of a change."""

from huoji.messages import ConversationKey
from tests.console.staffing import hears

SHEET = "品名,价格,库存,进价\n&lt;b&gt;鼠标垫&lt;/b&gt;,19,5,3.33\n".encode()
CHART = "| 尺码 | 腕围(cm) |\n|-|-|\n| 42mm | 13-17 |\n| 46mm | 17-21 |".encode()


async def test_staff_keep_the_catalogue_and_a_waiting_customer_hears(shop, ann, bob):
    services = shop.app.shop
    assert (await bob.get("/console/products?q=KB87-WH")).texts("tbody tr")[
        0
    ] == "机械键盘 白色 / 红轴 KB87-WH-R ¥399 Sold out"

    preview = await ann.post("/console/products/import", file=("new.csv", SHEET))
    assert "1 new, 0 changed, 0 withdrawn Private, and not imported: 进价" in preview.text
    assert preview.texts("tbody tr") == ["<b>鼠标垫</b> ¥19 5"]
    unseen = {"file": ("new.csv", SHEET), "previewed": preview.value("previewed")}
    assert (
        "Nothing is imported yet" in (await ann.post("/console/products/import", replace="on", **unseen)).text
    )
    assert not services.products.catalogue.containing("鼠标垫")
    assert "Imported variants: 1 new" in (await ann.post("/console/products/import", **unseen)).text

    await shop.app.knowledge.save_document("手表尺码.md", CHART)
    await shop.app.sync_knowledge()
    ((watch, _),) = services.products.catalogue.with_sku("WT-BK-42")
    assert "Size chart 手表尺码" in (await bob.get(f"/console/products/{watch.id}")).text

    ((buds, black),) = services.products.catalogue.with_sku("BUDS-BK")
    on_telegram, on_wechat = await shop.customer(), shop.wechat.customer()
    await on_telegram.ask("/start")
    await on_wechat.ask("/help")
    async with shop.app.database.write() as connection:
        for key in (
            ConversationKey("telegram", str(on_telegram.chat.id)),
            ConversationKey("wechat", on_wechat.openid),
        ):
            await services.restock.wish(key, "zh", buds, [black]).apply(connection)
    assert (await bob.get("/console/products/wanted")).texts("tbody tr") == ["无线蓝牙耳机 (黑色) 0 2"]

    form = (await ann.get(f"/console/products/{buds.id}")).html.select("main form")[1]
    fields = {each["name"]: each["value"] for each in form.select("input")}
    await services.products.set_price(black.id, 28900)
    for odd in ({"price": "cheap"}, {"stock": "-1"}):
        assert (await ann.post(form["action"], **fields | odd)).status == 422
    assert (await ann.post(form["action"], **fields | {"stock": "6"})).status == 204
    await hears(on_telegram, "无线蓝牙耳机到货了：黑色")
    await hears(on_telegram, "¥289\nhttps://shop.example.com/buds")
    assert "https://shop.example.com/buds" in await hears(on_wechat, "到货了")


async def test_an_admin_withdraws_what_a_deleted_file_listed(shop, ann):
    async def answer():
        return (await (await shop.customer()).ask("机械键盘多少钱")).text

    (file,) = shop.app.product_importer.folder.iterdir()
    content = file.read_bytes()
    await ann.post("/console/products/withdraw", source=file.name)
    assert (await ann.get("/console/products")).texts("#absent strong") == []

    file.unlink()
    assert (await ann.get("/console/products")).texts("#absent strong") == [file.name]
    assert "¥399" in await answer()
    await ann.post("/console/products/withdraw", source=file.name)
    assert "¥399" not in await answer()

    upload = {"file": (file.name, content)}
    preview = await ann.post("/console/products/import", **upload)
    await ann.post("/console/products/import", previewed=preview.value("previewed"), **upload)
    assert "¥399" in await answer()
