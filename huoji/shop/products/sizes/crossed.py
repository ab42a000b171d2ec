"""The chart that has heights down its side, weights along its top, and a size in each cell."""

from collections.abc import Sequence

from huoji.shop.products.option_values import LETTER_SIZES, is_size, size_key
from huoji.shop.products.sizes.chart import Size, SizeChart, Span
from huoji.shop.products.sizes.spans import around_points, likely_unit, span_of, stated_unit
from huoji.shop.products.sizes.units import Measure, with_plain_figures
from huoji.text.normalizing import normalize


def crossed_chart(block: Sequence[Sequence[str]], title: str) -> SizeChart | None:
    (corner, *top), *rows = block
    corner = normalize(corner)
    cells = [
        (row, column, size)
        for row, each in enumerate(rows)
        for column, size in enumerate(each[1:][: len(top)])
    ]
    cells = [cell for cell in cells if cell[2].strip("-—/")]
    if not (cells and all(is_size(size) for *_, size in cells)):
        return None
    if not any(
        height in corner and weight in corner for height, weight in (("身高", "体重"), ("height", "weight"))
    ):
        return None
    heights = _axis("height", corner, [row[0] for row in rows], None)
    weights = _axis("weight", corner, top, heights)
    # The corner does not say which is which, so the side must look like heights.
    ends = [end for span in heights if span for end in (span.low, span.high) if end]
    is_weights = stated_unit("weight", *(normalize(row[0]) for row in rows))
    if is_weights or not ends or min(ends) < 125:
        return None
    regions: dict[str, list[tuple[Span, Span]]] = {}
    for row, column, size in cells:
        if (height := heights[row]) and (weight := weights[column]):
            regions.setdefault(size, []).append((height, weight))
    sizes = [
        Size(
            (name,),
            {"height": _hull([h for h, _ in each]), "weight": _hull([w for _, w in each])},
            {},
            tuple(each),
        )
        for name, each in regions.items()
    ]
    return SizeChart(title, tuple(sorted(sizes, key=_rank))) if sizes else None


def _axis(
    measure: Measure, corner: str, labels: Sequence[str], heights: Sequence[Span | None] | None
) -> list[Span | None]:
    cells = [with_plain_figures(normalize(label)) for label in labels]
    unit = stated_unit(measure, *cells, corner) or likely_unit(measure, corner, cells, heights)
    spans = [span_of(cell, unit, measure) if unit else None for cell in cells]
    return around_points(spans, measure) if all(span.low == span.high for span in spans if span) else spans


def _hull(spans: Sequence[Span]) -> Span:
    lows, highs = [span.low for span in spans], [span.high for span in spans]
    return Span(
        None if None in lows else min(filter(None, lows), default=None),
        None if None in highs else max(filter(None, highs), default=0),
    )


def _rank(size: Size) -> tuple[int, float]:
    key = size_key(size.name)
    return LETTER_SIZES.index(key) if key in LETTER_SIZES else 0, size.spans["weight"].low or 0
