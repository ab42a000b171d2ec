"""Who may read a document, and when. A marker that is unclear makes the file unreadable, never public."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from difflib import get_close_matches
from pathlib import PurePosixPath

import yaml

from huoji.files import UnreadableFile
from huoji.files.dates import parse_moment
from huoji.files.tables import label

MAX_FRONT_MATTER = 5_000
_FRONT_MATTER = re.compile(r"\s*---+[ \t]*\n(?P<yaml>.*?)^(?:---+|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_UNCLOSED = re.compile(r"\s*(?:(?:[-+—–]{2,}\s*)(?:\w+ *[:：=])|(?:expires|starts) *[:：])")
_SETTING_LINE = re.compile(
    r"(?:^[-—– ]*|<!-- *)(\w{2,12}) *[:=] *[\"']?(?:true|yes|是)\b", re.IGNORECASE | re.MULTILINE
)
_INTERNAL = ("internal", "内部", "內部")
_FOR_STAFF = re.compile(
    r"^\W*internal\W*$|[(\[]internal|internal[ _-](use|only|notes?|faq)|staff[ _-]only"
    r"|[内內]部(?!尺寸|结构|容量|空间|材|清洁|零件|[存储])|勿外[传发]|不对外|confidential",
    re.IGNORECASE,
)
_MEANT_AS = {
    "internal": (*_INTERNAL, "private", "confidential", "secret", "staff", "staffonly", "public", "保密"),
    "starts": ("starts", "startdate", "validfrom", "开始", "生效"),
    "expires": ("expires", "expiry", "expiration", "until", "ends", "enddate", "过期", "截止", "有效期"),
}
_NOT_SETTINGS = (
    "its front matter must be lines like `internal: true`, with a space after the colon "
    "and quotes around a value that holds one"
)
_TRUTH = {"true": True, "yes": True, "是": True, "false": False, "no": False, "否": False}


@dataclass(frozen=True)
class Markers:
    title: str = ""
    internal: bool = False
    starts: date | None = None
    expires: date | None = None
    questions: tuple[str, ...] = ()


def split_front_matter(text: str) -> tuple[Markers, str]:
    match = _FRONT_MATTER.match(text)
    if not match:
        if _UNCLOSED.match(text):
            raise UnreadableFile("its front matter needs a line of --- above it and another below")
        return Markers(), text
    fields = _fields(match["yaml"])
    internal = _TRUTH.get(label(str(fields.get("internal", "false"))))
    if internal is None:
        raise UnreadableFile(f"`internal` must be true or false, not {fields['internal']!r}")
    starts, expires = _day(fields, "starts"), _day(fields, "expires")
    if starts and expires and expires < starts:
        raise UnreadableFile(f"it expires on {expires}, before it starts on {starts}")
    questions = tuple(re.findall(r"\w+", fields.get("subjects", "")))
    return Markers(fields.get("title", ""), internal, starts, expires, questions), text[match.end() :]


def in_internal_folder(path: PurePosixPath) -> bool:
    folders = unicodedata.normalize("NFKC", str(path.parent)).casefold()
    words = re.findall(r"[a-z]+|[内內]部", folders)
    if any(word in _INTERNAL for word in words):
        return True
    if misspelt := get_close_matches("internal", words, cutoff=0.85):
        raise UnreadableFile(
            f"its folder {misspelt[0]!r} looks like a misspelt `internal`: rename the folder"
        )
    return False


def says_internal(name: str) -> bool:
    """Whether the name of a sheet, a section or a column keeps it for staff."""
    return bool(_FOR_STAFF.search(name))


def refuse_stray_marker(texts: Iterable[str]) -> None:
    """Outside front matter `internal: true` has no effect, though whoever typed it believes so."""
    for text in texts:
        for match in _SETTING_LINE.finditer(unicodedata.normalize("NFKC", text)):
            if get_close_matches(label(match[1]), _INTERNAL, cutoff=0.8):
                raise UnreadableFile(
                    f"{match[0]!r} is not in front matter: move the file into a folder named internal"
                )


def _fields(source: str) -> dict[str, str]:
    """Each key with its values as text. Nodes are walked, since loading would hide a repeated key."""
    if len(source) > MAX_FRONT_MATTER:
        raise UnreadableFile(f"its front matter is longer than {MAX_FRONT_MATTER:,} characters")
    try:
        root = yaml.compose(source, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise UnreadableFile(_NOT_SETTINGS) from error
    if root is None:
        return {}
    if not isinstance(root, yaml.MappingNode):
        raise UnreadableFile(_NOT_SETTINGS)
    fields: dict[str, str] = {}
    for key_node, node in root.value:
        key = label(source[key_node.start_mark.index : key_node.end_mark.index])
        value = (
            node.value
            if isinstance(node, yaml.ScalarNode)
            else source[node.start_mark.index : node.end_mark.index]
        )
        if key in fields:
            raise UnreadableFile(f"its front matter has `{key}` twice")
        if key not in _MEANT_AS and (marker := _marker_meant(key, value)):
            raise UnreadableFile(f"`{key}` in its front matter has no effect: is `{marker}:` meant?")
        fields[key] = value
    return fields


def _marker_meant(key: str, value: str) -> str | None:
    words = re.findall(r"\w+", value.casefold())
    if key not in ("title", "description", "author", "subjects") and not {
        *_INTERNAL,
        "private",
        "staff",
    }.isdisjoint(words):
        return "internal"
    if any(word in key for word in _INTERNAL):
        return "internal"
    if key == "status":  # common in front matter, and one letter from `starts`
        return None
    return next((name for name, near in _MEANT_AS.items() if get_close_matches(key, near, cutoff=0.75)), None)


def _day(fields: dict[str, str], key: str) -> date | None:
    try:
        return parse_moment(fields[key]).date() if key in fields else None
    except ValueError as error:
        raise UnreadableFile(f"`{key}`: {error}") from error
