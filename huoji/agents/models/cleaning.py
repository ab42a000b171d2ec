"""Takes out of a model's text what was never meant for a reader, and rejects text that is broken."""

import re
from collections import Counter

_THOUGHT = (
    r"(?:\w+:)?(?:think(?:ing)?|thoughts?|reason(?:ing)?|reflection|analysis|scratch_?pad|思考)(?:_\w+)?"
)
_OPENS = (
    rf"<{_THOUGHT}(?: [^<>]*)?>|◁think▷|\[think\]|<\|(?:begin_of_thought|start_thinking|think)\|>|<\|channel>"
)
_CLOSES = rf"</{_THOUGHT}>|◁/think▷|\[/think\]|<\|(?:end_of_thought|end_thinking|/think)\|>|<channel\|>"
# A token cap can cut the answer before the tag closes.
_REASONING = re.compile(rf"(?:{_OPENS}).*?(?:{_CLOSES}|\Z)|```{_THOUGHT}\n.*?(?:```|\Z)", re.I | re.S)
# Some chat templates open the tag themselves; others mark only where the answer begins.
_BEFORE_THE_ANSWER = re.compile(
    rf"\A.*(?:{_CLOSES}|<\|channel\|>final<\|message\|>|assistantfinal"
    r"|\n\W*(?:final answer|最终回[答复]|最终答案)\W*?[:：]\**)",
    re.I | re.S,
)
_ONLY_REASONING = re.compile(
    r"\A\W*(?:thought|thinking(?: process)?|reasoning|思考(?:过程)?)\W*?[:：]|<\|channel\|>analysis"
    r"|\A(?:\w+, )?the (?:user|customer) (?:is ask|asks|asked|wants|said|says)"
    r"|\A(?:.{1,3}，)?(?:用户|顾客|客户)(?:在?问|询问|想|说)",
    re.I,
)
_TOOL_CALL = re.compile(
    r"[<\[][|｜/]*(?:\w+[:|｜])?(?:tool[_▁ ]?(?:calls?|use|code|response|result)"
    r"|function(?:_calls?|call)?\b|invoke\b|python_tag)"
    r"|```tool|✿function✿|\bto=functions\.|\bfunctions\.\w+[:(]|^action(?: input)?: ?(?:\w+_\w+|\{)"
    r"|[\"'](?:name|tool|function|action)[\"']\s*:\s*[\"'][\w.-]+[\"']\s*,\s*[\"'](?:arg|param|\w*input)"
    r"|[\"'](?:tool_calls|function_call)[\"']\s*:"
    r"|(?<![a-z/])[a-z]+(?:_[a-z]+)+\s?(?:\((?:\w+ ?[=:]|[{\"')])|\{[\"}])",
    re.I | re.M,
)
# What follows the end of a turn is the model writing the customer's next message.
_END_OF_TURN = re.compile(
    r"<[|｜](?:im_end|eot_id|endoftext|end|return|user|end▁of▁sentence)[|｜]>|<end_of_turn>|<turn\|>|</s>",
    re.I,
)
_CONTROL = re.compile(
    r"<\|im_start\|>\w*|<\|start_header_id\|>\w*|<start_of_turn>\w*|<[|｜][^<>\s]{1,40}>|<[^<>\s]{1,40}[|｜]>"
    r"|</?(?:s|bos|eos|pad|unk|unused\d+|answer|response|output|reply|final(?:_answer)?)>|\[/?INST\]|<</?SYS>>"
    r"|/no_think\b|[\x00-\x08\x0b-\x1f\x7f]",
    re.I,
)
# The staff assistant asks for SQL, whose functions look like tool calls. It has a guard of its own.
_QUERY = re.compile(r"(?i:```sql)|(?:```\s*)?(?:SELECT\s|WITH\s+(?:RECURSIVE\s+)?\w+\W+(?:\w+\W+){0,9}?AS\b)")
_SURROGATE = re.compile("[\ud800-\udfff]")
_LOOP = re.compile(
    r"(?P<unit>[^\d\s|*=_.·…—–-].{0,11}?)(?P=unit){9}|(?P<phrase>\D.{5,80}?)(?P=phrase){3}", re.S
)
_SENTENCE_END = re.compile(r"[。！？!?\n]|\. ")
_WINDOW, _FEWEST_WINDOWS, _LEAST_VARIETY = 12, 150, 0.35


class BrokenText(ValueError):
    """The text cannot be shown to anybody. The message says why."""


def clean(text: str) -> str:
    """The answer without reasoning and control tokens. Raises `BrokenText` if the rest is no answer."""
    if has_lone_surrogate(text):
        raise BrokenText("text that is not valid Unicode")
    text = _BEFORE_THE_ANSWER.sub("", _REASONING.sub("", text)).strip()
    if _QUERY.match(text):
        return text
    if _TOOL_CALL.search(text):
        raise BrokenText("a tool call written as text")
    if _ONLY_REASONING.search(text):
        raise BrokenText("reasoning in place of an answer")
    text = _CONTROL.sub("", _END_OF_TURN.split(text, maxsplit=1)[0]).strip()
    if _is_degenerate(text):
        raise BrokenText("an answer that repeats itself")
    return text


def has_lone_surrogate(text: str) -> bool:
    """Half an emoji, which JSON can carry and no database can store."""
    return bool(_SURROGATE.search(text))


def _is_degenerate(text: str) -> bool:
    plain = re.sub(r"[\s|:-]+", " ", text)  # The rules of a table repeat by design.
    sentences = Counter(
        each.strip(" .") for each in _SENTENCE_END.split(text) if len(re.findall(r"\w", each)) > 5
    )
    if _LOOP.search(plain + " ") or max(sentences.values(), default=0) >= 3:
        return True
    letters = re.sub(r"[\W\d]", "", text)  # A loop may number its rounds.
    windows = [letters[start : start + _WINDOW] for start in range(len(letters) - _WINDOW)]
    return len(windows) >= _FEWEST_WINDOWS and len(set(windows)) < _LEAST_VARIETY * len(windows)
