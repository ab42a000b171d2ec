import asyncio
import json
from dataclasses import replace
from itertools import count
from random import Random
from zipfile import ZipFile

import pytest
from alembic import command
from sqlalchemy import JSON, Text, cast, column, delete, insert, select, text, update
from sqlalchemy.exc import IntegrityError

from huoji import clock
from huoji.bot.talking import open_terminal
from huoji.bot.wiring import build_staff
from huoji.config.errors import SetupError
from huoji.ops.backup import in_use, restoring
from huoji.ops.backup.archive import open_archive
from huoji.ops.backup.repository import schema
from huoji.ops.backup.saving import back_up
from huoji.runtime.factories.database import open_database
from huoji.runtime.periodic_tasks import repeat
from huoji.store.message_search import MessageSearch
from huoji.store.migrations import alembic_config
from huoji.store.tables import metadata
from huoji.store.tables.messaging import attachments, inbox, shared_state, transcript
from huoji.store.tables.shop import refund_balances, refunds
from tests.processes import huoji
from tests.shops import make_shop_directory, open_shop


async def talk(app, *lines, customer="1"):
    async with open_terminal(app) as terminal:
        return [(await terminal.exchange(customer, line, customer))[-1].text for line in lines]


async def contents(database):
    found = {}
    async with database.read() as connection:
        for table in metadata.sorted_tables:
            columns = [cast(each, Text) if isinstance(each.type, JSON) else each for each in table.c]
            found[table.name] = sorted(map(tuple, await connection.execute(select(*columns))), key=repr)
    return found


def files_in(folder):
    paths = (
        path for path in folder.rglob("*") if path.is_file() and "data" not in path.relative_to(folder).parts
    )
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


async def restore(path, folder, *, replace=False, **settings):
    with open_archive(path) as (archive, manifest), restoring.made_a_shop(folder, archive):
        directory = make_shop_directory(folder, **settings)
        async with open_database(directory) as database:
            return await restoring.restore(directory, database, archive, manifest, replace=replace)


def rewritten(path, change):
    """A well-formed copy, after `change(members, manifest)`."""
    with ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(members["manifest.json"])
    change(members, manifest)
    with ZipFile(copy := path.with_name("changed.zip"), "w") as archive:
        for name, content in (members | {"manifest.json": json.dumps(manifest)}).items():
            archive.writestr(name, content)
    return copy


@pytest.fixture
async def shop(tmp_path):
    async with open_shop(tmp_path / "shop") as app:
        await talk(app, "我要退款 ORD-2024-002", "确认")
        yield app


@pytest.fixture
async def saved(shop, tmp_path):
    await back_up(shop.directory, shop.database, tmp_path / "saved.zip")
    return tmp_path / "saved.zip"


@pytest.fixture(params=["sqlite", "postgresql"])
def target(request):
    return {} if request.param == "sqlite" else {"database_url": request.getfixturevalue("postgres_url")}


async def test_a_shop_moves_to_postgresql_and_back_and_goes_on_refunding(shop, tmp_path, postgres_url):
    async with shop.database.write() as connection:
        file = {"conversation": "c", "inbox_id": 1, "kind": "file", "name": "发票\n\u2028.pdf", "mime": ""}
        await connection.execute(
            insert(attachments), file | {"content": bytes(range(256)), "created_at": clock.now()}
        )
        for name, value in (("nothing", None), ("null", JSON.NULL), ("odd", {"a": ["\0😀", 1.5]})):
            await connection.execute(insert(shared_state), {"scope": "test", "name": name, "value": value})
    await back_up(shop.directory, shop.database, tmp_path / "one.zip")
    await restore(tmp_path / "one.zip", tmp_path / "pg", database_url=postgres_url)
    async with open_shop(tmp_path / "pg", None, database_url=postgres_url) as moved:
        assert await contents(moved.database) == await contents(shop.database)
        policy, again, _, made = await talk(
            moved, "退货政策", "我要退款 ORD-2024-002", "我要退款 ORD-2024-001", "确认"
        )
        assert "7天" in policy and "已取消" in again and "拦截" in made
        await back_up(moved.directory, moved.database, tmp_path / "two.zip")
        expected = await contents(moved.database)
    await restore(tmp_path / "two.zip", tmp_path / "back")
    async with open_shop(tmp_path / "back", None) as back:
        assert await contents(back.database) == expected
        assert "已取消" in (await talk(back, "我要退款 ORD-2024-005", "确认", customer="3"))[1]
        assert len(await back.shop.refunds.listing()) == 3
    kept = {
        name: data
        for name, data in files_in(shop.directory.folder).items()
        if name.startswith(("know", "huoji"))
    }
    assert files_in(tmp_path / "back") == kept


