"""Edits that change nothing. Telegram, for one, reports a message's first reaction as an edit."""

from sqlalchemy import select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji import clock
from huoji.messages import Incoming, Receipt
from huoji.store.tables.messaging import inbox

LOOK_BACK = 500


async def close_if_unchanged(connection: AsyncConnection, receipt: Receipt) -> None:
    """Marks the edit as done, so that it gets no turn."""
    edit = receipt.message
    earlier = select(inbox.c.message).where(inbox.c.conversation == str(edit.key), inbox.c.id < receipt.id)
    stored = (await connection.scalars(earlier.order_by(inbox.c.id.desc()).limit(LOOK_BACK))).all()
    before = next((each for each in stored if each and each.get("message_id") == edit.message_id), None)
    done = update(inbox).where(inbox.c.id == receipt.id).values(status="done", done_at=clock.now())
    if before and _says_the_same(Incoming.model_validate(before), edit):
        await connection.execute(done)
    elif not before and None in stored and not edit.key.is_group:
        # The original was erased, and a reaction to it must not bring its words back.
        await connection.execute(done.values(message=None))


def _says_the_same(before: Incoming, edit: Incoming) -> bool:
    if (
        before.command and edit.command == "help"
    ):  # what a channel makes of a command that an edit may not run
        return True
    return _content(before) == _content(edit)


def _content(message: Incoming) -> object:
    """Without the files' references, which a platform may issue anew each time."""
    files = [(each.kind, each.name, each.size) for each in message.attachments]
    return message.kind, message.command, message.text, files
