"""The things in a text that can be looked up: links, reference numbers, amounts and periods."""

import re
from decimal import Decimal

from huoji.text.normalizing import normalize

_LINK = re.compile(
    r"(?:[a-z][a-z0-9+]{1,9}://|www\.|mailto:|tel:)[^\s<>\"'()\[\]\u3000-\u9fff]+"
    r"|(?<![a-z0-9.+_-])[a-z0-9.+_-]+@[a-z0-9-]+(?:\.[a-z0-9-]+)+"
    r"|(?<![a-z0-9.-])(?:[a-z0-9-]+\.)+(?:com|net|org|cn|io|me|co|top|xyz|cc|app|shop|vip|ly|info|example)"
    r"(?![a-z0-9])(?:/[!#-&*-;=?-Z_a-z~]*)?"
    r"|(?<![a-z0-9])@[a-z][a-z0-9_]{4,}"
)
_TOKEN = re.compile(r"#?[a-z0-9]+(?:[-_][a-z0-9]+)*")
_RANGE = re.compile(r"\d{1,3}-\d{1,3}(?:-?[a-z]+)?")
_SPACED_DIGITS = re.compile(r"(?<![\d.])\d{3,4}(?: \d{3,4}){2,}(?!\d)")
_DIGITS = r"\d+(?:,\d{3})*(?:\.\d+)?"
_NUMERALS = "[零一二两三四五六七八九十百千万]+"
_MONEY = r"元|块|美元|英镑|欧元|人民币|yuan|rmb|cny|usd|dollars?|pounds?|euros?|bucks"
_PERIOD = (
    r"个?(?:工作日|自然日|天|小时|星期|周|年)|个月"
    r"|(?:working |business |calendar )?(?:day|hour|week|month|year)"
)
_NUMBER = rf"({_DIGITS}|{_NUMERALS})"
_QUANTITY = re.compile(
    rf"(?:[¥$£€]|\b(?:rmb|cny|usd)) ?({_DIGITS})"
    rf"|(?:{_NUMBER} ?(?:-|–|~|到|至|to) ?)?{_NUMBER}[ -]?(?:{_MONEY}|{_PERIOD}|%|折)"
)
_ANY_NUMBER = re.compile(_NUMBER)
_SPELLED = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_DIGIT_OF = {numeral: value for value, numeral in enumerate("零一二三四五六七八九")} | {"两": 2}
_SCALE_OF = {"十": 10, "百": 100, "千": 1000}


def unfounded_fact(reply: str, evidence: str) -> str | None:
    """The first link, reference, amount or period of the reply that is not in the evidence."""
    reply, evidence = _plain(reply), _plain(evidence)
    if link := _first_missing(_links(reply), _links(evidence)):
        return link
    reply = _LINK.sub(" ", reply)
    if reference := _first_missing(_references(reply), _references(evidence)):
        return reference
    evidence = _without_references(_LINK.sub(" ", evidence))
    for quantity in _QUANTITY.finditer(_without_references(reply)):
        known = _numbers(evidence, _kind(quantity))
        # 一天 and 一块 are mostly figures of speech.
        if any(n and n != "一" and _value(n) not in known for n in quantity.groups()):
            return quantity[0]
    return None


def _kind(quantity: re.Match[str]) -> str:
    return "period" if re.search(_PERIOD, quantity[0]) else "amount"


def _numbers(evidence: str, kind: str) -> set[Decimal]:
    """All but those of the other kind: seven days are no ground for seven yuan."""
    evidence = _QUANTITY.sub(lambda quantity: quantity[0] if _kind(quantity) == kind else " ", evidence)
    spelled = {
        Decimal(value) for value, word in enumerate(_SPELLED, 1) if re.search(rf"\b{word}\b", evidence)
    }
    return spelled | {_value(number) for number in _ANY_NUMBER.findall(evidence)}


def _plain(text: str) -> str:
    """Markdown's marks would otherwise hide a number from the check and not from the reader."""
    text = re.sub(r"[*`\\]", "", normalize(text))
    return _SPACED_DIGITS.sub(lambda digits: digits[0].replace(" ", ""), text)


def _first_missing(wanted: list[str], known: list[str]) -> str | None:
    return next((each for each in wanted if each not in known), None)


def _links(text: str) -> list[str]:
    return [re.sub(r"^https?://", "", link).rstrip(".,;:!?/") for link in _LINK.findall(text)]


def _references(text: str) -> list[str]:
    def is_reference(token: str) -> bool:
        digits = sum(map(str.isdigit, token))
        labelled = token[0] == "#" or (token[0].isalpha() and "-" in token)
        return not _RANGE.fullmatch(token) and digits >= (3 if labelled else 6)

    return [token.lstrip("#") for token in _TOKEN.findall(text) if is_reference(token)]


def _without_references(text: str) -> str:
    """Only those with letters: six digits alone may be an amount."""
    return _TOKEN.sub(
        lambda token: " " if _references(token[0]) and not token[0].isdigit() else token[0], text
    )


def _value(number: str) -> Decimal:
    if number[0].isdigit():
        return Decimal(number.replace(",", ""))
    total = section = digit = 0
    for numeral in number:
        if numeral == "万":
            total, section, digit = (total + section + digit or 1) * 10_000, 0, 0
        elif numeral in _SCALE_OF:
            section, digit = section + (digit or 1) * _SCALE_OF[numeral], 0
        else:
            digit = _DIGIT_OF[numeral]
    return Decimal(total + section + digit)