async def test_messages_are_found_again_after_a_restore(shop, tmp_path, target):
    await MessageSearch(shop.database).index_new_lines()
    await back_up(shop.directory, shop.database, tmp_path / "b.zip")
    for again in (False, True):
        await restore(tmp_path / "b.zip", tmp_path / "new", replace=again, **target)
        async with open_database(make_shop_directory(tmp_path / "new", **target)) as database:
            await MessageSearch(database).index_new_lines()
            assert len((await contents(database))["search_terms"]) == 2
            found = await MessageSearch(database).find(["退款"])
            assert [line.text for line in found] == ["我要退款 ORD-2024-002"]


async def test_the_ledger_is_guarded_again_and_no_id_is_given_out_twice(shop, tmp_path, target):
    async with shop.database.write() as connection:
        last = max(await connection.scalars(delete(transcript).returning(transcript.c.id)))
    await back_up(shop.directory, shop.database, tmp_path / "b.zip")
    await restore(tmp_path / "b.zip", tmp_path / "new", **target)
    async with open_database(make_shop_directory(tmp_path / "new", **target)) as database:
        with pytest.raises(IntegrityError, match="never deleted"):
            async with database.write() as connection:
                await connection.execute(delete(refunds))
        async with database.write() as connection:
            assert await connection.scalar(select(refund_balances.c.reserved)) == 12900
            await connection.execute(update(refunds).values(status="declined"))
            assert await connection.scalar(select(refund_balances.c.reserved)) == 0
            line = {"conversation": "c", "role": "bot", "text": "", "created_at": clock.now()}
            assert await connection.scalar(insert(transcript).returning(transcript.c.id), line) == last + 1


async def test_a_backup_is_of_one_moment_while_others_write(any_database, tmp_path):
    async def write_pairs():
        for number in count():
            async with any_database.write() as connection:
                await connection.execute(insert(shared_state), {"scope": "test", "name": str(number)})
                message = dict.fromkeys(("channel", "account", "conversation", "status"), "")
                await connection.execute(
                    insert(inbox), message | {"delivery_key": str(number), "received_at": clock.now()}
                )
            if enough.is_set():
                return

    directory, enough, seen = make_shop_directory(tmp_path / "shop"), asyncio.Event(), set()
    writing = asyncio.create_task(write_pairs())
    while len(seen) < 3:
        rows = (await back_up(directory, any_database, tmp_path / f"{clock.now().timestamp()}.zip")).rows
        assert rows["inbox"] == rows["shared_state"]
        seen.add(rows["inbox"])
    enough.set()
    await writing


