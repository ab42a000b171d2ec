"""Finds exchanges that have left the prompt, by their words, in the customer's own conversations."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy.ext.asyncio import AsyncConnection

from huoji.agents.memory.repository.search import MOST_TERMS, search_lines
from huoji.agents.models.tokens import clip
from huoji.store.conversations import Conversation
from huoji.text.masking import mask
from huoji.text.normalizing import is_chinese, simplify, words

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


async def search_older(
    connection: AsyncConnection, conversation: Conversation, query: str, before: int, keep: Collection[str]
) -> list[Exchange]:
    """`before` is the first line of this conversation that the prompt already holds."""
    if not (terms := _terms(query)):
        return []
    rows = await search_lines(connection, conversation, terms, before)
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
