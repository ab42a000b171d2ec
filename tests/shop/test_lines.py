from hypothesis import given
from hypothesis import strategies as st

from huoji.integrations.order_api import WireOrder
from huoji.shop.orders.lines import settle_lines
from huoji.shop.orders.model import Item

amounts = st.integers(0, 10**7)
items = st.builds(Item, name=st.sampled_from("abcde"), quantity=st.integers(1, 5), paid=st.integers(1, 10**6))


@given(st.lists(items, min_size=1, max_size=8), amounts, st.none() | amounts, st.randoms())
def test_lines_and_postage_add_up_to_what_was_paid_in_any_row_order(listed, paid, postage, random):
    lines, charged = settle_lines(listed, paid, postage)
    goods = paid - (charged or 0)
    assert sum(line.paid for line in lines) == goods >= 0
    assert sum(line.quantity for line in lines) == sum(item.quantity for item in listed)
    for line in lines:
        fair = goods * sum(item.paid for item in listed if item.key == line.key) / sum(i.paid for i in listed)
        assert abs(line.paid - fair) < 1
    assert set(settle_lines(random.sample(listed, len(listed)), paid, postage)[0]) == set(lines)


def test_no_line_has_an_amount_unless_all_do():
    lines, _ = settle_lines([Item(name="a", paid=5), Item(name="b")], 10, None)
    assert [line.paid for line in lines] == [None, None]


def test_a_key_ignores_spelling_price_and_quantity_but_not_the_variant():
    key = Item(name="Rain Coat", variant="L").key
    assert Item(name="rain  coat", variant="Ｌ", quantity=2, paid=5).key == key
    assert Item(name="Rain Coat", variant="M").key != key


def test_a_server_may_give_lines_and_its_own_fields_of_the_same_names_do_no_harm():
    def served(*items, **more):
        usual = {"order_id": "A", "paid": 100, "currency": "CNY", "status": "pending"}
        return WireOrder.model_validate(usual | {"items": items} | more).to_order()

    order = served({"name": "a", "paid": 60, "sku": 7}, {"name": "b", "paid": 40}, postage=10)
    assert [(item.sku, item.paid) for item in order.items] == [("7", 54), ("", 36)]
    order = served({"name": "a", "paid": 0.6, "variant": {"id": 1}}, postage="free", shipped_at="Monday")
    assert (order.items, order.postage, order.shipped_at) == ((Item(name="a"),), None, None)