async def test_replacing_needs_saying_and_keeps_what_was_there(saved, tmp_path, target):
    folder = tmp_path / "live"
    await restore(saved, folder, **target)
    original = files_in(folder)
    async with open_shop(folder, None, **target) as app:
        await talk(app, "我要退款 ORD-2024-001", "确认")
        later = await contents(app.database)
    (folder / "knowledge/new.md").write_text("New")
    (folder / "knowledge/faq.csv").write_text("Changed")
    with pytest.raises(SetupError, match=r"not empty.*--replace"):
        await restore(saved, folder, **target)
    restored = await restore(saved, folder, replace=True, **target)
    assert [order for _, order in restored.forgotten_refunds] == ["ORD-2024-001"]
    assert files_in(folder) == original
    async with open_shop(folder, None, **target) as app:
        await talk(app, "我要退款 ORD-2024-001", "确认")
        assert (await app.shop.refunds.listing(order_id="ORD-2024-001"))[0].status == "awaiting_approval"
    await restore(restored.replaced, folder, replace=True, **target)
    async with open_database(make_shop_directory(folder, **target)) as database:
        assert await contents(database) | {"brakes": []} == later
    assert (folder / "knowledge/new.md").read_text() == "New"


async def test_nothing_is_restored_under_a_running_server(shop, saved, monkeypatch):
    monkeypatch.setattr(in_use, "RENEWED_WITHIN_SECONDS", 3)
    staff = build_staff(shop)
    staff.attach({})
    await staff.watch()
    watching = asyncio.create_task(repeat(0.1, staff.watch))
    with pytest.raises(SetupError, match="is running"):
        await restore(saved, shop.directory.folder, replace=True)
    watching.cancel()
    await asyncio.wait([watching])
    await staff.watch()
    await restore(saved, shop.directory.folder, replace=True)


@pytest.mark.parametrize("obstacle", ["a bad row", "a lost row", "a file in the way"])
async def test_a_restore_that_fails_half_way_changes_nothing(saved, tmp_path, target, obstacle):
    def spoil(members, manifest):
        members["shop/knowledge/faq.csv"] = b"Changed"
        if obstacle == "a bad row":
            members["tables/refund_trail.jsonl"] = members["tables/refund_trail.jsonl"].replace(
                b'"R-', b'"X-'
            )
        elif obstacle == "a lost row":
            manifest["rows"]["transcript"] += 1
        else:
            manifest["files"].append("knowledge/faq.csv/a.md")
            members["shop/knowledge/faq.csv/a.md"] = b""

    folder = tmp_path / "live"
    await restore(saved, folder, **target)
    async with open_database(make_shop_directory(folder, **target)) as database:
        async with database.write() as connection:
            await connection.execute(insert(shared_state), {"scope": "test", "name": "later"})
        before = await contents(database), files_in(folder)
        with pytest.raises(SetupError, match="Nothing was restored"):
            await restore(rewritten(saved, spoil), folder, replace=True, **target)
        assert (await contents(database), files_in(folder)) == before
        with pytest.raises(IntegrityError, match="never deleted"):
            async with database.write() as connection:
                await connection.execute(delete(refunds))


async def test_an_older_backup_goes_through_the_migrations(saved, shop, tmp_path, target):
    first = schema.known_revisions()[-1]
    async with open_database(make_shop_directory(tmp_path / "old")) as old, old.write() as connection:
        await connection.run_sync(schema.drop_tables)
        await connection.run_sync(lambda sync: command.upgrade(alembic_config(sync), first))
        tables = set(await connection.scalars(select(column("name")).select_from(text("sqlite_master"))))

    def age(_, manifest):
        manifest.update(revision=first, rows={n: rows for n, rows in manifest["rows"].items() if n in tables})

    await restore(rewritten(saved, age), tmp_path / "new", **target)
    async with open_database(make_shop_directory(tmp_path / "new", **target)) as database:
        found = await contents(database)
    assert found["transcript"] == (await contents(shop.database))["transcript"] != found["refunds"] == []


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda _, manifest: manifest.update(format=2, rows=None), "newer Huoji"),
        (lambda _, manifest: manifest.update(revision="9999"), "newer Huoji"),
        (lambda members, _: members.pop("tables/refunds.jsonl"), "refunds.jsonl is missing"),
        *(
            (lambda _, manifest, name=name: manifest["files"].append(name), "not one of a shop's files")
            for name in ("../tools.py", "knowledge/../../a.md", ".env", "data/huoji.db", "knowledge//a.md")
        ),
    ],
)
async def test_an_unfit_archive_is_refused_before_anything_is_made(saved, tmp_path, change, words):
    with pytest.raises(SetupError, match=words):
        await restore(rewritten(saved, change), tmp_path / "new")
    assert not (tmp_path / "new").exists()


