import re

import pytest
from sqlalchemy import select

from huoji.shop.options import IdentityOptions
from huoji.shop.orders.model import Parcel
from huoji.shop.refusal import Refusal
from huoji.store.tables.shop import link_codes
from tests.shop.world import CHAT, an_order


async def attempt(world, proof, order_id="A-1001", sender="1"):
    result = await world.identity.prove(await world.identity.visitor("telegram", sender), order_id, proof)
    if result.effect:
        await world.apply(result.effect)
    return result


async def visible(world, sender="1"):
    visitor = await world.identity.visitor("telegram", sender)
    return sorted(order.order_id for order in await world.identity.orders(visitor))


@pytest.mark.parametrize("proof", ["0001", "+86 138 0000 0001", "zhang@EXAMPLE.com"])
async def test_a_proof_opens_one_order_for_one_sender_for_a_while(world, skip_ahead, proof):
    await world.stock(an_order(), an_order("A-1002"))
    result = await attempt(world, proof, "ａ-1001")
    assert (result.outcome, result.order.order_id, result.visitor.customer_id) == ("opened", "A-1001", None)
    assert await visible(world) == ["A-1001"]
    assert await visible(world, "2") == []
    assert await world.identity.order(await world.identity.visitor("wechat", "1"), "A-1001") is None
    skip_ahead(hours=25)
    assert await visible(world) == []


async def test_a_foreign_number_proves_without_its_country_code(world):
    await world.stock(an_order(phone="+447700900012"))
    assert (await attempt(world, "07700 900012")).outcome == "opened"


@pytest.mark.parametrize("proof", ["", "0001", "1234", "138****0001", "z***@example.com", "@"])
async def test_masked_details_prove_nothing(world, proof):
    await world.stock(an_order(phone="138****0001", email="z***@example.com"))
    assert (await attempt(world, proof)).outcome == "wrong"


async def test_a_missing_order_and_anothers_look_the_same_up_to_the_lockout(world):
    await world.stock(an_order())
    world.configure(identity=IdentityOptions(wrong_proofs_per_sender=2, wrong_proofs_per_order=3))
    for order_id in ("A-1001", "A-9999"):
        assert await world.identity.order(await world.customer("c2"), order_id) is None
        senders = [f"{order_id}{name}" for name in "xxxyz"]
        outcomes = [(await attempt(world, "9999", order_id, sender)).outcome for sender in senders]
        assert outcomes == ["wrong", "wrong", "locked", "wrong", "locked"]


async def test_a_lockout_refuses_the_right_proof_survives_forgetting_and_ends(world, skip_ahead):
    await world.stock(an_order())
    for number in range(5):
        await attempt(world, "9999", f"B-{number}")
    async with world.database.write() as connection:
        await world.identity.forget_visitor(connection, "telegram", "1")
    assert (await attempt(world, "0001")).outcome == "locked"
    assert await world.identity.order(await world.customer(), "A-1001")
    skip_ahead(hours=25)
    assert (await attempt(world, "0001")).outcome == "opened"


async def test_guesses_made_at_once_keep_to_the_limit(either_database):
    world = either_database
    await world.stock(an_order())
    visitors = [await world.identity.visitor("telegram", str(number)) for number in range(16)]
    wrong = [await world.identity.prove(visitor, "A-1001", "9999") for visitor in visitors]
    right = await world.identity.prove(visitors[0], "A-1001", "0001")
    assert await world.race(each.effect for each in wrong) == 10
    assert await world.race([right.effect]) == 0


async def test_a_link_code_works_once_and_is_not_stored(either_database):
    world = either_database
    await world.stock(an_order(), an_order("B-2001", customer_id="c2", phone="13800000002"))
    link = await world.identity.mint_link("c1")
    assert re.fullmatch(r"[A-Za-z0-9_-]{1,64}", link.code)
    async with world.database.read() as connection:
        assert link.code[5:] not in str((await connection.execute(select(link_codes))).all())
    visitors = [await world.identity.visitor("telegram", sender) for sender in "123"]
    linkings = [await world.identity.link_by_code(each, f"绑定 {link.code.lower()}") for each in visitors]
    assert await world.race(each.effect for each in linkings) == 1
    (winner,) = [sender for sender in "123" if await visible(world, sender)]
    assert await world.identity.link_by_code(visitors[0], link.code) is None

    await attempt(world, "0002", "B-2001", winner)
    assert await visible(world, winner) == ["A-1001", "B-2001"]
    async with world.database.write() as connection:
        await world.identity.forget_visitor(connection, "telegram", winner)
    assert await visible(world, winner) == []


