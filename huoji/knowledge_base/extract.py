"""The few sentences of a passage that answer a question, for replying without a model."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest

from huoji.knowledge_base.findings import Hit
from huoji.knowledge_base.lexicon import Lexicon
from huoji.knowledge_base.rows import rows_among, rows_asked_for, worded
from huoji.knowledge_base.sentences import Sentence, split_sentences, unlisted
from huoji.knowledge_base.standard.cues import names_in

_QUESTION_MARKS = ("?", "？")
_STEP = re.compile(r"(\d{1,2})(?:[.)] |、)")
_ANSWER_MARK = re.compile(r"^[【\[]?(?:A|Answer|答案?|回答|回复) *\d* *[:：】\]] *")
_OF_A_PROCEDURE = re.compile(r"怎[么样]|如何|咋|步骤|流程|\bhow (?:do|to|can)\b|\bsteps\b", re.IGNORECASE)
# Lengths are UTF-8 bytes, which count a Chinese and an English sentence about alike.
SHORT_ENOUGH, BUDGET, LONGEST_LIST, LONGEST_STEP = 300, 480, 900, 100
SHORTEST_RULE = 30
MAX_SENTENCES = 3
RUNNER_UP_SHARE = 0.6
STATES_THE_ANSWER = 1.5


def extract(lexicon: Lexicon, question: str, hit: Hit) -> str:
    if hit.answer is not None:
        return hit.answer
    sentences, rows = split_sentences(hit.text), rows_among(hit.text.splitlines())
    fits = _fits(lexicon, question, hit, sentences)
    for n in hit.answering:
        fits[n] += STATES_THE_ANSWER
    # Where the answering sentences are known, less of the rest is worth reading.
    is_short = len(sentences) < 2 or len(hit.text.encode()) <= SHORT_ENOUGH // (2 if hit.answering else 1)
    names = names_in(question)
    is_short = is_short and not any(each.kind == "item" and names & names_in(each.text) for each in sentences)
    ranked = _ranked(question, hit, sentences, fits)
    chosen = set(range(len(sentences))) if is_short else _best(question, hit, sentences, ranked, fits)
    lines = _lines(sentences, chosen)
    if not rows.keys().isdisjoint(lines):
        answering = rows.keys() & {sentences[n].line for n in hit.answering}
        leads = is_short or sentences[ranked[0]].line in rows
        wanted = rows_asked_for(lexicon, question, rows) or ((answering or set(rows)) if leads else set())
        if sum(len(worded(rows[n]).encode()) for n in wanted) > LONGEST_LIST:
            wanted = wanted & lines.keys() or rows.keys() & lines.keys()
        lines = {n: line for n, line in lines.items() if n not in rows} | {n: worded(rows[n]) for n in wanted}
    if len(lines) == 1 < len(sentences):
        lines = {n: unlisted(line) for n, line in lines.items()}
    return _ANSWER_MARK.sub("", "\n".join(lines[n].rstrip() for n in sorted(lines))) or hit.text


def statements(text: str) -> list[str]:
    """Each sentence, item and row of a passage, as it would be quoted alone."""
    rows = rows_among(text.splitlines())
    said = (worded(rows[each.line]) if each.line in rows else each.text for each in split_sentences(text))
    return [*dict.fromkeys(_ANSWER_MARK.sub("", unlisted(each)) for each in said)]


def _ranked(question: str, hit: Hit, sentences: Sequence[Sentence], fits: Sequence[float]) -> list[int]:
    """The few that are worth quoting, the best first."""
    ranked, names = sorted(range(len(sentences)), key=lambda n: -fits[n]), names_in(question)
    # What is said of the place, courier or way to pay that they name goes before any general rule.
    if named := [n for n in ranked if names and names & names_in(sentences[n].text)]:
        general = [] if set(named) & set(hit.answering) else [n for n in ranked if n in hit.answering]
        return [*named, *general[:1]][:MAX_SENTENCES]

    def is_close(n: int) -> bool:
        """Many rules of a list touch on one subject, so there the question's own words decide."""
        common = STATES_THE_ANSWER * (sentences[n].kind == "item" and n in hit.answering)
        return n == ranked[0] or fits[n] - common >= RUNNER_UP_SHARE * (fits[ranked[0]] - common)

    return [*filter(is_close, ranked[:MAX_SENTENCES])]


def _best(
    question: str, hit: Hit, sentences: Sequence[Sentence], ranked: Sequence[int], fits: Sequence[float]
) -> set[int]:
    has_steps = _has_steps(question, hit, sentences)

    def in_full(n: int) -> set[int]:
        return _with_its_setting(sentences, n, fits, has_steps=has_steps)

    chosen = in_full(ranked[0])
    for n in ranked[1:]:
        if _size(sentences, wider := chosen | in_full(n)) <= BUDGET:
            chosen = wider
    if hit.headings and hit.headings[-1].endswith(_QUESTION_MARKS):  # Its answer opens with the yes or no.
        chosen |= in_full(0)
    # A rule's exception tends to be the next sentence.
    for after in sorted(n + 1 for n in chosen):
        goes_on = after < len(sentences) and sentences[after].line == sentences[after - 1].line
        if goes_on and _size(sentences, wider := chosen | in_full(after)) <= BUDGET:
            chosen = wider
    return chosen


