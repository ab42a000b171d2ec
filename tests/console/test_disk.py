"""What the console says of a disk that fills up."""

from sqlalchemy import text

from huoji.console import context
from huoji.files.disk import Room


async def test_every_page_warns_of_a_disk_that_is_nearly_full(bob, monkeypatch):
    for free, warns in ((50 * 10**9, False), (300 * 10**6, True)):
        monkeypatch.setattr(context, "room_at", lambda _, free=free: Room(free, 100 * 10**9))
        assert ("has only 300 MB left" in (await bob.get("/console")).text) == warns


async def test_what_cannot_be_saved_says_why(shop, ann):
    async with shop.app.database.write() as connection:
        await connection.execute(text("PRAGMA max_page_count = 1"))  # as many as it has
    refused = await ann.post("/console/knowledge/upload", file=("a.md", b"word " * 20_000))
    assert refused.status == 503 and "The disk is full" in refused.text
