"""Links in plain text."""

import re
from urllib.parse import unquote

_LEADS_OUT = re.compile(r"https?://|mailto:|tel:", re.IGNORECASE)


def with_address(text: str, link: str) -> str:
    """The text of a link, followed by its address if a customer could open it and it is not there already."""
    address = link.removeprefix("mailto:").removeprefix("tel:")
    if _LEADS_OUT.match(link) and text.strip() and unquote(address).rstrip("/") not in unquote(text):
        return f"{text} ({address})"
    return text
