"""Made-up rows under the headers that public importers of each platform's export use."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from huoji.integrations.order_files.export import CutOff, OtherKind
from huoji.integrations.order_files.options import ImportOptions
from huoji.integrations.order_files.reading import read_export


def export(text, name="a.csv", zone="Asia/Shanghai", currency="CNY", **options):
    return read_export(name, text.encode(), ImportOptions(**options), currency=currency, zone=ZoneInfo(zone))


def orders(text, **more):
    found = export(text, **more)
    assert found.problem is None
    return found.orders


def money(text, **more):
    """Status, paid, postage, refunded and the lines' amounts."""
    return [
        (o.status, o.paid, o.postage, o.already_refunded, [item.paid for item in o.items])
        for o in orders(text, **more)
    ]


def lines(order):
    return [(item.name, item.variant, item.sku, item.quantity) for item in order.items]


def caveats(text, **more):
    return {kind: list(names) for kind, names in export(text, **more).caveats}


def test_taobaos_item_report():
    text = (
        "子订单编号,主订单编号,商品标题,商品价格,购买数量,商品属性,商家编码,订单状态,买家应付货款,买家实付金额,退款状态,退款金额\n"
        "11,T1,围巾,25,2,红,W-R,交易成功,50,45,没有申请退款,无退款申请\n"
        "12,T1,围巾,25,2,蓝,W-B,交易成功,50,45,退款关闭,45\n"
        "21,T2,手套,20,1,,,交易关闭,20,0,退款成功,20\n"
        "22,T2,帽子,35,1,,,卖家已发货，等待买家确认,35,35,没有申请退款,无退款申请\n"
    )
    assert money(text) == [
        ("delivered", 9000, None, 0, [4500, 4500]),
        ("shipped", 5500, None, 2000, [2000, 3500]),
    ]
    assert lines(orders(text)[0]) == [("围巾", "红", "W-R", 2), ("围巾", "蓝", "W-B", 2)]


def test_taobaos_order_report_names_several_goods_in_one_cell():
    text = (
        "订单编号,买家应付邮费,买家实付金额,订单状态,商品标题,宝贝种类,宝贝总数量\n"
        "T1,6,66,交易成功,围巾，帽子,2,2\nT2,0,90,交易成功,围巾，帽子,2,3\nT3,6,56,交易成功,围巾，加厚,1,2\n"
    )
    assert [row[4] for row in money(text)] == [[None, None], [None], [5000]]
    assert caveats(text)["no_line_amounts"] == ["T1", "T2"]


def test_pinduoduo():
    text = (
        "商品,订单号,订单状态,商品总价(元),邮费(元),用户实付金额(元),商家实收金额(元),商品数量(件),商品规格,售后状态,发货时间\n"
        "雨伞,P1,已发货，待签收,40\t,0\t,36\t,38\t,2\t,黑,无售后或售后取消,2026-03-01 08:00:00\t\n"
        "雨伞,P2,未发货，退款成功,20,0,20,20,1,黑,退款成功,\nx,P3,待发货,20,0,20,20,1,黑,售后处理中,\n"
    )
    assert money(text)[:2] == [("shipped", 3600, 0, 0, [3600]), ("refunded", 2000, 0, 2000, [2000])]
    assert orders(text, zone="UTC")[0].shipped_at == datetime(2026, 3, 1, tzinfo=UTC)
    assert caveats(text)["refund_unclear"] == ["P3"]


def test_douyin():
    text = (
        "主订单编号,子订单编号,选购商品,商品数量,商品单价,订单应付金额,运费,收件人手机号,支付完成时间,订单状态,售后状态,快递信息\n"
        'D1,D1,面膜,1,30,33,3,13900000001,2026-03-01 08:00:00,已发货,-,"75000001111-中通快递,面膜-1,1;"\n'
        "D1,D2,乳液,1,30,33,3,13900000001,2026-03-01 08:00:00,已发货,-,-\nD3,D3,乳液,1,30,30,0,,,已关闭,-,-\n"
    )
    assert money(text) == [("shipped", 6600, 600, 0, [3000, 3000]), ("cancelled", 0, None, 0, [0])]
    assert [(p.courier, p.tracking_number) for p in orders(text)[0].parcels] == [("中通快递", "75000001111")]


