"""What customers plainly say about themselves. It errs towards noting nothing."""

import re

from huoji.agents.memory.profile import Kind
from huoji.text.normalizing import simplify

_CLAUSE = re.compile(r"([^,;!?。、\n]+?)(?:([,;!?。、\n]|\.(?!\d))|$)")
_TITLE = r"\b(?:Mr|Mrs|Ms|Dr)"
_QUESTION = re.compile(
    r"什么|啥|哪|谁|几|怎么|是不是|[吗么呢]$|^(?:what|which|do|did|how|if)\b", re.IGNORECASE
)
_OPENING = r"^(?:(?:你好|您好|对了|另外|还有|以后|记住|请|hi|hello|btw|and|also|please|just|you can) ?)*"
_PATTERNS: tuple[tuple[Kind, str], ...] = (
    # 我叫你退款 and 叫我等三天 are not names.
    (
        "name",
        r"(?:我叫|我的名字[是叫]|你?(?:可以|就)?(?:叫|称呼)我)(?![你您他她了的不过去来等把给先再很太好真挺怎如]|快递|客服|外卖)"
        r"(?P<it>[\u4e00-\u9fff]{2,4}?|[a-z]{2,20})(?:就好|就行|好了|吧|哦|呀)?$",
    ),
    (
        "name",
        r"(?:my name is|my name's|call me) "
        r"(?!(?:back|at|on|in|when|if|now|later|to|today|tonight|tomorrow|asap|please|not|wrong|missing|mis\w+ed|right|as|an?"
        r"|after|before|about|again|soon|any\w*|this|next|\w+day|\w+ly|spel\w+|incorrect)\b)"
        r"(?P<it>[a-z'-]{2,20}(?: (?!and\b|please\b)[a-z'-]{2,20})?)(?: and .*| please)?$",
    ),
    ("membership", r"我是(?:你们|咱们)?[家店]?的?(?P<it>\w{0,6}会员|vip\d?)"),
    ("membership", r"i(?: am|'m) an? (?P<it>\w+ member)\b"),
    (
        "preference",
        r"(?P<it>我(?:个人|平时|一直)?(?:比较|更|最|很|不|只)?(?:喜欢|偏好|偏爱|习惯|常用)(?![你您这那了]).{2,30}"
        r"|我对.{1,12}过敏|我(?:平时|一般)穿.{1,10}码)",
    ),
    ("preference", r"(?P<it>i (?:always |usually |really )?prefer .{3,60}|i(?: am|'m) allergic to .{3,40})"),
)
_COMPILED = [(kind, re.compile(_OPENING + pattern, re.IGNORECASE)) for kind, pattern in _PATTERNS]
_WORTH_A_LOOK = re.compile(r"我|\b(?:i|my|me)\b", re.IGNORECASE)


def self_descriptions(text: str) -> list[tuple[Kind, str]]:
    if not _WORTH_A_LOOK.search(text):
        return []
    clauses = _CLAUSE.findall(re.sub(rf"({_TITLE})\.", r"\1", simplify(text[:500])))
    statements = [
        words.strip() for words, end in clauses if end != "?" and not _QUESTION.search(words.strip())
    ]
    return [
        (kind, found["it"])
        for statement in statements
        for kind, pattern in _COMPILED
        if (found := pattern.match(statement))
    ]
