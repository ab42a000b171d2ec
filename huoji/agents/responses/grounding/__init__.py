"""Checks a model's prose against what this turn really found and did. All of it is pure."""

from huoji.agents.responses.grounding.check import check_reply
from huoji.agents.responses.grounding.evidence import (
    Evidence,
    Fault,
    OrderFact,
    Passage,
    ProductFact,
    Verdict,
)

__all__ = ["Evidence", "Fault", "OrderFact", "Passage", "ProductFact", "Verdict", "check_reply"]
