"""Questions that went unanswered or got a thumbs-down, kept so that staff can write the missing answers."""

import asyncio
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

import numpy as np
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji.knowledge_base.encoders import Encoder, EncoderUnavailable, Vectors
from huoji.knowledge_base.encoders.base import unit
from huoji.knowledge_base.entries import term_id
from huoji.knowledge_base.lexicon import Lexicon
from huoji.knowledge_base.repository.questions import (
    QuestionRepository,
    add_question,
    expire_questions,
    forget_questions,
)
from huoji.messages import ConversationKey

__all__ = ["QuestionGroup", "Questions", "RecordQuestion", "expire_questions", "forget_questions"]

LONGEST, GROUPED = 500, 500
SAME_MEANING = 0.6
_TERM_COLUMNS = 4096


@dataclass(frozen=True)
class RecordQuestion:
    """An effect. Staff will read `text`, so mask personal numbers first."""

    conversation: ConversationKey | str
    text: str
    reason: Literal["unanswered", "thumbs_down"] = "unanswered"

    async def apply(self, connection: AsyncConnection) -> None:
        if text := " ".join(self.text.split())[:LONGEST]:
            await add_question(connection, str(self.conversation), text, self.reason)


@dataclass(frozen=True)
class QuestionGroup:
    ids: tuple[int, ...]
    phrasings: tuple[str, ...]
    """The distinct texts, most asked first."""
    thumbs_down: int
    last_asked: datetime


class Questions:
    def __init__(self, repository: QuestionRepository, lexicon: Lexicon, encoder: Encoder | None) -> None:
        self._repository = repository
        self._lexicon = lexicon
        self._encoder = encoder

    async def groups(self) -> list[QuestionGroup]:
        """The latest questions grouped by meaning, largest group first."""
        rows = await self._repository.latest(GROUPED)
        if not rows:
            return []
        texts = [text for text, _ in Counter(row.text for row in rows).most_common()]
        vectors = None
        if self._encoder:
            with suppress(EncoderUnavailable):
                vectors = await self._encoder.embed(texts)
        groups = []
        for phrasings in await asyncio.to_thread(self._cluster, texts, vectors):
            members = [row for row in rows if row.text in phrasings]
            disliked = sum(row.reason == "thumbs_down" for row in members)
            last = max(row.asked_at for row in members)
            groups.append(QuestionGroup(tuple(row.id for row in members), phrasings, disliked, last))
        return sorted(groups, key=lambda group: (len(group.ids), group.last_asked), reverse=True)

    async def dismiss(self, ids: Collection[int], texts: Collection[str] | None = None) -> None:
        """With `texts`, only those among `ids` that were asked in these words."""
        await self._repository.delete(ids, texts)

    def _cluster(self, texts: Sequence[str], vectors: Vectors | None) -> list[tuple[str, ...]]:
        """Each text joins the most asked one that it resembles, so that a group cannot drift."""
        bags = np.zeros((len(texts), _TERM_COLUMNS), np.float32)
        for row, text in zip(bags, texts, strict=True):
            for term, weight in self._lexicon.terms(text).items():
                row[term_id(term) % _TERM_COLUMNS] = min(weight, 1)
        likeness = unit(bags) @ unit(bags).T
        if vectors is not None:
            likeness = (likeness + vectors @ vectors.T) / 2
        groups: dict[int, list[str]] = {}
        for n, text in enumerate(texts):
            leader = max(groups, key=likeness[n].__getitem__, default=n)
            groups.setdefault(leader if likeness[n, leader] >= SAME_MEANING else n, []).append(text)
        return [tuple(group) for group in groups.values()]
