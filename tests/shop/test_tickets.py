import asyncio
from datetime import timedelta

import pytest
from sqlalchemy import select, update

from huoji import clock
from huoji.shop.options import ComplaintOptions, StaffOptions
from huoji.shop.refusal import Refusal
from huoji.shop.repository.erasing import expire_words
from huoji.shop.tickets.model import MAX_DETAILS_LENGTH, TicketRequest
from huoji.store.tables import metadata
from huoji.store.tables.messaging import conversations
from tests.shop.world import CHAT, SHANGHAI, an_order


async def opened(world, kind="handoff", conversation=CHAT, **fields):
    filing = await world.tickets.prepare(TicketRequest(kind=kind, conversation=conversation, **fields))
    await world.apply(filing.effect)
    return filing.ticket


async def changes(world):
    return [event.what for event in await world.events()]


async def test_one_open_ticket_for_a_conversation_kind_and_order(world):
    first = await opened(world, "change_address", order_id="A-1001", details="北京")
    for details in ("上海", "上海", "北京"):
        again = await opened(world, "change_address", order_id="a-1001", details=details)
    assert (again.reference, again.details) == (first.reference, "北京\n上海\n北京")
    assert [event.added for event in await world.events()] == ["", "上海", "北京"]
    await opened(world, "change_address", order_id="A-1002")
    handoffs = [await opened(world, order_id=order_id) for order_id in ("A-1001", "A-1002")]
    assert handoffs[0].reference == handoffs[1].reference
    await world.staff_tickets.close(first.reference, "ann")
    assert (await opened(world, "change_address", order_id="A-1001")).reference != first.reference
    assert len(await world.tickets.listing()) == 4


async def test_the_order_joins_a_ticket_that_was_opened_without_it(world):
    first = await opened(world, "complaint", details="太差了")
    for _ in range(2):
        await opened(world, "complaint", details="太差了", order_id="A-1001", priority="high")
    (ticket,) = await world.tickets.listing()
    assert (ticket.reference, ticket.order_id, ticket.priority) == (first.reference, "A-1001", "high")
    assert (await opened(world, "complaint", order_id="A-1002")).reference != first.reference


async def test_details_stay_within_their_limit(world):
    await opened(world, details="a" * MAX_DETAILS_LENGTH)
    ticket = await world.tickets.get((await opened(world, details="newest")).reference)
    assert (len(ticket.details), ticket.details[-6:]) == (MAX_DETAILS_LENGTH, "newest")


async def test_one_ticket_and_one_claim_among_simultaneous_ones(either_database):
    world = either_database
    await world.talk()
    request = TicketRequest(kind="handoff", conversation=CHAT)
    assert await world.race([(await world.tickets.prepare(request)).effect for _ in range(4)]) == 1
    references = [
        (await world.tickets.open_handoff(CHAT)).reference,
        (await opened(world, "hurry")).reference,
    ]
    claims = (world.staff_tickets.claim(references[n % 2], f"staff{n}") for n in range(6))
    results = await asyncio.gather(*claims, return_exceptions=True)
    assert [each.code for each in results if isinstance(each, Exception)] == ["already_claimed"] * 5
    assert [each.claimed_by for each in results if not isinstance(each, Exception)] == [
        await world.taken_by()
    ]


async def test_the_bot_resumes_when_the_last_claimed_ticket_is_let_go(world):
    await world.talk()
    handoff, invoice = await opened(world), await opened(world, "invoice")
    for ticket in (handoff, invoice, invoice):
        await world.staff_tickets.claim(ticket.reference, "ann")
    with pytest.raises(Refusal, match="is with ann"):
        await world.staff_tickets.close(handoff.reference, "bob")
    assert (await world.staff_tickets.hand_back(handoff.reference, "ann")).status == "closed"
    assert await world.taken_by() == "ann"
    assert (await world.staff_tickets.hand_back(invoice.reference, "bob", as_admin=True)).status == "waiting"
    assert await world.taken_by() is None
    with pytest.raises(Refusal, match="is closed"):
        await world.staff_tickets.claim(handoff.reference, "bob")


async def test_an_admin_takes_over_from_the_bot_or_a_colleague(world):
    await world.talk()
    first = await world.staff_tickets.take_over(CHAT, "ann")
    assert await world.taken_by() == "ann"
    second = await world.staff_tickets.take_over(CHAT, "boss")
    assert (second.reference, second.claimed_by, await world.taken_by()) == (first.reference, "boss", "boss")
    with pytest.raises(Refusal, match="no conversation"):
        await world.staff_tickets.take_over("telegram:2", "boss")


async def test_the_queue_moves_up_when_a_customer_goes_back_to_the_bot(either_database):
    world = either_database
    first, second = [await opened(world, conversation=f"web:{n}") for n in range(2)]
    await opened(world, "invoice")
    urgent = await opened(world, conversation="web:9", priority="urgent")
    unsaved = (await world.tickets.prepare(TicketRequest(kind="handoff", conversation="web:3"))).ticket
    assert [await world.tickets.place(each) for each in (urgent, first, second, unsaved)] == [1, 2, 3, 4]
    assert (await world.tickets.queue())[:3] == [urgent, first, second]
    await world.apply(world.tickets.withdraw(first))
    assert await world.tickets.place(second) == 2
    await world.staff_tickets.claim(second.reference, "ann")
    assert await world.race([world.tickets.withdraw(second)]) == 0


