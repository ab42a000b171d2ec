"""Masks whatever goes to LangSmith, which includes what a shop's own tools take and return."""

import langsmith
from langsmith.utils import tracing_is_enabled

from huoji.text.masking import mask_all


def mask_traces() -> None:
    """Call it once before the first turn, with or without a model. It does nothing while tracing is off."""
    if tracing_is_enabled():
        langsmith.configure(client=langsmith.Client(anonymizer=mask_all))
