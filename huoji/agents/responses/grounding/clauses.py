"""Cuts Chinese or English text into clauses, and tells whether each asserts, asks, denies or supposes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from huoji.agents.responses.grounding.quantities import Quantity, find_quantities
from huoji.agents.responses.grounding.terms import terms
from huoji.text.normalizing import normalize

_MARKUP = re.compile(r"[*`\\]|__|~~|^\s*(?:#+|>|[-•]|\d{1,2}[.)、](?!\d))\s*(?=\D)", re.M)
_CONTRACTIONS = {"n't": " not", "'ve": " have", "'ll": " will", "'m": " am", "'re": " are", "'d": " would"}
_CONTRACTED = re.compile(r"\b(?:can't|cannot|won't)|(?<=[a-z])(?:n't|'ve|'ll|'m|'re|'d)\b")
_SENTENCE = re.compile(
    r".+?(?:[。!;\n]+|\?+(?![a-z0-9]+=)|(?<![ap]\.m)(?!(?<=\bno)\. ?#?\d)\.+(?= |$)|~(?! ?\d)|[☀-➿🌀-🫿]|$)"
)
_BREAK = re.compile(
    r"(?<!\d),|,(?!\d{3}(?!\d))|[()]|—+| [-–] (?!\d)|(?<=[\u4e00-\u9fff]) (?=[\u4e00-\u9fff])|(?=但是?"
    r"|不过|所以)"
    r"| (?=but |so |while |whereas |because |although )"
)
_AND = re.compile(
    r" and (?=(?:i|we|it|you|they|there)\b|(?:[^ ,]+ ){1,5}(?:is|are|has|have|will|costs?|takes?|gets?)\b)"
)
# Words that look like a denial and are none: idioms, and kinds of goods such as 未拆封的.
_SOOTHING = re.compile(
    r"未\w{2}(?:的|订单|商品)(?=.)|没(?!有)\w{2}的(?=\w{2})|"
    r"不(?:过|错|仅|但|少|同|锈|好意思|客气|[用要必]担心|超过|[低少高晚]于|论|管|然|久|断|便|适(?!合|用))"
    r"|没(?:问题|错|关系)|别(?:担心|着急)"
    r"|无(?:理由|线|论|门槛|条件|忧|损)|未来|非常|除非|(.)[不没]\1|\bno (?:problem|worries|more than"
    r"|later than|matter)"
    r"|\bnot (?:only|to worry)|\bdo not (?:worry|hesitate)|\bno\. ?\d"
)
_NEGATION = re.compile(
    r"[不没无未勿]|禁止|除外|并非|\b(?:not|no|never|unable|neither|nor|none|nothing|except|exclud\w+"
    r"|ineligible"
    r"|unavailable|unsuitable|unsupported|final sale)\b|\bnon-?(?=re)"
)
_CONDITION = re.compile(
    r"如果|如[需有遇您你因未在]|若|假如|要是|一旦|的话|是否|(?<![稍随然最售])[之以]?后(?![天台续面])"
    r"|只要(?! ?¥| ?[\d.]+[元块])"  # Before a price it means "only".
    r"|(?<![小暂及同随准按届到])时(?![间候效])"
    r"|\b(?:if|once|when(?:ever)?|after|until|unless|whether|as soon as|as long as|provided|in case"
    r"|should you)\b"
)
_INTERROGATIVE = re.compile(
    r"^(?:请问|[您你]?(?:需要|是否|要不要|想)|要我|(?:would|do|does|did|shall|should|can|could|may|is|are"
    r"|want|which|what)\b)"
)
_TAG = re.compile(
    r"[, ](?:[您你]看.{0,5}|好吗|可以吗|行吗|好不好|好么|ok(?:ay)?|is that \w+|alright|all right)\?$"
)
_HEARSAY = re.compile(
    r"[您你](?:刚才|之前|所)?(?:说|提到|提供|发来|给的|描述|反馈|问)"
    r"|\byou (?:have )?(?:mention|said|say|gave|sent|quot|provid|describ|saw|told|asked|were told)"
)


@lru_cache(1024)
def plain(text: str) -> str:
    """Lower case, with no contractions and no Markdown, which could hide a word from the check alone."""

    def spelled_out(found: re.Match[str]) -> str:
        return _CONTRACTIONS.get(found[0]) or ("will not" if found[0] == "won't" else "can not")

    lines = (normalize(line) for line in _MARKUP.sub("", text).splitlines())
    return _CONTRACTED.sub(spelled_out, "\n".join(filter(None, lines)))


def denies(text: str) -> bool:
    return bool(_NEGATION.search(_SOOTHING.sub(" ", text)))


def supposes(text: str) -> bool:
    return bool(_CONDITION.search(text))


@dataclass(frozen=True)
class Clause:
    text: str
    before: str
    """The sentence up to this clause."""
    sentence: str
    is_last: bool

    @cached_property
    def asks(self) -> bool:
        ends_asking = self.sentence.endswith("?") or bool(re.search("[吗么呢][。~]?$", self.sentence))
        return ends_asking and (self.is_last or bool(_INTERROGATIVE.search(self.sentence)))

    @property
    def offers(self) -> bool:
        """It may take the customer's yes."""
        return self.asks or bool(_TAG.search(self.sentence))

    @cached_property
    def negated(self) -> bool:
        return denies(self.text)

    @cached_property
    def is_condition(self) -> bool:
        if not (found := _CONDITION.search(self.text)):
            return False
        follows_its_clause = found[0][-1] in "后时话"
        return found.end() >= len(self.text) - 1 if follows_its_clause else found.start() <= 4

    @property
    def is_hearsay(self) -> bool:
        return bool(_HEARSAY.search(self.text))

    @property
    def affirms(self) -> bool:
        return not (self.asks or self.negated or self.is_condition or self.is_hearsay)

    @cached_property
    def terms(self) -> frozenset[str]:
        return terms(self.text)

    @cached_property
    def quantities(self) -> list[Quantity]:
        return find_quantities(self.text)


def _split(sentence: str) -> Iterator[str]:
    for piece in _BREAK.split(sentence):
        start = 0
        for joint in _AND.finditer(piece):
            left = piece[start : joint.start()]
            if len(left.split()) > 2 or re.search(r"\d", left):  # not "socks and underwear are"
                yield left
                start = joint.end()
        yield piece[start:]


def clauses(text: str) -> list[Clause]:
    found = []
    for sentence in map(str.strip, _SENTENCE.findall(plain(text))):
        parts = [part for each in _split(sentence) if re.search(r"\w", part := each.strip(" 。.!?~;"))]
        for number, part in enumerate(parts):
            found.append(Clause(part, ", ".join(parts[:number]), sentence, number == len(parts) - 1))
    return found
