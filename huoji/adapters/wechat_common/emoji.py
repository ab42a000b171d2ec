"""WeChat's built-in emoji, which reach a server as codes such as `/::)` and names such as `[强]`."""

import re
import tomllib
from pathlib import Path

_LISTS = tomllib.loads(Path(__file__).with_name("emoji.toml").read_text("utf-8"))
_CODES = sorted(_LISTS["codes"].split(), key=len, reverse=True)  # `/:@@` must not stop at `/:@`
_NAMES = [name.replace("_", " ") for names in _LISTS["names"].values() for name in names.split()]
_CODE, _NAME = ("|".join(map(re.escape, listed)) for listed in (_CODES, _NAMES))
_RUN = re.compile(rf"(?:(?:/:(?:{_CODE})|\[(?:{_NAME})\]) *)+")


def without_emoji(text: str) -> str:
    """Only WeChat's own are taken out: `[XL]` and `[加急]` are the customer's words."""
    return _RUN.sub(" ", text).strip()
