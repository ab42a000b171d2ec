"""How many good replies the check lets out, and how many false ones it stops.

    python -m benchmarks.replies [tuning | held-out] [--show]

A row's half follows from its message, so a good reply and its false twin are always in the same one.
"""

import hashlib
import sys
from collections import Counter
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from pathlib import Path

import yaml

from huoji.agents.responses.grounding import Evidence, OrderFact, Passage, ProductFact, check_reply

DATA = Path(__file__).parent / "data/replies"
TODAY = date(2026, 12, 26)


@dataclass(frozen=True)
class Row:
    kind: str
    evidence: Evidence
    good: str
    false: str

    @property
    def half(self):
        return "held-out" if hashlib.sha256(self.evidence.message.encode()).digest()[0] % 2 else "tuning"


def _product(name, options, price, currency, stock, details=""):
    in_stock = None if stock is None else stock > 0
    return ProductFact(name, tuple(options), Decimal(str(price)), currency, stock, details, in_stock)


def rows(half):
    """Each reply is checked against its whole shop, in which a borrowed figure is easiest to find."""
    found = []
    for path in sorted(DATA.glob("*.yaml")):
        shop = yaml.safe_load(path.read_text("utf-8"))
        evidence = Evidence(
            TODAY,
            passages=[Passage(title, text, title) for title, text in shop["passages"].items()],
            products=[_product(*product) for product in shop["products"]],
            orders=[OrderFact(*order) for order in shop["orders"]],
            shop=shop["shop"],
        )
        found += [Row(kind, replace(evidence, message=text), *two) for kind, text, *two in shop["rows"]]
    return [row for row in found if row.half == half]


def main(half="held-out", *flags):
    total, stopped, let_out = Counter(), Counter(), 0
    for row in rows(half):
        refused, caught = (
            check_reply(row.good, row.evidence).fault,
            check_reply(row.false, row.evidence).fault,
        )
        total[row.kind] += 1
        stopped[row.kind] += bool(caught)
        let_out += not refused
        if refused and "--show" in flags:
            print(f"refused: {row.good}\n    {refused.kind} {refused.reason}")
        if not caught and "--show" in flags:
            print(f"missed: {row.evidence.message} / {row.false}")
    print(f"good replies let out: {let_out} of {total.total()}")
    print(f"false replies stopped: {stopped.total()} of {total.total()}")
    print(", ".join(f"{kind} {stopped[kind]}/{count}" for kind, count in sorted(total.items())))


if __name__ == "__main__":
    main(*sys.argv[1:])
