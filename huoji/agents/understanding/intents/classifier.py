"""Reads what a message asks for, with no call to a chat model."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Self

import structlog

from huoji.agents.understanding import cues
from huoji.agents.understanding.intents.features import plain
from huoji.agents.understanding.intents.labels import INTENT_OF, Intent, IntentPrediction, Label
from huoji.agents.understanding.intents.model import Model
from huoji.agents.understanding.intents.options import OwnExamples
from huoji.agents.understanding.intents.splitting import separate_requests
from huoji.agents.understanding.intents.training import trained_model
from huoji.knowledge_base.encoders import Encoder, EncoderUnavailable

SURE_FROM = 0.7

log = structlog.get_logger()


class IntentClassifier:
    def __init__(self, by_terms: Model, by_meaning: tuple[Encoder, Model] | None) -> None:
        self._by_terms = by_terms
        self._by_meaning = by_meaning

    @classmethod
    async def load(cls, encoder: Encoder | None, cache_dir: Path, own_examples: OwnExamples) -> Self:
        """Learns from the examples, or takes from `cache_dir` what was learned from the same ones."""
        by_terms = await trained_model(None, cache_dir, own_examples)
        if encoder is None:
            return cls(by_terms, None)
        try:
            return cls(by_terms, (encoder, await trained_model(encoder, cache_dir, own_examples)))
        except EncoderUnavailable as failure:
            log.warning("Until the next start, intents are read without the encoder.", reason=str(failure))
            return cls(by_terms, None)

    async def classify(self, text: str) -> IntentPrediction:
        """The whole message as one request."""
        probabilities = await self._probabilities(plain(text))
        # The intent first, or one that is spread over many labels would lose to one that is not.
        by_intent: defaultdict[Intent, float] = defaultdict(float)
        for label, probability in probabilities.items():
            by_intent[INTENT_OF[label]] += probability
        label = max(probabilities, key=lambda label: (by_intent[INTENT_OF[label]], probabilities[label]))
        confidence = probabilities[label]
        return IntentPrediction(text, label, confidence, confidence >= SURE_FROM, probabilities)

    async def read(self, text: str) -> list[IntentPrediction]:
        """One reading, or one for each of the separate requests in the message."""
        return await separate_requests(text, self.classify) or [await self._beside_denial(text)]

    async def _beside_denial(self, text: str) -> IntentPrediction:
        """In "no refund, just ship it", the request is what remains once the denial is taken out."""
        whole = await self.classify(text)
        if whole.sure or not cues.has("denial", text):
            return whole
        rest = await self.classify(cues.without("denial", text))
        return replace(rest, text=text) if rest.sure and rest.intent == Intent.ORDER_QUERY else whole

    async def _probabilities(self, text: str) -> dict[Label, float]:
        if self._by_meaning:
            encoder, model = self._by_meaning
            with suppress(EncoderUnavailable):
                return model.probabilities(text, (await encoder.embed([text]))[0])
        return self._by_terms.probabilities(text, None)
