"""Which items of an order a customer means: those they name, less those they keep.

Where the words may mean a part and do not say which, the reading is doubtful, and never the whole order.
"""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Literal

from huoji.agents.understanding import cues, goods
from huoji.agents.understanding.item_phrases import SUM, Phrase, Stance, phrases_of, units_left
from huoji.agents.understanding.order_lines import (
    mentions_in,
    total_in,
    without_names,
    without_numbers,
    without_replacement,
)
from huoji.shop.money import BadAmount, parse_amount
from huoji.shop.orders.balances import LineBalance
from huoji.shop.orders.view import OrderView
from huoji.text.normalizing import normalize

Doubt = Literal["which", "unknown_goods", "sum"]

_ALL_BUT = re.compile(r"\b(everything|all(?: of (?:it|them))?|whole order),? but (?=the|my|one|two)")
_NOT_THE_WHOLE = re.compile(
    r"(?:不是|不用|不要|不想|别)\w{0,2}(?:整[个笔]?订?单|全部?退?|都退)"
    r"|\b(?:not|n't \w+(?: to \w+)?) (?:the (?:whole|entire|full)|everything|all)\b"
)
_NAMES_THE_ORDER = re.compile(
    r"的?[那这]一?[笔个]?订?单|的订?单|\w order\b(?! ?#?\d)|\border (?:with|for|of)\b"
)


@dataclass(frozen=True)
class ItemReading:
    """Without units, doubt or `everything`, nothing was said about items."""

    units: Mapping[str, int | None] = field(default_factory=dict)
    """By line key. None where the customer has not said how many."""
    everything: bool = False
    doubt: Doubt | None = None
    candidates: tuple[str, ...] = ()
    """The lines that a doubt is between, if not all."""
    unknown: str = ""
    """The goods that are in no line."""

    def __bool__(self) -> bool:
        return bool(self.units or self.everything or self.doubt)


def read_items(text: str, order: OrderView, earlier: ItemReading | None = None) -> ItemReading:
    """What the text says, as an answer to or a correction of what was said `earlier`."""
    earlier, lines = earlier or ItemReading(), order.lines
    plain = normalize(text.replace("\n", "; ")).replace(normalize(order.order_id), " ")
    plain = _ALL_BUT.sub(r"\1 except ", without_numbers(plain))
    plain = without_replacement(plain)
    rest = without_names(plain, lines)
    is_part = bool(_NOT_THE_WHOLE.search(rest))
    phrases = phrases_of(_NOT_THE_WHOLE.sub(" ", plain), lines)
    sums = _sums(rest, order.currency)
    reading = _from_names(phrases, order, earlier, rest) or _without_names(phrases, order, earlier, sums)
    if reading.candidates and earlier.units and earlier.units.keys() < set(reading.candidates):
        reading = earlier if not cues.has("the_rest", rest) else reading  # "the light" is the one in hand
    if not reading and (is_part or (units_left(lines) > 1 and cues.has("a_part", rest))):
        reading = ItemReading(doubt="which") if is_part or not earlier.units else reading
    if not (reading or earlier) and len(lines) > 1 and any(each.is_about_goods for each in phrases):
        reading = ItemReading(doubt="which")
    if (
        reading.units
        and earlier.units
        and (cues.has("as_well", rest) or _recounts(reading, earlier, phrases))
    ):
        reading = replace(reading, units={**earlier.units, **reading.units})
    if reading.doubt == "which" and len(lines) == 1:  # there is nothing to choose between
        reading = ItemReading({lines[0].key: _within(lines[0], None)})
    return _counted_by_sum(reading, lines, sums) or earlier


def read_report(text: str, order: OrderView, earlier: ItemReading) -> ItemReading:
    """Of a complaint. That one item is fine does not say that all the others are faulty."""
    reading = read_items(text, order, earlier)
    named = {line.key for mention in mentions_in(normalize(text), order.lines) for line in mention.lines}
    is_inferred = len(reading.units) > 1 and not reading.units.keys() & named
    return earlier if is_inferred else reading


