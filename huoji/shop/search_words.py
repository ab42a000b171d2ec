"""What staff type into a search box, as the words that must all be found."""

import re
import unicodedata
from dataclasses import dataclass

import phonenumbers

from huoji.shop.phones import real_phone

MOST_WORDS = 8
_WORD = re.compile(r"(?<!\S)(?P<phone>[+(]{0,2}\d[\d ().-]{5,22}\d)(?!\S)|\S+")


@dataclass(frozen=True)
class SearchWord:
    text: str
    phone: str = ""
    """Where it could be a phone number, spaces and all: the digits that every spelling of it has."""


def search_words(query: str) -> list[SearchWord]:
    found = _WORD.finditer(unicodedata.normalize("NFKC", query))
    return [SearchWord(each[0], _national_digits(each["phone"] or "")) for each in found][:MOST_WORDS]


def _national_digits(text: str) -> str:
    number = real_phone(text)
    if not number.startswith("+"):
        return number.removeprefix("0")
    try:
        return str(phonenumbers.parse(number).national_number)
    except phonenumbers.NumberParseException:
        return number[1:]
