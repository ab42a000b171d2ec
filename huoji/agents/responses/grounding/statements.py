"""The shop's side of the evidence as single statements, and how closely each matches a clause of a reply."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain

from huoji.agents.responses.grounding.clauses import Clause, clauses, plain
from huoji.agents.responses.grounding.evidence import Evidence
from huoji.agents.responses.grounding.quantities import find_quantities
from huoji.agents.responses.grounding.terms import BENEFITS, POLICIES, terms

# How much a shared word counts, by its distance from the clause.
IN_CLAUSE, IN_SENTENCE, IN_BACKGROUND, IN_PASSING = 1.0, 0.8, 0.5, 0.25
ADVANTAGE_RATIO, ADVANTAGE_MARGIN = 1.2, 0.15
_HAN = re.compile("[\u4e00-\u9fff]")


@dataclass(frozen=True)
class Statement:
    clause: Clause
    source: str | None
    """The passage's name, if it is from one."""
    weights: dict[str, float]
    is_rule: bool
    """An order's record is not: what holds for one order contradicts nothing about another."""

    def has(self, term: str) -> bool:
        """Chinese is not always cut into the same words."""
        return term in self.weights or (not term.isascii() and term in self.clause.sentence)


class FactIndex:
    def __init__(self, evidence: Evidence) -> None:
        texts: list[tuple[str | None, str, str]] = [(p.name, p.title, p.text) for p in evidence.passages]
        texts += dict.fromkeys((None, product.name, product.details) for product in evidence.products)
        records = [(None, order.order_id, order.text) for order in evidence.orders]
        records += [(None, "", text) for text in (*evidence.tool_results, evidence.shop)]
        self.statements = [statement for text in texts for statement in _statements(*text, is_rule=True)]
        self.statements += [statement for text in records for statement in _statements(*text, is_rule=False)]
        texts += records
        names = (" ".join((product.name, *product.options)) for product in evidence.products)
        self.text = "\n".join([*(plain(f"{title}\n{text}") for _, title, text in texts), *map(plain, names)])
        self._question = terms(plain(evidence.message))
        self._counts = Counter(chain.from_iterable(statement.weights for statement in self.statements))
        self._weighed: dict[Clause, dict[str, float]] = {}
        self._in_chinese = {_is_chinese(passage.text) for passage in evidence.passages} or {
            _is_chinese(self.text)
        }

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset().union(*map(terms, self.text.splitlines()))

    def is_translation(self, clause: Clause) -> bool:
        return _is_chinese(clause.sentence) not in self._in_chinese

    def quotes(self, clause: Clause) -> bool:
        """Whether the whole sentence is the shop's own."""
        sentence = clause.sentence.rstrip("。.!~; ")
        return any(sentence == each.clause.sentence.rstrip("。.!~; ") for each in self.statements)

    def rarity(self, term: str) -> float:
        """From 1, for a word that one statement has or none, down towards 0."""
        total = len(self.statements) + 2
        return math.log(1 + total / max(self._counts[term], 1)) / math.log(1 + total)

    def closeness(self, clause: Clause, statement: Statement) -> float:
        wanted = self._wanted(clause)
        return sum(
            wanted[term] * statement.weights[term] for term in wanted.keys() & statement.weights.keys()
        )

    def is_closer(self, clause: Clause, one: Statement, other: Statement) -> bool:
        """Whether `one` is clearly the better match, judged only by the words in which the two differ."""
        leads = [
            weight * (one.weights.get(term, 0) - other.weights.get(term, 0))
            for term, weight in self._wanted(clause).items()
        ]
        ahead, behind = sum(lead for lead in leads if lead > 0), -sum(lead for lead in leads if lead < 0)
        return ahead > behind * ADVANTAGE_RATIO + ADVANTAGE_MARGIN

    def _wanted(self, clause: Clause) -> dict[str, float]:
        if clause not in self._weighed:
            weights = _weights(clause, self._question)
            self._weighed[clause] = {term: weight * self.rarity(term) for term, weight in weights.items()}
        return self._weighed[clause]


@lru_cache(1024)
def _is_chinese(text: str) -> bool:
    return 4 * len(_HAN.findall(text)) > len(re.findall("[a-zA-Z]", text))


def _weights(clause: Clause, background: frozenset[str]) -> dict[str, float]:
    """In "phones have one year, keyboards two", the second clause is not about phones."""
    weights = dict.fromkeys(background, IN_BACKGROUND)
    subject = {term for term in clause.terms - terms(clause.before) - POLICIES - BENEFITS if len(term) > 1}
    dimensions = {figure.dimension for figure in clause.quantities}
    inherited = IN_SENTENCE if subject else IN_CLAUSE
    for earlier in clause.before.split(", "):
        is_parallel = subject and any(figure.dimension in dimensions for figure in find_quantities(earlier))
        for term in terms(earlier):
            weights[term] = max(weights.get(term, 0), IN_PASSING if is_parallel else inherited)
    return weights | dict.fromkeys(clause.terms, IN_CLAUSE)


@lru_cache(1024)
def _statements(source: str | None, title: str, text: str, *, is_rule: bool) -> list[Statement]:
    found = []
    heading = asked = terms(plain(title))
    for clause in clauses(text):
        if clause.asks:  # An FAQ's question is the heading of its answer.
            asked = heading | terms(clause.sentence)
        else:
            found.append(
                Statement(
                    clause,
                    source,
                    dict.fromkeys(terms(clause.sentence), IN_PASSING) | _weights(clause, asked),
                    is_rule,
                )
            )
    return found
