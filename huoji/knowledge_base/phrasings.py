"""A model writes other ways of asking an FAQ entry, so that a terse title can be found."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from itertools import starmap

import structlog

from huoji.knowledge_base.entries import Content

Ask = Callable[[str], Awaitable[str]]

ENOUGH, WANTED, LONGEST = 5, 8, 120
MOST_ENTRIES = 200
"""In a shop. Each costs a call to the model, and an imported FAQ can have thousands."""
AT_ONCE, TIMEOUT_SECONDS = 4, 60
PROMPT = """Below is an entry from an online shop's FAQ. Write {count} different short messages that a \
customer might type in a chat to ask exactly this: casual, in everyday words, in the entry's language. \
One message a line, and nothing else.

Question: {question}
Answer: {answer}"""
_NUMBERING = re.compile(r"^\s*(?:[-*•]|\d+[.)、])\s*")

log = structlog.get_logger()


def wants_phrasings(content: Content) -> bool:
    return 0 < len(content.phrasings) < ENOUGH and not content.suggested


async def with_phrasings(
    contents: Sequence[Content], ask: Ask, limit: int, on_written: Callable[[], None]
) -> list[Content]:
    """For the first `limit` that want some. Stops at the first failure; the next sync goes on from there."""
    turns, failed = asyncio.Semaphore(AT_ONCE), asyncio.Event()
    chosen = set([n for n, content in enumerate(contents) if wants_phrasings(content)][:limit])

    async def complete(position: int, content: Content) -> Content:
        async with turns:
            if failed.is_set() or position not in chosen:
                return content
            prompt = PROMPT.format(count=WANTED, question=content.phrasings[0], answer=content.text[:600])
            try:
                reply = await asyncio.wait_for(ask(prompt), TIMEOUT_SECONDS)
            except Exception as failure:
                log.warning("The model wrote no phrasings.", error=type(failure).__name__)
                failed.set()
                return content
        on_written()
        # After a useless reply the question stands in, so that the entry is not asked about for ever.
        return replace(content, suggested=_lines(reply) or content.phrasings[:1])

    return await asyncio.gather(*starmap(complete, enumerate(contents)))


def _lines(reply: str) -> tuple[str, ...]:
    lines = (_NUMBERING.sub("", line).strip(' "“”') for line in reply.splitlines())
    usable = (line for line in lines if 1 < len(line) <= LONGEST and not line.endswith((":", "：")))
    return tuple(dict.fromkeys(usable))[:WANTED]
