from tests.shop.world import BOWLS, POT, World, tableware
from tests.shops import until
from tests.staff.office import reference_of, shown


async def test_a_large_refund_is_approved_and_paid_by_an_admin_alone(office):
    customer, card = await office.refund_asked("13800000002", "ORD-2024-004")
    refunds, reference = office.app.shop.refunds, reference_of(card)
    for part in ("¥4,999", "above the automatic limit", f"/console/refunds/{reference}"):
        assert part in card.text
    approve = card.buttons["Approve"]["callback_data"]
    for label in ("Approve", "Decline"):
        assert "Only an admin" in await office.amy.press(label, card)
    assert (await refunds.get(reference)).status == "awaiting_approval"

    assert await office.boss.press_data(approve, card) == "Done."
    assert "moved on" in await office.boss.press_data(approve, card)
    approved = await shown(office.group, "approved by Boss", "DO NOT SHIP order ORD-2024-004")
    await shown(customer.chat, "¥4,999", "取消", reference)
    assert "Only an admin" in await office.amy.press("Paid", approved)
    await office.boss.press("Paid", approved)
    assert [entry.what for entry in await office.app.shop.refund_reports.trail(reference)] == [
        "requested",
        "approved",
        "paid",
    ]


async def test_a_parcel_to_stop_alerts_staff_with_its_number(office):
    _, card = await office.refund_asked("13800000001", "ORD-2024-001")
    assert "STOP THE PARCEL" in card.text
    assert "SF1234567890" in card.text
    assert "stopped or returned" in await office.boss.press_data(f"paid {reference_of(card)}", card)
    for label in ("Stopped", "Returned"):
        assert "Only an admin" in await office.amy.press(label, card)
    await office.boss.press("Stopped", card)
    assert list((await shown(office.group, "recorded as stopped")).buttons) == ["Paid"]


async def test_a_cancellation_alerts_staff(office):
    _, card = await office.refund_asked("13800000001", "ORD-2024-002")
    assert "DO NOT SHIP order ORD-2024-002" in card.text


async def test_a_part_is_approved_by_command_and_a_reply_goes_nowhere(office):
    _, card = await office.refund_asked("13800000002", "ORD-2024-004")
    for text, answer in (
        ("why so much?", "only a reply to a ticket"),
        ("/approve lots", "amount or its currency is wrong"),
        ("/approve 5000", "more than can be refunded"),
        ("/close", "as a reply to a ticket"),
    ):
        office.boss.say(text, reply_to=card)
        await shown(office.group, answer)
    office.boss.say(f"/approve@{office.tg.username} {reference_of(card).lower()} 99.50")
    assert "DO NOT SHIP" not in (await shown(office.group, "¥99.50", "approved")).text
    assert (await office.app.shop.refunds.get(reference_of(card))).amount == 9950


async def test_a_refusal_is_posted_when_the_press_is_too_old_to_answer(office):
    _, card = await office.refund_asked("13800000002", "ORD-2024-004")
    office.tg.fail("answerCallbackQuery", 400, "Bad Request: query is too old")
    office.amy.press("Approve", card)
    assert (await shown(office.group, "Only an admin")).reply_to == card.message_id


async def test_items_are_approved_held_and_declined_from_their_cards(office):
    customer = await office.linked_customer("13800000001")
    world = World.around(office.app.shop, office.app.database, f"telegram:{customer.id}")
    await world.stock(tableware(priced=False))
    await world.refund(units={BOWLS: 2, POT: 1})
    asked = await shown(office.group, "sum to be set", "#1 Bowl (blue) ×2 · BOWL-B")
    office.boss.say("/approve #1:1 45", reply_to=asked)
    assert (
        "Teapot" not in (await shown(office.group, "¥45", "DO NOT SHIP these items")).text.split("Orders")[0]
    )
    assert "has changed" in await office.boss.press_data(f"decline {reference_of(asked)} 0", asked)

    await world.stock(tableware(priced=False, already_refunded=100))
    await world.shop.refund_rechecker.recheck_open()
    await office.boss.press("Still owed", await shown(office.group, "DO NOT PAY"))
    office.boss.say("/refuse It is packed.", reply_to=await shown(office.group, "no longer on hold"))
    await shown(office.group, "SHIP these items of order A-1001 after all")
    await shown(customer.chat, "It is packed.")


async def test_a_photo_sent_after_confirming_reaches_the_group(office):
    customer = await office.linked_customer("13800000001")
    world = World.around(office.app.shop, office.app.database, f"telegram:{customer.id}")
    await world.stock(tableware(status="delivered"))
    await world.refund(units={BOWLS: 1}, reason="damaged")
    await shown(office.group, "Bowl")
    customer.send_photo(b"a cracked bowl")
    await until(lambda: [sent for sent in office.group.sent if sent.file == b"a cracked bowl"])


async def test_any_staff_take_an_exchange_to_its_end(office):
    customer = await office.linked_customer("13800000001")
    world = World.around(office.app.shop, office.app.database, f"telegram:{customer.id}")
    await world.stock(tableware(status="delivered"))
    await world.exchange(POT, new_price=15000)
    await office.amy.press(
        "Approve", await shown(office.group, "Teapot · POT → large · NEW", "owes the customer ¥10")
    )
    await office.amy.press("Returned", await shown(office.group, "approved by Amy"))
    office.amy.say("/sent SF2", reply_to=await shown(office.group, "reply /sent"))
    await shown(customer.chat, "SF2")
