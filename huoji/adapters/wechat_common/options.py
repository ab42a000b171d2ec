"""Types for the texts that an owner writes for WeChat in huoji.toml."""

from typing import Annotated

from pydantic import AfterValidator, StringConstraints

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


def at_most(limit: int) -> AfterValidator:
    def check(text: str) -> str:
        if (size := len(text.encode())) > limit:
            raise ValueError(f"WeChat allows {limit} bytes here and this is {size}; a Chinese character is 3")
        return text

    return AfterValidator(check)
