"""Writes the database and the backup that the upgrade tests open, by running the release (commit d4aa802).

    git worktree add ../release d4aa802
    PYTHONPATH=../release python -P tests/upgrade/release/make.py

It uses the release's own names, so it does not run on today's code. The shop in shop/ is made up.
"""

import asyncio
import gzip
import json
import os
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from huoji.bot.backup.saving import back_up
from huoji.bot.core import open_core
from huoji.bot.handoff import reply_as_staff
from huoji.bot.home import find_home

from huoji import clock
from huoji.bot.talking import open_terminal

HERE = Path(__file__).parent
# Each chat: the verified customer, if any, and what they wrote.
CHATS = {
    "typed-yes": ("1", ["T-1001 我要退款"]),
    "pressed-yes": ("2", ["T-1002 我要退款"]),
    "proof": (None, ["T-1003 发货了吗"]),
    "details": ("4", ["T-1004 我要改地址"]),
    "choice": ("5", ["我要退款"]),
    "feedback": (None, ["龙井用多少度的水泡"]),
    "event": ("7", ["T-1007 我要退款", "确认"]),
    "reply": (None, ["转人工"]),
}


async def main(folder):
    shutil.copytree(HERE / "shop", folder, copy_function=shutil.copyfile)
    # These only make the release queue its notices. The terminal sends none of them.
    os.environ.update(
        TELEGRAM_BOT_TOKEN="1:unused",
        TELEGRAM_API_URL="http://127.0.0.1",
        HUOJI_NOTIFY_URLS="json://127.0.0.1/unused",
    )
    home, buttons = find_home(folder), {}
    async with open_core(home) as core:
        async with open_terminal(core) as terminal:
            for user, (customer, lines) in CHATS.items():
                for line in lines:
                    (reply,) = await terminal.exchange(user, line, customer)
                    print(f"{user}: {line} -> {reply.text}")
                buttons[user] = [button.model_dump() for button in reply.buttons]
        # With no sender running, the reply and the events stay queued.
        (ticket,) = await core.shop.tickets.listing(kind="handoff")
        await reply_as_staff(core, ticket.reference, "amy", "您好，我来帮您看看。", once_key="reply")
        (refund,) = await core.shop.refunds.listing()
        await core.shop.refunds.approve(refund.reference, "amy")
        (HERE / "backup.zip").unlink(missing_ok=True)
        await back_up(home, core.database, HERE / "backup.zip")
    with closing(sqlite3.connect(home.data / "huoji.db")) as database:
        database.execute("VACUUM INTO ?", [str(folder / "whole.db")])
        print(*database.execute("SELECT destination, status, count(*) FROM outbox GROUP BY 1, 2"))
    (HERE / "huoji.db.gz").write_bytes(gzip.compress((folder / "whole.db").read_bytes()))
    facts = {"made_at": clock.now().isoformat(), "ticket": ticket.reference, "buttons": buttons}
    (HERE / "facts.json").write_text(json.dumps(facts, ensure_ascii=False, indent=1) + "\n", "utf-8")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(Path(scratch, "shop")))