async def test_an_untaken_ticket_is_escalated_once_and_an_idle_one_waits_again(either_database, skip_ahead):
    world = either_database
    await world.talk()
    ticket = await opened(world)
    await world.shop.ticket_sweeper.sweep()
    assert await changes(world) == ["opened"]
    skip_ahead(days=30)
    await asyncio.gather(*(world.shop.ticket_sweeper.sweep() for _ in range(4)))
    await world.staff_tickets.claim(ticket.reference, "ann")
    skip_ahead(minutes=20)
    async with world.database.write() as connection:
        await connection.execute(update(conversations).values(updated_at=clock.now()))
    skip_ahead(minutes=20)
    await world.shop.ticket_sweeper.sweep()
    assert await world.taken_by() == "ann"
    skip_ahead(minutes=11)
    await asyncio.gather(*(world.shop.ticket_sweeper.sweep() for _ in range(4)))
    assert await changes(world) == ["opened", "escalated", "claimed", "requeued"]
    assert await world.taken_by() is None


async def test_a_hand_off_is_not_escalated_for_time_spent_with_a_person(world, skip_ahead):
    await world.talk()
    await opened(world)
    invoice = await opened(world, "invoice")
    await world.staff_tickets.claim(invoice.reference, "ann")
    skip_ahead(minutes=20)
    await world.shop.ticket_sweeper.sweep()
    await world.staff_tickets.close(invoice.reference, "ann")
    await world.shop.ticket_sweeper.sweep()
    assert "escalated" not in await changes(world)
    skip_ahead(minutes=11)
    await world.shop.ticket_sweeper.sweep()
    assert (await changes(world)).count("escalated") == 1


async def test_nothing_is_escalated_on_a_holiday(world, skip_ahead):
    morning = clock.now().astimezone(SHANGHAI).replace(hour=10) + timedelta(days=1)
    skip_ahead(seconds=clock.seconds_until(morning))
    world.configure(staff=StaffOptions(hours=["09:00-18:00"], holidays=[morning.date()]))
    await opened(world)
    skip_ahead(hours=2)
    await world.shop.ticket_sweeper.sweep()
    assert await changes(world) == ["opened"]
    skip_ahead(days=1)
    await world.shop.ticket_sweeper.sweep()
    assert await changes(world) == ["opened", "escalated"]


async def test_a_complaint_sent_again_makes_one_ticket_and_one_refund_request(either_database):
    world = either_database
    await world.stock(an_order())
    made = world.refunds.request_for_complaint(await world.shop.orders.get("A-1001"), None, None)
    request = TicketRequest(
        kind="complaint", platform="taobao", external_id="7", refund=made.refund.reference
    )
    filed = await asyncio.gather(*(world.tickets.file(request, [made.effect]) for _ in range(3)))
    assert sorted(each.is_new for each in filed) == [False, False, True]
    await world.staff_tickets.close(filed[0].ticket.reference, "ann")
    assert not (await world.tickets.file(request)).is_new
    assert await changes(world) == ["opened", "requested", "closed"]


def test_complaints_are_categorised_by_the_first_match():
    categorise = ComplaintOptions().categorise
    assert [categorise(text).name for text in ("快递太慢，我要打12315", "BROKEN", "哼")] == [
        "legal",
        "quality",
        "other",
    ]


async def test_notes_are_private_and_forgetting_erases_every_copy_of_the_words(either_database):
    world = either_database
    await world.stock(an_order())
    await world.refund()
    ticket = await opened(world, details="秘密一", summary="秘密二")
    await opened(world, details="秘密三")
    other = await opened(world, conversation="web:2", details="别人的话")
    await world.staff_tickets.add_note(ticket.reference, "ann", "秘密备注")
    assert [note.text for note in await world.tickets.notes(ticket.reference)] == ["秘密备注"]
    assert "备注" not in str(await world.events())
    async with world.database.write() as connection:
        await world.shop.erase_words(connection, CHAT)
        record = str([(await connection.execute(select(table))).all() for table in metadata.sorted_tables])
    assert "秘密" not in record
    assert "买错了" not in record
    assert await world.tickets.get(other.reference) == other
    assert len(await world.events()) == 5


async def test_words_expire_from_what_has_not_changed_since(either_database, skip_ahead, monkeypatch):
    monkeypatch.setattr("huoji.shop.repository.erasing.BATCH", 1)
    world = either_database
    await world.stock(an_order())
    await world.refund()
    said, noted = await opened(world, details="秘密一"), await opened(world, conversation="web:2")
    await world.staff_tickets.add_note(noted.reference, "ann", "秘密备注")
    skip_ahead(days=2)
    recent = await opened(world, conversation="web:3", details="新的话")
    before = clock.now() - timedelta(days=1)
    assert [await expire_words(world.database, before) for _ in range(2)] == [3, 0]
    assert await world.tickets.get(said.reference) == said.model_copy(update={"details": ""})
    assert await world.tickets.get(recent.reference) == recent
    assert await world.tickets.notes(noted.reference) == []
    events = str(await world.events())
    assert "新的话" in events and "秘密" not in events and "买错了" not in events
