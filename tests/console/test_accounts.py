import asyncio

import pytest
from aiohttp import ClientSession, web
from sqlalchemy import select
from yarl import URL

from huoji.bot.wiring import build_console
from huoji.console.accounts import Account, Accounts
from huoji.console.app import mount_console
from huoji.console.problem import Problem
from huoji.console.sessions import ATTEMPTS_A_NAME, ATTEMPTS_AN_ADDRESS, Sessions
from huoji.store.tables import staff
from tests.console.staffing import PASSWORD, Browser
from tests.processes import huoji
from tests.shops import open_shop, serving


async def with_password(database, name="Ann"):
    accounts = Accounts(database)
    await accounts.set_password(await accounts.add(name, "admin"), PASSWORD)
    return await accounts.named(name)


async def test_first_links_make_one_admin_between_them(any_database):
    accounts = Accounts(any_database)
    tokens = [await accounts.mint_link(None) for _ in range(2)] * 2
    tries = (accounts.use_link(token, f"Owner {n}", PASSWORD) for n, token in enumerate(tokens))
    results = await asyncio.gather(*tries, return_exceptions=True)
    assert sorted(type(each).__name__ for each in results) == ["Account", "Problem", "Problem", "Problem"]
    assert [account.role for account in await accounts.listing()] == ["admin"]
    with pytest.raises(Problem, match="dead_link"):
        await accounts.invited_by(await accounts.mint_link(None))


async def test_a_link_outlives_a_mistake_but_not_its_day(database, skip_ahead):
    accounts = Accounts(database)
    token = await accounts.mint_link(None)
    for name, password, problem in (("Ann", "short", "password_length"), (" ", PASSWORD, "bad_name")):
        with pytest.raises(Problem, match=problem):
            await accounts.use_link(token, name, password)
    assert await accounts.invited_by(token) is None
    skip_ahead(hours=25)
    with pytest.raises(Problem, match="dead_link"):
        await accounts.use_link(token, "Ann", PASSWORD)


async def test_guesses_are_limited_alike_for_real_and_unknown_names(any_database, skip_ahead):
    await with_password(any_database)
    for name in ("Ann", "Nobody"):
        guesses = (Sessions(any_database).check_password(name, f"guess {n}", f"from {n}") for n in range(12))
        assert (await asyncio.gather(*guesses, return_exceptions=True)).count(None) == ATTEMPTS_A_NAME
    with pytest.raises(Problem, match="locked_out"):
        await Sessions(any_database).check_password("ＡＮＮ ", PASSWORD, "home")
    skip_ahead(minutes=16)
    assert isinstance(await Sessions(any_database).check_password("ＡＮＮ ", PASSWORD, "home"), Account)


async def test_one_address_cannot_try_every_name_but_may_log_in_often(database):
    ann, sessions = await with_password(database), Sessions(database)
    for n in range(ATTEMPTS_AN_ADDRESS - 1):
        assert await sessions.check_password(f"name {n}", PASSWORD, "office") is None
    for _ in range(ATTEMPTS_A_NAME + 1):
        await sessions.begin(await sessions.check_password(ann.name, PASSWORD, "office"))
    assert await sessions.check_password("last", PASSWORD, "office") is None
    with pytest.raises(Problem, match="locked_out"):
        await sessions.check_password("one more", PASSWORD, "office")


async def test_behind_a_proxy_a_stranger_cannot_lock_everyone_out(tmp_path, monkeypatch):
    monkeypatch.setattr("huoji.console.sessions.ATTEMPTS_AN_ADDRESS", 1)

    async def log_in(address, name):
        headers = {"X-Forwarded-For": address, "Cookie": f"huoji_session={'a' * 43}"}
        async with ClientSession(headers=headers) as http:
            browser = Browser(f"http://127.0.0.1:{app.directory.settings.huoji_port}", http)
            await browser.open("/console/login")
            return (await browser.post("/console/login", name=name, password=PASSWORD)).status

    async with open_shop(tmp_path, huoji_public_url="https://shop.example") as app, serving(app):
        await with_password(app.database)
        assert [await log_in("203.0.113.1", name) for name in ("x", "y")] == [401, 429]
        assert await log_in("203.0.113.2", "Ann") == 204


