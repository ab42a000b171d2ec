"""Customers' and staff's files. They live in the database, so that every process has them."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import Row, insert, select
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji import clock
from huoji.messages import Attachment, ConversationKey, OutgoingFile, Receipt
from huoji.store.tables.messaging import attachments


@dataclass(frozen=True)
class KeepAttachment:
    receipt: Receipt
    attachment: Attachment
    content: bytes | None

    async def apply(self, connection: AsyncConnection) -> None:
        await connection.execute(
            insert(attachments).values(
                conversation=str(self.receipt.message.key),
                inbox_id=self.receipt.id,
                kind=self.attachment.kind,
                name=self.attachment.name,
                mime=self.attachment.mime,
                content=self.content,
                created_at=clock.now(),
            )
        )


async def keep_staff_file(
    connection: AsyncConnection, key: ConversationKey, file: OutgoingFile, content: bytes
) -> OutgoingFile:
    """Returns the file with its id. It came with no message, so its `inbox_id` is zero."""
    row = file.model_dump(exclude={"id"}) | {"conversation": str(key), "inbox_id": 0, "content": content}
    added = insert(attachments).values(**row, created_at=clock.now()).returning(attachments.c.id)
    return file.model_copy(update={"id": await connection.scalar(added)})


async def find_attachment(connection: AsyncConnection, attachment_id: int) -> Row[Any] | None:
    return (await connection.execute(select(attachments).where(attachments.c.id == attachment_id))).first()
