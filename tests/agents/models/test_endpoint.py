import pytest
from hypothesis import given
from hypothesis import strategies as st

from huoji.agents.models import PRESETS, Endpoint
from huoji.agents.models.tokens import clip, count_tokens


@pytest.mark.parametrize("name", PRESETS)
def test_a_provider_is_known_by_name_and_by_address(name):
    preset = PRESETS[name]
    assert Endpoint("m", preset=name.upper()).url == preset.url
    for spelling in (preset.url + "/", preset.url + "/chat/completions", "/".join(preset.url.split("/")[:3])):
        endpoint = Endpoint("m", spelling)
        assert (endpoint.provider, endpoint.url) == (preset, preset.url)


def test_an_unknown_provider_gets_no_quirks():
    endpoint = Endpoint("m", "http://127.0.0.1:8000/v1", "sk-secret")
    assert (endpoint.provider.body, endpoint.url) == ({}, "http://127.0.0.1:8000/v1")
    assert "sk-secret" not in repr(endpoint)


def test_mistakes_are_named():
    with pytest.raises(ValueError, match="Choose from openai, deepseek"):
        Endpoint("m", preset="depseek")
    with pytest.raises(ValueError, match="must begin with https://"):
        Endpoint("m", "localhost:11434")


def test_chinese_is_not_counted_as_if_it_were_english():
    assert count_tokens("退" * 400) == 600
    assert count_tokens("Where is my order?") == 7


@given(st.text(max_size=300), st.integers(0, 100))
def test_clipped_text_fits_and_is_a_beginning(text, tokens):
    clipped = clip(text, tokens)
    assert count_tokens(clipped) <= tokens
    assert text.startswith(clipped.removesuffix("…"))
