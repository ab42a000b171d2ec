"""Getting the local encoder from a mirror, and getting it back after damage."""

import asyncio
import shutil

import pytest

from huoji.knowledge_base.encoders import EncoderUnavailable, load_local_encoder, pending
from huoji.knowledge_base.encoders.checksums import CHECKSUMS_FILE, is_intact, write_checksums
from huoji.knowledge_base.encoders.pending import PendingEncoder
from tests.damage import DAMAGES
from tests.encoders import write_tiny_model
from tests.shops import until
from tests.standins.hub import MODEL, HubStandIn


@pytest.fixture
async def mirror(tmp_path, monkeypatch):
    write_tiny_model(tmp_path / "tiny")
    async with HubStandIn(tmp_path / "tiny") as hub:
        monkeypatch.setenv("HF_ENDPOINT", hub.url)
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
        for name in ("HF_HUB_CACHE", "HF_HUB_DISABLE_XET", "HF_HUB_OFFLINE"):
            monkeypatch.delenv(name, raising=False)
        yield hub


async def red(cache):
    return (await (await load_local_encoder(MODEL, cache)).embed(["red"])).tolist()


def damage(file, how):
    file.write_bytes(DAMAGES[how](file.read_bytes()))


async def test_a_failed_download_is_tried_again_and_avoids_xet(mirror, tmp_path, monkeypatch):
    monkeypatch.setattr(pending, "FIRST_RETRY_SECONDS", 0.1)
    mirror.is_down, encoder = True, PendingEncoder(MODEL, tmp_path)
    preparing = asyncio.create_task(encoder.prepare(lambda *_: None))
    assert "403" in await until(lambda: encoder.problem)
    with pytest.raises(EncoderUnavailable):
        await encoder.embed(["red"])

    mirror.is_down = False
    await preparing
    assert (await encoder.embed(["red"])).shape == (1, 16)
    assert (encoder.problem, mirror.weights_served, mirror.xet_requests) == (None, 1, 0)


async def test_a_damaged_cache_is_rebuilt_to_the_same_vectors(mirror, tmp_path):
    expected, folder = await red(tmp_path), tmp_path / "encoders" / "shop--tiny"

    mirror.is_down = True  # What was downloaded before is enough.
    damage(folder / "model.bin", "garbled")
    assert await red(tmp_path) == expected

    mirror.is_down = False
    damage(folder / "model.bin", "truncated")
    (folder / CHECKSUMS_FILE).unlink()
    damage(next((tmp_path / "hub").rglob("model.safetensors")), "garbled")
    assert await red(tmp_path) == expected
    assert mirror.weights_served == 2

    (folder / CHECKSUMS_FILE).unlink()  # As an earlier release left it.
    shutil.rmtree(tmp_path / "hub")
    assert await red(tmp_path) == expected
    assert is_intact(folder) and mirror.weights_served == 2


@pytest.mark.parametrize("how", DAMAGES)
@pytest.mark.parametrize("name", ["model.bin", "encoder.json", CHECKSUMS_FILE])
def test_any_damage_to_any_file_is_noticed(tmp_path, name, how):
    (tmp_path / "model.bin").write_bytes(bytes(range(256)))
    (tmp_path / "encoder.json").write_text('{"max_tokens": 128}')
    write_checksums(tmp_path)
    assert is_intact(tmp_path)
    damage(tmp_path / name, how)
    assert not is_intact(tmp_path)
