from contextlib import nullcontext

import pytest

from huoji.bot import app
from huoji.bot.cli import reports
from huoji.config.shop import ShopConfig
from huoji.ops.evaluation.files import read_cases
from tests.encoders import shared_encoder


@pytest.fixture
async def loaded_encoder(monkeypatch):
    encoder = await shared_encoder()
    for module in (app, reports):
        monkeypatch.setattr(module, "open_encoder", lambda _: nullcontext(encoder))


@pytest.fixture
def read(tmp_path):
    def read(text, name="cases.yaml", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return read_cases(tmp_path / name, ShopConfig())

    return read
