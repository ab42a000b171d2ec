"""Yes, no and a choice's number. Money hangs on these, so they are spelled out and not learned."""

import re

from huoji.text.normalizing import normalize

LONGEST_ANSWER = 40

_SOFTLY = r"(?:(?:嗯|好[的吧]?|是|对的?|行吧?|可以|没问题|那就?|我|ok|okay|sure|i) ?)*"
_FIRMLY = r"(?:(?:确[认定]|是的|yes|yeah|yep|yup|confirm(?:ed)?) ?)+"
_GLADLY = r"(?:[吧了哈啊] ?|(?:please|pls|go ahead|do it|that'?s right) ?)*"
_ACTS = {
    "refund": r"退[款货]?|(?:cancel|refund|return)(?: it| them| that)?",
    "exchange": r"换货?|(?:exchange|swap)(?: it| them| that)?",
}
"""By flow. "Yes, cancel it" agrees to a refund, and would be a no to an exchange."""
_NO = re.compile(
    r"(?:(?:好[吧的] ?|行吧 ?|哦 ?|嗯 ?|那就?|我|先|还是|暂时?)*"
    r"(?:取消(?:退款)?|否|算|不(?:要|用|需要|想?退款?|确认)?)[了吧啦]* ?"
    r"|(?:no|nope|cancel|never mind|don't|keep it|not now) ?)+(?:谢谢|thanks|thank you)?"
)
_NEVER_MIND = re.compile(r"算了|取消|never mind|cancel")
_GO_AHEAD = re.compile(
    r"(?:好的? ?|那|那就|嗯 ?)?(?:要|需要|(?:麻烦|请)?(?:[帮给]我)?(?:办理?"
    r"|[开改换退弄]|申请)(?:一?[下个张])?)[的吧啊]?"
    r"|(?:yes|yeah|yep)(?: please)?|(?:(?:yes|ok|okay) )?(?:please do"
    r"|go ahead|do (?:it|that)|let's do (?:it|that))(?: please)?"
)
_WAIT = re.compile(
    r"(?:等[等一下]+|先?别|慢着|点错了|按错了|wait|hold on|stop|oops|undo|no|don't|hang on|actually| )+"
)
_AGREEMENT = re.compile(
    r"(?:(?:[好要是对][的啊吧]?|行|可以|需要|嗯|ok|okay|sure|please|yeah|yep|y|alright|go ahead) ?){1,3}"
)
_BEGINS_LIKE_YES = re.compile(r"确认|确定|好的|是的|嗯|(?:yes|yeah|confirm|ok|okay|sure)\b")
_NUMBER = re.compile(
    r"(?:选第?|第|(?:the|number|option) )?(\w+?)(?:(?<=\d)(?:st|nd|rd|th))?"
    r"(?:[个项笔单]|个订单| one| order)?(?:吧| please)?"
)
_COUNTED = ("123456789", "一二三四五六七八九", ("first", "second", "third", "fourth", "fifth"))


def _bare(text: str) -> str:
    """Without the punctuation that adds nothing. A question mark stays: 确认？ is a question."""
    return " ".join(re.sub(r"[.,!~。、\"“”「」]", " ", normalize(text)).split())


def _without_thanks(text: str) -> str:
    return re.sub(r" ?(?:谢谢|thanks|thank you)$", "", _bare(text))


def is_yes(text: str, flow: str = "refund") -> bool:
    plain = f"{_SOFTLY}{_FIRMLY}{_GLADLY}(?:(?:{_ACTS.get(flow, '')}) ?{_GLADLY})?"
    return len(text) <= LONGEST_ANSWER and bool(re.fullmatch(plain, _without_thanks(text)))


def says_do_it(text: str, flow: str) -> bool:
    """嗯，退吧 leaves little doubt, but is not the yes that was asked for."""
    return flow in _ACTS and bool(
        re.fullmatch(f"{_SOFTLY}(?:{_ACTS[flow]}) ?{_GLADLY}", _without_thanks(text))
    )


def opens_with_no(text: str) -> bool:
    opening = re.split(r"[,.;!。]|(?<![!-~]) ", normalize(text))[0]
    return bool(_NO.fullmatch(opening) or _WAIT.fullmatch(opening.replace("dont", "don't")))


def is_no(text: str) -> bool:
    return len(text) <= LONGEST_ANSWER and bool(_NO.fullmatch(_bare(text)))


def is_never_mind(text: str) -> bool:
    """A no to the request itself, and not only to the question about it."""
    return is_no(text) and bool(_NEVER_MIND.search(_bare(text)))


def says_wait(text: str) -> bool:
    return len(text) <= LONGEST_ANSWER and bool(_WAIT.fullmatch(_bare(text)))


def says_go_ahead(text: str) -> bool:
    """Enough to take up a suggestion, where 好的 may only mean "I see"."""
    return bool(_GO_AHEAD.fullmatch(_without_thanks(text)))


def agrees(text: str) -> bool:
    """Enough to accept an offer, and never enough for a refund."""
    return is_yes(text) or bool(_AGREEMENT.fullmatch(_without_thanks(text)))


def resembles_yes(text: str) -> bool:
    return agrees(text) or bool(_BEGINS_LIKE_YES.match(_bare(text)))


def same_words(text: str, label: str) -> bool:
    return _bare(text) == _bare(label)


def chosen_number(text: str) -> int | None:
    if not (match := _NUMBER.fullmatch(_bare(text))):
        return None
    return next((list(names).index(match[1]) + 1 for names in _COUNTED if match[1] in list(names)), None)
