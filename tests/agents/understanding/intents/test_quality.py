from pathlib import Path

import pytest

from huoji.agents.understanding.intents.labels import Intent, IntentPrediction, Label
from huoji.agents.understanding.intents.training import shipped_examples
from huoji.ops.evaluation.intents import IntentCase, Outcome, report, score_intents
from huoji.text.normalizing import runs

BENCHMARK = Path(__file__).parents[4] / "benchmarks" / "data" / "intents_zh.jsonl"
CASES = [IntentCase.model_validate_json(line) for line in BENCHMARK.read_text("utf-8").splitlines()]


def outcome(intent, label, source="a", sure=True):
    return Outcome(
        IntentCase(text="hello", intent=intent, source=source), IntentPrediction("", Label(label), 1, sure)
    )


def test_scores_match_a_worked_example():
    miss = outcome("faq", "refund", sure=False)
    scored = report([outcome("faq", "faq"), miss, outcome("refund", "refund_status", source="b")])

    assert scored.overall.macro_f1 == pytest.approx(2 / 3)
    assert scored.overall.by_intent[Intent.FAQ].recall == 0.5
    assert scored.overall.by_intent[Intent.REFUND].precision == 0.5
    assert (scored.overall.sure_share, scored.overall.accuracy_when_sure) == (pytest.approx(2 / 3), 1)
    assert {name: scores.accuracy for name, scores in scored.by_source.items()} == {"a": 0.5, "b": 1}
    assert scored.misses == [miss]


def test_no_rows_is_an_error():
    with pytest.raises(ValueError, match="no messages"):
        report([])


def test_the_benchmark_is_not_trained_on():
    trained = {"".join(runs(text)) for text, _ in shipped_examples()}
    assert [case.text for case in CASES if "".join(runs(case.text)) in trained] == []


async def test_chinese_messages_meet_the_target(classifier):
    assert (await score_intents(classifier, CASES)).overall.macro_f1 >= 0.75
