"""Makes a courier's words fit to be quoted to a customer."""

import re

MAX_LENGTH = 200

_LINK = re.compile(
    r"(?:[a-z]+://|www\.)[!-~]*|(?<![a-z0-9-])[a-z0-9-]+(?:\.[a-z0-9-]+)*\.[a-z]{2,}(?:/[!-~]*)?",
    re.IGNORECASE,
)
_MARKUP = re.compile(r"<[^<>]*>|[<>]")
# Four digits of a phone number can open an order, and must not be enough to collect its parcel.
_PICKUP_CODE = re.compile(
    r"((?:[取提][件货貨]|验证|驗證|开[箱柜]|密)[码碼][为是:： 【\[“]*|[凭憑][ 【\[“]*)[a-z0-9][a-z0-9-]{2,}",
    re.IGNORECASE,
)


def quotable(text: str) -> str:
    """One short line, without links, markup or a pick-up code."""
    line = "".join(filter(str.isprintable, " ".join(text[: MAX_LENGTH * 5].split())))
    line = _PICKUP_CODE.sub(r"\1***", _LINK.sub("…", _MARKUP.sub("", line))).strip()
    return line if len(line) <= MAX_LENGTH else f"{line[: MAX_LENGTH - 1]}…"