def _recounts(reading: ItemReading, earlier: ItemReading, phrases: Sequence[Phrase]) -> bool:
    """Whether it changes how many of one item are meant, which leaves the other items as they were."""
    if any(cues.has("only", each.text) or each.stance in ("keeps", "excepts") for each in phrases):
        return False
    is_counted = any(each.count or cues.has("every", each.text) for each in phrases)
    return is_counted and all(earlier.units.get(key, n) != n for key, n in reading.units.items())


def _from_names(phrases: Sequence[Phrase], order: OrderView, earlier: ItemReading, text: str) -> ItemReading:
    lines = order.lines

    def having(*stances: Stance) -> list[Phrase]:
        return [each for each in phrases if each.mentions and each.stance in stances]

    # Beside the order or its goods, an unknown noun is more often a person or a place than other goods.
    is_settled = _keys(phrases) or any(
        each.stance == "wants" and cues.has("order_number", each.text) and not each.unknown
        for each in phrases
    )
    strangers = (each.unknown for each in phrases if each.unknown)
    if unknown := next((each for each in strangers if goods.is_a_kind(each) or not is_settled), ""):
        return ItemReading(doubt="unknown_goods", unknown=unknown)
    if not (having("wants") or len(earlier.units) == 1) and any(map(_keeps_unknown_goods, phrases)):
        return ItemReading(doubt="which")
    keeps_the_rest = any(each.stance == "keeps" and _is_general(each) for each in phrases)
    wants_the_rest = any(
        each.stance == "wants" and not each.mentions and cues.has("the_rest", each.text) for each in phrases
    )
    wanted = having("wants", "excepts") if keeps_the_rest else having("wants")
    kept = having("keeps") if keeps_the_rest else having("keeps", "excepts")
    if wants_the_rest and not wanted:
        kept += [each for each in having("remarks") if not _keys([each]) <= _keys(kept)]
    elif wanted and not _keys(having("remarks")) <= _keys([*wanted, *kept]):
        return ItemReading(doubt="which")
    elif not wanted and not (earlier.units and any(_points_back(each) for each in phrases)):
        wanted = having("remarks") or ([] if kept else having("recalls"))
        is_of_the_order = cues.has("of_the_order", text) or any(
            each.stance == "wants" and _only_names_the_order(each) for each in phrases
        )
        if (
            wanted
            and len(lines) > 1
            and is_of_the_order
            and not (cues.has("only", text) or cues.has("whole_order", text))
        ):
            return ItemReading(doubt="which")
    if any(
        each.stance != "keeps" and not each.mentions and cues.has("whole_order", each.text)
        for each in phrases
    ):
        if not (kept or keeps_the_rest):
            return ItemReading(everything=True)
        wanted = wanted if keeps_the_rest else []
    if wanted:
        names_some = len(_keys(wanted)) < len(lines)
        if names_some and not (kept or keeps_the_rest) and any(map(_only_names_the_order, wanted)):
            is_plain = order.status != "delivered" and not (
                cues.has("only", text) or cues.has("has_parcel", text)
            )
            return ItemReading(everything=True) if is_plain else ItemReading(doubt="which")
        return _wanted(wanted, kept, phrases, text)
    if earlier.units and not _keys(kept) & earlier.units.keys():
        return ItemReading()
    return (_surplus(kept, phrases, earlier) or _all_but(kept, lines, earlier)) if kept else ItemReading()


def _surplus(kept: Sequence[Phrase], phrases: Sequence[Phrase], earlier: ItemReading) -> ItemReading:
    """Needing, or getting, only one of three bowls is about the other two, and not about the other goods."""
    units: dict[str, int] = {}
    for phrase in kept:
        line, *others = (line for mention in phrase.mentions for line in mention.lines)
        if others or not phrase.count or phrase.count >= line.quantity:
            return ItemReading()
        units[line.key] = line.quantity - phrase.count
    general = [each for each in phrases if each.stance == "wants" and _is_general(each)]
    if earlier.units or earlier.everything or any(each.stance == "excepts" for each in kept):
        return ItemReading()
    if any(cues.has("every", each.text) or cues.has("whole_order", each.text) for each in general):
        return ItemReading()
    is_short = any(cues.has("came_short", each.text) for each in kept)
    is_plain = is_short or all(
        each.count == sum(units.values()) if each.count else cues.has("other_units", each.text)
        for each in general
    )
    return ItemReading(units) if is_plain else ItemReading(doubt="which")


