import csv
import io

from playwright.async_api import expect

from huoji.console.display import link_to
from tests.console.browsing import click, log_in
from tests.console.staffing import hears
from tests.console.test_refunds import offered
from tests.shop.world import BOWLS, POT, World, tableware


async def customer_of(shop, *orders):
    customer = await shop.customer(linked_to="c1")
    world = World.around(shop.app.shop, shop.app.database, f"telegram:{customer.id}")
    await world.stock(*orders)
    return customer, world


async def test_approving_by_line_follows_the_units_and_reaches_do_not_ship(shop, page):
    customer, world = await customer_of(shop, tableware(customer_name="王小明"))
    await shop.app.shop.pause_switches.pause("refunds", "Ann")
    refund = await world.refund()
    await log_in(shop, page)
    await page.goto(link_to("refunds", refund.reference))
    await page.get_by_label("Teapot").fill("0")
    await page.get_by_label("Bowl").fill("2")
    await expect(page.locator("[name=amount]")).to_have_value("66.66")
    await click(page.get_by_role("button", name="Approve"))
    await hears(customer, "Bowl (blue) ×2 已取消")

    await page.goto("/console/do-not-ship")
    await expect(page.locator("#refunds")).to_contain_text("Only: Bowl (blue) ×2")
    await world.staff_refunds.decline(refund.reference, "Bob")
    await expect(page.locator("#refunds")).to_contain_text("Nothing to hold back")
    await hears(customer, "照常发货")
    assert page.errors == []


async def test_a_refund_made_elsewhere_stops_the_page_and_every_note_is_exported(shop, ann):
    _, world = await customer_of(shop, tableware(customer_name="王小明"))
    refund = await world.staff_refunds.start("A-1001", "Ann", units={POT: 1}, note="first")
    here = link_to("refunds", refund.reference)
    stale = (await ann.get(here)).value("revision")
    await world.stock(tableware(customer_name="王小明", already_refunded=16000))
    await shop.app.order_importer.after_change()
    page = await ann.get(here)
    assert "Do not pay" in page.text and "Pay the customer" not in page.text
    assert await offered(ann, here) == ["It is the same refund", "It is still owed", "Decline"]
    assert "refunded elsewhere" in (await ann.post(f"{here}/paid")).text
    assert "has changed" in (await ann.post(f"{here}/decline", revision=stale)).text
    await ann.post(f"{here}/same", revision=page.value("revision"), note="second")

    for search, found in (("%E5%B0%8F%E6%98%8E", 1), ("FIRST", 1), (refund.reference[3:], 1), ("%25", 0)):
        assert len((await ann.get(f"/console/refunds?q={search}")).texts("td.name")) == found
    (row,) = csv.DictReader(io.StringIO((await ann.get("/console/refunds.csv")).body.decode("utf-8-sig")))
    assert (row["Status"], row["Note"], row["Customer name"], row["Items"]) == (
        "Paid",
        "first\nsecond",
        "王小明",
        "Teapot POT",
    )

    unknown = await shop.app.shop.staff_refunds.start("ORD-2024-005", "Ann")
    assert "Nobody was told" in (await ann.get(link_to("refunds", unknown.reference))).text


async def test_an_agent_takes_an_exchange_to_its_end(shop, bob):
    customer, world = await customer_of(shop, tableware(status="delivered"))
    here = link_to("tickets", (await world.exchange(BOWLS)).reference)
    assert "BOWL-B → NEW" in (await bob.get(here)).text
    await bob.post(f"{here}/exchange/approve", seen="awaiting_approval", return_address="示例路9号")
    await hears(customer, "示例路9号")
    assert (await bob.post(f"{here}/exchange/decline", seen="awaiting_approval")).status == 409
    await bob.post(f"{here}/exchange/returned", tracking_number="YT1")
    await bob.post(f"{here}/exchange/sent", tracking_number="SF2")
    await hears(customer, "SF2")
    assert "Return tracking YT1 Replacement tracking SF2" in (await bob.get(here)).text
