"""Why the bot said something, in one sentence."""

from collections.abc import Mapping
from typing import Any

from huoji.console.wording import WORDING
from huoji.messages import Language


def explain(trace: Mapping[str, Any], language: Language) -> str:
    used = [passage for passage in trace.get("passages", ()) if passage["used"]]
    by_model = trace.get("worded_by") == "model"
    if trace.get("refused"):
        key = "refused"
    elif trace.get("missed"):
        key = "missed"
    elif used:
        key = "reworded" if by_model else "quoted"
    else:
        key = "model" if by_model else trace["intent"]
    source = used[0]["heading"] or used[0]["source"] if used else ""
    return WORDING.text(language, f"because.{key}", source=source)
