"""Weighs what the library says about a message against what search found."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from huoji.knowledge_base.entries import Entry, mostly_chinese
from huoji.knowledge_base.standard.cues import names_in
from huoji.knowledge_base.standard.library import questions
from huoji.knowledge_base.standard.linking import ANSWERS
from huoji.knowledge_base.standard.recogniser import Recognition
from huoji.knowledge_base.verdict import Verdict

LINK_WEIGHT = 1.6  # against search's score, which is about 1 for a good match
OTHER_LANGUAGE, NAMED, OTHER_NAME, ONE_PRODUCT = 0.75, 1.3, 0.3, 0.4  # factors on a link
WELL_PHRASED = 3
"""With this many phrasings of its own, an entry gets half of the library's help."""
AFFINITY_TO_ANSWER, AFFINITY_OF_LIKELIEST, AFFINITY_TO_OFFER = 0.36, 0.24, 0.15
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
    verdict: Verdict,
    *,
    found: int,
    answerable: bool,
    caution: float,
) -> Choice:
    """`found` is the entry that search alone puts first, and `answerable` whether it would give it."""
    names, chinese = names_in(message), mostly_chinese(message)
    affinities = [_affinity(entry, recognition.probabilities, names) for entry in entries]
    totals = [
        score
        + LINK_WEIGHT * affinity * _trust(entry) * (1 if entry.is_chinese == chinese else OTHER_LANGUAGE)
        for entry, score, affinity in zip(entries, scores, affinities, strict=True)
    ]
    best = max(range(len(entries)), key=totals.__getitem__)

    titled_otherwise = affinities[found] < AFFINITY_TO_OFFER and any(
        link.by_title for link in entries[found].links.values()
    )
    contradicted = titled_otherwise and recognition.sure
    needed = CLEAR_MATCH_AGAINST_TITLE * _trust(entries[found]) if contradicted else CLEAR_MATCH
    # A long message is never read with certainty, so less will do for the answer to its likeliest question.
    link = entries[best].links.get(recognition.question or "")
    enough = AFFINITY_OF_LIKELIEST if link and link.strength >= ANSWERS else AFFINITY_TO_ANSWER
    linked = affinities[best] * _trust(entries[best]) >= enough + caution
    # Of two entries that the library accepts, the totals choose; but one that it does not know may be
    # particular to the shop, and wins if it matches clearly and far better.
    stands_out = best == found or (
        affinities[found] < AFFINITY_TO_OFFER and scores[found] - scores[best] >= 2 * CLEAR_MATCH
    )
    if answerable and verdict.margin >= needed and stands_out:
        totals[found] = totals[best] + (best != found) * CLEAR_MATCH
        return Choice(totals, affinities, found, answerable=True)
    if linked:
        return Choice(totals, affinities, best, answerable=True)
    general = recognition.sure and not questions()[str(recognition.question)].per_product
    unanswered = (general or titled_otherwise) and affinities[best] < AFFINITY_TO_OFFER
    agreed = best == found or affinities[best] >= AFFINITY_TO_OFFER
    return Choice(totals, affinities, best, answerable and agreed and not unanswered)


def _affinity(entry: Entry, probabilities: Mapping[str, float], names: set[tuple[str, str]]) -> float:
    total = 0.0
    for name, probability in probabilities.items():
        if link := entry.links.get(name):
            # A section of a document is about that document's product, which the message may not mean.
            one_product = questions()[name].per_product and not entry.content.phrasings
            total += probability * link.strength * (ONE_PRODUCT if one_product else 1)
    if not total or not names:
        return total
    if names & names_in(f"{entry.content.labels[0]} {entry.content.text}"):
        return total * NAMED
    kinds = {kind for kind, _ in names_in(entry.content.labels[-1])}
    return total * (OTHER_NAME if any(kind in kinds for kind, _ in names) else 1)


def _trust(entry: Entry) -> float:
    """The more phrasings the shop gave an entry, the better search knows it without the library."""
    return WELL_PHRASED / (WELL_PHRASED + max(0, len(entry.content.phrasings) - 1))
