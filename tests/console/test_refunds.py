import csv
import io

import pytest
from aiohttp.test_utils import TestServer
from hypothesis import given
from hypothesis import strategies as st

from examples.order_server import SAMPLE_ORDERS, OrderSystem
from huoji.console.display import link_to
from huoji.console.export import as_text
from tests.console.staffing import hears, running_shop

HEADER = "order_id,customer_id,product,amount,status\n"


async def offered(browser, path):
    return (await browser.get(path)).texts(".page form button")


async def import_file(browser, table, **fields):
    file = ("orders.csv", table.encode())
    preview = await browser.post("/console/import", file=file, **fields)
    return await browser.post("/console/import", file=file, previewed=preview.value("previewed"), **fields)


async def test_a_part_is_approved_and_bad_amounts_change_nothing(shop, ann, bob):
    customer = await shop.customer(linked_to="2")
    refund = await shop.ask_refund(customer, "ORD-2024-004")
    here = link_to("refunds", refund.reference)
    assert await offered(bob, here) == []
    for amount, says in (("", "Enter an"), ("1.005", "Enter an"), ("0", "above zero"), ("5000", "more than")):
        assert says in (await ann.post(f"{here}/approve", amount=amount)).text
    await ann.post(f"{here}/approve", amount="￥1,000", note="Price dropped")
    assert "¥1,000" in await hears(customer, "正在等待商家打款")
    assert (await shop.app.shop.refunds.get(refund.reference)).kind == "money_only"
    assert (await ann.post(f"{here}/approve", amount="4999")).status == 409
    last = (await bob.get(here)).texts(".trail li")[-1]
    assert last.startswith("Approved ¥1,000 Ann") and last.endswith("Price dropped")


async def test_a_shipped_order_is_held_back_until_it_is_stopped(shop, ann):
    refund = await shop.ask_refund(await shop.customer(linked_to="1"), "ORD-2024-001")
    here = link_to("refunds", refund.reference)
    assert "ORD-2024-001" in (await ann.get("/console/do-not-ship")).text
    assert await offered(ann, here) == ["Mark stopped", "Mark returned", "Decline"]
    assert "stopped or returned before paying" in (await ann.post(f"{here}/paid")).text
    await ann.post(f"{here}/stopped")
    assert "Nothing to hold back" in (await ann.get("/console/do-not-ship")).text
    assert refund.reference in (await ann.get("/console/refunds?view=to_pay")).text
    await ann.post(f"{here}/paid")
    assert await offered(ann, here) == []


async def test_a_cancelled_order_that_shipped_anyway_offers_to_stop_it(shop, ann):
    refund = await shop.ask_refund(await shop.customer(linked_to="1"), "ORD-2024-002")
    here = link_to("refunds", refund.reference)
    assert await offered(ann, here) == ["Mark paid", "Decline"]
    await import_file(ann, HEADER + "ORD-2024-002,1,显示器支架,129,shipped")
    assert await offered(ann, here) == ["Mark stopped", "Mark returned", "Decline"]


async def test_a_return_is_approved_with_an_address_or_declined(shop, ann):
    customer = await shop.customer(linked_to="1")
    here = link_to("refunds", (await shop.ask_refund(customer, "ORD-2024-003")).reference)
    await ann.post(f"{here}/approve", amount="299", return_address="示例路9号")
    await hears(customer, "示例路9号")
    assert await offered(ann, here) == ["Mark returned", "Decline"]
    await ann.post(f"{here}/decline")
    await hears(customer, "没有通过")


async def test_staff_refund_an_order_of_any_name_once(shop, ann):
    await import_file(ann, HEADER + "#A/1%2F{7}?,9,茶壶,80,delivered")
    (link,) = (await ann.get("/console/orders?q=%E8%8C%B6")).html.select("td.name a")
    key = (await ann.get(link["href"])).value("key")
    made = [await ann.post(link["href"] + "/refund", key=key, amount="30") for _ in range(2)]
    assert made[0].headers["Location"] == made[1].headers["Location"]
    order = await ann.get(link["href"])
    assert (order.value("amount"), order.texts("td.figure")) == ("50.00", ["¥30"])


async def test_only_the_previewed_file_is_imported_and_it_is_as_old_as_its_file(shop, ann):
    bad = await ann.post(
        "/console/import", file=("a.csv", f"{HEADER}N-1,9,Tea,8,pending\nN-2,9,Tea,?,pending".encode())
    )
    assert bad.status == 422 and "line 3" in bad.text
    other = await ann.post(
        "/console/import", file=("a.csv", f"{HEADER}N-1,9,Tea,8,pending".encode()), previewed="x"
    )
    assert "Nothing is imported yet" in other.text
    assert await shop.app.shop.orders.get("N-1") is None

    await import_file(ann, HEADER + "N-1,9,Tea,8,shipped", file_saved="1700000000000")
    assert (await shop.app.shop.orders.get("N-1")).known_at.timestamp() == 1_700_000_000
    assert "newer data is already in: 1" in (await import_file(ann, HEADER + "N-1,9,Tea,8,pending")).text
    assert "1 updated" in (await import_file(ann, HEADER + "N-1,9,Tea,8,pending", force="on")).text


async def test_orders_are_found_in_the_shops_own_system(tmp_path):
    order = SAMPLE_ORDERS[0]
    async with TestServer(OrderSystem(SAMPLE_ORDERS, "token").app()) as system:
        config = {"orders": {"api_url": str(system.make_url(""))}}
        async with running_shop(tmp_path, None, config, huoji_order_api_token="token") as shop:
            ann = await shop.staff()
            for field in ("order_id", "customer_id", "phone"):
                found = await ann.get("/console/orders?q=" + order[field].replace("+", "%2B"))
                assert order["order_id"] in found.texts("td.name"), field
            assert (await ann.get("/console/import")).status == 409
            customer = await shop.customer(linked_to=order["customer_id"])
            here = link_to("tickets", (await shop.hand_off(customer)).reference)

            await system.close()
            assert (await ann.get(link_to("orders", order["order_id"]))).status == 503
            shown = await ann.get(here)
            assert shown.html.select("#reply") and "cannot be reached" in shown.texts("#customer")[0]


async def test_the_export_keeps_text_text_and_amounts_numbers(shop, ann):
    await import_file(ann, HEADER + "2481234567890123456,007,茶壶,80.50,delivered")
    await shop.app.shop.staff_refunds.start(
        "2481234567890123456", "Ann", amount=1050, note='=SUM(1,"茶")\nsecond line'
    )
    body = (await ann.get("/console/refunds.csv")).body
    assert body.startswith(b"\xef\xbb\xbf")
    (row,) = csv.DictReader(io.StringIO(body.decode("utf-8-sig")))
    assert (row["Order"], row["Customer"], row["Amount"]) == ("'2481234567890123456", "'007", "10.50")
    assert row["Note"] == '\'=SUM(1,"茶")\nsecond line'


@given(st.text(" \t\r\n\u3000\u200b"), st.sampled_from("=+-@＝＋－＠"), st.text())
def test_no_cell_can_begin_a_formula(blank, sign, rest):
    assert as_text(blank + sign + rest) == f"'{blank}{sign}{rest}"


@pytest.mark.parametrize("cell", ["", "ORD-2024-001", "不想要了", "12", "a=b"])
def test_ordinary_cells_are_left_alone(cell):
    assert as_text(cell) == cell
