from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from huoji.console.wording import WORDING
from huoji.staff.assistant.tallies import read_tally

TODAY = date(2025, 3, 5)  # a Wednesday


@pytest.mark.parametrize(
    ("question", "subject", "days", "state"),
    [
        ("今天退款多少单？", "refunds", "2025-03-05", None),
        ("昨天退款总金额是多少", "refunds", "2025-03-04", None),
        ("本周有多少订单", "orders", "2025-03-03 ~ 2025-03-05", None),
        ("上周销售额", "orders", "2025-02-24 ~ 2025-03-02", None),
        ("这个月投诉有几个", "complaints", "2025-03-01 ~ 2025-03-05", None),
        ("上个月的会话数", "conversations", "2025-02-01 ~ 2025-02-28", None),
        ("最近７天工单数量", "tickets", "2025-02-27 ~ 2025-03-05", None),
        ("近三十天退款统计", "refunds", "2025-02-04 ~ 2025-03-05", None),
        ("过去十五天订单量", "orders", "2025-02-19 ~ 2025-03-05", None),
        ("前天退款多少单", "refunds", "2025-03-03", None),
        ("3月1日退款多少单", "refunds", "2025-03-01", None),
        ("12月20号的订单有多少", "orders", "2024-12-20", None),
        ("how many orders on 2025-01-31", "orders", "2025-01-31", None),
        ("2024年2月销售额", "orders", "2024-02-01 ~ 2024-02-29", None),
        ("去年销售额", "orders", "2024-01-01 ~ 2024-12-31", None),
        ("最近一周退款多少", "refunds", "2025-02-27 ~ 2025-03-05", None),
        ("这一周退款多少", "refunds", "2025-03-03 ~ 2025-03-05", None),
        ("sales in the last 2 weeks", "orders", "2025-02-20 ~ 2025-03-05", None),
        ("今天多少单", "orders", "2025-03-05", None),
        ("今天退了多少钱", "refunds", "2025-03-05", None),
        ("还有多少待审批的退款", "refunds", "None", "awaiting_approval"),
        ("How many refunds were there today?", "refunds", "2025-03-05", None),
        ("What's yesterday's revenue?", "orders", "2025-03-04", None),
        ("Tickets in the last 3 days", "tickets", "2025-03-03 ~ 2025-03-05", None),
        ("how many open tickets do we have", "tickets", "None", "open"),
        ("How many refunds are there to approve?", "refunds", "None", "awaiting_approval"),
        ("anything to pay?", "refunds", "None", "awaiting_payment"),
        ("待打款有几单", "refunds", "None", "awaiting_payment"),
        ("今天已退款多少单", "refunds", "2025-03-05", "paid"),
        ("已退款的订单有多少", "orders", "None", "refunded"),
    ],
)
def test_a_standard_question_is_understood_in_full(question, subject, days, state):
    tally = read_tally(question, TODAY)
    assert (tally.subject, str(tally.period), tally.state, tally.not_understood) == (subject, days, state, "")


@pytest.mark.parametrize(
    ("question", "left"),
    [
        ("今天超过100元的退款有多少单", "超过100元"),
        ("今天没有退款的订单有多少", "没"),
        ("今天和昨天退款多少单", "昨天"),
        ("今天微信的会话数", "微信"),
        ("本月退款率是多少", "率"),
        ("2月30日退款多少单", "2月30日"),
        ("2025-03-06 退款多少单", "2025-03-06"),
        ("0001-01-01 退款多少单", "0001-01-01"),
        ("3月1日到3月3日退款多少单", "3月3日"),
        ("今天发了多少单", "发"),
        ("最近0天退款多少单", "0天"),
        ("How many orders were not delivered this week?", "not"),
        ("how many refunds and tickets today", "tickets"),
        ("how many refunds since yesterday", "since"),
        ("how many refunds in the last month", "last month"),
    ],
)
def test_a_condition_is_never_dropped_silently(question, left):
    assert left in read_tally(question, TODAY).not_understood


@pytest.mark.parametrize(("language", "subjects"), [("zh", "退款 订单"), ("en", "refunds orders")])
def test_every_status_is_understood_as_the_console_words_it(language, subjects):
    for table, subject in zip(("refund_status.", "order_status."), subjects.split(), strict=True):
        for key, words in WORDING.entries[language].items():
            if key.startswith(table):
                tally = read_tally(f"{words}{' ' * (language == 'en')}{subject}", TODAY)
                assert (tally.state, tally.not_understood) == (key.removeprefix(table), ""), words


@given(st.text("今天近十两三70年月日周- 退款多少单last days"), st.dates(date(2000, 1, 1), date(2100, 1, 1)))
def test_a_period_never_reaches_past_today(question, today):
    tally = read_tally(question + "退款数", today)
    assert tally.period is None or tally.period.first <= tally.period.last <= today
