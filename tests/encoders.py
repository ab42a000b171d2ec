"""The real encoder, loaded once a process: `encoder = await shared_encoder()`."""

import os

import pytest

from huoji.knowledge_base.encoders import load_local_encoder

_loaded = []


async def shared_encoder():
    if not _loaded:
        _loaded.append(await load_local_encoder())
    if _loaded[0] is None:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up("the encoder could not be downloaded; set HF_ENDPOINT to a mirror")
    return _loaded[0]
