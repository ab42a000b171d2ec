"""Yes, no and a choice's number. Money hangs on these, so they are exact lists and nothing learned."""

import re

from huoji.knowledge_base.text import normalize

_YES = {"确认", "确定", "确认退款", "yes", "confirm", "yes confirm", "yes please", "confirm refund"}
_NO = {
    *("取消", "否", "不", "不要", "不用", "不了", "不用了", "不要了", "不需要", "算了", "不退", "不退了"),
    *("先不退", "先不退了", "暂不退款", "不确认", "取消退款"),
    *("no", "nope", "no thanks", "no thank you", "cancel", "never mind", "don't", "keep it"),
}
_AGREEMENT = {
    *(
        "好",
        "好的",
        "好啊",
        "好吧",
        "行",
        "可以",
        "要",
        "要的",
        "需要",
        "是",
        "是的",
        "对",
        "对的",
        "嗯",
        "嗯嗯",
    ),
    *("ok", "okay", "sure", "please", "yeah", "yep", "y", "alright", "go ahead"),
}
_BEGINS_LIKE_YES = re.compile(r"确认|确定|好的|是的|嗯|(?:yes|yeah|confirm|ok|okay|sure)\b")
_NUMBER = re.compile(r"(?:第|选)?([1-9一二三四五六七八九])(?:个|项)?")
_QUESTION = re.compile(
    r"\?|[吗呢么]$|怎么|什么|多久|多少|哪里|哪儿|几天|^(?:what|how|when|where|why|which|can|do|does|is|are)\b"
)


def _bare(text: str) -> str:
    """Without the punctuation that adds nothing. A question mark stays: 确认？ is a question."""
    return " ".join(re.sub(r"[.,!~。、\"“”「」]", " ", normalize(text)).split())


def is_yes(text: str) -> bool:
    return _bare(text) in _YES


def is_no(text: str) -> bool:
    return _bare(text) in _NO


def agrees(text: str) -> bool:
    """Enough to accept the offer of a person, and never enough for a refund."""
    return _bare(text) in _YES | _AGREEMENT


def resembles_yes(text: str) -> bool:
    return agrees(text) or bool(_BEGINS_LIKE_YES.match(_bare(text)))


def is_question(text: str) -> bool:
    return bool(_QUESTION.search(_bare(text)))


def same_words(text: str, label: str) -> bool:
    return _bare(text) == _bare(label)


def chosen_number(text: str) -> int | None:
    if not (match := _NUMBER.fullmatch(_bare(text))):
        return None
    return int(match[1]) if match[1].isdigit() else "一二三四五六七八九".index(match[1]) + 1
