"""A shop's answers to the standard questions: for the turn to recognise, and for the owner to set."""

import asyncio
from collections import Counter
from dataclasses import dataclass

from huoji.knowledge_base.corpus import Corpus, written_for
from huoji.knowledge_base.editor import Editor
from huoji.knowledge_base.entries import mostly_chinese
from huoji.knowledge_base.extract import extract
from huoji.knowledge_base.findings import Hit
from huoji.knowledge_base.lexicon import Lexicon
from huoji.knowledge_base.repository.pins import Pin, PinRepository
from huoji.knowledge_base.repository.questions import QuestionRepository
from huoji.knowledge_base.search import Search, hit_of
from huoji.knowledge_base.standard.library import StandardQuestion, questions
from huoji.knowledge_base.standard.linking import subjects_of
from huoji.knowledge_base.standard.recogniser import Recognition

COUNTED = 2000


@dataclass(frozen=True)
class StandardAnswer:
    question: StandardQuestion
    replies: tuple[tuple[Hit, str], ...]
    """Each source and what is quoted from it: any notices, then the answer. Empty for "I don't know"."""
    set_by_owner: bool
    asked: int
    """How often it is among the latest questions that went unanswered or got a thumbs-down."""


class StandardAnswers:
    def __init__(
        self,
        corpus: Corpus,
        editor: Editor,
        lexicon: Lexicon,
        search: Search,
        pins: PinRepository,
        open_questions: QuestionRepository,
    ) -> None:
        self._corpus = corpus
        self._editor = editor
        self._lexicon = lexicon
        self._search = search
        self._pins = pins
        self._open_questions = open_questions

    def recognise(self, text: str) -> Recognition:
        return self._search.recognise(text)

    def suggest(self, notice: str) -> list[str]:
        """The standard questions that a notice's text seems to affect."""
        return subjects_of(notice)

    async def overview(self, language: str) -> list[StandardAnswer]:
        """Every question as a customer in that language finds it; the unanswered and most asked first."""
        texts = [each.text for each in await self._open_questions.latest(COUNTED)]
        readings = await asyncio.to_thread(lambda: [self.recognise(text) for text in texts])
        asked = Counter(each.question for each in readings if each.sure)
        rows = []
        for name, question in questions().items():
            found = await self._search.find(question.title[language], "", [False], 1, asks=name)
            notices = sum(hit.notice for hit in found.hits)
            hits = found.hits[: notices + found.settled] if found.answerable else ()
            replies = tuple((hit, extract(self._lexicon, question.title[language], hit)) for hit in hits)
            rows.append(StandardAnswer(question, replies, name in self._corpus.pins, asked[name]))
            await asyncio.sleep(0)
        return sorted(rows, key=lambda row: (bool(row.replies), -row.asked))

    def passages(self) -> list[Hit]:
        """All that a question can be pointed at."""
        today = self._search.today()
        return [
            hit_of(entry)
            for entry in self._corpus.entries.values()
            if not entry.source.internal and not entry.source.is_notice and entry.source.applies_on(today)
        ]

    async def write(self, question: str, answer: str) -> str:
        """Make a text the answer, as an FAQ entry in its language. Returns the entry's document."""
        title = _known(question).title["zh" if mostly_chinese(answer) else "en"]
        name = await self._editor.add_faq(title, answer, ())
        await self._corpus.refresh()
        entry = next(each for each in self._corpus.entries.values() if each.source.name == name)
        await self._pins.set(question, Pin.to(entry))
        await self._corpus.refresh()
        return name

    async def pin(self, question: str, hit_id: str | None) -> None:
        """Make a public passage the answer; with None, have the bot say that it does not know."""
        _known(question)
        pin = Pin(None, "", "")
        if hit_id is not None:
            if not any(hit.id == hit_id for hit in self.passages()):
                raise ValueError("That passage has changed, or is not shown to customers.")
            pin = Pin.to(self._corpus.entries[int(hit_id, 16)])
        await self._pins.set(question, pin)
        await self._discard_written(question, keep=pin.document)

    async def unpin(self, question: str) -> None:
        """Let the documents decide again."""
        await self._pins.remove(_known(question).id)
        await self._discard_written(question, keep=None)

    async def _discard_written(self, question: str, keep: str | None) -> None:
        for entry in written_for(question, self._corpus.entries.values()):
            if entry.source.name != keep:
                await self._editor.delete(entry.source.name)
        await self._corpus.refresh()


def _known(question: str) -> StandardQuestion:
    if question not in questions():
        raise ValueError(f"There is no standard question {question!r}.")
    return questions()[question]
