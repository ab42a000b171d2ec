"""Answers that the owner wrote in the console. They win for their questions and any rewording of them."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from typing import NamedTuple

from huoji.knowledge_base.corpus import Corpus
from huoji.knowledge_base.editor import Editor, is_own_entry
from huoji.knowledge_base.encoders import Encoder, EncoderUnavailable, Vectors
from huoji.knowledge_base.entries import Entry, mostly_chinese
from huoji.knowledge_base.findings import Findings, Hit
from huoji.knowledge_base.lexicon import Lexicon
from huoji.knowledge_base.rewordings import Wording, rewording_margin
from huoji.knowledge_base.search import hit_of
from huoji.knowledge_base.standard.answers import StandardAnswers
from huoji.knowledge_base.standard.library import StandardQuestion
from huoji.knowledge_base.standard.library import questions as standard_questions

LONGEST_MESSAGE = 500


class StandardMatch(NamedTuple):
    question: StandardQuestion
    is_general: bool
    """The words ask nothing more particular, so that their answer should serve all who ask it."""


class Corrections:
    def __init__(
        self,
        corpus: Corpus,
        editor: Editor,
        lexicon: Lexicon,
        encoder: Encoder | None,
        standard: StandardAnswers,
        today: Callable[[], date],
    ) -> None:
        self._corpus = corpus
        self._editor = editor
        self._lexicon = lexicon
        self._encoder = encoder
        self._standard = standard
        self._today = today
        self._made_from: Mapping[int, Entry] = {}
        self._wordings: dict[Entry, list[Wording]] = {}

    async def add(
        self, questions: Sequence[str], answer: str, expires: date | None = None, standard: str = ""
    ) -> str:
        """Returns its document's name. An earlier correction of one of the questions gives way to it.

        `standard` is the id of a standard question that it answers too, however that is asked.
        """
        keys = {Wording.of(question, self._lexicon).key for question in questions}
        earlier = [entry.source.name for entry, own in self._corrections().items() if own[0].key in keys]
        name = await self._editor.add_faq(questions[0], answer, questions[1:], expires)
        for superseded in set(earlier) - {name}:
            await self._editor.delete(superseded)
        await self._corpus.refresh()
        if standard in standard_questions():
            for hit in [hit for hit in self._standard.passages() if hit.source == name][:1]:
                await self._standard.pin(standard, hit.id)
        return name

    def standard_question(self, text: str) -> StandardMatch | None:
        wording = Wording.of(text, self._lexicon)
        return (
            StandardMatch(standard_questions()[wording.standard], wording.is_general)
            if wording.standard
            else None
        )

    async def find(self, text: str) -> Hit | None:
        today = self._today()
        current = {entry: own for entry, own in self._corrections().items() if entry.source.applies_on(today)}
        if not current or len(text) > LONGEST_MESSAGE:
            return None
        message, vector = Wording.of(text, self._lexicon), await self._embed(text)
        margins = {entry: _margin(message, vector, entry, own) for entry, own in current.items()}
        best = max(margins, key=margins.__getitem__)
        if margins[best] <= 0:
            return None
        # The owner may have answered a standard question in both languages.
        versions = [each for pinned in self._corpus.pins.values() if best in pinned for each in pinned]
        native = (each for each in versions if each in current and each.is_chinese == mostly_chinese(text))
        return hit_of(next(native, best), 1 + margins[best])

    async def put_first(self, text: str, findings: Findings) -> Findings:
        """Only a notice goes before a correction."""
        if (hit := await self.find(text)) is None:
            return findings
        notices = [each for each in findings.hits if each.notice and findings.answerable]
        others = [each for each in findings.hits if each not in notices and each.id != hit.id]
        hits = (*notices, hit, *others)[: max(len(findings.hits), len(notices) + 1)]
        return replace(
            findings,
            answerable=True,
            hits=hits,
            near=(),
            settled=True,
            margin=max(findings.margin, hit.score),
        )

    def _corrections(self) -> dict[Entry, list[Wording]]:
        if (entries := self._corpus.entries) is not self._made_from:
            self._made_from = entries
            self._wordings = {
                entry: self._wordings.get(entry)
                or [Wording.of(each, self._lexicon) for each in entry.content.phrasings]
                for entry in entries.values()
                if is_own_entry(entry.source.name) and entry.content.phrasings and not entry.source.internal
            }
        return self._wordings

    async def _embed(self, text: str) -> Vectors | None:
        if self._encoder:
            with suppress(EncoderUnavailable):
                vector: Vectors = (await self._encoder.embed([text]))[0]
                return vector if len(vector) == self._corpus.dimensions else None
        return None


def _margin(message: Wording, vector: Vectors | None, entry: Entry, wordings: Sequence[Wording]) -> float:
    cosines: list[float | None] = [None] * len(wordings)
    if vector is not None and entry.vectors is not None:
        cosines = (entry.vectors[: len(wordings)] @ vector).tolist()
    return max(rewording_margin(message, *pair) for pair in zip(wordings, cosines, strict=False))
