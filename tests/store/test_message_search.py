from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import delete, func, insert, select

from huoji import clock
from huoji.store.message_search import MessageSearch
from huoji.store.tables.messaging import transcript
from huoji.store.tables.search import search_terms
from huoji.text.ngrams import terms_of

LINES = [
    ("customer", "我的鍵盤壞了，ＯＲＤ-2024-001"),
    ("bot", "键盘保修一年"),
    ("customer", "盘子和键帽"),
    ("staff", "The location is on its way, size L"),
    ("customer", "电话 138 0000 0001, my cat's bowl 100%"),
]
FOUND = {
    "键盘": [1],
    "盘": [3, 1],
    "键盘 坏": [1],
    "键盘 猫": [],
    "保修": [],
    "ord2024001": [1],
    "13800000001": [5],
    "cat": [5],
    "LOCAT": [4],
    "l": [4],
    '"%_*': [],
}


async def write(database, lines):
    rows = [{"conversation": "web:a", "role": r, "text": t, "created_at": clock.now()} for r, t in lines]
    async with database.write() as connection:
        await connection.execute(insert(transcript), rows)


async def found(search, query):
    return [line.id for line in await search.find(query.split())]


async def test_words_are_found_before_and_after_indexing_and_not_once_erased(any_database):
    search = MessageSearch(any_database)
    await write(any_database, LINES)
    assert {query: await found(search, query) for query in FOUND} == FOUND
    await search.index_new_lines()
    assert {query: await found(search, query) for query in FOUND} == FOUND

    async with any_database.write() as connection:
        await connection.execute(delete(transcript).where(transcript.c.id == 1))
        assert await connection.scalar(select(func.count()).select_from(search_terms)) == 3
    assert await found(search, "盘") == [3]


async def test_an_old_line_is_found_behind_many_others(any_database):
    search = MessageSearch(any_database)
    await write(any_database, [("customer", "蓝鲸"), *[("customer", "你好")] * 1200])
    await search.index_new_lines()
    assert await found(search, "蓝鲸") == [1]


@given(st.text("键盘坏ab1 -", max_size=12), st.integers(0, 12), st.integers(0, 12))
def test_a_part_has_no_term_that_the_whole_lacks(text, start, end):
    assert terms_of(text[start:end]) <= terms_of(text)
