"""Statements without a figure: the shop's rule turned round, or something that the shop never offered."""

import re
from collections.abc import Iterator
from decimal import Decimal

from huoji.agents.responses.grounding.clauses import Clause, clauses, plain
from huoji.agents.responses.grounding.evidence import Evidence, Fault
from huoji.agents.responses.grounding.orders import is_true_of_an_order
from huoji.agents.responses.grounding.quantities import MONEY, find_quantities
from huoji.agents.responses.grounding.statements import FactIndex, Statement
from huoji.agents.responses.grounding.terms import BENEFITS, OFFERINGS, POLICIES, comparable, terms

COVERED = 0.6
"""The share of a clause's words that a statement must have before it can contradict the clause."""
FEWEST_WORDS, MANY_WORDS, LEAST_SUPPORT = 3, 10, 0.3

_PAYER = re.compile(
    r"(?P<shop>(?:我们|商城|本店|商家|卖家)(?:来?承担|出(?![库货]))|\b(?:we|the shop) (?:will )?(?:pay"
    r"|cover))"
    r"|(?P<buyer>(?:买家|顾客|您|你)(?:自[己行])?承担|自理|\b(?:you|the customer|the buyer) (?:pay"
    r"|cover)s? (?:for|the|return))"
)
_AFTER_SALES = frozenset({"@return", "@refund", "@exchange", "@warranty"})
_ABOUT_THE_BOT = re.compile(
    r"\bi\b|我(?!们)|助手|assistant|资料|信息|说明|记录|提到|\b(?:information|details|mention|documents?"
    r"|listed|record)"
)
_ADVICE = re.compile(
    r"建议|推荐|请|留意|关注|\b(?:recommend|suggest|please|feel free|let me know|keep an eye|check|ask"
    r"|contact)\b"
)
_POINTS_ELSEWHERE = re.compile(
    r"留意|关注|咨询|问问|^关于|^至于|\b(?:keep an eye|check|ask|contact|as for)\b|^about"
)
_NOT_A_PRICE = re.compile(r"feel free|\w-free|free (?:of|from) (?!charge|[¥$£€\d])|free to")
_APPLIES_THE_RULE = re.compile(
    r"未?达到|[不未]满|不[到够足]|超过|门槛|\b(?:below|under|over|above|threshold|qualif|short)"
)
_SPEAKS_FOR_THE_SHOP = re.compile(
    r"我们|本店|店里|支持|提供|采用|含有|自带|配有|附带|通过了|产自|所有|全部|这款|\b(?:we|our|all|every)\b"
    r"|\b(?:it|they|this \w+) (?:is|are|has|have|comes?)\b|it's"
)
_COURTESY = re.compile(
    r"抱歉|感谢|谢谢|理解|欢迎|祝|希望|高兴|\b(?:sorry|thank|appreciate|understand|hope|welcome|glad|happy"
    r"|apolog|here to)"
)
_YES = re.compile(
    r"(?:亲亲?|您好)?[, ]*(?:可以|能|支持|有|是|对|当然|没问题)(?:的|可以)?[哦呢呀哈]?(?:[,。!~ ]|$)|(?:yes"
    r"|sure|absolutely|of course|certainly)\b"
)
_QUALIFIES = re.compile(r"已|满足|达到|符合|够|\bqualif")
_BUYS_MORE = re.compile(r"[再加凑差每各]|单价|\b(?:add|another|more|each|per|if)\b")
_PERSONAL = re.compile(
    r"[给为送帮][您你]|破例|特意|特别|专门|这次|作为|\b(?:for you|give you|offer you|send you|your next"
    r"|this time"
    r"|this once|accept an?|exception|as an? (?:apology|gesture|thank)|for the (?:trouble|inconvenience))"
)


def false_rules(said: list[Clause], evidence: Evidence, index: FactIndex) -> Iterator[Fault]:
    question = terms(plain(evidence.message))
    has_figures = any(each.quantities for each in [*said, *clauses(evidence.message)])
    for clause in said:
        if clause.asks or clause.is_hearsay or clause.is_condition or index.quotes(clause):
            continue
        if clause.affirms and _is_not_offered(clause, index, has_figures=has_figures):
            yield Fault("rule", clause.text, "the shop's documents offer no such thing.")
        elif rule := _other_payer(clause, index) or _unmet_threshold(clause, index):
            yield Fault("rule", clause.text, f'the shop says otherwise: "{rule.clause.sentence}"')
        elif (
            _ABOUT_THE_BOT.search(clause.text)
            or _COURTESY.search(clause.text)
            or is_true_of_an_order(clause, evidence)
        ):
            continue
        elif rule := _contradicted(clause, index, has_a_case=has_figures) or _denied_outright(
            clause, question, index
        ):
            yield Fault("rule", clause.text, f'the shop says the opposite: "{rule.clause.sentence}"')
        elif clause.affirms and _is_invented(clause, question, said, index):
            yield Fault("rule", clause.text, "nothing in the shop's documents says so.")


