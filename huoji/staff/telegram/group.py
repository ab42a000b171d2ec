"""Which Telegram chat is the staff group. A small group gets a new id when it becomes a supergroup."""

import structlog

from huoji.live import Live
from huoji.store.shared_values import SharedValues

SUPERGROUPS_BELOW = -(10**12)

log = structlog.get_logger()


class StaffGroup:
    def __init__(self, configured: Live[int | None], notes: SharedValues) -> None:
        self._configured = configured
        self._notes = notes
        self._moved_to: dict[int, int] = {}

    @property
    def configured(self) -> int | None:
        return self._configured.current

    async def includes(self, chat: int) -> bool:
        return chat == self.configured or (chat < SUPERGROUPS_BELOW and chat == await self._current())

    async def address(self, chat: int) -> int:
        """Where a message for this chat goes now."""
        return (await self._current() or chat) if chat == self.configured else chat

    async def moved(self, old: int, new: int) -> None:
        if old == self.configured and new != self._moved_to.get(old):
            self._moved_to[old] = await self._notes.update(f"moved:{old}", lambda _: new)
            log.info("The staff group became a supergroup, and is followed there", telegram_group=new)

    async def _current(self) -> int | None:
        if not (group := self.configured) or group < SUPERGROUPS_BELOW:
            return group
        # Another process may have seen it move.
        if group not in self._moved_to and (moved := await self._notes.get(f"moved:{group}")):
            self._moved_to[group] = moved
        return self._moved_to.get(group, group)
