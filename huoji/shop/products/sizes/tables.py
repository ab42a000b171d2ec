"""Size charts out of tables, with sizes as rows or as columns."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import cast

from huoji.shop.products.model import Product
from huoji.shop.products.option_values import is_size
from huoji.shop.products.sizes.chart import Size, SizeChart, Span, label_key
from huoji.shop.products.sizes.crossed import crossed_chart
from huoji.shop.products.sizes.spans import FIGURE, around_points, likely_unit, span_of, stated_unit, worn
from huoji.shop.products.sizes.units import (
    ANY_MEASURE,
    ANY_UNIT,
    NUMBER,
    WEIGHTS,
    Measure,
    with_plain_figures,
)
from huoji.text.normalizing import normalize

Grid = Sequence[Sequence[str]]

MAX_SIZES = 200
_MEASURE = re.compile(ANY_MEASURE)
_SIZE_HEADER = re.compile(r"码|尺寸|号型|型号|规格|\bsizes?\b|^(?:eur?|us|uk|cn|jp)\b")
_GOODS_HEADER = re.compile(
    "(?:适用)?(?:商品|产品|款式|品类|类别|品名|款号|货号)(?:名称)?|products?|items?|styles?|category|for"
)
_TRADE_HEADER = re.compile("价|库存|运费|price|stock|cost|postage")
_OTHER_PART = re.compile(
    "脚[宽口围背踝]|裤脚|[跟筒帮腰领]高|[净毛克]重|重量|width|rise|heel h|(?:product|item|net) weight"
)
# A column may be headed by the goods, with a unit, rather than by what is measured.
_WORN_ON: dict[str, Measure] = {
    r"(?:helmets?|hats?|caps?|头盔|帽子) ?\(": "head",
    r"(?:gloves?|手套) ?\(": "hand",
    r"(?:collars?|项圈) ?\(": "neck",
}
_OWN_FIGURE = re.compile("weight|height|高")
_GARMENT = re.compile("成衣|平铺|衣服|内长|garment|flat|finished|insole")
_GARMENT_PART = re.compile("衣长|肩宽|袖长|裤长|裙长|sleeve|shoulder|^(?:body )?length")
_BODY = re.compile("适合|建议|推荐|参考|净|人体|to fit|fits|body(?! length)")
_HALF = re.compile(r"半[胸腰臀]|胸宽|1[/⁄]2|half|pit to pit|chest width")
_NOTE = re.compile(r"单位|平铺|成衣|measurements? (?:are|in)|sizes are|\bunits?\b|laid flat", re.IGNORECASE)
_LABELLED_LINE = re.compile(r"(\w{1,5}?)(?:\s*[:：]\s*|\s+|(?<=[码号])|(?=[(（【\[]))(.*\d.*)")


def charts_in(rows: Grid, title: str = "", prose: str = "") -> list[SizeChart]:
    """Every chart among rows that may hold several tables, each under a title or after an empty row.

    The `prose` around them may state their units.
    """
    charts: list[SizeChart] = []
    blocks = list(_blocks(rows))
    sentences = [*(heading for heading, _ in blocks), *re.split(r"[。\n]|\. ", prose)]
    notes = " ".join(filter(_NOTE.search, sentences))
    for heading, block in blocks:
        if 2 <= len(block) <= MAX_SIZES:
            named = f"{title} {heading}".strip()
            turned = list(zip_longest(*block, fillvalue=""))
            crossed = crossed_chart(block, named) or crossed_chart(turned, named)
            charts += [crossed] if crossed else _charts(block, named, notes) or _charts(turned, named, notes)
    return charts


def is_chart_header(cells: Sequence[str]) -> bool:
    names = [normalize(cell) for cell in cells if cell]
    is_worded = len(names) > 1 and all(len(name) < 30 and not re.search(r"\d", name) for name in names)
    return is_worded and bool(_SIZE_HEADER.search(names[0])) and any(map(_measure_of, names))


def charts_in_text(text: str, title: str = "") -> list[SizeChart]:
    """From a table with `|` between its cells, or from lines such as `M码：100-115斤，胸围88`."""
    if "|" in text:
        lines = (line.strip().strip("|") for line in text.splitlines() if not re.fullmatch(r"[|:\- ]+", line))
        if charts := charts_in([[cell.strip() for cell in line.split("|")] for line in lines], title, text):
            return charts
    sizes: dict[str, dict[str, str]] = {}
    for line in re.split(r"[\n;；。]|[,，、:：\s](?=\s*\d?[XSML]{1,4}(?:[码号:：]|\s))", text):
        labelled = _LABELLED_LINE.fullmatch(line.strip(" -*•"))
        if labelled and is_size(labelled[1]) and (cells := _cells_of_line(labelled[2])):
            sizes[labelled[1]] = cells
    names = list(dict.fromkeys(name for cells in sizes.values() for name in cells))
    rows = [[size, *(cells.get(name, "") for name in names)] for size, cells in sizes.items()]
    return (
        charts_in([["尺码" if not text.isascii() else "Size", *names], *rows], title) if len(rows) > 1 else []
    )


def charts_of_product(product: Product) -> list[SizeChart]:
    """From its description, from its variants' own columns, or from values such as `M（100-115斤）`."""
    if charts := charts_in_text("\n".join([product.description, *product.attributes.values()]), product.name):
        return charts
    for option, values in product.options.items():
        by_value = {variant.options.get(option, ""): variant for variant in product.variants}
        names = list(dict.fromkeys(name for variant in by_value.values() for name in variant.attributes))
        rows = [
            [value, *(each.attributes.get(name, "") for name in names)] for value, each in by_value.items()
        ]
        if any(is_size(label_key(value)) for value in values):
            # A bare weight in a product sheet is the product's own.
            header = [option, *("" if _OWN_FIGURE.match(normalize(name)) else name for name in names)]
            charts = charts_in([header, *rows], product.name) or charts_in_text(
                "\n".join(values), product.name
            )
        if charts:
            break
    return charts


