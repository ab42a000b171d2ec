"""Which columns of a table hold questions and answers, by their headers or else by what is in them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from huoji.files.tables import label
from huoji.knowledge_base.readers.questions import is_question

_ASIDE = re.compile(r"[(（\[【].*", re.DOTALL)
_ADVICE = re.compile(r"(必填|选填|選填|required|optional).*|\d+$")
# Tried in this order.
_ROLES = {
    role: re.compile(pattern)
    for role, pattern in {
        "marker": r"internal|(是否)?[内內]部|starts",
        "expires": r"expires|expiry(date)?|enddate|validuntil|(截止|失效|结束|到期|过期)(日期|时间)|有效期至",
        "enabled": r"enabled|active|published|(是否)?(启用|生效|发布)(状态)?",
        "note": r"status|notes?|remarks?|comments?|状态|备注|備註|.*[内內]部.*|internal.*",
        "category": r"category|topic|section|.{0,4}(分类|分類|类别|类目|类型)(名称)?",
        "wording": r"(similar|alternate|alternative|other|related)(questions?|phrasings?|wordings?)"
        r"|phrasings?|variations?|utterances?|trainingphrases?"
        r"|(相似|扩展|其他|同义)(问[题法]?|说法)(列表)?|问法",
        "answer": r"a|(faq|standard|suggested|canned|bot|our|english|chinese)?(answers?|reply|response)s?"
        r"(text|body|content|en|zh)?|答"
        r"|(?!是否).{0,5}(答案|回答|回复|答复|回覆|解答|话术|話術)(内容|模板|文本)?"
        r"|.{0,2}怎么(回|答|说)|分段内容",
        "question": r"q|faqs?|query|prompt"
        r"|(faq|standard|common|customers?|user|frequentlyasked|english|chinese)?"
        r"(questions?|asks?)(text|title|en|zh)?"
        r"|(?!是否).{0,6}(问题|問題|提问|疑问|常问|常問|咨询)(内容|描述|标题|名称)?"
        r"|(标准|客户|顾客|买家|用户)?[问問]法?",
        "title": r"(article)?title|subject|keywords?|trigger|shortcut|(分段|知识|知识点)?标题|知识点"
        r"|(触发)?关键[词字]|(咨询|使用)?场景|快捷(短语|编码|词)",
        "body": r"(article)?(body|content)|text|message|内容|正文",
    }.items()
}
_BETWEEN_WORDINGS = re.compile(r"\n|\|+|#{2,}|&&|[;；]")
_BETWEEN_QUESTIONS = re.compile(r"[/／|;；]|(?<=[?？])")


def role_of(header: str) -> str:
    name = _ADVICE.sub("", label(_ASIDE.sub("", header) or header))
    return next((role for role, pattern in _ROLES.items() if pattern.fullmatch(name)), "")


@dataclass(frozen=True)
class FaqColumns:
    roles: tuple[str, ...]
    has_header: bool = True

    @classmethod
    def of_header(cls, header: Sequence[str]) -> Self | None:
        roles = [role_of(name) if len(name) < 300 else "" for name in header]
        # Among many other columns, one named 内容 is as likely a gift box's contents as an answer.
        unknown = sum(bool(name) and not role for name, role in zip(header, roles, strict=True))
        if "answer" not in roles and "body" in roles and ("question" in roles or unknown < 2):
            roles[roles.index("body")] = "answer"
        asks = not {"question", "wording", "title"}.isdisjoint(roles)
        return cls(tuple(roles)) if asks and "answer" in roles else None

    @classmethod
    def of_table(cls, rows: Sequence[Sequence[str]]) -> Self | None:
        """`rows` begin with the header, if there is one."""
        if known := cls.of_header(rows[0]):
            return known
        width = max(map(len, rows))
        for column in range(width - 1):
            pairs = [row[column : column + 2] for row in rows if all(row[column : column + 2] or [""])]
            asked = [len(pair) == 2 and is_question(pair[0]) and not is_question(pair[1]) for pair in pairs]
            if sum(asked) <= len(asked) / 2:
                continue
            has_header = not any(map(is_question, rows[0]))
            roles = [role_of(name) if has_header else "" for name in rows[0]] + [""] * (width - len(rows[0]))
            roles[column : column + 2] = "question", "answer"
            # Questions down the side of a comparison have an answer in every column.
            return None if "" in roles[column + 2 :] else cls(tuple(roles), has_header)
        return None

    def columns(self, *roles: str) -> list[int]:
        return [column for column, role in enumerate(self.roles) if role in roles]

    def texts(self, cells: Sequence[str], role: str) -> list[str]:
        return [cell for cell, each in zip(cells, self.roles, strict=False) if each == role and cell]

    @property
    def sides(self) -> list[Self]:
        """One for each question and answer that a row holds, as it does in a sheet of two languages."""
        answers, questions = self.columns("answer"), self.columns("question")
        if len(answers) < 2 or len(answers) != len(questions):
            return [self]
        others = {*answers, *questions}
        return [
            type(self)(tuple("" if n in others - set(own) else role for n, role in enumerate(self.roles)))
            for own in zip(questions, answers, strict=True)
        ]

    def entries(self, cells: Sequence[str]) -> Iterator[tuple[list[str], str]]:
        """The questions and the answer on each side of a row. Either may be empty."""
        for side in self.sides:
            asked = [line for cell in side.texts(cells, "question") for line in cell.splitlines()]
            questions = [each for line in asked for each in (line, *_parts(line))]
            for cell in side.texts(cells, "wording") + ([] if asked else side.texts(cells, "title")):
                questions += _BETWEEN_WORDINGS.split(cell)
            yield list(filter(None, map(str.strip, questions))), next(iter(side.texts(cells, "answer")), "")


def _parts(line: str) -> list[str]:
    """Several questions typed in one line, as in 什么时候发货/几天发."""
    parts = list(filter(None, map(str.strip, _BETWEEN_QUESTIONS.split(line))))
    return parts if len(parts) > 1 and all(map(is_question, parts)) else []
