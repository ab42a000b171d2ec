"""Cuts a message into phrases, each with the order's lines that it names and what it wants of them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from huoji.agents.understanding import cues, goods
from huoji.agents.understanding.order_lines import Mention, count_in, mentions_in, without_names
from huoji.shop.orders.balances import LineBalance
from huoji.text.normalizing import normalize

Stance = Literal["wants", "keeps", "excepts", "recalls", "remarks"]

_CLAUSE = re.compile(
    r"[,;!?。]|\.(?!\d)|(?<=[\u4e00-\u9fff]) (?=[\u4e00-\u9fff])| - (?=i |it |the )"
    r"|(?=\b(?:but|except|apart from|other than|because|since|so)\b)"
    r"|(?<!but )(?<!do )(?<!is )(?=\bnot (?:the|my)\b)"
    r"|\band(?= (?:i\b|i'|want|would|need|keep|ship|send|leave"
    r"|still|just|only|please|refund|return|cancel|one (?:of|is|was)))"
    r"|\band(?= the \w+(?: \w+)? (?:is|are|was|were|can|fits?)\b)"
    r"|(?=但|不过|可是|除了|其[他它余]|剩[下余]的|别的|只(?:[想要]?退|要|留|收到|[到发寄]了))|(?<![不想保只都就我])(?=留[^着下言\W])"
    r"|(?<=\w(?:退了|退掉|要了|留着|留下|照发|不退))(?![了吧的\d一两二三四五]|\W|$)"
)
# What follows "not the planner" is what is meant in its place.
_RULES_OUT = re.compile(r"^(?:but )?not\b|^不是")
_JOINT = re.compile(r"\b(?:and|plus|as well as|along with)\b|[、&+]|和|跟|与|以及|还有")
SUM = re.compile(
    r"[¥$£€] ?(\d[\d,]*(?:\.\d+)?)|(\d[\d,]*(?:\.\d+)?) ?(?:元|块|dollars?|bucks|usd|rmb|pounds|euros?)"
    r"|(?:退我?|赔我?|refund(?: me)? )(\d{2,5}(?:\.\d+)?)(?![\d个件只盒a-z-])"
)


@dataclass(frozen=True)
class Phrase:
    text: str
    """Without the words of the lines' names."""
    stance: Stance
    mentions: Sequence[Mention]
    count: int | None
    unknown: str
    is_bare: bool
    """It holds a name and little else."""
    is_about_goods: bool


def phrases_of(text: str, lines: Sequence[LineBalance]) -> list[Phrase]:
    return _by_elimination(_without_chance_mentions(_beside_the_others([*_phrases(text, lines)])))


def units_left(lines: Sequence[LineBalance]) -> int:
    return sum(line.quantity for line in lines)


def _phrases(text: str, lines: Sequence[LineBalance]) -> Iterator[Phrase]:
    before: Stance = "wants"
    latest: Sequence[Mention] = ()
    for clause in filter(None, map(str.strip, _CLAUSE.split(text))):
        stance = _stance(without_names(clause, lines))
        has_own_joint = any(_JOINT.search(name := normalize(line.name)) and name in clause for line in lines)
        for position, part in enumerate([clause] if has_own_joint else _JOINT.split(clause)):
            rest, mentions = SUM.sub(" ", without_names(part, lines)), mentions_in(part, lines)
            names = " ".join(line.title for mention in mentions for line in mention.lines)
            is_bare = not goods.beside_name(part, names)
            if stance == "remarks" and mentions and is_bare:
                stance = before if before != "remarks" else "wants"
            if stance == "remarks" and not any(each.by_its_noun for each in mentions) and not is_bare:
                mentions = []
            if stance == "keeps" and not mentions and count_in(rest) and not cues.has("the_rest", rest):
                mentions = [each for each in latest if len(latest) == 1 and units_left(each.lines) > 1]
            latest = () if stance == "keeps" else mentions or latest
            listed = goods.lone_noun(part) if position or part != clause else ""
            unknown = "" if mentions or stance != "wants" else goods.named_goods(part) or listed
            yield Phrase(
                rest, stance, mentions, count_in(rest), unknown, is_bare, goods.is_about_goods(part.strip())
            )
        before = "wants" if _RULES_OUT.search(clause) else stance


def _beside_the_others(phrases: Sequence[Phrase]) -> Sequence[Phrase]:
    """Where "the spare" goes back, a count in a remark is of those that stay."""
    if not any(
        each.stance == "wants" and cues.has("other_units", each.text) and not each.count for each in phrases
    ):
        return phrases
    bought = [mention for each in phrases for mention in each.mentions][:1]
    lines = [line for mention in bought for line in mention.lines]
    return [
        replace(each, stance="keeps", mentions=each.mentions or bought)
        if each.count and each.stance in ("remarks", "recalls") and each.count < units_left(lines)
        else each
        for each in phrases
    ]


def _without_chance_mentions(phrases: Sequence[Phrase]) -> Sequence[Phrase]:
    """Beside goods that are clearly named, a remark that only resembles a name is about those."""
    if not any(mention.is_clear for each in phrases for mention in each.mentions):
        return phrases
    return [
        replace(each, mentions=[one for one in each.mentions if one.is_clear])
        if each.stance == "remarks"
        else each
        for each in phrases
    ]


def _by_elimination(phrases: Sequence[Phrase]) -> list[Phrase]:
    """In "the V60 and the papers", the V60 is not the V60 Papers."""

    def narrowed(mention: Mention, phrase: Phrase) -> Mention:
        others = (each for other in phrases if other is not phrase for each in other.mentions)
        taken = {each.lines[0].key for each in others if len(each.lines) == 1}
        left = tuple(line for line in mention.lines if line.key not in taken)
        is_another = len(left) == 1 and all(
            left[0].name != line.name for line in mention.lines if line not in left
        )
        return replace(mention, lines=left) if is_another and phrase.stance != "recalls" else mention

    return [replace(each, mentions=[narrowed(one, each) for one in each.mentions]) for each in phrases]


def _stance(clause: str) -> Stance:
    if cues.has("excepts", clause):
        return "wants" if cues.has("keeps", clause) else "excepts"
    if cues.has("keeps", clause):
        return "keeps"
    if cues.has("money_back", clause) or cues.has("swaps", clause) or cues.fault_in(clause):
        return "wants"
    return "recalls" if cues.has("recalls", clause) else "remarks"
