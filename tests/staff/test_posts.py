import re
from string import Formatter
from typing import get_args

from hypothesis import example, given
from hypothesis import strategies as st

from huoji.shop.refunds.model import RefundChange, RefundStatus, ReviewReason
from huoji.shop.refusal import RefusalCode
from huoji.shop.tickets.model import TicketKind
from huoji.staff.notices import as_notice
from huoji.staff.posts import Post, reference_opening, title_of
from huoji.staff.telegram.poster import as_message
from huoji.staff.wording import WORDING

TRICKS = ["@all", "x@all", "<at", "🎫 T-BBBBBBBB", "\n", "\u2028", "\0", "\ud83d", "😀" * 1500, "@所有人"]
customers_words = st.lists(st.lists(st.sampled_from(TRICKS) | st.text()).map("".join), max_size=4)


def post_of(quotations):
    post = Post(title_of("T-C2C2C2C2"))
    for text in quotations:
        post.quote("", text, 3500)
    return post


@given(customers_words)
def test_any_words_fit_one_message_inside_its_quotations(quotations):
    text, entities = as_message(post_of(quotations))
    assert len(text) <= 4096
    assert reference_opening(text) == "T-C2C2C2C2"
    outside = text.encode("utf-16-le")
    for entity in reversed(entities):
        outside = outside[: 2 * entity.offset] + outside[2 * (entity.offset + entity.length) :]
    assert outside.decode("utf-16-le").strip() == "🎫 T-C2C2C2C2"


@given(customers_words)
@example(["x@all0.0", "x@ALLy.com"])
def test_any_words_are_set_apart_in_a_notice_and_call_nobody(quotations):
    title, body = as_notice(post_of(quotations))
    assert not re.search("(?i)@all|@所有人|<", body)
    assert not title or all(line.startswith("│ ") for line in body.splitlines())
    assert reference_opening(title or body) == "T-C2C2C2C2"


def test_every_state_is_worded_alike_in_both_languages():
    zh, en = (
        {key: {part[1] for part in Formatter().parse(text)} - {None} for key, text in entries.items()}
        for entries in WORDING.entries.values()
    )
    assert zh == en
    for prefix, codes in {
        "refusal": RefusalCode,
        "refund.event": RefundChange,
        "refund.next": RefundStatus,
        "refund.review": ReviewReason,
        "ticket.kind": TicketKind,
    }.items():
        assert {f"{prefix}.{code}" for code in get_args(codes)} <= zh.keys()