def test_jd_repeats_the_orders_total_on_each_row():
    text = (
        "订单号,商品名称,订购数量,京东价,订单金额,应付金额,运费金额,订单状态,下单帐号\n"
        "J1,水壶,1,60,100,96,6,等待确认收货,jd_a\nJ1,水杯,2,20,100,96,6,等待确认收货,jd_a\n"
        "J2,水杯,1,20,20,20,0,(删除)等待出库,jd_b\n"
    )
    assert money(text) == [("shipped", 9600, 600, 0, [5400, 3600]), ("cancelled", 2000, 0, 0, [2000])]


def test_wechat_shop():
    text = (
        "订单号,订单状态,收件人手机,订单实际支付金额,订单运费,商品名称,SKU编码(自定义),商品属性,商品实际价格(总共),商品数量,"
        "商品售后,商品已退款金额\n"
        "W1,已完成,139****0001,88,8,米,M5,5kg,50,1,退款完成,15\nW1,已完成,139****0001,88,8,油,Y1,1L,30,2,退款完成,15\n"
    )
    assert money(text) == [("delivered", 8800, 800, 3000, [5000, 3000])]
    assert "no_proof" in caveats(text)


def test_youzans_two_reports():
    [whole] = orders(
        "订单号,订单状态,运费,应收订单金额,订单实付金额,全部商品名称,商品种类数,收货人/提货人,收货人手机号/提货人手机号,"
        "买家昵称,买家手机号,订单已退款金额,分销员手机号\nE1,交易完成,5,70,65,蛋糕(1);饼干(3),2,周,139****0001,Momo,13900000002,10,"
        "13900000003\n"
    )
    assert (whole.paid, whole.already_refunded, whole.phone, whole.customer_id) == (
        6500,
        1000,
        "13900000002",
        None,
    )
    assert lines(whole) == [("蛋糕", "", "", 1), ("饼干", "", "", 3)]
    items = "订单号,订单商品状态,商品名称,商品单价,商品数量,商品实际成交金额\n"
    items += "E1,待发货,蛋糕,35,1,30\nE1,待发货,饼干,12,3,30\n"
    assert money(items) == [("pending", 6000, None, 0, [3000, 3000])]


def test_woocommerce_with_its_items_in_numbered_columns():
    text = (
        "order_id,order_number,paid_date,status,shipping_total,order_total,order_currency,customer_id,"
        "billing_email,billing_phone,billing_country,refund_items,line_item_1,line_item_2\n"
        "7,107,2026-03-01,wc-completed,5,35,GBP,0,a@example.com,020 7946 0018,GB,amount:4.00|reason:late,"
        "name:Cap - Red|sku:C1|quantity:2|total:20.00,name:Pin|quantity:1|total:10.00\n"
        "8,108,,on-hold,0,25,GBP,3,b@example.com,,,,name:Pin|quantity:1|total:25.00,\n"
    )
    assert money(text) == [("delivered", 3500, 500, 400, [2000, 1000]), ("pending", 0, 0, 0, [0])]
    first = orders(text)[0]
    assert (first.order_id, first.customer_id, first.currency, first.phone) == (
        "107",
        None,
        "GBP",
        "+442079460018",
    )
    assert lines(first)[0] == ("Cap - Red", "Red", "C1", 2)


def test_woocommerce_with_a_row_for_each_item():
    text = (
        "Order Number,Order Status,Email (Billing),Order Shipping Amount,Order Refund Amount,"
        "Order Total Amount,SKU,Item #,Item Name,Quantity (- Refund),Item Cost\n"
        "9,Processing,a@example.com,4,0,34,C1,1,Cap,2,10\n9,Processing,a@example.com,4,0,34,P1,2,Pin,1,10\n"
    )
    assert money(text) == [("pending", 3400, 400, 0, [2000, 1000])]


SHOPIFY = (
    "Name,Financial Status,Fulfillment Status,Currency,Shipping,Taxes,Total,Outstanding Balance,"
    "Lineitem quantity,Lineitem name,Lineitem price,Billing Country,Billing Phone\n"
)


