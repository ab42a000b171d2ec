from dataclasses import replace
from random import Random

import pytest

from benchmarks.faults.cast import write_parts
from benchmarks.faults.judge import Chat, Lost, Record, Said, judge
from benchmarks.faults.run import SHORT, run
from tests.servers import PostgresServer, RedisServer

ORDER = "订单 A：货品2100000001，已发货。"
REFUND = "订单 B 的退款（编号 R-B2C3D4F5）已受理。"
SAID = [Said("查 A", "订单 A：", "1"), Said("确认", "订单 B .*编号", "2")]
CHAT = Chat("alice", {"2100000001"}, SAID, [ORDER, REFUND], {"B"})
RECORD = Record({"1": "done", "2": "done"}, [("B", "R-B2C3D4F5")])
NOTICED = [replace(SAID[0], notice=True), SAID[1]]
LOST_AT = [[replace(SAID[0], lost=(Lost(ORDER, place),)), SAID[1]] for place in (0, 1)]
GIVEN_UP = [SAID[0], replace(SAID[1], notice=True, lost=(Lost(REFUND, 1),))]
SWAPPED = {"inbox": {"2": "done", "1": "done"}}
NOTICE = {"notice_but_accepted": 1}


@pytest.mark.timeout(1200)
async def test_customers_are_answered_rightly_while_things_break(tmp_path):
    with PostgresServer() as postgres, RedisServer() as redis:
        verdict, figures = await run(SHORT, 1, tmp_path / "shop", postgres, redis)
    assert verdict.faults() == []
    assert figures["messages"] - len(verdict.never_accepted) > SHORT.messages * 0.75
    assert figures["refunds"] and figures["model_calls_spoiled"] and figures["telegram_calls_refused"]


@pytest.mark.parametrize(
    ("chat", "record", "found", "fails"),
    [
        ({}, {}, {}, False),
        ({"screen": [f"{ORDER}\n{REFUND}"]}, {}, {}, False),
        ({"screen": [REFUND]}, {}, {"unanswered": 1}, True),
        ({"screen": [REFUND]}, {"inbox": {"2": "done"}}, {"unanswered": 1}, True),
        ({"screen": [REFUND, ORDER]}, {}, {"out_of_order": 1}, True),
        ({"screen": [ORDER, ORDER, REFUND, ORDER]}, {}, {"repeated": 2}, False),
        ({"screen": [ORDER, REFUND, "SF2100000002"]}, {}, {"leaks": 1}, True),
        (
            {},
            {"refunds": [*RECORD.refunds, ("B", "R-X2X2X2X2")]},
            {"second_refunds": 1, "wrong_refunds": 1},
            True,
        ),
        ({}, {"refunds": []}, {"wrong_refunds": 2}, True),
        ({"screen": [REFUND]}, {"inbox": {"1": "set_aside"}}, {"set_aside": 1}, True),
        ({"said": NOTICED, "screen": [REFUND]}, {"inbox": {"2": "done"}}, {"never_accepted": 1}, False),
        ({"said": NOTICED, "screen": [REFUND]}, {}, {"notice_but_accepted": 1, "unanswered": 1}, True),
        ({"said": LOST_AT[0], "screen": [REFUND, ORDER]}, {}, {"overtaken": 1}, False),
        ({"said": LOST_AT[1], "screen": [REFUND, ORDER]}, {}, {"out_of_order": 1}, True),
        ({"said": LOST_AT[0], "screen": [REFUND]}, {}, {"unanswered": 1}, True),
        ({"said": GIVEN_UP, "screen": [ORDER]}, {}, NOTICE | {"lost_with_notice": 1}, False),
        ({"said": GIVEN_UP, "screen": [REFUND]}, {}, NOTICE | {"unanswered": 1}, True),
        ({"said": NOTICED, "screen": [REFUND, ORDER]}, SWAPPED, NOTICE | {"stored_late": 1}, False),
        ({"said": NOTICED, "screen": [REFUND, ORDER]}, {}, NOTICE | {"out_of_order": 1}, True),
        ({"screen": [REFUND, ORDER]}, SWAPPED, {"out_of_order": 1}, True),
    ],
)
def test_the_judge_finds_each_kind_of_fault(chat, record, found, fails):
    verdict = judge([replace(CHAT, **chat)], replace(RECORD, **record))
    assert {name: count for name, count in verdict.counts().items() if count} == found
    assert bool(verdict.faults()) == fails


def test_a_seed_decides_the_parts_and_no_answer_can_stand_for_another():
    parts = write_parts(Random(7), 30, 500)
    assert parts == write_parts(Random(7), 30, 500) != write_parts(Random(8), 30, 500)
    assert sum(4 if step.refund else 1 for part in parts for step in part.steps) == 500
    assert all(len({step.mark for step in part.steps}) == len(part.steps) for part in parts)
