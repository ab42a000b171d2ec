import pytest
from pydantic import ValidationError

from huoji.shop.identity.links import find_link_code, new_code
from huoji.shop.identity.proofs import find_proof
from huoji.shop.options import OrderOptions
from huoji.shop.orders.model import Parcel
from huoji.shop.orders.numbers import OrderNumbers, order_key
from huoji.shop.orders.tracking import TrackingLinks
from huoji.shop.phones import real_phone
from huoji.shop.references import new_reference

NUMBERS = OrderNumbers()


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("帮我查ｏｒｄ－２０２４－００１到哪了", ["ORD-2024-001"]),
        ("a-1001和A-1002，还是a-1001", ["A-1001", "A-1002"]),
        ("Where is #1001?", ["#1001"]),
        ("return #w2378156.", ["#W2378156"]),
        ("W2378156 0001", ["W2378156"]),
        ("淘宝2890000000000000011发货没", ["2890000000000000011"]),
        ("订单号是1001，尾号0001", ["1001"]),
        ("order 1001 please", ["1001"]),
        ("ORD–2024–001", ["ORD-2024-001"]),
    ],
)
def test_order_numbers_are_found(text, found):
    assert NUMBERS.find(text) == found


@pytest.mark.parametrize(
    "text",
    [
        "13800000001",
        "+8613800000001",
        "008613800000001",
        "订单 13800000001",
        "+1 202-555-0131",
        "0001",
        "订单2024-12-01下的",
        "订单4999元",
        "¥1299.50",
        "a1234567@example.com",
        "https://example.com/item-12345",
        "USB-C 和 WH-1000XM5",
        "SF1234567890",
    ],
)
def test_other_numbers_are_not_order_numbers(text):
    assert NUMBERS.find(text) == []


def test_a_shop_can_name_its_own_format():
    assert OrderNumbers(r"tea\d{3}").find("查ＴＥＡ００７和A-1001、tea0077") == ["TEA007"]
    for pattern in ("(", r"\d*"):
        with pytest.raises(ValidationError):
            OrderOptions(pattern=pattern)


def test_every_spelling_has_one_key():
    assert {order_key(each) for each in ("#w12", " W12", "＃ｗ１２")} == {"W12"}


@pytest.mark.parametrize(
    ("text", "proof"),
    [
        ("0001", "0001"),
        ("ORD-2024-001 ０００１", "0001"),
        ("ORD-2024-001,0001.", "0001"),
        ("#1001 1001", "1001"),
        ("2024年买的，4999元，尾号0001", "0001"),
        ("手机+86 138-0000-0001", "13800000001"),
        ("邮箱是Zhang@Example.com。", "zhang@example.com"),
        ("0002、0003、0001", "0002"),
        ("0002, 0003 or 0001", "0002"),
        ("退ORD-2024-001", None),
        ("A-1001", None),
        ("2024-12-01 花了¥4999", None),
        ("我是张三", None),
    ],
)
def test_a_message_holds_one_proof_at_most(text, proof):
    assert find_proof(NUMBERS.without(text)) == proof


def test_references_and_codes_are_not_taken_for_anything_else():
    for _ in range(500):
        code = new_code()
        text = f"{new_reference('R')} 绑定{code.lower()}谢谢"
        assert (NUMBERS.find(text), find_proof(text), find_link_code(text)) == ([], None, code)


@pytest.mark.parametrize("text", ["13800000001", "+86 138 0000 0001", "008613800000001", "'8613800000001"])
def test_a_mainland_number_has_one_spelling(text):
    assert real_phone(text) == "13800000001"


@pytest.mark.parametrize(
    "text",
    ["138****0001", "17012345678-1234", "17012345678转1234", "170123456781234", "0001", "00000000000", ""],
)
def test_masked_and_virtual_numbers_are_nobodys(text):
    assert real_phone(text) == ""


def test_tracking_links_go_by_courier():
    links = TrackingLinks({"同城": "https://example.com/{number}"})

    def link(courier, number="N 1&"):
        return links.of(Parcel(courier=courier, tracking_number=number))

    assert link("顺丰速运") == "https://www.kuaidi100.com/chaxun?com=shunfeng&nu=N%201%26"
    assert link("同城快送") == "https://example.com/N%201%26"
    assert "ups.com" in link("UPS Ground")
    assert link("Pickups Ltd") == link("UPS", "") == ""