async def test_sessions_expire_and_no_secret_is_stored(any_database, skip_ahead):
    ann, sessions = await with_password(any_database), Sessions(any_database)
    session, link = await sessions.begin(ann), await Accounts(any_database).mint_link(ann)
    async with any_database.read() as connection:
        tables = (staff.staff_accounts, staff.staff_sessions, staff.setup_links)
        stored = repr([(await connection.execute(select(table))).all() for table in tables])
    assert "$argon2id$" in stored
    assert not any(secret in stored for secret in (PASSWORD, session, link))
    assert (await sessions.account_of(session)).name == "Ann"
    skip_ahead(days=15)
    assert await sessions.account_of(session) is None


async def test_an_admin_invites_promotes_and_disables_a_colleague(shop, ann):
    invitation = await ann.post("/console/team", name="Mei", role="agent")
    link, mei = URL(invitation.texts(".copyable")[0]).path, await shop.browser()
    assert "already an account" in (await ann.post("/console/team", name=" MEI", role="admin")).text
    await mei.open(link)
    assert "differ" in (await mei.post(link, password=PASSWORD, again="other")).text
    assert (await mei.post(link, name="Ann", password=PASSWORD, again=PASSWORD)).status == 204
    assert (await mei.get("/console")).texts(".whoami p") == ["Mei Agent"]
    assert (await mei.get(link)).status == 410

    theirs = f"/console/team/{(await shop.accounts.named('Mei')).id}"
    await ann.post(f"{theirs}/role", role="admin")
    assert (await mei.get("/console/team")).status == 200
    await ann.post(f"{theirs}/access", access="off")
    assert (await mei.get("/console")).status == 303
    assert (await mei.log_in("Mei")).status == 401
    await ann.post(f"{theirs}/access", access="on")
    assert (await mei.log_in("Mei")).status == 204

    own = f"/console/team/{(await shop.accounts.named('Ann')).id}"
    assert "your own account" in (await ann.post(f"{own}/role", role="agent")).text
    assert await mount_console(web.Application(), build_console(shop.app), "/chat") == [
        f"Web chat: {shop.url}/chat",
        f"Staff console: {shop.url}/console",
    ]


async def test_a_new_password_or_a_logout_ends_sessions(shop):
    await with_password(shop.app.database)
    laptop, phone = await shop.browser(), await shop.browser()
    await laptop.log_in("Ann")
    await phone.log_in("Ann")
    new = {"password": "a longer password", "again": "a longer password"}
    assert "is wrong" in (await laptop.post("/console/password", current="guess", **new)).text
    await laptop.post("/console/password", current=PASSWORD, **new)
    assert (await phone.get("/console")).status == 303
    assert "password is changed" in (await laptop.open("/console")).text

    token = next(each.value for each in laptop.http.cookie_jar if each.key == "huoji_session")
    await laptop.post("/console/logout")
    assert await Sessions(shop.app.database).account_of(token) is None


async def test_the_command_lets_a_locked_out_admin_back_in(shop):
    await with_password(shop.app.database)
    browser = await shop.browser()
    for _ in range(ATTEMPTS_A_NAME):
        await browser.log_in("Ann", "forgotten")
    assert (await browser.log_in("Ann")).status == 429

    folder = shop.app.directory.folder
    printed, listed = await asyncio.gather(
        huoji("accounts", "link", "ann", "--shop", folder),
        huoji("accounts", "list", "--json", "--shop", folder),
    )
    assert listed.rows == [{"name": "Ann", "role": "admin", "status": "active", "last_login": None}]
    await browser.post(URL(printed.out.strip()).path, password="remembered now", again="remembered now")
    assert (await (await shop.browser()).log_in("Ann", "remembered now")).status == 204
