from huoji.console.wording import WORDING
from huoji.integrations.order_files.vocabulary import HEADERS

SHEET = ("a.csv", b"Ticket,Stage,Charged,What\nR-1,On the van,30,Lamp\nR-2,paid,12,Bulb\n")
COLUMNS = {
    "header": ["Ticket", "Stage", "Charged", "What"],
    "field": ["order_id", "status", "amount", "product"],
}
STATUSES = {"word": ["On the van", "paid"], "status": ["shipped", ""]}


async def test_the_owner_maps_columns_and_statuses_once(shop, ann):
    refused = await ann.post("/console/import", file=SHEET)
    assert (refused.status, refused.texts(".caveats li")) == (
        422,
        ["Order number", "Status", "Paid for the row"],
    )
    assert "statuses that are not known" in (await ann.post("/console/import", file=SHEET, **COLUMNS)).text

    preview = await ann.post("/console/import", file=SHEET, **COLUMNS, **STATUSES)
    assert "2 new, 0 changed" in preview.text and "no buyer can prove" in preview.text
    confirmed = {"file": SHEET, "previewed": preview.value("previewed"), **COLUMNS}
    altered = await ann.post("/console/import", **confirmed, **STATUSES | {"status": ["delivered", ""]})
    assert "Nothing is imported yet" in altered.text
    await ann.post("/console/import", **confirmed, **STATUSES)
    assert (await shop.app.shop.orders.get("R-1")).status == "shipped"

    later = await ann.post("/console/import", file=("b.csv", SHEET[1].replace(b"paid", b"On the van")))
    assert "0 new, 1 changed, 1 the same" in later.text
    page = await ann.get("/console/orders/R-1")
    assert (page.texts("td.name"), page.texts("td.sum")) == (["Lamp"], ["× 1", "¥30"])
    other = await ann.post("/console/import", file=("c.csv", b"Question,Answer\nWhy?,Because\n"))
    assert (other.status, "looks like questions and answers" in other.text) == (422, True)


def test_every_field_has_a_name():
    for field in HEADERS.keys() - {"total_due"}:
        assert WORDING.text("zh", f"import_field.{field}") != WORDING.text("en", f"import_field.{field}")
