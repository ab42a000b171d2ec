"""Which size fits, from the shop's chart."""

import re
from dataclasses import replace

from huoji.agents.dialogue.results import Result
from huoji.agents.flows.products.documents import Documents
from huoji.agents.flows.products.turn import Answer, Turn, paragraph
from huoji.agents.responses import products as words
from huoji.agents.responses.parts import Message, Part, Verbatim
from huoji.agents.responses.products import Joined, Series
from huoji.agents.understanding.products.facts import Fact, answering, fit
from huoji.agents.understanding.products.ranges import figures_in, fitting, ranges_of
from huoji.agents.understanding.products.text import scan
from huoji.agents.understanding.products.thesaurus import WHO
from huoji.agents.understanding.products.variants import Selection, size_option, variants_with
from huoji.shop.products.catalogue import Catalogue
from huoji.shop.products.sizes.advice import Advice, advise
from huoji.shop.products.sizes.chart import SizeChart, label_key
from huoji.shop.products.sizes.measurements import Measurements
from huoji.shop.products.sizes.units import Measure
from huoji.text.normalizing import normalize

_WORN_ON: dict[str, Measure] = {
    "@帽": "head",
    "@头盔": "head",
    "@手套": "hand",
    "@鞋": "foot",
    "@袜": "foot",
    "@戒指": "finger",
}


class Sizes:
    def __init__(self, documents: Documents) -> None:
        self._documents = documents

    async def answer(self, turn: Turn) -> Answer:
        catalogue, body = turn.index.catalogue, _body(turn)
        sized = [
            each for each in turn.enquiry.selections if size_option(each.product) or turn.enquiry.is_named
        ]
        if (
            turn.enquiry.selections
            and not (sized or body)
            and (written := await self._documents.general(turn))
        ):
            return written
        candidates: list[Selection | None] = [*sized] or [None]
        advice = [
            (each, advise(_for_the_wearer(_for_its_kind(chart, each), each, turn), body, _sizes(each)))
            for each in candidates
            if (chart := catalogue.size_chart(each.product) if each else _shops_chart(catalogue, body))
        ]
        if all(each.verdict == "ask" for _, each in advice) and (stated := await self.by_ranges(turn)):
            return stated
        if not advice:
            return Answer((await self._without_a_chart(turn, sized)).result, {"measurements": body})
        if needs := next((each.needs for _, each in advice if each.verdict == "ask"), None):
            measures = Series([Message(f"products.measure.{measure}") for measure in needs])
            gives_a_size = (
                any(token.number for token in turn.enquiry.text.tokens) or turn.enquiry.gives_options
            )
            cut = await self._on_the_fit(turn, sized[0]) if len(sized) == 1 and gives_a_size else None
            asked = Result(paragraph(cut, Message("products.size.ask", measures=measures)))
            return Answer(asked, {"measurements": body, "measure": needs[0] if len(needs) == 1 else None})
        remember: dict[str, object] = {
            "measurements": body,
            "measure": next(iter(body)) if len(body) == 1 else None,
        }
        suited = [(each, one) for each, one in advice if each and one.verdict != "none"]
        if len(suited) == 1 and (name := size_option(suited[0][0].product)):
            selection, one = suited[0]
            remember |= {
                "products": (selection.product.id,),
                "options": {**selection.options, name: [*one.sizes]},
            }
        said = [part for each, one in advice for part in _said(each, one)]
        # A chart for all the shop's goods does not know that this one runs small.
        is_new = len(sized) == 1 and turn.enquiry.measurements and "fact" not in turn.enquiry.asks
        cut = await self._on_the_fit(turn, sized[0]) if is_new and suited else None
        return Answer(Result(paragraph(*said, cut) if cut else said), remember)

    async def by_ranges(self, turn: Turn) -> Answer | None:
        """By an age, or by what the shop says of each variant in passing."""
        if len(turn.enquiry.selections) != 1:
            return None
        selection = turn.enquiry.selections[0]
        product, body = selection.product, _body(turn)
        measured = [
            ("g", each[0] * 1000) if name == "weight" else ("mm", each[0] * 10) for name, each in body.items()
        ]
        notes = [each.text for each in await self._documents.notes(turn, product)]
        ranges = ranges_of(product, turn.index.catalogue.size_chart(product), notes)
        if (found := fitting(ranges, [*measured, *figures_in(turn.enquiry.text)])) is None:
            return None
        options = {**selection.options, found.option: [found.value]}
        variants = variants_with(product, options)
        said = Message(
            "products.size.stated", product=words.title(product), size=found.value, range=found.written
        )
        is_out = all(each.availability == "sold_out" for each in variants)
        out = Message("products.size.out", size=words.label(options)) if is_out else None
        return Answer(Result(paragraph(said, out)), {"options": options, "measurements": body})

    async def _on_the_fit(self, turn: Turn, selection: Selection) -> Part | None:
        """Whether it runs large or small."""
        for note in await self._documents.notes(turn, selection.product):
            if _is_on_the_fit(note.text):
                return Verbatim(note.text)
        facts = [each for each in answering("版型", selection) if _is_on_the_fit(each.text)]
        return words.quoted(selection.product, facts) if facts else None

    async def _without_a_chart(self, turn: Turn, sized: list[Selection]) -> Answer:
        if not sized:
            if turn.index.everything and turn.index.catalogue.charts:
                return Answer(Result([Message("products.which_at_all")]))
            return await self._documents.as_any_question(turn)
        product = sized[0].product
        offered = (
            Message("products.choices", options=words.choices_of(product.options))
            if product.options
            else None
        )
        admission = Joined([Message("products.size.no_chart", product=words.title(product)), offered])
        return await self._documents.about(turn, product) or await self._documents.unknown(
            turn, product, admission
        )


