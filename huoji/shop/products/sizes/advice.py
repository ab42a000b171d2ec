"""Which size fits."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from huoji.shop.products.sizes.chart import SizeChart, Span
from huoji.shop.products.sizes.measurements import likeliest_weight
from huoji.shop.products.sizes.units import Measure

TALLEST_SMALL_CHILD = 130
_GIRTHS: tuple[Measure, ...] = (
    "foot",
    "chest",
    "neck",
    "waist",
    "head",
    "wrist",
    "hand",
    "finger",
    "hip",
    "back",
    "height",
)


@dataclass(frozen=True)
class Advice:
    verdict: Literal["one", "between", "none", "ask"]
    sizes: tuple[str, ...] = ()
    """The one, or the smaller and the larger. When none fits, the nearest that there is."""
    needs: tuple[Measure, ...] = ()
    """What to ask for."""
    beyond: Literal["small", "large"] | None = None
    """When none fits: the buyer is too small or too large for it."""
    decided_by: Measure | None = None
    """Set when the measures disagree, or one is off the chart."""
    from_garment: bool = False
    """It rests on the garment's own measurements, with room added."""


def advise(
    chart: SizeChart, measurements: Mapping[Measure, Sequence[float]], offered: Iterable[str] = ()
) -> Advice:
    """`offered` are the product's option values. The advice keeps to them, and uses their spelling."""
    names = chart.offered(offered) or {place: size.name for place, size in enumerate(chart.sizes)}
    body = _body(chart, measurements)
    lacking = [measure for measure in chart.measures if measure not in body]
    if not body or (body.keys() == {"height"} and "weight" in lacking and not _is_for_children(chart)):
        usual = [measure for measure in lacking if measure in ("height", "weight")]
        return Advice("ask", needs=tuple(usual if "height" in chart.measures and usual else lacking[:2]))

    fits = {measure: _places(chart, measure, value) for measure, value in body.items()}
    if crossed := _crossed(chart, body):
        fits = {"weight": crossed}
    from_garment = not chart.of_garment.isdisjoint(body)
    largest = max(fits, key=lambda measure: min(fits[measure]))
    least = min(fits[largest])
    places = sorted(set.intersection(*fits.values()))
    decided_by = None if places else largest
    if not places:
        # What is too tight cannot be worn, so the measure that needs the most decides.
        is_close = least < len(chart.sizes) and all(max(each) >= least - 1 for each in fits.values())
        places = [least - 1, least] if is_close else [least]
    sold = [place for place in places if place in names and (place >= least or least in names)]
    if not sold:
        is_large = least > max(names)
        nearest = max(names) if is_large else min(place for place in names if place >= least)
        beyond: Literal["small", "large"] = "large" if is_large else "small"
        return Advice("none", (names[nearest],), beyond=beyond, decided_by=largest, from_garment=from_garment)
    middle = (len(sold) - 1) // 2
    chosen = tuple(
        names[place] for place in (sold[middle : middle + 1] if len(sold) % 2 else sold[middle : middle + 2])
    )
    return Advice(
        "one" if len(chosen) == 1 else "between", chosen, decided_by=decided_by, from_garment=from_garment
    )


def _is_for_children(chart: SizeChart) -> bool:
    """Their sizes go by height alone."""
    heights = [size.spans["height"].high for size in chart.sizes if "height" in size.spans]
    return bool(heights) and (heights[0] or math.inf) <= TALLEST_SMALL_CHILD


def _body(chart: SizeChart, measurements: Mapping[Measure, Sequence[float]]) -> dict[Measure, float]:
    """One value for each measure that the chart has: the reading that is on it, if there is one."""
    given = {measure: list(values) for measure, values in measurements.items() if values}
    if "height" in given and "weight" in given:
        given["weight"] = [likeliest_weight(given["weight"], given["height"][0])]
    if unnamed := given.get("length"):
        open_to = (measure for measure in _GIRTHS if measure in chart.measures and measure not in given)
        if likely := next((each for each in open_to if _is_on(chart, each, unnamed[0])), None):
            given[likely] = unnamed
    return {
        measure: next((value for value in given[measure] if _is_on(chart, measure, value)), given[measure][0])
        for measure in chart.measures
        if measure in given
    }


def _crossed(chart: SizeChart, body: Mapping[Measure, float]) -> set[int]:
    """The sizes where the buyer's height and weight meet, in a chart that crosses them."""
    return {
        place
        for place, size in enumerate(chart.sizes)
        for heights, weights in size.regions
        if body.keys() >= {"height", "weight"}
        and not (heights.distance(body["height"]) or weights.distance(body["weight"]))
    }


def _is_on(chart: SizeChart, measure: Measure, value: float) -> bool:
    return _places(chart, measure, value).isdisjoint((-1, len(chart.sizes)))


def _places(chart: SizeChart, measure: Measure, value: float) -> set[int]:
    """The sizes that fit, or the two around a gap. -1 is under the chart, and its length is over it."""
    spans: dict[int, Span] = {
        n: size.spans[measure] for n, size in enumerate(chart.sizes) if measure in size.spans
    }
    distances = {place: span.distance(value) for place, span in spans.items()}
    if inside := {place for place, distance in distances.items() if not distance}:
        # At the very end of one size and well within another, it is the other.
        return {place for place in inside if value not in (spans[place].low, spans[place].high)} or inside
    smaller = [place for place, distance in distances.items() if distance > 0]
    larger = [place for place, distance in distances.items() if distance < 0]
    return {max(smaller), min(larger)} if smaller and larger else {len(chart.sizes) if smaller else -1}