async def test_damage_anywhere_is_refused_or_harmless(saved, tmp_path):
    whole, random, refused = saved.read_bytes(), Random(1), 0
    with ZipFile(saved) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    places = [*random.sample(range(len(whole)), 10), *random.sample(range(len(whole) - 3000, len(whole)), 40)]
    flipped = [whole[:at] + bytes([whole[at] ^ 1 << at % 8]) + whole[at + 1 :] for at in places]
    for content in (b"", b"not a zip", whole[:-50], *flipped):
        saved.write_bytes(content)
        try:
            with open_archive(saved) as (archive, _):
                assert {name: archive.read(name) for name in members} == members
        except SetupError as problem:
            refused += "damaged" in str(problem)
    assert refused >= 13


async def test_a_backup_is_private_overwrites_nothing_and_says_what_it_leaves_out(shop, saved, tmp_path):
    assert saved.stat().st_mode & 0o777 == 0o600
    with pytest.raises(SetupError, match="exists already"):
        await back_up(shop.directory, shop.database, saved)
    with pytest.raises(SetupError, match="was not written"):
        await back_up(shop.directory, shop.database, tmp_path / "nowhere" / "b.zip")
    (shop.directory.folder / "tools.py").write_text("")
    for tools, held in (("./tools.py", True), ("../tools.py", False)):
        directory = replace(shop.directory, config=shop.directory.config.model_copy(update={"tools": tools}))
        manifest = await back_up(directory, shop.database, tmp_path / f"{held}.zip")
        assert ("tools.py" in manifest.files) == held != ("tools.py" in manifest.left_out[-1])


async def test_the_commands(shop, tmp_path):
    made = await huoji("backup", tmp_path / "b.zip", "--shop", shop.directory.folder)
    assert made.status == 0 and "refunds: 1)" in made.out and "Left out: .env" in made.out
    nowhere = await huoji("restore", tmp_path / "b.zip", cwd=tmp_path)
    assert nowhere.status == 1 and "--shop" in nowhere.err
    restored = await huoji("restore", tmp_path / "b.zip", "--shop", tmp_path / "new")
    assert restored.status == 0 and "could be refunded again" in restored.out
    assert (tmp_path / "new/knowledge/faq.csv").exists() and not (tmp_path / "new/.env").exists()


@pytest.mark.parametrize("typo", ["[refunds]\nautomatic_limt = 5", 'name = "unclosed'])
async def test_a_typo_in_the_settings_blocks_neither_backup_nor_restore(tmp_path, typo):
    folder, file = make_shop_directory(tmp_path / "shop", None).folder, tmp_path / "b.zip"
    written = {"huoji.toml": f'tools = "mine.py" # ours\n{typo}\n', "mine.py": "TOOLS = []\n"}
    for name, content in written.items():
        (folder / name).write_text(content)
    made = await huoji("backup", file, "--shop", folder)
    assert made.status == 0 and "huoji.toml" in made.err
    assert (await huoji("restore", file, "--shop", tmp_path / "new")).status == 0
    assert {name: (tmp_path / "new" / name).read_text() for name in written} == written


async def test_a_backup_of_the_wrong_thing_does_not_pass_for_one(tmp_path):
    elsewhere = {"HUOJI_DATA_DIR": str(tmp_path / "elsewhere"), "cwd": tmp_path}
    unnamed = await huoji("backup", "b.zip", **elsewhere)
    assert unnamed.status == 1 and "--shop" in unnamed.err and not (tmp_path / "b.zip").exists()
    empty = await huoji(
        "backup", "b.zip", "--shop", make_shop_directory(tmp_path / "shop").folder, **elsewhere
    )
    assert "The database is empty" in empty.err
