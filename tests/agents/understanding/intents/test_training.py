import asyncio
import zlib
from collections import Counter, defaultdict

import numpy as np
import pytest
from pydantic import TypeAdapter, ValidationError

from huoji.agents.understanding.intents import fitting, training
from huoji.agents.understanding.intents.classifier import IntentClassifier
from huoji.agents.understanding.intents.features import plain
from huoji.agents.understanding.intents.labels import INTENT_OF, Label
from huoji.agents.understanding.intents.model import Model
from huoji.agents.understanding.intents.options import MAX_OWN_EXAMPLES, OwnExamples
from huoji.knowledge_base.encoders import EncoderUnavailable
from tests.damage import DAMAGES


class CountingEncoder:
    def __init__(self, name="counting"):
        self.name = name
        self.embedded = []
        self.down = False

    async def embed(self, texts):
        if self.down:
            raise EncoderUnavailable("no answer")
        self.embedded += texts
        rows = [np.random.default_rng(zlib.crc32(text.encode())).normal(size=64) for text in texts]
        return np.array([row / np.linalg.norm(row) for row in rows], np.float32)


@pytest.fixture
def few_examples(monkeypatch):
    examples = [("我要退款", Label.REFUND), ("运费怎么算", Label.FAQ), ("你好", Label.GREETING)]
    monkeypatch.setattr(training, "shipped_examples", lambda: examples)
    return examples


def test_every_label_has_examples_in_both_languages():
    counts = Counter((label, text.isascii()) for text, label in training.shipped_examples())
    assert min(counts[label, english] for label in INTENT_OF for english in (True, False)) >= 10
    assert set(INTENT_OF) == set(Label)


def test_no_example_is_empty_or_has_two_labels():
    labels = defaultdict(set)
    for text, label in training.shipped_examples():
        labels[plain(text)].add(label)
    assert "" not in labels
    assert [text for text in labels if len(labels[text]) > 1] == []


async def test_a_shops_examples_are_learned_and_overrule_the_shipped_ones(tmp_path):
    own = {
        "order_query": ["我的盲盒开了没", "盲盒开奖了吗"],
        "transfer_human": ["掌柜的"],
        "faq": ["我要退货退款"],  # among many shipped examples of a refund
    }
    classifier = await IntentClassifier.load(None, tmp_path, own)

    assert (await classifier.classify("盲盒开了吗")).label == Label.ORDER_STATUS
    assert (await classifier.classify("掌柜的")).label == Label.TRANSFER_HUMAN
    overruled = await classifier.classify("我要退货退款")
    assert (overruled.label, overruled.sure) == (Label.FAQ, True)


async def test_a_second_load_neither_embeds_nor_fits(tmp_path, few_examples, monkeypatch):
    first = await IntentClassifier.load(CountingEncoder(), tmp_path, {})
    monkeypatch.delattr(Model, "fit")
    second = await IntentClassifier.load(encoder := CountingEncoder(), tmp_path, {})

    assert encoder.embedded == []
    assert await second.classify("退款") == await first.classify("退款")


async def test_only_a_shops_new_examples_are_embedded(tmp_path, few_examples):
    await IntentClassifier.load(CountingEncoder(), tmp_path, {})
    await IntentClassifier.load(encoder := CountingEncoder(), tmp_path, {"faq": ["能换蓝底吗", "你好"]})

    assert encoder.embedded == ["能换蓝底吗"]


async def test_an_upgrade_embeds_only_the_examples_that_it_adds(tmp_path, few_examples):
    await IntentClassifier.load(CountingEncoder(), tmp_path, {"faq": ["能换蓝底吗"]})
    few_examples[0] = ("退钱", Label.REFUND)
    await IntentClassifier.load(encoder := CountingEncoder(), tmp_path, {})
    upgraded = await IntentClassifier.load(encoder, tmp_path, {"faq": ["能换蓝底吗"]})

    assert encoder.embedded == ["退钱"]
    fresh = await IntentClassifier.load(CountingEncoder(), tmp_path / "fresh", {"faq": ["能换蓝底吗"]})
    assert await upgraded.classify("退款") == await fresh.classify("退款")


