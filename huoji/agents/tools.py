"""What a shop's own tools may ask of the turn that called them."""

from huoji.agents.understanding.model.own_tools import CUSTOMER

BUILT_IN = ("order_query", "refund_check", "transfer_human", "file_request", "search_knowledge")


def current_customer() -> str | None:
    """For a shop's own tools: the verified customer of this turn, or None."""
    return CUSTOMER.get()
