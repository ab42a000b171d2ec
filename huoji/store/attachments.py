"""Customers' photos and files. They live in the database, so that every process has them."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import Row, insert, select
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji import clock
from huoji.messages import Attachment, Receipt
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


async def find_attachment(connection: AsyncConnection, attachment_id: int) -> Row[Any] | None:
    return (await connection.execute(select(attachments).where(attachments.c.id == attachment_id))).first()