def _cells_of_line(line: str) -> dict[str, str]:
    cells = {}
    figure = f"{NUMBER} ?(?:{ANY_UNIT})?"
    span = rf"(?:up to |under |over |[<>≤≥])?{figure}(?: ?(?:[-~–到至]|to) ?{figure})?(?:以[上下内]|\+)?"
    for piece in re.finditer(rf"(\D*?)({span})", with_plain_figures(normalize(line))):
        name = piece[1].strip(" ,:/(、)[]【】")
        if any(unit in WEIGHTS for _, unit in FIGURE.findall(piece[2])) and not _MEASURE.search(name):
            name = "weight" if line.isascii() else "体重"
        if name:
            cells[name] = piece[2]
    return cells


def _blocks(rows: Grid) -> Iterator[tuple[str, list[Sequence[str]]]]:
    heading = ""
    block: list[Sequence[str]] = []
    is_after_gap = False
    for row in rows:
        texts = [cell for cell in row if cell]
        is_title = len(set(texts)) == 1
        is_header = bool(_MEASURE.search(normalize(" ".join(texts)))) and not any(
            map(str.isdigit, "".join(texts))
        )
        if block and (is_title or (is_after_gap and texts and (is_header or row[0] == block[0][0]))):
            yield heading, block
            heading, block = "", []
        if is_title:
            heading = f"{heading} {texts[0]}".strip()
        elif texts:
            block.append(row)
        is_after_gap = not texts
    yield heading, block


