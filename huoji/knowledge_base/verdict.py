"""Whether the best passage answers: one rule for FAQ tables and prose, with or without vectors."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from heapq import nlargest
from statistics import fmean
from typing import Self

from huoji.knowledge_base.entries import Entry, mostly_chinese
from huoji.knowledge_base.scoring import Fit

ANSWERABLE = 0.54
RIVALS, RIVALS_WEIGHT = 3, 0.6
USUAL_RIVAL, STRONGEST_RIVAL, SAME_DOCUMENT = 0.35, 0.6, 0.6
OTHER_LANGUAGE, LONG_QUESTION, MANY_CHANCES = 0.14, 0.06, 0.025
WORDS_ALONE = 0.1
NEAR_MISS = 0.2
FOLLOW_UP_COVERAGE, FOLLOW_UP_IDEAS = 0.15, 0.5
NOTICE_IDEAS, NOTICE_COVERAGE, NOTICE_SCORE = 0.75, 0.45, 0.7  # shares of the best passage's


@dataclass(frozen=True)
class Verdict:
    best: Fit
    bar: float
    """The score that answers this question."""
    bar_by_words: float
    """The encoder knows little Chinese shop jargon, so there a clear match of words is enough by itself."""

    @classmethod
    def on(
        cls, question: str, rare_words: float, ranked: Sequence[tuple[Entry, Fit]], caution: float
    ) -> Self:
        """A long question, or one in another language, shares fewer of its words with even the right passage.

        A passage with many phrasings or sentences has more chances of a lucky match.
        """
        (entry, best), *others = ranked
        content = entry.content
        chinese = mostly_chinese(question)
        other_language = chinese != entry.is_chinese
        bar = ANSWERABLE + caution + MANY_CHANCES * math.log(len(content.texts_to_embed()))
        bar -= OTHER_LANGUAGE * other_language + LONG_QUESTION * math.log1p(rare_words)
        # The sections of one document share a subject; the rows of an FAQ table do not.
        rivals = [
            (SAME_DOCUMENT if other.source == entry.source and not content.phrasings else 1, fit)
            for other, fit in others
        ]
        return cls(
            best,
            bar + _background(share * fit.score for share, fit in rivals),
            bar + _background(share * fit.by_words for share, fit in rivals) + WORDS_ALONE
            if chinese
            else math.inf,
        )

    @property
    def margin(self) -> float:
        return self.best.score - self.bar

    @property
    def answerable(self) -> bool:
        return self.margin >= 0 or self.best.by_words >= self.bar_by_words or self.best.same_ideas

    @property
    def answers_follow_up(self) -> bool:
        """A follow-up leaves its subject unsaid: a passage on that subject need only have the rest."""
        return self.best.coverage >= FOLLOW_UP_COVERAGE or self.best.ideas >= FOLLOW_UP_IDEAS

    def is_near(self, score: float) -> bool:
        return score >= self.bar - NEAR_MISS

    def concerns(self, notice: Fit) -> bool:
        """A notice seldom has the telling heading that a document has, so its words may speak for it."""
        same_ideas = notice.ideas > 0 and notice.ideas >= NOTICE_IDEAS * self.best.ideas
        same_words = notice.coverage >= NOTICE_COVERAGE * self.best.coverage
        return (same_ideas and same_words) or notice.score >= max(self.bar, NOTICE_SCORE * self.best.score)


def _background(scores: Iterable[float]) -> float:
    """A vague or stray question is about as near to many passages, so runners-up raise the bar.

    But only so far, since several passages may all answer.
    """
    strongest = [*nlargest(RIVALS, scores), *[USUAL_RIVAL] * RIVALS][:RIVALS]
    return RIVALS_WEIGHT * min(fmean(strongest), STRONGEST_RIVAL)