def _wanted(
    wanted: Sequence[Phrase], kept: Sequence[Phrase], phrases: Sequence[Phrase], text: str
) -> ItemReading:
    is_fault, units = bool(cues.fault_in(text)), dict[str, int | None]()
    for phrase in wanted:
        is_every = cues.has("every", phrase.text)
        for mention in phrase.mentions:
            free = units_left(mention.lines)
            if len(mention.lines) > 1 and not (is_every or phrase.count == free):
                return ItemReading(doubt="which", candidates=tuple(line.key for line in mention.lines))
            for line in mention.lines:
                count = phrase.count if len(mention.lines) == 1 and len(phrase.mentions) == 1 else None
                is_unsaid = not is_every and (is_fault or mention.is_singular or cues.has("a_part", text))
                units[line.key] = count or units.get(line.key) or (None if is_unsaid else _all_of(line))
    lines = {line.key: line for phrase in wanted for mention in phrase.mentions for line in mention.lines}
    loose = [each for each in phrases if each.count and not each.mentions and each.stance != "recalls"]
    loose += [each for each in kept if _keys([each]) & units.keys()]
    if loose and not any(each.count and each.stance != "recalls" for each in wanted):
        phrase = min(loose, key=lambda each: (each.stance != "wants", each.stance == "keeps"))
        if len(units) == 1 and phrase.count:
            ((key, line),) = lines.items()
            is_of_others = phrase.stance == "keeps" and phrase.count >= _all_of(line)
            if not is_of_others:
                units[key] = _all_of(line) - phrase.count if phrase.stance == "keeps" else phrase.count
        elif phrase.mentions or (phrase.stance == "wants" and phrase.count != units_left([*lines.values()])):
            return ItemReading(doubt="which", candidates=tuple(units))
    return ItemReading({key: _within(lines[key], count) for key, count in units.items()})


def _all_but(kept: Sequence[Phrase], lines: Sequence[LineBalance], earlier: ItemReading) -> ItemReading:
    units: dict[str, int | None] = dict(earlier.units) or {line.key: line.quantity for line in lines}
    for phrase in kept:
        for mention in phrase.mentions:
            if len(mention.lines) > 1:
                return ItemReading(doubt="which")
            line = mention.lines[0]
            units[line.key] = max(0, line.quantity - phrase.count) if phrase.count else 0
    left = {key: count for key, count in units.items() if count != 0}
    return ItemReading(left) if left else ItemReading(doubt="which")


