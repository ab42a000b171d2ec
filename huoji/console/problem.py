"""What the console says when it will not do something."""

from typing import TypeVar

from huoji.console.wording import WORDING, in_language
from huoji.messages import Language

Thing = TypeVar("Thing")


class Problem(Exception):
    """A refused request, which changed nothing. `key` is under `problem` in the wording."""

    def __init__(self, key: str, status: int = 422, /, **values: object) -> None:
        super().__init__(key)
        self.key, self.status, self.values = key, status, values

    def in_words(self, language: Language) -> str:
        causes = {
            name: in_language(language, value)
            for name, value in self.values.items()
            if isinstance(value, Exception)
        }
        return WORDING.text(language, f"problem.{self.key}", **self.values | causes)


def found(thing: Thing | None) -> Thing:
    if thing is None:
        raise Problem("not_found", 404)
    return thing
