"""The public Python names are where the release had them, and take the calls that it took."""

import inspect
import json
from pathlib import Path
from pkgutil import resolve_name

import pytest

from huoji.adapters.ports import Channel
from tests.upgrade.release.signatures import PUBLIC, RECORDED, parameters

RELEASED = json.loads(RECORDED.read_text())
POSITIONAL = ("POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD")


def breaks(name):
    """How a call that was right for the release could fail now."""
    try:
        value = resolve_name(name)
    except (ImportError, AttributeError):
        return ["it is gone"]
    if (then := RELEASED[name]) is None:
        return []
    now = parameters(value) or []
    optional_then = {each for each, _, required in then if not required}
    names_then, names_now = ({each for each, _, _ in listed} for listed in (then, now))
    order_then, order_now = (
        [each for each, kind, _ in listed if kind in POSITIONAL] for listed in (then, now)
    )
    return [
        *(f"{each} is gone" for each in names_then - names_now),
        *(
            f"{each} is now required"
            for each, _, required in now
            if required and (each in optional_then or each not in names_then)
        ),
        *(["the order changed"] if order_now[: len(order_then)] != order_then else []),
    ]


@pytest.mark.parametrize("module", PUBLIC)
def test_released_calls_still_fit(module):
    names = [name for name in RELEASED if name.startswith(f"{module}:")]
    assert names
    assert {name: found for name in names if (found := breaks(name))} == {}


def test_a_channel_need_implement_no_more_than_it_did():
    assert inspect.isabstract(Channel) and Channel.__abstractmethods__ == {"send"}


def test_the_manual_lists_every_public_name():
    manual = (Path(__file__).parents[2] / "docs" / "python-api.md").read_text("utf-8")
    names = {part for name in RELEASED for part in name.split(":") if "." not in part or part in PUBLIC}
    assert {name for name in names if f"`{name}`" not in manual} == set()
