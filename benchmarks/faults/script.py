"""What the model says while nothing is wrong with it."""

import re

from benchmarks.faults.cast import FAQ
from tests.standins.model import Call

_ORDER = re.compile(r"ORD-\d{4}-\d{6}")


def competently(request):
    """Messages that waited together come as the lines of one, and each needs its answer or its tool."""
    if not request.tools:
        return "聊了几个常见问题。"  # a summary
    lines = request.last.splitlines()
    answers = [mark for line in lines for question, mark in FAQ.items() if question in line]
    prose = ["，".join(answers) + "。"] if answers else []
    if request.tool_results:
        return (
            "\n".join([*prose, *(result for result in request.tool_results if _ORDER.search(result))]) or "。"
        )
    calls = [
        Call("refund_check" if re.search("退款|refund", line) else "order_query", {"order_id": order[0]})
        for line in lines
        if (order := _ORDER.search(line))
    ]
    return [*prose, *calls] or "。"
