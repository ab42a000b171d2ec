"""Tells what a customer wants from the greetings, thanks and calls for a person around it."""

import re

from huoji.agents.responses.wording import WORDING
from huoji.agents.understanding import cues, fragments, short_answers
from huoji.messages import typed_command
from huoji.text.normalizing import normalize

_FIXED = {
    normalize(text)
    for entries in WORDING.entries.values()
    for key, text in entries.items()
    if key.startswith(("button.", "transcript."))
}
_COURTESY = re.compile(
    r"(?:[好是]的?|嗯|哦|行|收到|明白|知道|没问题|没事|可以|解决|辛苦|麻烦|非常|十分|太|[多感]?谢|再见|拜|[你您亲那了啦啊呀哈]"
    r"|\b(?:ok(?:ay)?|great|perfect|thanks?|thx|ty|you|so|very|much|many|a lot|cheers|got it|(?:good)?bye"
    r"|that'?s all|for (?:your|the) help)\b|\W)+"
)
_NUMBERS = re.compile(r"(?<![!-~])[!-~]*?[\d@][!-~]*", re.ASCII)
_FILLER = re.compile(
    r"人工|客服|服务|真人|你们|你好|您好|麻烦|赶紧|马上|可以|一下|尾号|手机号?|电话|订单号?|[我你您请帮给要想能转找的是快点吗呢吧啊呀]"
    r"|\b(?:i|i'd|me|my|you|a|an|the|to|is|it's|can|could|may|would|like|want|need|let|just|please|pls|now|hi"
    r"|hello|order|phone|number|human|person|agent|being)\b|[\W_]"
)


def is_courtesy(text: str) -> bool:
    """Thanks or a goodbye, which needs no answer."""
    return len(text) <= 60 and "?" not in normalize(text) and bool(_COURTESY.fullmatch(normalize(text)))


def has_substance(text: str) -> bool:
    """Whether the line says anything of what the matter is."""
    plain = normalize(typed_command(text)[1][:300])
    if plain in _FIXED or is_courtesy(plain) or fragments.is_opener(plain):
        return False
    if short_answers.agrees(plain) or short_answers.is_no(plain):
        return False
    return len(_FILLER.sub("", _NUMBERS.sub(" ", cues.without("person", plain)))) > 1
