import pytest
from platformdirs import user_cache_path

from huoji.agents.understanding.intents.classifier import IntentClassifier
from tests.encoders import shared_encoder

CACHE = user_cache_path("huoji")  # The bot's own, so that the examples are embedded once for all tests.


@pytest.fixture
async def classifier():
    return await IntentClassifier.load(await shared_encoder(), CACHE, {})


@pytest.fixture
async def classifier_without_encoder():
    return await IntentClassifier.load(None, CACHE, {})
