"""Reads what a message asks for, with no call to a chat model."""

import asyncio
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Self

import structlog

from huoji.agents.understanding import cues
from huoji.agents.understanding.clauses import clauses_of, is_question
from huoji.agents.understanding.intents.delexicalising import Delexicaliser
from huoji.agents.understanding.intents.features import ORDER_NUMBER
from huoji.agents.understanding.intents.labels import INTENT_OF, Intent, IntentPrediction, Label
from huoji.agents.understanding.intents.model import Model
from huoji.agents.understanding.intents.options import OwnExamples
from huoji.agents.understanding.intents.splitting import separate_requests
from huoji.agents.understanding.intents.standard import with_second_opinion
from huoji.agents.understanding.intents.training import trained_model
from huoji.agents.understanding.spelling import respelled
from huoji.knowledge_base.encoders import Encoder, EncoderUnavailable
from huoji.knowledge_base.progress import Progress
from huoji.knowledge_base.standard.recogniser import recogniser
from huoji.text.normalizing import words

SURE_FROM, PLAIN_FROM = 0.7, 0.8
FRAGMENT = 4  # words

log = structlog.get_logger()


class IntentClassifier:
    def __init__(self, cache_dir: Path, own_examples: OwnExamples) -> None:
        """It knows nothing yet: a message waits until `learn(None)` is done."""
        self._cache_dir = cache_dir
        self._own_examples = own_examples
        self._seen = Delexicaliser(text for texts in own_examples.values() for text in texts)
        self._by_terms: Model | None = None
        self._has_terms = asyncio.Event()
        self._by_meaning: tuple[Encoder, Model] | None = None

    @classmethod
    async def load(cls, encoder: Encoder | None, cache_dir: Path, own_examples: OwnExamples) -> Self:
        """One that has learned all it can."""
        classifier = cls(cache_dir, own_examples)
        await classifier.learn_all(encoder)
        return classifier

    async def learn_all(self, encoder: Encoder | None) -> None:
        await self.learn(None)
        try:
            await self.learn(encoder)
        except EncoderUnavailable as failure:
            log.warning("Intents are read without the encoder.", reason=str(failure))

    async def learn(self, encoder: Encoder | None, progress: Progress | None = None) -> None:
        """From the examples, or from the cache of the same ones. May raise `EncoderUnavailable`."""
        if self._by_meaning if encoder else self._by_terms:
            return
        await asyncio.to_thread(recogniser)
        model = await trained_model(encoder, self._cache_dir, self._own_examples, progress)
        if encoder:
            self._by_meaning = encoder, model
        else:
            self._by_terms = model
            self._has_terms.set()

    async def classify(self, text: str) -> IntentPrediction:
        """The whole message as one request."""
        mended = respelled(text)
        seen = self._seen(mended)
        probabilities = await self._probabilities(seen)
        rest = seen.replace(ORDER_NUMBER, " ").strip()
        if rest != seen and len(words(rest)) > FRAGMENT and max(probabilities.values()) < SURE_FROM:
            # An order number makes a message resemble every other that has one, so its words count again.
            alone = await self._probabilities(rest)
            probabilities = {label: chance * alone[label] ** 0.5 for label, chance in probabilities.items()}
        probabilities = with_second_opinion(mended, probabilities)
        # The intent first, or one that is spread over many labels would lose to one that is not.
        by_intent: defaultdict[Intent, float] = defaultdict(float)
        for label, probability in probabilities.items():
            by_intent[INTENT_OF[label]] += probability
        label = max(probabilities, key=lambda label: (by_intent[INTENT_OF[label]], probabilities[label]))
        confidence = probabilities[label]
        return IntentPrediction(text, label, confidence, confidence >= SURE_FROM, probabilities)

    def plain_question(self, text: str) -> IntentPrediction | None:
        """By its terms alone, which is ten times as fast. None unless they leave no doubt."""
        if self._by_terms is None or len(clauses_of(text)) > 1:
            return None
        chances = with_second_opinion(text, self._by_terms.probabilities(self._seen(text), None))
        chance = chances[Label.FAQ]
        return IntentPrediction(text, Label.FAQ, chance, True, chances) if chance >= PLAIN_FROM else None

    async def read(self, text: str) -> list[IntentPrediction]:
        """One reading, or one for each of the separate requests in the message."""
        return await separate_requests(text, self.classify) or [await self._beside_denial(text)]

    async def _beside_denial(self, text: str) -> IntentPrediction:
        """In "no refund, just ship it", the request is what remains once the denial is taken out."""
        whole = await self.classify(text)
        if not cues.has("denial", text) or cues.asks_money_back(text):
            return whole
        rest = await self.classify(cues.without("denial", text).strip(" ,.;。"))
        if len(words(rest.text)) > FRAGMENT and rest.label == Label.FAQ and is_question(rest.text):
            return rest  # or it would be answered with the rules for refunds
        if whole.sure and whole.label not in (Label.WITHDRAW, Label.REFUND):
            return whole
        is_a_request = rest.intent in (Intent.ORDER_QUERY, Intent.COMPLAINT, Intent.TRANSFER_HUMAN)
        is_likelier = rest.sure or (rest.confidence > whole.confidence and len(words(rest.text)) > FRAGMENT)
        return replace(rest, text=text) if is_a_request and is_likelier else whole

    async def _probabilities(self, text: str) -> dict[Label, float]:
        if self._by_meaning:
            encoder, model = self._by_meaning
            with suppress(EncoderUnavailable):
                return model.probabilities(text, (await encoder.embed([text]))[0])
        while self._by_terms is None:
            await self._has_terms.wait()
        return self._by_terms.probabilities(text, None)