def _without_names(
    phrases: Sequence[Phrase], order: OrderView, earlier: ItemReading, sums: Sequence[int]
) -> ItemReading:
    """A count, "all of them" or a sum, of the lines in question."""
    focus = (
        earlier.candidates
        or [key for key, count in earlier.units.items() if count is None][:1]
        or earlier.units
    )
    lines = [line for line in order.lines_left if line.key in focus or not focus]
    said = [each for each in phrases if each.stance in ("wants", "remarks")]
    counted = [each for each in (*said, *(each for each in phrases if each.stance == "keeps")) if each.count]
    if counted and units_left(order.lines) > 1:
        count = counted[0].count or 0
        total = next(filter(None, (total_in(each.text) for each in phrases)), None)
        fitting = [line for line in lines if line.ordered == total] or lines
        if counted[0].stance != "keeps" and count == units_left(lines) and not focus:
            return ItemReading(everything=True)
        if len(fitting) == 1:
            line = fitting[0]
            count = line.quantity - count if counted[0].stance == "keeps" else count
            return ItemReading({**earlier.units, line.key: _within(line, count)})
        if not (by_sum := _costing(lines, sums)):
            return ItemReading(doubt="which", candidates=earlier.candidates)
        return by_sum
    if any(each.stance == "keeps" and cues.has("the_rest", each.text) for each in phrases):
        return _costing(lines, sums) or ItemReading(doubt=None if earlier.units else "which")
    if any(cues.has("every", each.text) and (each.stance == "wants" or each.is_bare) for each in said):
        is_asked = earlier.candidates or None in earlier.units.values()
        return (
            ItemReading({**earlier.units, **{line.key: line.quantity for line in lines}})
            if is_asked
            else ItemReading(everything=True)
        )
    if any(cues.has("the_rest", each.text) and each.stance == "wants" for each in said):
        return (
            ItemReading(everything=True)
            if units_left(order.lines) < sum(line.ordered for line in order.lines)
            else ItemReading(doubt="which")
        )
    if sums and not earlier.units:
        is_all = max(sums) >= order.refundable
        return ItemReading(everything=True) if is_all else _costing(lines, sums) or ItemReading(doubt="sum")
    return ItemReading()


def _costing(lines: Sequence[LineBalance], sums: Sequence[int]) -> ItemReading:
    """The one choice of a line's units that comes to a sum that was named."""
    found = []
    for line in lines:
        for amount in sums if line.money_left and line.quantity else ():
            count = round(amount * line.quantity / (line.money_left or 1))
            if 0 < count <= line.quantity and abs((line.take(count).amount or 0) - amount) <= 1:
                found.append({line.key: count})
    return ItemReading(found[0]) if found and all(each == found[0] for each in found) else ItemReading()


def _counted_by_sum(reading: ItemReading, lines: Sequence[LineBalance], sums: Sequence[int]) -> ItemReading:
    open_lines = [line for line in lines if reading.units.get(line.key, 0) is None]
    return replace(reading, units={**reading.units, **_costing(open_lines, sums).units})


def _sums(text: str, currency: str) -> list[int]:
    amounts = []
    for found in SUM.finditer(text):
        with suppress(BadAmount):
            amounts.append(parse_amount(next(filter(None, found.groups())).rstrip(","), currency))
    return amounts


def _is_general(phrase: Phrase) -> bool:
    return not phrase.mentions and any(
        cues.has(cue, phrase.text) for cue in ("the_rest", "whole_order", "every")
    )


def _points_back(phrase: Phrase) -> bool:
    """As "refund the broken one" does, to what was reported before."""
    return phrase.stance == "wants" and not phrase.mentions and bool(cues.fault_in(phrase.text))


def _keeps_unknown_goods(phrase: Phrase) -> bool:
    """As in "everything but the treats", where no line is called that."""
    is_named = cues.has("keeps_some", phrase.text) and not _is_general(phrase)
    keeps = phrase.stance == "excepts" or (phrase.stance == "keeps" and is_named)
    names = goods.name_words(cues.without("keeps_some", cues.without("excepts", phrase.text)))
    return keeps and not phrase.mentions and bool(names)


def _only_names_the_order(phrase: Phrase) -> bool:
    """As in "the coat order". One that has not come is cancelled whole; of a return it may mean the coat."""
    text = re.sub(
        r"\b(?:from|in|on|of|off) (?:my |the |this |that )?order\b|[那这]一?[笔个]?订?单[里中的]",
        " ",
        phrase.text,
    )
    return bool(_NAMES_THE_ORDER.search(text))


def _keys(phrases: Sequence[Phrase]) -> set[str]:
    return {line.key for phrase in phrases for mention in phrase.mentions for line in mention.lines}


def _all_of(line: LineBalance) -> int:
    """A line with nothing left is still asked for, so that the answer says where it went."""
    return line.quantity or line.ordered


def _within(line: LineBalance, count: int | None) -> int | None:
    if count is not None and 0 < count <= line.ordered:
        return count
    return None if line.quantity > 1 else 1
