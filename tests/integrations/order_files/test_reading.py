import json
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from huoji.files import UnreadableFile
from huoji.integrations.order_files.export import BadRows
from huoji.integrations.order_files.options import ImportOptions
from huoji.integrations.order_files.reading import read_orders
from huoji.shop.orders.model import Item, Order, Parcel
from tests.files.making import workbook

PLAIN = (
    "order_id,customer_id,customer_name,phone,email,product,quantity,amount,currency,status,"
    "ordered_at,courier,tracking_number\n"
    "B-7,u7,赵六,13900000007,U7@example.com,台灯,2,1299.50,CNY,shipped,2026-03-14 09:00:00,韵达,430001\n"
)
LAMP = Order(
    order_id="B-7",
    customer_id="u7",
    customer_name="赵六",
    phone="13900000007",
    email="u7@example.com",
    items=(Item(name="台灯", quantity=2, paid=129_950),),
    paid=129_950,
    currency="CNY",
    status="shipped",
    ordered_at=datetime(2026, 3, 14, 9, tzinfo=UTC),
    parcels=(Parcel(courier="韵达", tracking_number="430001"),),
)


def read(content, name="orders.csv", zone=UTC, **options):
    data = content if isinstance(content, bytes) else content.encode()
    return read_orders(name, data, ImportOptions(**options), currency="CNY", zone=zone)


def summary(orders):
    return [(order.status, order.paid, order.already_refunded) for order in orders]


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        PLAIN.encode("gbk"),
        PLAIN.replace(",", "\t").encode("utf-16"),
        PLAIN.replace(",", ";").replace("1299.50", "1.299,50").replace("2026-03-14", "14.03.2026"),
        PLAIN.replace("1299.50", '"¥1,299.50"').replace("B-7", '="B-7"').replace("CNY", "rmb"),
        PLAIN.replace("order_id", "Order ID").replace("shipped", "已发货").replace("\n", ",,\r\n"),
        PLAIN.replace("13900000007", "+86 139 0000 0007").replace(",2,", ",2.0,"),
        f"三月订单\n\n{PLAIN},,,\n合计,,,,,,2,1299.50\n",
        workbook(S=[line.split(",") for line in PLAIN.splitlines()]),
    ],
    ids=range(9),
)
def test_the_plain_file_however_it_was_saved(content):
    assert read(content) == [LAMP]


def test_an_item_that_begins_like_a_total_row_counts():
    rows = "product,order_id,status,amount\nBrush,A,pending,5\nTotal Care paste,A,,6\nTotal,,,11\n"
    assert summary(read(rows)) == [("pending", 1100, 0)]


def test_plain_json():
    record = dict(zip(*(line.split(",") for line in PLAIN.splitlines()), strict=True)) | {"amount": 1299.5}
    for document in (record, [record], {"orders": [record]}, {"B-7": record}):
        assert read(json.dumps(document), "a.JSON") == [LAMP]


def test_times_are_in_the_shops_zone():
    assert read(PLAIN, zone=ZoneInfo("Asia/Shanghai"))[0].ordered_at == datetime(2026, 3, 14, 1, tzinfo=UTC)


def test_rows_of_one_order_add_up():
    [order] = read(
        "order_id,product,amount,status,courier,tracking_number\n"
        'A1,mug,10,delivered,UPS,"T1, T2"\n#a1,tea,5,pending,,\nA1,pot,7,refunded,,\nA1,,,shipped,DHL,T3'
    )
    assert summary([order]) == [("shipped", 2200, 700)]
    assert [item.name for item in order.items] == ["mug", "tea", "pot"]
    assert [(p.courier, p.tracking_number) for p in order.parcels] == [
        ("UPS", "T1"),
        ("UPS", "T2"),
        ("DHL", "T3"),
    ]


@given(st.lists(st.tuples(st.integers(1, 4), st.integers(0, 10**8)), max_size=12))
def test_every_cent_lands_on_its_own_order(rows):
    lines = (f"A{n},item {i},{cents // 100}.{cents % 100:02},paid\n" for i, (n, cents) in enumerate(rows))
    orders = read("order_id,product,amount,status\n" + "".join(lines))
    assert {o.order_id: o.paid for o in orders} == {
        f"A{n}": sum(c for m, c in rows if m == n) for n, _ in rows
    }


def test_a_merged_amount_counts_once():
    rows = [
        ["order_id", "product", "amount", "status"],
        ["A1", "mug", 15, "paid"],
        ["A1", "tea", None, "paid"],
    ]
    assert summary(read(workbook(S=rows, merge="C2:C3"))) == [("pending", 1500, 0)]


def test_own_headers_and_statuses():
    orders = read(
        "Ref,金额,Charged,Stage\nR1,99,30,On the van\nR1,98,30,On the van\nR2,9,8,Basket",
        columns={"order_id": "ref", "order_total": "Charged", "status": "Stage"},
        statuses={"on the van": "shipped", "basket": "unpaid"},
    )
    assert summary(orders) == [("shipped", 3000, 0), ("pending", 0, 0)]


def test_taobao():
    text = (
        "订单编号,买家会员名,总金额,买家实际支付金额,订单状态,"
        "联系手机,订单创建时间,物流单号 ,物流公司,订单关闭原因\n"
        '"=""3100000000000000101""",mao,60,55.5,卖家已发货，等待买家确认,'
        "'13900000001,2026-03-01 08:00:00,No:75001,申通,\n"
        "3100000000000000102,m**o,20,20,交易关闭,139****0001,,null,null,退款\n"
        "3100000000000000103,mao,20,0,交易关闭,17000000001-1234,,,,买家未付款\n"
        "3100000000000000104,mao,20,20,等待买家付款,,,,,订单未关闭\n"
    )
    orders = read(text.encode("gbk"))
    assert summary(orders) == [
        ("shipped", 5550, 0),
        ("refunded", 2000, 2000),
        ("cancelled", 0, 0),
        ("pending", 0, 0),
    ]
    assert [(o.customer_id, o.phone) for o in orders[:3]] == [("mao", "13900000001"), (None, ""), ("mao", "")]
    assert [o.parcels for o in orders[:2]] == [(Parcel(courier="申通", tracking_number="75001"),), ()]
    assert orders[0].ordered_at == datetime(2026, 3, 1, tzinfo=UTC)


