import asyncio

from huoji.store.shared_values import SharedValues


async def test_updates_from_several_processes_are_all_counted(any_database):
    processes = [SharedValues(any_database, "wechat") for _ in range(3)]
    await asyncio.gather(*(p.update("n", lambda n: (n or 0) + 1) for p in processes for _ in range(20)))
    assert await processes[0].get("n") == 60
    assert await SharedValues(any_database, "telegram").get("n") is None
    await processes[1].update("n", lambda _: None)
    assert await processes[0].get("n") is None


async def test_a_role_passes_on_when_it_is_given_up_or_runs_out(any_database, skip_ahead):
    one, other = SharedValues(any_database, "telegram"), SharedValues(any_database, "telegram")
    assert [await p.lease("poll", 10) for p in (one, other, one)] == [True, False, True]
    skip_ahead(seconds=11)
    assert [await p.lease("poll", 10) for p in (other, one)] == [True, False]
    await other.lease("poll", 0)
    assert await one.lease("poll", 10)