def test_shopify_spreads_discount_and_tax_and_leaves_out_what_is_still_owed():
    text = SHOPIFY + (
        "#1,paid,fulfilled,USD,5,9,104,0,3,Bowl - Blue,20,US,1 310-555-0123\n#1,,,,,,,,1,Jug,40,,\n"
        "#2,paid,,USD,0,0,40,15,1,Jug,40,,\n#3,paid,,USD,0,0,90,0,1,Jug,40,,\n#3,,,,,,,,1,Cup,10,,\n"
    )
    assert money(text) == [
        ("shipped", 10400, 500, 0, [5940, 3960]),
        ("pending", 2500, 0, 0, [2500]),
        ("pending", 9000, 0, 0, [None, None]),
    ]
    assert orders(text)[0].phone == "+13105550123"


@given(
    st.lists(st.tuples(st.integers(1, 5), st.integers(1, 9999)), min_size=1, max_size=5),
    st.integers(0, 100),
    st.integers(0, 999),
)
def test_lines_and_postage_add_up_to_what_was_paid(goods, percent, postage):
    paid = sum(count * price for count, price in goods) * percent // 100 + postage
    rows = (
        f"A,paid,{paid / 100:.2f},{postage / 100:.2f},item {n},{count},{price / 100:.2f}\n"
        for n, (count, price) in enumerate(goods)
    )
    [order] = orders("order_id,status,order_total,postage,product,quantity,unit_price\n" + "".join(rows))
    assert (order.paid, order.postage, sum(item.paid for item in order.items)) == (
        paid,
        postage,
        paid - postage,
    )


def test_an_owners_own_sheet():
    text = (
        "日期,单号,客户,联系方式,品名,颜色,尺码,数量,金额（美元）,是否发货\n"
        "2026/3/1,A1,小周,+1 202 555 0143,衬衫,白,M,2件,40,是\n,,,,短裤,,L,1,15,\n,A1,,,运费,,,,5,\n"
        "3月2日,A2,小吴,微信 wu,袜子×2，帽子×1,,,,9,否\n"
    )
    assert money(text) == [("shipped", 6000, 500, 0, [4000, 1500]), ("pending", 900, None, 0, [None, None])]
    first = orders(text)[0]
    assert (first.currency, first.phone, lines(first)[0]) == (
        "USD",
        "+12025550143",
        ("衬衫", "白 / M", "", 2),
    )
    assert caveats(text)["unreadable_values"] == ["日期", "联系方式"]


@pytest.mark.parametrize(
    ("rows", "paid", "is_doubted"),
    [
        ("A,已付款,红,,30\nA,已付款,蓝,,30\nB,已付款,红,,30\nB,已付款,绿,,12\n", 6000, False),
        ("A,已付款,红,32,30\nA,已付款,蓝,32,30\n", 6000, False),
        ("A,已付款,红,16,30\nA,已付款,蓝,16,30\n", 3000, False),
        ("A,已付款,红,20,30\nA,已付款,蓝,12,３０.00\n", 3000, False),
        ("A,已付款,红,,30\nA,已付款,蓝,,\n", 3000, False),
        ("A,已付款,红,,30\nA,已付款,蓝,,30\n", 3000, True),
    ],
)
def test_the_file_shows_whether_an_amount_is_the_rows_or_the_orders_or_the_owner_is_told(
    rows, paid, is_doubted
):
    text = "订单号,状态,商品,单价,实付金额\n" + rows
    assert (orders(text)[0].paid, "counted_once" in caveats(text)) == (paid, is_doubted)


@pytest.mark.parametrize(
    ("cup", "saucer", "amounts"), [(40, 20, [3600, 1800]), (20, 22, [3484, 1916]), (60, 60, [None, None])]
)
def test_the_total_shows_whether_the_goods_price_is_the_rows_or_of_one_or_the_orders(cup, saucer, amounts):
    text = "訂單編號,狀態,商品,數量,商品金額,訂單實付\n"
    text += f"A,已發貨 待收貨,杯,2,{cup},54\nA,已發貨,碟,1,{saucer},54\n"
    assert money(text)[0][4] == amounts


def test_one_slip_in_a_column_of_repeated_totals_is_refused_and_doubles_nothing():
    rows = "".join(f"A{n},已付款,红,30\nA{n},已付款,蓝,{3 if n == 5 else 30}\n" for n in range(12))
    assert "order_total differs" in str(export("订单号,状态,商品,实付金额\n" + rows).problem)