def _has_steps(question: str, hit: Hit, sentences: Sequence[Sentence]) -> bool:
    """Shops number their rules too. Rules run longer than steps, and each answers a question of its own."""
    items = [n for n, each in enumerate(sentences) if each.kind == "item"]
    if not set(items) <= set(hit.answering) and not set(items).isdisjoint(hit.answering):
        return bool(_OF_A_PROCEDURE.search(question))
    is_terse = _size(sentences, set(items)) <= LONGEST_STEP * len(items)
    return is_terse or bool(_OF_A_PROCEDURE.search(f"{question} {hit.label}"))


def _fits(lexicon: Lexicon, question: str, hit: Hit, sentences: Sequence[Sentence]) -> list[float]:
    bags = [lexicon.terms(sentence.text) for sentence in sentences]
    spread = Counter(term for bag in bags for term in bag)
    # What the headings say led to this passage; the rest of the question chooses within it.
    subject = lexicon.terms(" ".join((hit.title, *hit.headings)))
    asked = {
        term: min(weight, 1) * (0.3 if term in subject else 1)
        for term, weight in lexicon.terms(question).items()
    }
    total = max(1.0, sum(asked.values()))
    closeness = hit.closeness or [0.0] * len(sentences)
    return [
        near + sum(weight / spread[term] ** 0.5 for term, weight in asked.items() if term in bag) / total
        for bag, near in zip(bags, closeness, strict=True)
    ]


def _with_its_setting(
    sentences: Sequence[Sentence], n: int, fits: Sequence[float], *, has_steps: bool
) -> set[int]:
    """A sentence with what it needs to make sense: its list and the lead-in, or its table's header."""
    while n + 1 < len(sentences) and sentences[n].text.rstrip().endswith(_QUESTION_MARKS):
        n += 1  # A question is not its own answer.
    if _leads_in(sentences, n):
        n += 1
    if has_steps and (steps := _steps_around(sentences, n)) and _size(sentences, steps) <= LONGEST_LIST:
        return steps
    kind = sentences[n].kind
    if kind == "prose":
        return {n}
    first = last = n
    while first and sentences[first - 1].kind == kind:
        first -= 1
    while last + 1 < len(sentences) and sentences[last + 1].kind == kind:
        last += 1
    setting = {first - 1} if first and _leads_in(sentences, first - 1) else set()
    block = set(range(first, last + 1))
    is_a_step = has_steps and not _is_a_bullet(sentences[n])
    # An item that is a whole sentence stands without the others, unlike a step or a name in a list.
    are_whole = 2 * sum(_is_whole(sentences[each]) for each in block) > len(block)
    if kind == "item" and are_whole and not (setting or is_a_step):
        return {n}
    if _size(sentences, block) <= (LONGEST_LIST if kind == "item" else BUDGET):
        return setting | block
    best = sorted(block, key=lambda each: -fits[each])[:MAX_SENTENCES]
    return setting | set(best) | ({first} if kind == "row" else set())


def _is_a_bullet(item: Sentence) -> bool:
    return item.text.lstrip()[0] in "-*+•"


def _is_whole(item: Sentence) -> bool:
    """Many owners end no bullet with a stop, and then its length tells a rule from a name."""
    is_a_clause = _is_a_bullet(item) and len(unlisted(item.text).encode()) >= SHORTEST_RULE
    return is_a_clause or item.text.rstrip().endswith((".", "。", "；", "!", "！"))


def _steps_around(sentences: Sequence[Sentence], n: int) -> set[int]:
    """The numbered steps that a sentence stands among, if remarks come between them."""
    runs: list[list[int]] = []
    for index, sentence in enumerate(sentences):
        if step := _STEP.match(sentence.text):
            if step[1] == "1":
                runs.append([index])
            elif runs and int(step[1]) == len(runs[-1]) + 1:
                runs[-1].append(index)
    spans = (range(run[0], run[-1] + 1) for run in runs if run[0] <= n <= run[-1])
    return next((set(span) for span in spans if any(sentences[each].kind == "prose" for each in span)), set())


def _leads_in(sentences: Sequence[Sentence], n: int) -> bool:
    before_block = n + 1 < len(sentences) and sentences[n].kind == "prose" != sentences[n + 1].kind
    return before_block and sentences[n].text.rstrip("* ").endswith((":", "："))


def _size(sentences: Sequence[Sentence], chosen: set[int]) -> int:
    return sum(len(sentences[n].text.encode()) for n in chosen)


def _lines(sentences: Sequence[Sentence], chosen: set[int]) -> dict[int, str]:
    """A chat cannot show a table, so each row becomes a line that names its columns."""
    lines: dict[int, str] = {}
    header: list[str] = []
    for n, sentence in enumerate(sentences):
        text = sentence.text
        if sentence.kind == "row":
            cells = [cell.strip() for cell in text.strip().strip("|").split("|")]
            opens = n == 0 or sentences[n - 1].kind != "row"
            if opens and n + 1 < len(sentences) and sentences[n + 1].kind == "row":
                header = cells
                continue
            colon, comma = (": ", ", ") if text.isascii() else ("：", "，")
            names = [] if opens else header
            named = (
                f"{name}{colon}{cell}" if name else cell for name, cell in zip_longest(names, cells) if cell
            )
            text = f"- {comma.join(named)}"
        if n in chosen:
            lines[sentence.line] = lines.get(sentence.line, "") + text
    return lines
