"""Which standard questions a passage answers, judged by its title and by its sentences."""

import re
from functools import cache

from huoji.knowledge_base.entries import Content, Link
from huoji.knowledge_base.sentences import split_sentences
from huoji.knowledge_base.standard.cues import Cue, spaced
from huoji.knowledge_base.standard.library import fingerprint, questions
from huoji.knowledge_base.standard.notice_cues import subjects_named
from huoji.knowledge_base.standard.recogniser import recogniser

# The strength of a link. An entry whose title and text agree has 1.
BY_TITLE, BY_RELATED_TITLE_AND_TEXT, BY_TEXT, BY_RELATED_TITLE, BY_GROUP = 0.9, 0.8, 0.65, 0.33, 0.12
BY_RELATED_TEXT = 0.3
ANSWERS = 0.5
"""A weaker link only helps to rank."""
LEAST_TITLE, CLEAR_TITLE = 0.25, 0.7
TITLES_READ, TEXT_SHARE = 30, 0.4

_JOINER = re.compile(r"[与和及、/&，,？?]| and ")
_CLAUSE_END = re.compile(r"[，,；;。！!\n]|\. ")
# A closure holds up every order, whatever words announce it.
_ALSO_AFFECTED = {"holiday_dispatch": ("dispatch_time",), "dispatch_time": ("dispatch_urgent",)}


def version() -> str:
    return fingerprint("recogniser", "cues", "linking")


def links_of(content: Content) -> dict[str, Link]:
    titled, stated = _by_title(content), _by_text(content)
    links = {}
    for name, question in questions().items():
        own = titled.get(name, 0)
        related = max((titled.get(other, 0) for other in question.related), default=0)
        group = max(
            (titled[other] for other in titled if questions()[other].group == question.group), default=0
        )
        strength = max(
            BY_TITLE * own,
            BY_RELATED_TITLE * related,
            BY_RELATED_TEXT * any(other in stated for other in question.related),
            BY_GROUP * group * (not question.per_product),
        )
        if name in stated:
            strength = max(BY_TEXT + (1 - BY_TEXT) * own, BY_RELATED_TITLE_AND_TEXT * related)
        if strength:
            links[name] = Link(round(strength, 2), own >= ANSWERS, tuple(stated.get(name, ())))
    return links


def subjects_of(notice: str) -> list[str]:
    """The standard questions whose answers a notice may change."""
    found = {*_by_text(Content("", notice)), *subjects_named(notice)}
    readings = (recogniser().recognise(clause) for clause in _CLAUSE_END.split(notice)[:TITLES_READ])
    found.update(each.question for each in readings if each.question and each.sure)
    for name, others in _ALSO_AFFECTED.items():
        if name in found:
            found.update(others)
    return [name for name, question in questions().items() if name in found and not question.per_product]


def _by_title(content: Content) -> dict[str, float]:
    """An entry with several phrasings is about what most of them ask."""
    titles = content.phrasings[:TITLES_READ] or content.labels[-1:]
    total: dict[str, float] = {}
    for title in titles:
        for name, share in _read_title(title, content.text).items():
            total[name] = total.get(name, 0) + share / len(titles)
    return {name: min(1, share / CLEAR_TITLE) for name, share in total.items() if share >= LEAST_TITLE}


def _read_title(title: str, text: str) -> dict[str, float]:
    if known := _headings().get(spaced(title)):
        return dict.fromkeys(known, 1)
    # A title in the shop's own words can mislead ("Burn time"), so its text has a say.
    alone, with_text = (recogniser().recognise(each).probabilities for each in (title, f"{title} {text}"))
    shares = {
        name: (1 - TEXT_SHARE) * alone.get(name, 0) + TEXT_SHARE * with_text.get(name, 0) for name in alone
    }
    parts = [part for part in _JOINER.split(title) if len(part.strip()) > 1]
    if len(parts) > 1:  # "Shipping and returns" is two titles.
        for part in parts:
            reading = recogniser().recognise(part)
            sure = [reading.question] if reading.question and reading.confidence >= CLEAR_TITLE else []
            shares |= dict.fromkeys(_headings().get(spaced(part), sure), CLEAR_TITLE)
    return shares


def _by_text(content: Content) -> dict[str, list[int]]:
    """For each question, the numbers of the sentences that state its answer."""
    heading = spaced(content.phrasings[0] if content.phrasings else content.labels[-1])
    if not content.phrasings and not content.headings:
        heading = ""  # A whole page's title says too little about any one sentence.
    stated: dict[str, list[int]] = {}
    for number, sentence in enumerate(split_sentences(content.text)):
        plain = spaced(sentence.text)
        for name in dict.fromkeys(name for name, cue in _cues() if cue.matches(plain, heading)):
            stated.setdefault(name, []).append(number)
    if "dispatch_time" in stated:  # A closure is part of that answer.
        stated["dispatch_time"] = sorted({*stated["dispatch_time"], *stated.get("holiday_dispatch", ())})
    return stated


@cache
def _cues() -> list[tuple[str, Cue]]:
    return [(name, Cue.parse(cue)) for name, question in questions().items() for cue in question.cues]


@cache
def _headings() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for name, question in questions().items():
        for heading in (*question.headings, *question.title.values()):
            found.setdefault(spaced(heading), []).append(name)
    return found
