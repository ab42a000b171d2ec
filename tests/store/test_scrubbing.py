import asyncio
import random
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import text

from huoji.store import scrubbing


def on_disk(database):
    return b"".join(Path(f"{database.url.database}{end}").read_bytes() for end in ("", "-wal"))


async def run(database, *statements):
    async with database.write(flush=False) as connection:
        for statement in statements:
            await connection.execute(text(statement))


async def test_rows_that_moved_between_pages_leave_no_copy(database):
    chance, people = random.Random(1), list(range(100))
    statements = ["CREATE TABLE lines (id INTEGER PRIMARY KEY, person, text)"]
    for step in range(4000):
        person = chance.choice(people)
        words = f"<person {person}>" + "x" * chance.choice([20, 60, 300, 900])
        statements.append(f"INSERT INTO lines VALUES (NULL, {person}, '{words}')")
        if step % 20 == 0:
            people[people.index(person)] = 100 + step
            statements.append(f"DELETE FROM lines WHERE person = {person}")
    await run(database, *statements)
    async with database.read() as connection:
        remaining = set(await connection.scalars(text("SELECT person FROM lines")))
    await database.scrub()
    assert set(map(int, re.findall(rb"<person (\d+)>", on_disk(database)))) == remaining


async def test_a_file_too_large_to_rebuild_still_loses_a_photo(database, monkeypatch):
    monkeypatch.setattr(scrubbing, "LARGEST_REBUILT", 0)
    await run(database, "CREATE TABLE photos (content)", f"INSERT INTO photos VALUES ('{'pixels' * 50_000}')")
    await run(database, "DELETE FROM photos")
    assert b"pixels" in on_disk(database)
    await database.scrub()
    assert b"pixels" not in on_disk(database)


async def test_it_fails_during_a_long_read_and_works_afterwards(database, monkeypatch):
    monkeypatch.setattr(scrubbing, "REST_FACTOR", 0)
    await run(database, "CREATE TABLE lines (text)", "INSERT INTO lines VALUES ('Secret')")
    with closing(sqlite3.connect(database.url.database)) as backup:
        backup.executescript("BEGIN; SELECT * FROM lines")
        await run(database, "DELETE FROM lines")
        with pytest.raises(TimeoutError, match="long read"):
            await database.scrub()
        assert b"Secret" in on_disk(database)
    await database.scrub()
    assert b"Secret" not in on_disk(database)


async def test_many_requests_share_their_runs(database, monkeypatch):
    runs = []
    monkeypatch.setattr(scrubbing, "_scrub", runs.append)
    await asyncio.gather(*(database.scrub() for _ in range(50)))
    assert 1 <= len(runs) <= 2
