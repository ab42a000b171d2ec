"""Stores a page of a platform's feed in the transaction that moves its cursor."""

from sqlalchemy.ext.asyncio import AsyncConnection

from huoji.messages import AgentMessage, Bounce, FeedPage, Incoming
from huoji.store import inbox, outbox, transcript
from huoji.store.shared_values import compare_and_set


async def accept_page(connection: AsyncConnection, page: FeedPage) -> bool:
    if not await compare_and_set(connection, page.channel, page.cursor_name, page.cursor, page.next_cursor):
        return False
    # Bounces first, so that a message on the same page releases what they hold.
    for bounce in (entry for entry in page.entries if isinstance(entry, Bounce)):
        await outbox.take_back(connection, bounce)
    if messages := [entry for entry in page.entries if isinstance(entry, Incoming)]:
        await inbox.accept(connection, messages)
    for said in (entry for entry in page.entries if isinstance(entry, AgentMessage)):
        await transcript.record_agent(connection, said)
    return True