async def test_a_link_code_expires(world, skip_ahead):
    in_time, link = [await world.identity.mint_link("c1") for _ in range(2)]
    skip_ahead(minutes=55)
    assert await world.identity.link_by_code(await world.identity.visitor("wechat", "2"), in_time.code)
    skip_ahead(minutes=6)
    assert await world.identity.link_by_code(await world.identity.visitor("wechat", "1"), link.code) is None


async def test_an_own_contact_opens_orders_with_that_phone_and_not_their_customer(world):
    await world.stock(an_order(), an_order("A-1002", phone="13800000009"))
    for sender, number in (("1", "8613800000001"), ("american", "13800000001")):
        linking = world.identity.link_by_contact(await world.identity.visitor("telegram", sender), number)
        await world.apply(linking.effect)
    assert await visible(world) == ["A-1001"]
    assert await visible(world, "american") == []


async def test_staff_link_a_conversation(world):
    await world.stock(an_order())
    with pytest.raises(Refusal, match="no conversation"):
        await world.identity.link_by_staff(CHAT, "c1", "ann")
    await world.talk()
    await world.identity.link_by_staff(CHAT, "c1", "ann")
    assert await visible(world) == ["A-1001"]


async def test_nobody_owns_an_order_without_a_customer_and_anonymous_senders_prove_nothing(world):
    await world.stock(an_order(customer_id=None, phone=""))
    anonymous = await world.identity.visitor("telegram", None)
    assert anonymous.access_to(await world.shop.orders.get("A-1001")) is None
    assert (await world.identity.prove(anonymous, "A-1001", "zhang@example.com")).outcome == "locked"


TRACKED = (Parcel(courier="SF", tracking_number="SF1234567890"),)


@pytest.mark.parametrize("number", ["ord2024001", "#ORD 2024 001", "ORD_2024_001", "sf 1234 567 890"])
async def test_any_spelling_or_a_tracking_number_opens_the_real_order(world, number):
    await world.stock(an_order("ORD-2024-001", parcels=TRACKED))
    assert await world.identity.order(await world.customer("c2"), number) is None
    assert (await world.identity.order(await world.customer(), number)).order_id == "ORD-2024-001"
    opened = await attempt(world, "0001", number)
    assert (opened.order.order_id, opened.visitor.proven) == ("ORD-2024-001", {"ORD-2024-001"})
    assert await visible(world) == ["ORD-2024-001"]


async def test_other_spellings_buy_no_new_guesses_and_do_not_show_which_orders_exist(either_database):
    world = either_database
    await world.stock(an_order(parcels=TRACKED))
    world.configure(identity=IdentityOptions(wrong_proofs_per_order=2))
    for numbers in (("SF1234567890", "A1001", "A_1001", "SF1234567890"), ("B-1", "B1", "B_1", "#B 1")):
        outcomes = [(await attempt(world, "9999", number, number)).outcome for number in numbers]
        assert outcomes == ["wrong", "wrong", "locked", "locked"]


async def test_a_spelling_that_fits_two_orders_opens_only_the_one_that_is_certain(world):
    await world.stock(
        an_order("A-11"), an_order("A1-1"), an_order("A11", customer_id="c2", phone="13800000002")
    )
    assert await world.identity.order(await world.customer(), "A11") is None
    assert (await world.identity.order(await world.customer(), "a1-1")).order_id == "A1-1"
    assert (await attempt(world, "0001", "A 11")).outcome == "wrong"
    assert (await attempt(world, "0002", "A 11")).order.order_id == "A11"


async def test_a_replaced_tracking_number_opens_nothing(world):
    await world.stock(an_order(parcels=TRACKED))
    await world.stock(an_order(parcels=(Parcel(tracking_number="YT000111222"),)))
    assert await world.identity.order(await world.customer(), "YT000111222")
    assert await world.identity.order(await world.customer(), "SF1234567890") is None