async def test_examples_without_words_or_with_the_same_words_can_be_fitted(tmp_path, few_examples):
    own = {"thanks": ["🙏", "！", "ok!"], "acknowledge": ["ok", "ok."]}
    classifier = await IntentClassifier.load(None, tmp_path, own)

    assert (await classifier.classify("🙏")).label == Label.THANKS
    assert (await classifier.classify("ok")).label == Label.ACKNOWLEDGE


async def test_another_encoder_learns_afresh(tmp_path, few_examples):
    await IntentClassifier.load(CountingEncoder(), tmp_path, {})
    await IntentClassifier.load(encoder := CountingEncoder("another"), tmp_path, {})

    assert len(encoder.embedded) == len(few_examples)


async def test_an_encoder_that_is_down_costs_no_message(tmp_path, few_examples):
    encoder = CountingEncoder()
    loaded_before = await IntentClassifier.load(encoder, tmp_path / "before", {})
    encoder.down = True
    loaded_after = await IntentClassifier.load(encoder, tmp_path / "after", {})

    assert (await loaded_before.classify("退款")).label == Label.REFUND
    assert (await loaded_after.classify("退款")).label == Label.REFUND


@pytest.mark.parametrize("damage", DAMAGES)
async def test_a_damaged_cache_is_made_again(tmp_path, few_examples, damage):
    whole = await IntentClassifier.load(CountingEncoder(), tmp_path, {})
    for file in tmp_path.glob("*.npz"):
        file.write_bytes(DAMAGES[damage](file.read_bytes()))

    classifier = await IntentClassifier.load(CountingEncoder(), tmp_path, {})

    assert await classifier.classify("我要退款") == await whole.classify("我要退款")


async def test_two_that_start_together_embed_the_examples_once(tmp_path, few_examples):
    encoder = CountingEncoder()
    await asyncio.gather(*(IntentClassifier.load(encoder, tmp_path, {}) for _ in range(2)))

    assert len(encoder.embedded) == len(few_examples)


async def test_a_message_waits_for_the_first_model_and_later_gets_the_second(tmp_path, few_examples):
    classifier, encoder = IntentClassifier(tmp_path, {}), CountingEncoder()
    early = asyncio.create_task(classifier.classify("退款"))
    await asyncio.sleep(0)
    await classifier.learn(None)
    assert (await early).label == Label.REFUND

    await classifier.learn(encoder)
    assert (await classifier.classify("退款")).label == Label.REFUND
    assert encoder.embedded[-1] == "退款"


async def test_a_fit_in_another_process_gives_the_same_model(tmp_path, few_examples, monkeypatch):
    here = await IntentClassifier.load(CountingEncoder(), tmp_path / "here", {})
    monkeypatch.setattr(fitting, "FEW_EXAMPLES", 0)
    monkeypatch.delattr(Model, "fit")
    there = await IntentClassifier.load(CountingEncoder(), tmp_path / "there", {})

    expected = (await here.classify("退款")).probabilities
    assert (await there.classify("退款")).probabilities == pytest.approx(expected, abs=1e-4)


async def test_a_cache_that_cannot_be_written_is_done_without(tmp_path, few_examples):
    (tmp_path / "file").touch()
    classifier = await IntentClassifier.load(None, tmp_path / "file" / "cache", {})

    assert (await classifier.classify("退款")).label == Label.REFUND


async def test_old_models_do_not_pile_up(tmp_path, few_examples):
    for edit in range(training.KEPT_MODELS + 3):
        await IntentClassifier.load(None, tmp_path, {"faq": [f"question {edit}"]})

    assert len(list(tmp_path.glob("*.npz"))) == training.KEPT_MODELS


@pytest.mark.parametrize(
    ("section", "cause"),
    [
        ({"refunds": ["退钱"]}, "'refunds' is not a kind of message; use one of faq"),
        ({"faq": "退钱"}, "'str' instances are not allowed"),
        ({"faq": [" "]}, "at least 1 character"),
        ({"faq": ["退钱"], "refund": ["退钱"]}, "an example of both faq and refund"),
        ({"faq": ["退钱"] * (MAX_OWN_EXAMPLES + 1)}, "at most 2000 examples"),
    ],
)
def test_a_bad_section_is_refused_with_its_cause(section, cause):
    with pytest.raises(ValidationError, match=cause):
        TypeAdapter(OwnExamples).validate_python(section)