def _charts(block: Grid, title: str, notes: str) -> list[SizeChart]:
    header, *rows = block
    names = [normalize(cell) for cell in header]
    measures = {index: measure for index, name in enumerate(names) if (measure := _measure_of(name))}
    if not measures and (titled := _measure_of(normalize(title))):
        # Under "Neck sizes", the columns may be only Inches and cm.
        measures = {index: titled for index, name in enumerate(names) if re.fullmatch(ANY_UNIT, name)}
    is_crossed = len(measures) == 1 and 0 in measures and all(name[:1].isdigit() for name in names[1:])
    if not measures or is_crossed or any(map(_TRADE_HEADER.search, names)):
        return []
    rows = [[*row, *[""] * (len(header) - len(row))] for row in rows]
    goods = next((index for index, name in enumerate(names) if _GOODS_HEADER.fullmatch(name)), None)
    rest = [
        index for index in range(len(header)) if index not in measures and any(row[index] for row in rows)
    ]
    labels = [index for index in rest if _SIZE_HEADER.search(names[index])]
    labels = labels or [index for index in rest if all(is_size(label_key(row[index])) for row in rows)][:1]
    if not labels:
        return []
    groups: dict[str, list[Sequence[str]]] = {}
    subject = title
    for row in rows:
        subject = row[goods] if goods is not None and row[goods] else subject
        if row[labels[0]]:
            groups.setdefault(subject, []).append(row)
    charts = (
        _chart(name, header, each, labels, measures, f"{title} {notes}") for name, each in groups.items()
    )
    return [chart for chart in charts if chart.measures]


def _measure_of(name: str) -> Measure | None:
    if _OTHER_PART.search(name) and not _HALF.search(name):
        return None
    found = _MEASURE.search(name)
    worn_on = (measure for goods, measure in _WORN_ON.items() if re.match(goods, name))
    return cast(Measure, found.lastgroup) if found else next(worn_on, None)


def _chart(
    title: str, header: Sequence[str], rows: Grid, labels: list[int], measures: dict[int, Measure], notes: str
) -> SizeChart:
    notes = normalize(notes)
    names = [normalize(cell) for cell in header]
    shows_garment = any(map(_GARMENT_PART.search, names)) or bool(_GARMENT.search(notes))
    columns: dict[Measure, list[Span | None]] = {}
    of_garment: set[Measure] = set()
    # Heights help to tell a weight's unit, and centimetres are rounded less than inches.
    for index, measure in sorted(
        measures.items(), key=lambda item: (item[1] != "height", "cm" not in names[item[0]])
    ):
        name = names[index]
        cells = [with_plain_figures(normalize(row[index])) for row in rows]
        unit = stated_unit(measure, name, *cells, notes) or likely_unit(
            measure, name, cells, columns.get("height")
        )
        spans = [span_of(cell, unit, measure) if unit else None for cell in cells]
        is_points = all(span.low == span.high for span in spans if span)
        is_limits = all(span.low is None for span in spans if span)
        is_garment = measure not in ("height", "weight", "back") and bool(
            _GARMENT.search(name)
            or _HALF.search(name)
            or (shows_garment and is_points and not _BODY.search(name + notes))
        )
        # Of two columns for one measure, the body's is the better.
        if not any(spans) or (measure in columns and (is_garment or measure not in of_garment)):
            continue
        if is_garment:
            spans = [span and worn(span, measure, is_half=bool(_HALF.search(name))) for span in spans]
        of_garment = of_garment | {measure} if is_garment else of_garment - {measure}
        columns[measure] = around_points(spans, measure, name) if is_points or is_limits else spans
    sizes = [
        Size(
            tuple(row[index] for index in labels),
            {measure: span for measure, spans in columns.items() if (span := spans[place])},
            {name: cell for name, cell in zip(header, row, strict=False) if name and cell},
        )
        for place, row in enumerate(rows)
    ]
    sizes = [size for size in sizes if size.spans]
    if sizes and (shared := sizes[0].spans.keys() & sizes[-1].spans.keys()):
        first, last = (size.spans[min(shared)].low or 0 for size in (sizes[0], sizes[-1]))
        sizes = sizes[::-1] if first > last else sizes
    return SizeChart(title, tuple(sizes), frozenset(of_garment))
