import pytest

from huoji.agents.understanding.intents.classifier import IntentClassifier
from tests.encoders import shared_encoder


@pytest.fixture(scope="session")
def learned(tmp_path_factory):
    return tmp_path_factory.mktemp("intents")


@pytest.fixture
async def classifier(learned):
    return await IntentClassifier.load(await shared_encoder(), learned, {})


@pytest.fixture
async def classifier_without_encoder(learned):
    return await IntentClassifier.load(None, learned, {})
