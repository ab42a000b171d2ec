"""Customers' photos and files. They live in the record, so that every process has them."""

from dataclasses import dataclass

from sqlalchemy import insert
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