def unsupported(said: list[Clause], evidence: Evidence, index: FactIndex) -> Iterator[Fault]:
    """A long statement that has next to nothing in common with the evidence, as a weak model writes them."""
    stated = [
        clause
        for clause in said
        if not (clause.asks or _ABOUT_THE_BOT.search(clause.text) or _COURTESY.search(clause.text))
    ]
    own = frozenset().union(*(clause.terms for clause in stated)) - terms(plain(evidence.message))
    if len(own) < MANY_WORDS:
        return
    if index.is_translation(stated[0]):
        wanted = comparable(own, across_languages=True)
        has_support = any(clause.quantities for clause in stated) or 2 * len(wanted & index.terms) > len(
            wanted
        )
        has_support = has_support or (not wanted and len(own) < 2 * MANY_WORDS)
    else:
        has_support = sum(_is_known(term, index) for term in own) >= LEAST_SUPPORT * len(own)
    if not has_support:
        yield Fault("rule", stated[0].sentence, "little of this is in the shop's documents.")


def _is_not_offered(clause: Clause, index: FactIndex, *, has_figures: bool) -> bool:
    offers = terms(_NOT_A_PRICE.sub(" ", clause.text)) & (BENEFITS | OFFERINGS)
    if _POINTS_ELSEWHERE.search(clause.text) and not _PERSONAL.search(clause.text):
        return False
    if _ADVICE.search(clause.text) or _ABOUT_THE_BOT.search(clause.text):
        offers &= BENEFITS
    for offer in offers:
        naming = [each for each in index.statements if offer in each.clause.terms]
        # "Custom goods cannot be returned" denies the return, and not that there are such goods.
        granting = [
            each
            for each in naming
            if not each.clause.negated or each.clause.terms & _AFTER_SALES - clause.terms
        ]
        if not granting:
            in_a_title = offer in index.terms and not naming
            if not (in_a_title or _is_implied(offer, index)):
                return True
        services = clause.terms & OFFERINGS
        if offer == "@free" and services and not any(services & each.weights.keys() for each in granting):
            return True  # Something else is free.
        if offer in BENEFITS and not has_figures:
            # Without the rule's figures it is a favour, unless it keeps to the rule's words.
            keeps_to_it = any(
                len(terms(clause.sentence) & each.weights.keys() - {"@free_postage"}) >= 3
                for each in granting
            )
            if _PERSONAL.search(clause.sentence) and not keeps_to_it:
                return True
    return False


def _is_implied(offer: str, index: FactIndex) -> bool:
    """ "We pay the postage" makes it free, and 95折 is a discount."""
    implied_by = {
        "@free": r"承担|不收|\bwe (?:pay|cover)|prepaid",
        "@discount": r"\d ?%|减|\boff\b",
        "@gift": "送(?![达到货人])",
    }
    return bool(re.search(implied_by.get(offer.removesuffix("_postage"), "$^"), index.text))