def _is_on_the_fit(sentence: str) -> bool:
    return any(idea.key == "?版型" for idea in scan(sentence).ideas)


def _for_its_kind(chart: SizeChart, selection: Selection | None) -> SizeChart:
    """One chart may have a column for hats beside those for coats."""
    if selection is None:
        return chart
    kinds = scan(selection.product.name).offered
    own = {measure for kind, measure in _WORN_ON.items() if kind in kinds}.intersection(chart.measures)
    kept = own or set(chart.measures) - set(_WORN_ON.values()) or set(chart.measures)
    sizes = (
        replace(size, spans={m: span for m, span in size.spans.items() if m in kept}) for size in chart.sizes
    )
    return replace(chart, sizes=tuple(size for size in sizes if size.spans))


def _for_the_wearer(chart: SizeChart, selection: Selection | None, turn: Turn) -> SizeChart:
    """Of a column of men's sizes and one of women's, that which the product or the message names."""
    named = scan(selection.product.name if selection else turn.words).offered & WHO
    for header in (each for each in chart.sizes[0].cells if named & scan(each).offered):
        if all(size.cells.get(header) in size.labels for size in chart.sizes):
            return replace(
                chart, sizes=tuple(replace(each, labels=(each.cells[header],)) for each in chart.sizes)
            )
    return chart


def chart_cells(turn: Turn) -> Part | None:
    """A column of the chart that the message names: M码衣长多少."""
    selection = turn.enquiry.selections[0]
    if (chart := turn.index.catalogue.size_chart(selection.product)) is None:
        return None
    chosen = {label_key(value) for values in selection.options.values() for value in values}
    offered = [chart.sizes[place] for place in chart.offered(_sizes(selection))]
    sizes = [size for size in offered if label_key(size.name) in chosen] or offered
    for header in sizes[0].cells if sizes else ():
        name = re.sub(r"\s*[(\[/].*", "", normalize(header))
        is_asked = name and (
            name in turn.enquiry.about
            or (turn.enquiry.topics and fit(scan(turn.enquiry.about), Fact("", name), loosely=False))
        )
        if is_asked and sizes[0].cells[header] != sizes[0].name:
            if len(sizes) == 1:
                return Message(
                    "products.size.cell", size=sizes[0].name, name=header, value=sizes[0].cells[header]
                )
            values = [
                Message("products.price.of", label=size.name, price=size.cells.get(header, "-"))
                for size in sizes
            ]
            return Message("products.size.cells", name=header, values=Joined(values, "products.pause"))
    return None


def _shops_chart(catalogue: Catalogue, body: Measurements) -> SizeChart | None:
    """With no product named: the shop's one chart, or the only one that goes by what they measured."""
    measuring = [chart for chart in catalogue.charts if not body.keys().isdisjoint(chart.measures)]
    return catalogue.size_chart() or (measuring[0] if len(measuring) == 1 else None)


def _body(turn: Turn) -> Measurements:
    """What they gave before still holds, unless a figure that they give again says it is someone else."""
    known, given = turn.focus.measurements, turn.enquiry.measurements
    is_another = any(
        abs(known[each][0] - given[each][0]) > 0.05 * known[each][0] for each in given.keys() & known.keys()
    )
    return dict(given) if is_another else {**known, **given}


def _sizes(selection: Selection | None) -> list[str]:
    return [value for values in selection.product.options.values() for value in values] if selection else []


def _said(selection: Selection | None, advice: Advice) -> list[Part]:
    key = f"products.size.{advice.beyond or advice.verdict}{'_for' if selection else ''}"
    smaller, larger = advice.sizes[0], advice.sizes[-1]
    title = words.title(selection.product) if selection else ""
    sentences = [Message(key, product=title, size=smaller, smaller=smaller, larger=larger)]
    if advice.decided_by and advice.verdict != "none":
        sentences.append(
            Message("products.size.decided_by", measure=Message(f"products.measure.{advice.decided_by}"))
        )
    sentences += [Message("products.size.from_garment")] * advice.from_garment
    if selection and advice.verdict != "none" and (name := size_option(selection.product)):
        for size in advice.sizes:
            options = {**selection.options, name: [size]}
            variants = variants_with(selection.product, options)
            if variants and all(each.availability == "sold_out" for each in variants):
                sentences.append(Message("products.size.out", size=words.label(options)))
    return paragraph(*sentences)
