"""The steps of a new shop's set-up, and which of them are done."""

from dataclasses import dataclass
from typing import Any

from huoji.store.database import Database
from huoji.store.shared_values import SharedValues

STEPS = ("shop", "questions", "products", "orders", "model", "channels", "try")


@dataclass(frozen=True)
class Progress:
    states: dict[str, str]
    """`done` or `skipped`, for each step that is either."""

    @property
    def open_steps(self) -> list[str]:
        return [step for step in STEPS if step not in self.states]

    @property
    def counts(self) -> dict[str, int]:
        return {"done": len(STEPS) - len(self.open_steps), "all": len(STEPS)}


class Checklist:
    def __init__(self, database: Database) -> None:
        self._values = SharedValues(database, "console")

    async def progress(self) -> Progress | None:
        """None for a shop that never began it, such as one from before there was a checklist."""
        states = await self._values.get("checklist")
        return None if states is None else Progress(states)

    async def mark(self, **states: str) -> Progress:
        """The first call begins the checklist. A step that is done stays done."""

        def change(old: Any) -> dict[str, str]:
            earlier = old or {}
            return {**earlier, **states, **{step: "done" for step in earlier if earlier[step] == "done"}}

        return Progress(await self._values.update("checklist", change))
