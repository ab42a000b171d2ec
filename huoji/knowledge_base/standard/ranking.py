"""Weighs what the library says about a message against what search found."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import compress

from huoji.knowledge_base.entries import Entry, mostly_chinese
from huoji.knowledge_base.standard.cues import names_in
from huoji.knowledge_base.standard.library import questions
from huoji.knowledge_base.standard.linking import ANSWERS, BY_RELATED_TEXT
from huoji.knowledge_base.standard.recogniser import Recognition

LINK_WEIGHT = 1.6  # against search's score, which is about 1 for a good match
TRANSLATED, NAMED, LISTS_OTHERS, OTHER_NAME, ONE_PRODUCT = 0.25, 1.3, 1.2, 0.1, 0.4  # factors on a link
FAIRLY_SURE = 0.4
WELL_PHRASED = 3
"""With this many phrasings of its own, an entry gets half of the library's help."""
AFFINITY_TO_ANSWER, AFFINITY_OF_LIKELIEST, AFFINITY_IF_AGREED, LEAST_AFFINITY = 0.36, 0.24, 0.12, 0.15
CLEAR_MATCH, CLEAR_MATCH_AGAINST_TITLE = 0.15, 0.45  # margins by which search overrules the library


@dataclass(frozen=True)
class Choice:
    scores: list[float]
    affinities: list[float]
    """For each entry, the chance that the message asks something that it is linked to."""
    best: int
    answerable: bool


def choose(
    message: str,
    recognition: Recognition,
    entries: Sequence[Entry],
    scores: Sequence[float],
    *,
    found: int,
    margin: float | None,
    is_near: bool,
    caution: float,
) -> Choice:
    """Search alone would answer with the entry `found`, by `margin`; or, if that is None, not at all."""
    names, chinese = names_in(message), mostly_chinese(message)
    affinities = [_affinity(entry, recognition.probabilities, names) for entry in entries]
    answering = [_answers(entry, recognition.question) for entry in entries]
    foreign = [entry.is_chinese != chinese for entry in entries]
    has_translation = any(answers and not other for answers, other in zip(answering, foreign, strict=True))
    totals = [
        score + LINK_WEIGHT * affinity * _trust(entry) * (TRANSLATED if other and has_translation else 1)
        for entry, score, affinity, other in zip(entries, scores, affinities, foreign, strict=True)
    ]
    best = max(range(len(entries)), key=totals.__getitem__)
    # A title on a related subject only may hold the answer, so it yields to a passage that states it.
    if recognition.sure and not names and any(answering) and _only_borders_on(entries[best], recognition):
        totals[stating := max(compress(range(len(entries)), answering), key=totals.__getitem__)] = totals[
            best
        ]
        best = stating

    # An unlinked entry may be particular to the shop: it wins if it matches clearly and far better.
    unlinked = affinities[found] < LEAST_AFFINITY
    titled_otherwise = unlinked and any(link.by_title for link in entries[found].links.values())
    contradicted = titled_otherwise and recognition.sure
    needed = CLEAR_MATCH_AGAINST_TITLE * _trust(entries[found]) if contradicted else CLEAR_MATCH
    stands_out = best == found or (unlinked and scores[found] - scores[best] >= 2 * CLEAR_MATCH)
    # So does an entry on the same subject that alone has the courier, place or way to pay that was named.
    has_the_name = affinities[found] > 0 and _has(entries[found], names) and not _has(entries[best], names)
    if margin is not None and (has_the_name or (margin >= needed and stands_out)):
        totals[found] = totals[best] + (best != found) * CLEAR_MATCH
        return Choice(totals, affinities, found, answerable=True)

    # A long message is never read with certainty, so less will do for the answer to its likeliest question.
    enough = AFFINITY_OF_LIKELIEST if answering[best] else AFFINITY_TO_ANSWER
    # Less again where search, which knows nothing of the library, comes near to the same answer.
    enough = AFFINITY_IF_AGREED if answering[best] and best == found and is_near else enough
    if affinities[best] * _trust(entries[best]) >= enough + caution:
        return Choice(totals, affinities, best, answerable=True)

    general = recognition.sure and not questions()[str(recognition.question)].per_product
    doubted = general or (titled_otherwise and recognition.confidence >= FAIRLY_SURE)
    plausible = affinities[best] >= LEAST_AFFINITY or (best == found and not doubted)
    return Choice(totals, affinities, best, answerable=margin is not None and plausible)


def _answers(entry: Entry, question: str | None) -> bool:
    link = entry.links.get(question or "")
    return link is not None and link.strength >= ANSWERS


def _only_borders_on(entry: Entry, recognition: Recognition) -> bool:
    link = entry.links.get(recognition.question or "")
    is_general = not questions()[str(recognition.question)].per_product
    return is_general and link is not None and BY_RELATED_TEXT <= link.strength < ANSWERS


def _affinity(entry: Entry, probabilities: Mapping[str, float], names: set[tuple[str, str]]) -> float:
    total = 0.0
    for name, probability in probabilities.items():
        if link := entry.links.get(name):
            # A section of a document is about that document's product, which the message may not mean.
            one_product = questions()[name].per_product and not entry.content.phrasings
            total += probability * link.strength * (ONE_PRODUCT if one_product else 1)
    if not total or not names:
        return total
    if _has(entry, names):
        return total * NAMED
    asked = {kind for kind, _ in names}
    if any(kind in asked for kind, _ in names_in(entry.content.labels[-1])):
        return total * OTHER_NAME
    # A list of the ways to pay also answers for one that is not on it.
    is_a_list = sum(kind in asked for kind, _ in names_in(entry.content.text)) > 1
    return total * (LISTS_OTHERS if is_a_list else 1)


def _has(entry: Entry, names: set[tuple[str, str]]) -> bool:
    return bool(names and names & names_in(f"{entry.content.labels[0]} {entry.content.text}"))


def _trust(entry: Entry) -> float:
    """The more phrasings the shop gave an entry, the better search knows it without the library."""
    return WELL_PHRASED / (WELL_PHRASED + max(0, len(entry.content.phrasings) - 1))
