"""The words by which two clauses are compared, with one name for a shop's usual things in both languages."""

import re
import tomllib
from functools import lru_cache
from importlib.resources import files

from py_rust_stemmers import SnowballStemmer

from huoji.text.normalizing import is_chinese, words

_GLOSSARY = tomllib.loads(files(__package__).joinpath("glossary.toml").read_text("utf-8"))
_STOP_WORDS = frozenset(_GLOSSARY.pop("stop_words").split())
_NAMES = {
    spelling.strip(): f"@{name}"
    for group in _GLOSSARY.values()
    for name, spellings in group.items()
    for spelling in spellings.split(",")
}
_LONGEST_FIRST = sorted(_NAMES, key=len, reverse=True)
_KNOWN = re.compile(
    rf"(?<![a-z])({'|'.join(re.escape(each) for each in _LONGEST_FIRST if each.isascii())})(?:e?s|e?d"
    rf"|ing)?(?![a-z])"
    rf"|({'|'.join(each for each in _LONGEST_FIRST if not each.isascii())})"
)
# A unit or a negation would be cut as part of the next word.
_GLUED_ON = re.compile(r"不|(?<=\d) ?(?:个?(?:工作日|小时)|个月|分钟|[元块天年件个克秒米期次])[内后前]?")
_stemmer = SnowballStemmer("english")

BENEFITS = frozenset(f"@{name}" for name in _GLOSSARY["benefits"])
"""What costs the shop money."""
OFFERINGS = frozenset(f"@{name}" for name in _GLOSSARY["offerings"])
"""What a shop has or does only if it says so."""
POLICIES = frozenset(f"@{name}" for name in _GLOSSARY["policies"])
"""What a shop has rules and figures for."""


@lru_cache(4096)
def terms(plain: str) -> frozenset[str]:
    """Glossary names, which begin with @, and the stems of the other words."""
    found = {_NAMES[english or chinese] for english, chinese in _KNOWN.findall(plain)}
    if "@free" in found and "@postage" in found:
        found.add("@free_postage")
    if "@free_postage" in found:
        found |= {"@free", "@postage"}
    for word in words(_GLUED_ON.sub(" ", _KNOWN.sub(" ", plain))):
        word = word.removesuffix("'s")
        if word not in _STOP_WORDS and not word[0].isdigit():
            found.add(word if is_chinese(word) else _stemmer.stem_word(word))
    return frozenset(found)


def comparable(wanted: frozenset[str], *, across_languages: bool) -> frozenset[str]:
    """In a translation only glossary names can be expected to recur."""
    return frozenset(term for term in wanted if term[0] == "@") if across_languages else wanted