def test_a_zero_under_the_orders_total_is_a_gift_only_if_the_prices_say_so():
    header = "订单号,状态,商品,单价,实付金额\n"
    assert money(header + "A,已付款,碗,20,30\nA,已付款,勺,10,0\n")[0][4] == [2000, 1000]
    assert money(header + "A,已付款,碗,30,30\nA,已付款,勺,10,0\n")[0][4] == [3000, 0]


def test_a_refunded_row_with_no_amount_of_its_own_is_named():
    text = "order_id,status,product,order_total\nA,delivered,Hat,30\nA,refunded,Cap,30\n"
    assert caveats(text)["refund_unclear"] == ["A"]


def test_an_unknown_payment_status_or_phone_is_named():
    found = caveats("order_id,status,amount,Payment status,Phone\nA,pending,5,ask Jo,call me\n")
    assert found["unreadable_values"] == ["Payment status", "Phone"]


def test_shopifys_own_columns_are_not_named_as_unread():
    text = "Name,Email,Financial Status,Fulfillment Status,Subtotal,Taxes,Total,Tax 1 Value,Duties,Deposit\n"
    text += "#1001,amy@example.com,paid,fulfilled,70.00,7.00,80.00,7.00,3.00,5.00\n"
    assert caveats(text) == {"unread_columns": ["Deposit"]}


def test_unread_columns_that_matter_are_named_until_they_are_mapped_or_ignored():
    text = "order_id,status,amount,Given back (refund),Who to ring,Unit,Fee,Note\n"
    text += "A,paid,9,4,13900000001,EUR,0.00,hi\n"
    assert caveats(text) == {"no_proof": [], "unread_columns": ["Given back (refund)", "Who to ring", "Unit"]}
    mapped = {"refunded": "given back refund", "phone": ["Tel", "Who to ring"]}
    assert caveats(text, columns=mapped, ignore=["Unit"]) == {}


@pytest.mark.parametrize(
    ("phone", "settings", "stored"),
    [
        ("1 310-555-0123", {"zone": "America/Chicago", "currency": "USD"}, "+13105550123"),
        ("(202) 555-0102", {"currency": "USD"}, "+12025550102"),
        ('"13,900,000,001"', {}, "13900000001"),
        ("周女士13900000001/13900000002", {}, "13900000001"),
        ("(+44)7700900012", {}, "+447700900012"),
        ("17000000001转1234", {}, ""),
        ("131 0555 0123", {}, "13105550123"),
        ("020 7946 0018", {"country": "gb"}, "+442079460018"),
        ("+44 (0)20 7946 0018", {}, "+442079460018"),
        ("95123 45678", {"zone": "Asia/Kolkata", "currency": "INR"}, "+919512345678"),
        ("5550123", {"zone": "America/Chicago", "currency": "USD"}, "5550123"),
    ],
)
def test_a_phone_takes_the_shops_country_where_the_order_names_none(phone, settings, stored):
    assert orders(f"order_id,status,amount,phone\nA,paid,1,{phone}\n", **settings)[0].phone == stored


def test_a_file_cut_anywhere_in_its_last_row_is_refused():
    whole = "order_id,status,product,amount\nA1,paid,Hat,10.00\nA2,paid,Cap,19.99"
    assert len(orders(whole)) == 2
    for end in range(whole.rindex("\n") + 2, len(whole)):
        assert export(whole[:end]).problem, whole[:end]
    assert isinstance(export(SHOPIFY + "#1,paid,fulfilled,USD,5,9,10\n").problem, CutOff)
    assert len(orders("order_id,status,amount,courier\nA1,paid,5,UPS\nA2,paid,6\n")) == 2


@pytest.mark.parametrize(
    ("header", "name", "kind"),
    [
        ("Handle,Title,Variant SKU,Variant Price,Status", "a.csv", "products"),
        ("商品名称,规格,售价,库存", "a.csv", "products"),
        ("问题,答案", "a.csv", "questions"),
        ("售后编号,订单编号,订单状态,实付金额", "a.csv", "refunds"),
        ("%PDF-1.7", "a.pdf", "document"),
    ],
)
def test_a_file_of_another_kind_is_called_that(header, name, kind):
    problem = export(f"{header}\n1,2\n", name=name).problem
    assert isinstance(problem, OtherKind) and problem.kind == kind
