"""Settings that can be replaced while the program runs."""

from collections.abc import Callable
from typing import Generic, TypeVar

Value = TypeVar("Value")
Part = TypeVar("Part")


class Live(Generic[Value]):
    """Holds an immutable snapshot. Keep the holder, and read `current` where the value is used."""

    def __init__(self, value: Value) -> None:
        self._value = value
        self._views: list[Callable[[Value], Callable[[], None]]] = []

    @property
    def current(self) -> Value:
        return self._value

    def view(self, derive: Callable[[Value], Part]) -> "Live[Part]":
        """A holder of one section, or of something built from it, that follows every replacement.

        `derive` runs once for each snapshot. A view lives as long as its source, so make it once.
        """
        view = Live(derive(self._value))
        self._views.append(lambda value: view._prepare(derive(value)))
        return view

    def replace(self, value: Value) -> None:
        """Changes this holder and all its views together. If a view cannot be derived, none changes."""
        self._prepare(value)()

    def _prepare(self, value: Value) -> Callable[[], None]:
        commits = [prepare(value) for prepare in self._views]

        def commit() -> None:
            self._value = value
            for each in commits:
                each()

        return commit