def test_shopify():
    orders = read(
        "Name,Email,Financial Status,Fulfillment Status,Currency,Total,Lineitem name,Cancelled at,"
        "Refunded Amount,Outstanding Balance\n"
        "#1,A@example.com,paid,fulfilled,EUR,30.00,Hat,,0.00,0.00\n#1,A@example.com,,,,,Scarf,,,\n"
        "#2,,partially_refunded,partial,EUR,30.00,Hat,,5.00,\n#3,,pending,,EUR,30.00,Hat,,,30.00\n"
        "#4,,refunded,unfulfilled,EUR,30.00,Hat,2026-01-01,30.00,\n#5,,paid,unfulfilled,EUR,30.00,Hat,2026-01-01,,\n"
        "#6,,partially_paid,unfulfilled,EUR,30.00,Hat,,,20.00\n"
    )
    assert summary(orders) == [
        ("shipped", 3000, 0),
        ("shipped", 3000, 500),
        ("pending", 0, 0),
        ("refunded", 3000, 3000),
        ("cancelled", 3000, 0),
        ("pending", 1000, 0),
    ]
    assert (orders[0].customer_id, orders[0].currency, len(orders[0].items)) == ("a@example.com", "EUR", 2)


def test_tau_bench():
    record = {
        "order_id": "#W1",
        "user_id": "kim_1",
        "status": "processed",
        "items": [{"name": "Fan", "item_id": "7", "price": 10.15, "options": {"size": "S", "colour": "red"}}]
        * 2,
        "fulfillments": [{"tracking_id": ["11"]}, {"tracking_id": ["22"]}],
        "payment_history": [
            {"transaction_type": kind, "amount": amount}
            for kind, amount in [("payment", 0.1), ("payment", 20.2), ("refund", 3)]
        ],
    }
    [order] = read(json.dumps({"#W1": record}), "orders.json")
    assert summary([order]) == [("shipped", 2030, 300)]
    assert (order.customer_id, order.currency, order.items) == (
        "kim_1",
        "USD",
        (Item(name="Fan", quantity=2, variant="S / red", sku="7", paid=2030),),
    )
    assert [parcel.tracking_number for parcel in order.parcels] == ["11", "22"]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("B-7", "1.23E+17", "order_id is 1.23E+17: a spreadsheet has rounded it"),
        ("B-7", "3100000000000010000", "a spreadsheet has rounded it"),
        ("B-7", "", "order_id is empty"),
        ("430001", "7.8E+11", "tracking_number is 7.8E+11"),
        ("430001", '"7,8E+11"', "tracking_number is 7,8E+11"),
        ("1299.50", "", "the amount is empty"),
        ("1299.50", "-5", "not an amount"),
        ("1299.50", "$5", "not an amount in CNY"),
        ("1299.50", "1,299.50", "more cells than headers"),
        ("CNY", "coins", "the currency 'coins'"),
        ("shipped", "lost", "[import.statuses]"),
        ("shipped", "", "the status is empty"),
        (",2,", ",two,", "the quantity 'two'"),
        ("2026-03-14", "03/04/2026", "set day_first"),
    ],
)
def test_a_bad_row_is_named_with_its_cause(old, new, cause):
    with pytest.raises(BadRows) as raised:
        read(PLAIN.replace(old, new))
    [problem] = raised.value.problems
    assert problem.startswith("line 2: ")
    assert cause in problem


@pytest.mark.parametrize(("change", "cause"), [("u7,", "it repeats line 2"), ("u8,", "customer_id differs")])
def test_rows_of_one_order_must_make_sense_together(change, cause):
    with pytest.raises(BadRows, match=f"line 3: {cause}"):
        read(PLAIN + PLAIN.splitlines()[1].replace("u7,", change))


def test_many_bad_rows_are_counted_and_the_first_named():
    with pytest.raises(BadRows, match=r"(?s)30 bad rows.*line 21: .*and 10 more"):
        read("order_id,amount,status\n" + "".join(f"A{n},x,paid\n" for n in range(30)))


def test_one_clear_date_or_the_option_settles_the_others():
    text = "order_id,amount,status,ordered_at\nA,1,paid,03/04/2026\n"
    assert read(text + "B,1,paid,13/04/2026")[0].ordered_at.month == 4
    assert read(text, day_first=False)[0].ordered_at.month == 3


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "order_id,status,price\nA,paid,1", "no column for amount:"),
        ("a.csv", "\r\n", "it is empty"),
        ("a.csv", "order_id,status,amount,Amount\nA,paid,1,2", "two columns"),
        ("a.json", "[\n{,}]", "line 2: not valid JSON"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.json", "7", "list of orders"),
        ("a.json", "[7]", "entry 1: it is not an object"),
        ("a.json", '[{"order_id": "A", "status": "paid", "amount": {}}]', "amount must be text or a number"),
        ("a.json", '[{"payment_history": []}]', "entry 1: order_id: Field required"),
    ],
    ids=range(9),
)
def test_a_file_that_is_not_orders_says_why(name, content, cause):
    with pytest.raises(UnreadableFile, match=cause):
        read(content, name)
