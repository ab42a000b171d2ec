"""Commands from a staff chat, which wait in the outbox until they have been carried out."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from pydantic import BaseModel

from huoji.messages import Attachment, Undeliverable
from huoji.runtime.sender import OutboxHandler
from huoji.store.database import Database
from huoji.store.outbox import clear_payload

COMMANDS = "staff-deed"  # stored in outbox rows, so it keeps this spelling
QUESTIONS = "staff-question"


class StaffCommand(BaseModel, frozen=True):
    key: str
    """The same for every redelivery of its update."""
    chat: int
    message: int
    user: int | None
    """None for an anonymous sender."""
    name: str
    verb: str
    """A command's or a button's name, or `say`, `ask`, `edit` or `attach` for what has none."""
    reference: str = ""
    text: str = ""
    attachment: Attachment | None = None
    """What `attach` sends."""
    version: str = ""
    """Of the refund or exchange on the card whose button was pressed."""
    press: str | None = None
    """The id of a button's press, which wants an answer."""


def outbox_handler_for(
    database: Database, handle: Callable[[StaffCommand], Awaitable[None]]
) -> OutboxHandler:
    """A command that is done is emptied: it may quote a customer, and it must not be done again."""

    async def handler(payload: Mapping[str, Any]) -> None:
        if "verb" in payload:
            command = StaffCommand.model_validate(payload)
            try:
                await handle(command)
            except Undeliverable:
                await empty(command)
                raise
            await empty(command)

    async def empty(command: StaffCommand) -> None:
        async with database.write() as connection:
            await clear_payload(connection, command.key)

    return handler