def _contradicted(clause: Clause, index: FactIndex, *, has_a_case: bool) -> Statement | None:
    """`has_a_case`: there are figures to which a rule may have been applied."""
    own = comparable(clause.terms, across_languages=index.is_translation(clause))
    if (
        len(own) < min(len(clause.terms), 2)
        or not own
        or _APPLIES_THE_RULE.search(clause.text)
        or _ADVICE.search(clause.text)
    ):
        return None
    rules = [each for each in index.statements if each.is_rule and not each.clause.is_condition]
    scored = [(index.closeness(clause, each), each) for each in rules if each.clause.terms & own]
    opposed = [(score, each) for score, each in scored if each.clause.negated != clause.negated]
    _, rule = max(opposed, key=lambda pair: pair[0], default=(0, None))
    if rule is None:
        return None
    has_a_price = any(each.dimension == MONEY for each in clause.quantities)
    if has_a_price and rule.clause.terms & _AFTER_SALES and not terms(clause.sentence) & _AFTER_SALES:
        return None  # What goods cost says nothing of whether they can go back.
    shared = own & rule.clause.terms
    # A statement agrees only if it speaks of the same thing, and not merely of the same product.
    agreeing = (
        each
        for _, each in scored
        if each.clause.negated == clause.negated
        and (each.clause.terms & shared or own - shared - rule.weights.keys())
    )
    if not all(index.is_closer(clause, rule, each) for each in agreeing):
        return None
    has_a_limit = re.search(r"仅|只|\bonly\b", rule.clause.sentence) or (
        re.search(r"\d", rule.clause.sentence) and shared & (POLICIES | BENEFITS | OFFERINGS) and has_a_case
    )
    if clause.negated and has_a_limit:
        return None  # A rule with a limit says no to whatever is past it.
    # A clause with no subject of its own is about the one before it.
    weights = {
        term: index.rarity(term) / 2 for term in terms(clause.before) & index.terms if rule.clause.before
    }
    weights |= {term: index.rarity(term) for term in own}
    covered = sum(weight for term, weight in weights.items() if rule.has(term)) / sum(weights.values())
    return rule if covered >= COVERED else None


def _other_payer(clause: Clause, index: FactIndex) -> Statement | None:
    """The closest rule on who bears a cost, if it names the other side."""

    def payer(of: Clause) -> str | None:
        found = _PAYER.search(of.text) if of.affirms else None
        return found.lastgroup if found else None

    if not (claimed := payer(clause)):
        return None
    rules = [each for each in index.statements if each.is_rule and payer(each.clause)]
    agreeing = [each for each in rules if payer(each.clause) == claimed]
    if any(clause.terms <= each.clause.terms for each in agreeing):
        return None
    opposed = (each for each in rules if each not in agreeing and each.clause.terms & clause.terms & POLICIES)
    return next(
        (one for one in opposed if all(index.is_closer(clause, one, other) for other in agreeing)), None
    )


def _unmet_threshold(clause: Clause, index: FactIndex) -> Statement | None:
    """The rule on free postage, if an amount that is below it is said to qualify."""

    def grants(of: Clause) -> bool:
        return of.affirms and "@free" in of.terms and bool(of.terms & {"@postage", "@delivery"})

    def amounts(text: str) -> set[Decimal]:
        return {each.value for each in find_quantities(text) if each.dimension == MONEY}

    if not (grants(clause) and _QUALIFIES.search(clause.text)) or _BUYS_MORE.search(clause.sentence):
        return None
    spent = sum(amounts(f"{clause.before}, {clause.text}"))
    rules = [each for each in index.statements if each.is_rule and grants(each.clause)]
    is_short = spent and all(spent < max(amounts(each.clause.sentence), default=0) for each in rules)
    return rules[0] if rules and is_short else None


def _denied_outright(clause: Clause, question: frozenset[str], index: FactIndex) -> Statement | None:
    """ "We do not refund", where neither the question nor the clause names a case."""
    denied = clause.terms & _AFTER_SALES
    if not (
        denied and clause.negated and not clause.before and question and clause.terms | question <= POLICIES
    ):
        return None
    granting = (each for each in index.statements if each.is_rule and not each.clause.negated)
    return next((each for each in granting if each.clause.terms & denied), None)


def _is_invented(clause: Clause, question: frozenset[str], said: list[Clause], index: FactIndex) -> bool:
    if _ADVICE.search(clause.text) or not _SPEAKS_FOR_THE_SHOP.search(clause.text):
        return False
    translated = index.is_translation(clause)
    own = comparable(terms(clause.sentence), across_languages=translated)
    if translated:
        return bool(own & POLICIES) and not own & index.terms
    known = {term for term in own if _is_known(term, index)}
    if len(own) >= FEWEST_WORDS and len(known) < LEAST_SUPPORT * len(own):
        return True
    # A yes that only repeats the question, about something that the shop does not mention.
    whole = frozenset().union(*(each.terms for each in said))
    echoed = (clause.terms & question) - known
    adds = {term for term in whole - question if _is_known(term, index)}
    return bool(echoed and _YES.match(said[0].sentence) and len(adds) < 2)


def _is_known(term: str, index: FactIndex) -> bool:
    return term in index.terms or (not term.isascii() and term in index.text)
