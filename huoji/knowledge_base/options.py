"""The `[knowledge]` section of huoji.toml."""

from typing import Annotated

from pydantic import BaseModel, Field


class KnowledgeOptions(BaseModel, frozen=True, extra="forbid"):
    synonyms: tuple[Annotated[tuple[str, ...], Field(min_length=2)], ...] = ()
    """Groups of words that mean the same in this shop."""
    caution: float = Field(default=0, ge=-1, le=1)
    """Above 0 the bot says more often that it does not know; 0.1 is a noticeable step."""
    write_phrasings: bool = True
    """Let a configured model write other ways of asking each FAQ entry."""
