"""Scores the intent classifier on labelled messages."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, Field

from huoji.agents.understanding.intents.classifier import IntentClassifier
from huoji.agents.understanding.intents.labels import Intent, IntentPrediction
from huoji.text.normalizing import normalize

TypedIntent = Annotated[Intent, BeforeValidator(lambda name: normalize(str(name)).strip())]


class IntentCase(BaseModel, frozen=True):
    text: str = Field(pattern=r"\S")
    intent: TypedIntent
    source: str = "unnamed"


@dataclass(frozen=True)
class Outcome:
    case: IntentCase
    prediction: IntentPrediction

    @property
    def right(self) -> bool:
        return self.prediction.intent == self.case.intent


@dataclass(frozen=True)
class IntentScore:
    rows: int
    precision: float
    recall: float
    f1: float


@dataclass(frozen=True)
class Scores:
    rows: int
    accuracy: float
    macro_f1: float
    """The mean over the intents that these rows are labelled with."""
    sure_share: float
    accuracy_when_sure: float
    by_intent: dict[Intent, IntentScore]


@dataclass(frozen=True)
class IntentReport:
    overall: Scores
    by_source: dict[str, Scores]
    misses: list[Outcome]


async def score_intents(classifier: IntentClassifier, cases: Sequence[IntentCase]) -> IntentReport:
    return report([Outcome(case, await classifier.classify(case.text)) for case in cases])


def report(outcomes: Sequence[Outcome]) -> IntentReport:
    if not outcomes:
        raise ValueError("there are no messages to score")
    sources = sorted({outcome.case.source for outcome in outcomes})
    return IntentReport(
        overall=_scores(outcomes),
        by_source={name: _scores([one for one in outcomes if one.case.source == name]) for name in sources},
        misses=[outcome for outcome in outcomes if not outcome.right],
    )


def _scores(outcomes: Sequence[Outcome]) -> Scores:
    labelled = {outcome.case.intent for outcome in outcomes}
    by_intent = {intent: _score(intent, outcomes) for intent in Intent if intent in labelled}
    return Scores(
        rows=len(outcomes),
        accuracy=_share([outcome.right for outcome in outcomes]),
        macro_f1=fmean(score.f1 for score in by_intent.values()),
        sure_share=_share([outcome.prediction.sure for outcome in outcomes]),
        accuracy_when_sure=_share([outcome.right for outcome in outcomes if outcome.prediction.sure]),
        by_intent=by_intent,
    )


def _score(intent: Intent, outcomes: Sequence[Outcome]) -> IntentScore:
    wanted = [outcome.right for outcome in outcomes if outcome.case.intent == intent]
    given = [outcome.right for outcome in outcomes if outcome.prediction.intent == intent]
    f1 = 2 * sum(wanted) / (len(wanted) + len(given))
    return IntentScore(rows=len(wanted), precision=_share(given), recall=_share(wanted), f1=f1)


def _share(flags: Sequence[bool]) -> float:
    return fmean(flags) if flags else 0.0
