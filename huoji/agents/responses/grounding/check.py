"""Checks a model's reply against what the turn really found and did."""

from itertools import chain

from huoji.agents.responses.grounding.actions import claims_to_be_human, false_actions
from huoji.agents.responses.grounding.clauses import Clause, clauses
from huoji.agents.responses.grounding.dates import promised_dates
from huoji.agents.responses.grounding.evidence import Evidence, Verdict
from huoji.agents.responses.grounding.figures import FigureCheck
from huoji.agents.responses.grounding.identifiers import unknown_identifiers
from huoji.agents.responses.grounding.orders import false_states
from huoji.agents.responses.grounding.products import false_stock
from huoji.agents.responses.grounding.rules import false_rules, unsupported
from huoji.agents.responses.grounding.statements import FactIndex

DRAWS_ON = 1.5
"""How closely a clause must match a passage for that to count as its source."""


def check_reply(reply: str, evidence: Evidence) -> Verdict:
    """The first fault, the gravest kinds first; or the passages that the reply draws on."""
    said, index = clauses(reply), FactIndex(evidence)
    figures = FigureCheck(reply, evidence, index)
    faults = chain(
        claims_to_be_human(said),
        false_actions(said, evidence, index),
        unknown_identifiers(reply, said, evidence, index),
        false_states(said, evidence),
        promised_dates(said, evidence, index),
        false_stock(said, evidence, index),
        figures.faults(),
        false_rules(said, evidence, index),
        unsupported(said, evidence, index),
    )
    if fault := next(faults, None):
        return Verdict(fault)
    return Verdict(sources=tuple(dict.fromkeys(figures.sources or _closest_passage(said, index))))


def _closest_passage(said: list[Clause], index: FactIndex) -> list[str]:
    matches = (
        (index.closeness(clause, each), each.source)
        for clause in said
        for each in index.statements
        if each.source and not clause.asks and clause.terms & each.clause.terms
    )
    closeness, name = max(matches, default=(0, ""))
    return [name] if closeness >= DRAWS_ON else []
