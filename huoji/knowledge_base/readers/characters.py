"""Makes what a reader found safe to store. An escape in a file can stand for any code, or half of one."""

import re
from dataclasses import fields, is_dataclass, replace
from typing import Any

from huoji.files import UnreadableFile

_SUSPECT = re.compile("[\0\ud800-\udfff]")


def with_whole_characters(value: Any) -> Any:
    """Joins surrogate pairs, which is how JSON writes an emoji, and drops NULs. Refuses a lone half."""
    if isinstance(value, str):
        return _whole(value) if _SUSPECT.search(value) else value
    if isinstance(value, tuple):
        return getattr(value, "_make", tuple)(map(with_whole_characters, value))
    if is_dataclass(value) and not isinstance(value, type):
        mended = {each.name: with_whole_characters(getattr(value, each.name)) for each in fields(value)}
        return replace(value, **mended)
    return value


def escaped(text: str) -> str:
    """For a message that quotes a bad file."""
    return _SUSPECT.sub(lambda found: ascii(found[0])[1:-1], text)


def _whole(text: str) -> str:
    try:
        return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le").replace("\0", "")
    except UnicodeDecodeError as error:
        half = int.from_bytes(error.object[error.start : error.start + 2], "little")
        raise UnreadableFile(f"it holds half a character (\\u{half:x}): delete or retype it") from error
