import json
from pathlib import Path
from statistics import fmean

import pytest
import yaml

from huoji.agents.understanding.intents.features import plain
from huoji.agents.understanding.intents.labels import Intent, IntentPrediction, Label
from huoji.agents.understanding.intents.training import shipped_examples
from huoji.ops.evaluation.intents import IntentCase, Outcome, report, score_intents
from huoji.text.normalizing import runs

ROOT = Path(__file__).parents[4]


def benchmark(name):
    return [json.loads(line) for line in (ROOT / "benchmarks/data" / name).read_text("utf-8").splitlines()]


CASES = [IntentCase(**row) for row in benchmark("intents_zh.jsonl")]
LABELLED = benchmark("intents_labels.jsonl")


def among_the_examples(texts):
    """Punctuation, letter case and which order number is named make no difference."""

    def wording(text):
        return "".join(runs(plain(text))) or text

    trained = {wording(text) for text, _ in shipped_examples()}
    return sorted({text for text in texts if wording(text) in trained})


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


def test_the_benchmarks_are_not_trained_on():
    assert among_the_examples([case.text for case in CASES] + [row["text"] for row in LABELLED]) == []


def test_the_sample_dialogues_are_not_trained_on():
    files = ROOT.glob("huoji/bot/samples/*/dialogues/**/*.yaml")
    dialogues = [one for file in files for one in yaml.load(file.read_text("utf-8"), yaml.BaseLoader)]
    said = [turn["say"] for dialogue in dialogues for turn in dialogue["turns"] if "say" in turn]
    # A bare order number has no wording, and all of them look alike to the classifier.
    worded = [text for text in said if any(map(str.isalpha, plain(text)))]

    assert worded
    assert among_the_examples(worded) == []


async def test_unseen_wordings_get_their_label_and_sure_is_seldom_wrong(classifier):
    predictions = [(await classifier.classify(row["text"]), row["label"]) for row in LABELLED]

    assert fmean(found.label == label for found, label in predictions) >= 0.82
    assert fmean(found.label == label for found, label in predictions if found.sure) >= 0.93


async def test_chinese_messages_meet_the_target(classifier):
    assert (await score_intents(classifier, CASES)).overall.macro_f1 >= 0.75
