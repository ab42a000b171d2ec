"""The numbers and contact details in a message, found by their shape."""

import re
from dataclasses import dataclass

from huoji.shop.identity.service import Identity
from huoji.shop.orders.numbers import MAX_LENGTH, OrderNumbers
from huoji.text.masking import BANK_CARD, ID_CARD, PHONE, find_private, rewrite
from huoji.text.normalizing import simplify, words

_REFERENCE = re.compile(
    r"(?<![A-Z0-9])([TR])[- ]?((?:[B-DF-HJKMNP-TV-Z][B-DF-HJKMNP-TV-Z2-9]){4})(?![A-Z0-9])"
)
_NOT_NUMBERS = re.compile(
    r"HTTPS?://[!-~]+|[\w.+'-]+@[\w-]+(?:\.[\w-]+)+|(?<!\d)(?:19|20)\d\d[-/.]\d\d?[-/.]\d\d?(?!\d)"
    r"|(?<!\d)[48]00[- ]?\d{3}[- ]?\d{4}(?!\d)",  # a shop's hotline
    re.ASCII,
)
_IN_GROUPS = re.compile(r"(?:(?<![A-Z])[A-Z]{2} )?(?<![\d-])\d{3,4}(?: \d{3,4}){2,}(?: \d{1,2})?(?!\d)")
_TRACKING = re.compile(r"[A-Z0-9]{0,6}[A-Z]\d{8,18}[A-Z]{0,2}|\d{10,22}|1Z[A-Z0-9]{16}")
_NUMBER = re.compile(
    r"(?<![\w#¥$£€.])#?[A-Z_-]{0,8}\d[\w-]*+(?![年月日号元块件个克斤米寸室栋天]"
    r"|[.:/]\d|,\d{3}(?!\d)| ?(?:YUAN|RMB|USD|DOLLARS?|BUCKS))",
    re.ASCII,
)
_MEASURE = re.compile(r"\d+[A-Z]{1,3}")
_NAMES_DIGITS = re.compile(r"尾号|尾数|[后末][四4]位|手机|电话|\b(?:ENDING|ENDS|DIGITS?|PHONE|MOBILE|LAST)\b")
_AROUND_A_NUMBER = re.compile(
    r"找到|[订运]?单|编?号码?|快递|手机|电话|邮箱|尾[号数]"
    r"|[后末][四4]位|下单|预?留|收货人|这个|那个?|就|应该|好像|你好|您好"
    r"|[我的是为了啊吧呀哦嗯好和给您你亲发]"
    r"|\b(?:order|number|no|num|id|tracking|phone|mobile|cell"
    r"|e-?mail|address|last|four|digits?|ending|ends|in|with"
    r"|it'?s|it|is|are|my|the|and|here|found|got|ok|okay|sure|yes"
    r"|oh|sorry|hi|hello|thanks|pls|please|i|think|used|try)\b"
)
_HIDDEN = re.compile(f"{re.escape(BANK_CARD)}|{re.escape(ID_CARD)}")
_AS_AN_ORDER = re.compile(
    rf"^(?:where(?:'?s| is)|check|track|帮?我?查一?下?)? ?(?:my )?"
    rf"(?:order(?: number)?|订单号?)\W{{0,2}}(?:{_HIDDEN.pattern})",
    re.IGNORECASE,
)
_AROUND_A_CARD = re.compile(
    r"(?:银行|信用|储蓄|借记)?卡|身份证|证件|\b(?:bank|credit|debit|card|visa|identity)\b"
)


@dataclass(frozen=True)
class Entities:
    orders: tuple[str, ...]
    """Numbers with an order number's shape, or that the customer calls one."""
    plain: tuple[str, ...]
    """Other numbers, which only the conversation can explain: 1044 may be an order or a proof."""
    tracking: tuple[str, ...]
    """Those of either kind that could be a parcel's. A phone's or a card's never is."""
    references: tuple[str, ...]
    """Of tickets and refunds."""
    contact: str | None
    """An e-mail address, a phone number, or digits that the customer calls its end."""
    any_proof: str | None
    """What would be tried if a proof had been asked for."""
    rest: str

    @property
    def has_numbers(self) -> bool:
        return bool(self.orders or self.plain or self.references or self.contact)

    @property
    def is_bare(self) -> bool:
        """The message gives these and says nothing more."""
        return self.has_numbers and not words(_AROUND_A_NUMBER.sub(" ", self.rest.lower()))


def find_entities(text: str, numbers: OrderNumbers, identity: Identity) -> Entities:
    """The guard has hidden card and ID numbers, so one that still has their shape is a real order's."""
    upper = simplify(_HIDDEN.sub(" ", text)).upper()
    references = tuple(f"{kind}-{code}" for kind, code in _REFERENCE.findall(upper))
    upper = _REFERENCE.sub(" ", upper)
    masked = rewrite(upper, {each: PHONE for each in find_private(upper) if each.placeholder == PHONE})
    orders = tuple(number for number in numbers.find(upper) if number.lstrip("#") in masked)
    proof = identity.find_proof(upper)
    named = proof and ("@" in proof or (PHONE in masked if len(proof) > 4 else _NAMES_DIGITS.search(upper)))
    contact = proof if named else None

    rest = _NOT_NUMBERS.sub(" ", masked).replace(PHONE, " ")
    rest = numbers.without(_IN_GROUPS.sub(lambda groups: groups[0].replace(" ", ""), rest))
    rest = re.sub(rf"(?<!\d){contact}(?!\d)", " ", rest, count=1) if contact and contact.isdigit() else rest
    plain = tuple(found[:MAX_LENGTH] for found in _NUMBER.findall(rest) if _could_name_something(found))
    for number in plain:
        rest = rest.replace(number, " ", 1)
    tracking = tuple(number for number in (*orders, *plain) if _TRACKING.fullmatch(number))
    return Entities(orders, plain, tracking, references, contact, proof, rest)


def is_only_hidden_numbers(text: str) -> bool:
    """The message gave a card or ID number and says nothing more, or gave it as the order to look up."""
    if _AS_AN_ORDER.search(text.strip()):
        return True
    rest, hidden = _HIDDEN.subn(" ", text)
    return hidden > 0 and not words(
        _AROUND_A_NUMBER.sub(" ", _AROUND_A_CARD.sub(" ", simplify(rest).lower()))
    )


def digits_in(number: str) -> int:
    return sum(map(str.isdigit, number))


def _could_name_something(number: str) -> bool:
    return digits_in(number) >= 3 and not _MEASURE.fullmatch(number)
