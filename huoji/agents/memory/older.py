"""Finds exchanges that have left the prompt, by their words, in the customer's own conversations."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Select, bindparam, case, func, or_, select
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji.agents.models.tokens import clip
from huoji.store.conversations import Conversation
from huoji.store.tables.memory import resets
from huoji.store.tables.messaging import conversations, transcript
from huoji.text.masking import mask
from huoji.text.normalizing import is_chinese, simplify, words

SEARCHED_LINES = 2000
MOST_TERMS = 8
MOST_EXCHANGES = 3
LINE_TOKENS = 100

_EMPTY_WORDS = """
什么 怎么 怎么样 可以 你们 我们 这个 那个 一下 一个 请问 你好 您好 谢谢 没有 还是 就是 现在 之前 以前
上次 刚才 记得 说过 知道 是不是 多少 时候 已经 需要 帮我 的话 还有 告诉
the and for you your are was were what which when where who how why that this with have has had can could
would will did does not about there from any please thanks thank hello tell told said say remember earlier
before last time want need know mention mentioned again get
"""
_IGNORED = frozenset(_EMPTY_WORDS.split())


@dataclass(frozen=True)
class Exchange:
    said_at: datetime
    text: str


def _statement() -> Select[str, str, datetime, str]:
    lines, other, thread = transcript.c, transcript.alias().c, conversations.c
    oldest_searched = (
        select(other.id)
        .where(other.conversation == thread.key)
        .order_by(other.id.desc())
        .offset(SEARCHED_LINES)
        .limit(1)
        .scalar_subquery()
    )
    # Materialised, so that no planner starts from the whole transcript.
    own = (
        select(
            thread.key,
            func.coalesce(oldest_searched, 0).label("floor"),
            func.coalesce(resets.c.through, 0).label("reset"),
        )
        .outerjoin(resets, resets.c.conversation == thread.key)
        .where((thread.key == bindparam("key")) | (thread.customer_id == bindparam("customer")))
        .cte()
        .prefix_with("MATERIALIZED")
    )
    has = [lines.text.ilike(bindparam(f"term{n}")) for n in range(MOST_TERMS)]
    hits = [case((found, 1.0), else_=0.0) for found in has]
    # A word that few lines have says more than one that many have.
    score = sum(
        (hit / (func.sum(hit).over() + 1) for hit in hits[1:]), hits[0] / (func.sum(hits[0]).over() + 1)
    )
    best = (
        select(lines.id, lines.conversation, lines.role, lines.text, lines.created_at, score.label("score"))
        .join_from(own, transcript, (lines.conversation == own.c.key) & (lines.id > own.c.floor))
        .where(lines.id > own.c.reset, lines.role != "bot", or_(*has))
        .where((lines.conversation != bindparam("key")) | (lines.id < bindparam("before")))
        .order_by(score.desc(), lines.id.desc())
        .limit(4 * MOST_EXCHANGES)
        .subquery()
    )
    answer = (
        select(other.text)
        .where(other.conversation == best.c.conversation, other.id > best.c.id, other.role != "customer")
        .order_by(other.id)
        .limit(1)
        .scalar_subquery()
    )
    return select(best.c.role, best.c.text, best.c.created_at, answer).order_by(
        best.c.score.desc(), best.c.id.desc()
    )


_SEARCH = _statement()


async def search_older(
    connection: AsyncConnection, conversation: Conversation, query: str, before: int, keep: Collection[str]
) -> list[Exchange]:
    """`before` is the first line of this conversation that the prompt already holds."""
    if not (terms := _terms(query)):
        return []
    wanted = {f"term{n}": f"%{terms[n]}%" if n < len(terms) else None for n in range(MOST_TERMS)}
    customer = None if conversation.key.is_group else conversation.customer_id
    rows = await connection.execute(
        _SEARCH, {"key": str(conversation.key), "customer": customer, "before": before, **wanted}
    )
    found: dict[str, Exchange] = {}
    for role, text, said_at, answer in rows:
        if text not in found and len(found) < MOST_EXCHANGES:
            said = [(role, text), ("shop", answer)] if role == "customer" and answer else [(role, text)]
            brief = [f"{who}: {clip(' '.join(mask(what, keep).split()), LINE_TOKENS)}" for who, what in said]
            found[text] = Exchange(said_at, " / ".join(brief))
    return list(found.values())


def _terms(query: str) -> list[str]:
    query = query[:300]
    plain = simplify(query)
    terms = []
    for word in dict.fromkeys(words(query)):
        if word in _IGNORED or len(word) < (2 if is_chinese(word) else 3):
            continue
        terms.append(word.removesuffix("s") if len(word) > 4 else word)
        # The transcript is as it was typed, perhaps in Traditional characters.
        if is_chinese(word) and len(plain) == len(query) and (start := plain.find(word)) >= 0:
            terms.append(query[start : start + len(word)])
    return sorted(dict.fromkeys(terms), key=lambda term: -len(term.encode()))[:MOST_TERMS]
