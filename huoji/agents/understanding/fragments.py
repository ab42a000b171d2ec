"""People type one thought as several messages: 你好 / 那个阔腿裤 / 黑色的 / L还有吗."""

import re
from collections.abc import Sequence

from huoji.agents.understanding import cues, short_answers
from huoji.agents.understanding.clauses import is_question
from huoji.text.normalizing import normalize, words

LONGEST_FRAGMENT = 4
_OPENER = re.compile(
    r"(?:你好|您好|亲+|哈[喽啰]|嗨|在[吗么嘛不]在?|有人[吗么]|老板|店家|客服|请问|想?问一?下|咨询一?下|那个|对了|还有|就是|不好意思|[啊呀哈]"
    r"|hi+|hello|hey|there|good (?:morning|afternoon|evening)|quick question|excuse me|so|um+|also|\W)+"
)
_COMPLETE = re.compile(
    r"[了啦吧!。.]$|谢|再见|拜拜|[退换催查改补]|发[货票]|投诉|\d{3}|@"
    r"|\b(?:thanks?|thx|bye|cancel|refund|return|exchange|track|status|invoice|help|want|need|please|pls)\b"
)


def is_opener(text: str) -> bool:
    return bool(_OPENER.fullmatch(normalize(text))) and any(map(str.isalpha, text))


def is_fragment(text: str) -> bool:
    """A greeting, or a few words that neither ask nor request anything."""
    if is_opener(text):
        return True
    stands_alone = is_question(text) or short_answers.agrees(text) or cues.asks_for_person(text)
    return 0 < len(words(text)) <= LONGEST_FRAGMENT and not (
        stands_alone or _COMPLETE.search(normalize(text))
    )


def joined(texts: Sequence[str]) -> list[str]:
    """Each fragment with the words that complete it. An opener before them says nothing, and goes."""
    thoughts, pending = [], []
    for text in [text for text in texts if not is_opener(text)] or texts[-1:]:
        pending.append(text)
        if not is_fragment(text):
            thoughts.append(" ".join(pending))
            pending = []
    return [*thoughts, " ".join(pending)] if pending else thoughts
