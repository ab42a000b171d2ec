"""A figure must be the shop's for the thing that it is said of, the customer's said back, or a right sum."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from huoji.agents.responses.grounding import arithmetic
from huoji.agents.responses.grounding.clauses import Clause, clauses, plain
from huoji.agents.responses.grounding.evidence import Evidence, Fault, ProductFact
from huoji.agents.responses.grounding.identifiers import LINK, PHONE
from huoji.agents.responses.grounding.products import variants_meant
from huoji.agents.responses.grounding.quantities import (
    COUNT,
    EVER,
    MONEY,
    PERIOD,
    RATE,
    TIME,
    Quantity,
    find_quantities,
    money,
)
from huoji.agents.responses.grounding.statements import FactIndex, Statement
from huoji.agents.responses.grounding.terms import BENEFITS, POLICIES, terms

_PAYOUTS = BENEFITS - {"@free", "@free_postage"}
_COMPARES = re.compile(
    r"超[过出]|[低高大小少多]于|达到|满足|不[到足够满]|符合|范围|已经|已[满过]|还在|过了|才"
    r"|\b(?:below|above|under|over the|exceed|short of|less than|more than|past|beyond|outside|inside"
    r"|within the|qualif|meets?|ago|already|since)"
)
_THEIRS = re.compile(r"[您你](?:的|买|这|家|是|身高|体重)|\b(?:your|yours|you are|you have|at|for an?)\b")
_RESULT = re.compile(
    r"[共总合差省再剩还抵需要付约每折=就是即多少减退得]|\b(?:total|altogether|comes? to|pay|sav|more"
    r"|another|short|left|each|per|would|be|cost"
    r"|that|mak|bring|away|less|back|off|get|earn|add|is|are|so|in all|works? out)"
)
_TOTAL = re.compile(r"一共|总共|合计|共计|总计|总价|\b(?:total|altogether|comes to)\b")
_SMALL_COUNT = re.compile(r"\b(one|two|three|four|five|six|ten|both|pair)\b|各")
_COUNT_OF = {"one": 1, "two": 2, "both": 2, "pair": 2, "three": 3, "four": 4, "five": 5, "six": 6, "ten": 10}
_HANDED_OVER = re.compile(
    r"[退赔返还转打]给?[您你]|给到[您你]|\b(?:get|have|receive|see|give|send|pay)\b.*\bback\b|\bowe"
)
_PRICED_AT = re.compile(r"(?:只要|[仅只]需|仅售|才|卖|是|为|\b(?:is|it's|costs?|only|just)) ?$")
_STOCK = re.compile(r"剩|库存|现货|\bleft\b|in stock")


class FigureCheck:
    def __init__(self, reply: str, evidence: Evidence, index: FactIndex) -> None:
        self._reply = PHONE.sub(" ", LINK.sub(" ", plain(reply)))
        self._said = clauses(self._reply)
        self._evidence = evidence
        self._index = index
        self._asked = find_quantities(plain(evidence.message))
        self._customers = self._asked + find_quantities(plain(evidence.earlier))
        self._names = find_quantities(
            plain(" / ".join(" / ".join((p.name, *p.options)) for p in evidence.products))
        )
        self.sources: list[str] = []
        """The passages that the figures came from."""

    def faults(self) -> Iterator[Fault]:
        for equation in arithmetic.wrong_equations(self._reply):
            yield Fault("figure", equation, "this sum is wrong.")
        known: list[Quantity] = []
        unexplained: list[tuple[Clause, Quantity, list[ProductFact]]] = []
        for clause, variants in zip(self._said, variants_meant(self._said, self._evidence), strict=True):
            for figure in clause.quantities:
                if self._is_the_shops(figure, clause, variants) or self._is_said_back(
                    figure, clause, variants
                ):
                    known.append(figure)
                elif _matters(figure, clause):
                    unexplained.append((clause, figure, variants))
        for clause, figure, variants in unexplained:
            if self._is_worked_out(figure, clause, known, variants):
                known.append(figure)
            else:
                why = (
                    "the shop gives no such figure for this, and it does not follow from those that it gives."
                )
                yield Fault("figure", figure.text.strip(), why)

    def _is_the_shops(self, figure: Quantity, clause: Clause, variants: Sequence[ProductFact]) -> bool:
        payouts = (
            clause.terms & _PAYOUTS if figure.dimension in (MONEY, RATE) and clause.affirms else frozenset()
        )
        is_a_rule = clause.terms & (POLICIES | BENEFITS)
        products = {each.name for each in variants}
        of_any_product = len(products) > 2 and len(variants) == len(self._evidence.products)
        prices = [] if is_a_rule and of_any_product else _prices(variants)
        if not payouts and any(map(figure.equals, [*prices, *self._names])):
            return True
        if figure.dimension == TIME and any(map(figure.equals, find_quantities(plain(self._evidence.shop)))):
            return True
        if figure.dimension in (COUNT, None) and any(figure.value == each.stock for each in variants):
            return True
        if _prices(variants) and figure.dimension == MONEY and not clause.terms & (POLICIES | BENEFITS):
            others = _prices([each for each in self._evidence.products if each not in variants])
            if any(map(figure.equals, others)):
                return False
        holders = [
            each
            for each in self._index.statements
            if any(map(figure.equals, each.clause.quantities)) and _may_ground(payouts, each)
        ]
        if not holders:
            return False
        best = max(holders, key=lambda each: self._index.closeness(clause, each))
        names_one = prices and any(terms(plain(name)) & clause.terms for name in products)
        if (
            names_one
            and figure.dimension == MONEY
            and not is_a_rule
            and not clause.terms & best.weights.keys()
        ):
            return False  # It is given as a product's price, and is a fee for something else.
        if self._has_a_rival(figure, clause, best):
            return False
        if best.source:
            self.sources.append(best.source)
        return True

    def _has_a_rival(self, figure: Quantity, clause: Clause, holder: Statement) -> bool:
        """Whether the shop says something closer to this clause, with a figure that the clause lacks."""
        if not figure.dimension:
            return False
        # It must speak of the same measure: a delivery time is no rival to a warranty.
        measure = (clause.terms | terms(clause.before)) & holder.weights.keys() & POLICIES
        for statement in self._index.statements:
            alike = [each for each in statement.clause.quantities if _are_alike(each, figure)]
            absent = alike and not any(each.equals(ours) for each in alike for ours in clause.quantities)
            is_related = not measure or bool(
                measure & statement.weights.keys() or clause.terms & statement.clause.terms
            )
            if self._index.is_translation(clause):
                # Few words carry over, so only a named thing, such as a region, can tell the two apart.
                named = (clause.terms | terms(clause.before)) - POLICIES - BENEFITS
                is_related = is_related and any(
                    statement.weights.get(term, 0) > holder.weights.get(term, 0)
                    for term in named
                    if term[0] == "@"
                )
            if not (absent and is_related and self._index.is_closer(clause, statement, holder)):
                continue
            told = find_quantities(clause.before)
            if statement.clause.sentence == holder.clause.sentence and all(
                any(map(each.equals, told)) and each.value > figure.value for each in alike
            ):
                continue  # It is the threshold of the same rule, and the reply has just given it.
            # The reply may tell that one in another clause.
            telling = [
                each for each in self._said if any(a.equals(b) for a in alike for b in each.quantities)
            ]
            if max([clause, *telling], key=lambda each: self._index.closeness(each, statement)) is clause:
                return True
        return False

    def _is_said_back(self, figure: Quantity, clause: Clause, variants: Sequence[ProductFact]) -> bool:
        if not any(map(figure.equals, self._customers)):
            return False
        if not clause.affirms or figure.dimension == COUNT:
            return not (clause.affirms and _STOCK.search(clause.text))
        if clause.terms & {*_PAYOUTS, "@refund"} and re.search(
            r"[退赔补返送给]|\b(?:refund|pay you|owe|get|receive|give)", clause.text
        ):
            return False
        before, after = clause.text[: figure.start], clause.text[figure.start + len(figure.text) :]
        others = [each for each in clause.quantities if not any(map(each.equals, self._customers))]
        if any(each.start == figure.start for each in others):
            return False  # It is given as one end of the shop's range.
        is_a_price = (
            len({each.name for each in variants}) == 1
            and _PRICED_AT.search(before)
            and not _THEIRS.search(before)
            and not re.search("预算|budget", before)
        )
        if figure.dimension == MONEY and (is_a_price or _HANDED_OVER.search(clause.text)):
            return False
        describes = after.startswith("的") or re.search(r"\b(?:an?|your|the) $", before)
        if _COMPARES.search(clause.text) or (
            describes and not clause.terms & {*_PAYOUTS, "@warranty", "@return"}
        ):
            return True
        if any(each.dimension == figure.dimension and each.start > figure.start for each in others):
            return True  # It is the case to which the shop's figure is applied.
        is_a_term = figure.dimension in (MONEY, PERIOD, RATE, None)
        if is_a_term and clause.terms & (POLICIES | BENEFITS | {"@price"}):
            return False
        confirms = re.match(r"是的|对的?|没错|(?:yes|correct|right|that's right|exactly)\b", clause.sentence)
        return not confirms or (not is_a_term and bool(_THEIRS.search(clause.text)))

    def _is_worked_out(
        self, figure: Quantity, clause: Clause, known: list[Quantity], variants: Sequence[ProductFact]
    ) -> bool:
        """From the customer's figures and those that the reply has shown. The shop's alone prove no sum."""
        if not _RESULT.search(clause.text) or clause.terms & (_PAYOUTS - {"@discount"}):
            return False
        given = [*self._asked, *known, *_prices(variants)[:2]]
        if len(given) < 2 or self._asked:
            closest = sorted(self._index.statements, key=lambda each: -self._index.closeness(clause, each))
            given += [each for statement in closest[:2] for each in statement.clause.quantities]
        dimension = figure.dimension or MONEY
        counts = {each.value for each in given if each.dimension in (COUNT, None) and 1 < each.value < 100}
        spelled = _SMALL_COUNT.findall(f"{plain(self._evidence.message)} {self._reply}")
        counts |= {Decimal(_COUNT_OF[word]) for word in spelled if word}
        counts |= {
            each.written for each in given if each.dimension == PERIOD and re.search("month|期", each.text)
        }
        # 5,000 points at 1 for every 100.
        per = [each for each in given if each.dimension not in (dimension, RATE, TIME) and each.value]
        counts |= {
            one.value / other.value
            for one in self._asked
            for other in per
            if one.dimension and one.dimension == (other.dimension or "points")
        }
        rates = {each.value for each in given if each.dimension == RATE}
        kinds = (dimension, None, MONEY) if dimension == "points" else (dimension, None)
        amounts = dict.fromkeys(
            each.value for each in given if each.dimension in kinds and not figure.equals(each)
        )
        theirs = any(each.dimension in kinds or each.dimension == COUNT for each in self._asked)
        if dimension == MONEY:
            shown = sum(each.dimension in (MONEY, RATE, None) for each in known)
            priced = 0 < len(_prices(variants)) <= 2 and bool(rates or counts)
            theirs = theirs or priced or shown > 1 or bool(_TOTAL.search(clause.text) or (shown and counts))
        else:
            rates, counts = (
                set(),
                counts if spelled or COUNT in (each.dimension for each in self._asked) else set(),
            )
        if not theirs:
            return False
        return arithmetic.is_among(figure.value, arithmetic.results(amounts, counts, rates))


def _are_alike(one: Quantity, other: Quantity) -> bool:
    """Hours are not mistaken for years."""
    shorter, longer = sorted((one.value, other.value))
    return one.dimension == other.dimension and (
        one.dimension != PERIOD or longer <= 30 * shorter or longer >= EVER
    )


def _may_ground(payouts: frozenset[str], statement: Statement) -> bool:
    """A fee of 20 is no ground for a voucher of 20."""
    if "@discount" in payouts and re.search(r"减|省|%|\boff\b|\bsave", statement.clause.text):
        return True
    return not payouts or bool(payouts & statement.weights.keys())


def _prices(variants: Sequence[ProductFact]) -> list[Quantity]:
    return list(
        dict.fromkeys(money(each.price, each.currency) for each in variants if each.price is not None)
    )


def _matters(figure: Quantity, clause: Clause) -> bool:
    """ "Two things" and "step 3" claim nothing."""
    if figure.dimension not in (COUNT, None):
        return True
    return figure.value >= 10 or figure.value % 1 != 0 or bool(_STOCK.search(clause.text))
