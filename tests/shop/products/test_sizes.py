import pytest
from hypothesis import given
from hypothesis import strategies as st

from huoji import clock
from huoji.runtime.document_charts import document_charts
from huoji.shop.products.catalogue import Catalogue
from huoji.shop.products.model import Product, Variant
from huoji.shop.products.sizes.advice import advise
from huoji.shop.products.sizes.measurements import parse_measurements
from huoji.shop.products.sizes.tables import charts_in, charts_in_text
from tests.files.making import word_document, word_table, workbook


def chart(text, title=""):
    (found,) = charts_in_text(text, title)
    return found


def advice(chart, words, offered=()):
    result = advise(chart, parse_measurements(words), offered)
    return " ".join(filter(None, (result.verdict, *result.sizes, result.beyond, *result.needs)))


CLOTHES = chart("""
尺码 | 身高(cm) | 体重(斤) | 胸围
S | 150-160 | 80-100 | 84
M | 158-166 | 100-115 | 88
L | 164-172 | 116-130 | 92
XL | 170-178 | 130-150 | 98
""")
DOGS = chart("""
Size | S | M | L
Neck | 10-13" | 13-17" | 17-22"
Chest (in) | 16–22 | 22–28 | 28–36
Weight | up to 25 lbs | 25 to 50 lbs | 50+ lbs
""")
SHOES = chart("鞋码 | US | 脚长(mm)\n37 | 6 | 235\n38 | 7 | 240\n39 | 8 | 245\n40 | 9 | 250")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("我163 108斤", {"height": 163, "weight": 54}),
        ("身高170体重140", {"height": 170, "weight": 70}),
        ("身高170，体重65穿多大", {"height": 170, "weight": 65}),
        ("一米六三，一百零八斤", {"height": 163, "weight": 54}),
        ("一米七 一百二", {"height": 170, "weight": 60}),
        ("1米8 80公斤", {"height": 180, "weight": 80}),
        ("1.63m 52.5kg", {"height": 163, "weight": 52.5}),
        ("1m63，九十八斤", {"height": 163, "weight": 49}),
        ("１６３／５０", {"height": 163, "weight": 50}),
        ("163-108", {"height": 163, "weight": 54}),
        ("体重140 170", {"height": 170, "weight": 70}),
        ("170高 130重", {"height": 170, "weight": 65}),
        ("165cm110斤", {"height": 165, "weight": 55}),
        ("我170 个子高 120多斤", {"height": 170, "weight": 60}),
        ("孩子5岁 110 38斤", {"height": 110, "weight": 19}),
        ("599那件大衣，我160，100-105斤，买2件", {"height": 160, "weight": 51.25}),
        ("5'4\" 130 lbs", {"height": 162.6, "weight": 59}),
        ("I’m 5’10 and 180", {"height": 177.8, "weight": 81.6}),
        ("5 foot 4, 9 stone 4", {"height": 162.6, "weight": 59}),
        ("I'm 6ft tall and weigh 82 kilos", {"height": 182.9, "weight": 82}),
        ("5'7 145", {"height": 170.2, "weight": 65.8}),
        ("一米七五140斤", {"height": 175, "weight": 70}),
        ("34-26-36", {"chest": 86.4, "waist": 66, "hip": 91.4}),
        ("猫六斤半", {"weight": 3.25}),
        ("脚长245", {"foot": 24.5}),
        ("平时穿38码，脚长24.5cm", {"foot": 24.5}),
        ("my foot is 9 1/2 inches", {"foot": 24.1}),
        ("胸围88腰围两尺一", {"chest": 88, "waist": 70}),
        ("三围 88 68 92", {"chest": 88, "waist": 68, "hip": 92}),
        ("24 inch chest, 30 lb beagle", {"chest": 61, "weight": 13.6}),
        ("neck 14 in chest 24 in", {"neck": 35.6, "chest": 61}),
        ("her chest is about 24", {"chest": 61}),
        ("he's 24 inches around", {"length": 61}),
        ("狗狗8斤 背长30", {"weight": 4, "back": 30}),
        ("199元的有吗，要两件", {}),
        ("do you have the 6ft leash for $150", {}),
        ("订单 A-1001，150ml 的", {}),
    ],
)
def test_measurements(text, expected):
    found = {measure: readings[0] for measure, readings in parse_measurements(text).items()}
    assert found == pytest.approx(expected, abs=0.06)


def test_a_lone_figure_is_what_was_asked_for():
    assert parse_measurements("150", expected="weight") == {"weight": [75, 150]}


@given(st.text("0123456789.一二两十百零点米尺斤kgcm'\"-/ 身高体重脚三围", max_size=24))
def test_any_text_gives_positive_readings_and_an_advice(text):
    found = parse_measurements(text)
    assert all(value > 0 for readings in found.values() for value in readings)
    assert set(advise(CLOTHES, found).sizes) <= {"S", "M", "L", "XL"}


@given(
    st.lists(
        st.lists(
            st.sampled_from(["", "尺码", "体重", "身高", "半胸围", "S", "M", "0", "50", "60-70", "5以下"])
        )
    )
)
def test_any_table_is_read_or_passed_over(rows):
    for each in charts_in(rows):
        assert advise(each, parse_measurements("163 108斤 胸围88")).verdict in ("one", "between", "none")


@pytest.mark.parametrize(
    ("chart", "words", "expected"),
    [
        (CLOTHES, "163 108斤", "one M"),
        (CLOTHES, "165 115.5斤", "between M L"),
        (CLOTHES, "155 108斤", "between S M"),
        (CLOTHES, "155 140斤", "one XL"),
        (CLOTHES, "170 190斤", "none XL large"),
        (CLOTHES, "120cm 45斤", "none S small"),
        (CLOTHES, "148 85斤", "one S"),
        (CLOTHES, "体重55", "one M"),
        (CLOTHES, "胸围88", "one M"),
        (CLOTHES, "胸围89", "one L"),
        (CLOTHES, "我165", "ask weight"),
        (CLOTHES, "穿多大", "ask height weight"),
        (DOGS, "he is 30 lbs", "one M"),
        (DOGS, "chest 22 inches", "between S M"),
        (DOGS, "chest 60", "one M"),
        (DOGS, "about 24 inches around", "one M"),
        (DOGS, "45kg", "one L"),
        (DOGS, "chest 40in", "none L large"),
        (SHOES, "脚长245", "one 39"),
        (SHOES, "脚长24.2", "one 39"),
        (SHOES, "脚长27厘米", "none 40 large"),
    ],
)
def test_advice(chart, words, expected):
    assert advice(chart, words) == expected


def test_advice_keeps_to_the_products_sizes_and_their_spelling():
    assert advice(DOGS, "30 lbs", ["Red", "Small", "Medium"]) == "one Medium"
    assert advice(DOGS, "70 lbs", ["Small", "Medium"]) == "none Medium large"
    assert advice(CLOTHES, "155 90斤", ["M码", "L码"]) == "none M码 small"
    assert advice(SHOES, "脚长245", ["US 7", "US 8"]) == "one US 8"


@given(st.integers(140, 190), st.integers(35, 90), st.integers(0, 20))
def test_a_heavier_buyer_is_never_told_a_smaller_size(height, weight, more):
    def largest(kilograms):
        sizes = advise(CLOTHES, {"height": [height], "weight": [kilograms]}).sizes
        return ["S", "M", "L", "XL"].index(sizes[-1])

    assert largest(weight) <= largest(weight + more)


@given(st.integers(150, 178), st.integers(40, 75))
def test_units_do_not_change_the_advice(height, weight):
    assert advice(CLOTHES, f"{height}cm {weight}kg") == advice(CLOTHES, f"{height / 100}米 {weight * 2}斤")


def test_a_garments_measurements_leave_room():
    garment = chart("尺码 | 衣长 | 胸围\nM | 66 | 100\nL | 68 | 106\nXL | 70 | 112")
    flat = chart("Size | Pit to pit (cm)\nM | 50\nL | 53\nXL | 56")
    for each in (garment, flat):
        result = advise(each, {"chest": [100]})
        assert (result.sizes, result.from_garment) == (("L",), True)
    assert garment.sizes[0].cells["衣长"] == "66"


def test_weights_with_no_unit_are_judged_by_the_heights_or_left_alone():
    assert (
        advice(chart("尺码 | 身高 | 体重\nM | 160-170 | 50-60\nL | 170-180 | 60-70"), "175 130斤") == "one L"
    )
    assert charts_in_text("Size | Weight\nS | 5-10\nM | 10-20") == []


def test_a_chart_that_crosses_height_and_weight():
    rows = [["身高/体重", "90斤", "100斤", "110斤"], ["155", "S", "M", "M"], ["165", "M", "M", "L"]]
    for table in (rows, list(zip(*rows, strict=True))):
        (found,) = charts_in(table)
        answers = [advice(found, words) for words in ("156 92斤", "158 110斤", "166 108斤", "160 150斤")]
        assert answers == ["one S", "one M", "one L", "none L large"]


def test_a_title_may_say_what_is_measured():
    assert (
        advice(chart("Size | Inches | cm\nS | 10-14 | 25-35\nM | 14-18 | 35-45", "Neck sizes"), "neck 15 in")
        == "one M"
    )


def test_other_tables_are_no_charts():
    for text in ("重量 | 运费\n1kg | 8\n2kg | 12", "Size | Weight (g) | Price\nS | 100 | 5\nM | 200 | 9"):
        assert charts_in_text(text) == []


def product(name, sizes="SML", **fields):
    variants = tuple(Variant(id=name + size, options={"尺码": size}) for size in sizes)
    return Product(id=name, name=name, currency="CNY", variants=variants, **fields)


@pytest.mark.parametrize(
    "own",
    [
        product("裙", description="雪纺。S码建议80-100斤，M码建议100-120斤，L码建议120-140斤。"),
        product("裙", description="Sizes:\nS: 40-50 kg\nM: 50-60 kg\nL: 60-70 kg"),
        product("裙", ["S（80-100斤）", "M（100-120斤）", "L（120-140斤）"]),
        Product(
            name="裙",
            currency="CNY",
            variants=tuple(
                Variant(options={"尺码": size}, attributes={"建议体重": span})
                for size, span in (("S", "80-100斤"), ("M", "100-120斤"))
            ),
        ),
    ],
)
def test_a_products_own_chart_comes_first(own):
    found = Catalogue([own], clock.now(), charts=[CLOTHES]).size_chart(own)
    assert found != CLOTHES
    assert advice(found, "110斤", own.options["尺码"]).startswith("one M")


def test_which_products_a_chart_is_for():
    def table(title, top):
        return [[title], ["尺码", "体重(斤)"], ["S", f"80-{top}"], ["M", f"{top}-150"], []]

    charts = charts_in([*table("上衣尺码", 100), *table("女裤尺码", 105), *table("男裤尺码", 130)], "尺码表")
    goods = [
        product("纯棉衬衫"),
        product("男士休闲裤"),
        product("短裤"),
        product("手套"),
        product("衬衫礼盒", ["1盒"]),
    ]
    catalogue = Catalogue(goods, clock.now(), charts=charts)
    assert [catalogue.size_chart(each) for each in goods] == [charts[0], charts[2], None, None, None]
    assert catalogue.size_charts(goods[2]) == charts[1:]


ROWS = [["Size", "Waist (cm)"], ["S", "60-70"], ["M", "70-80"]]


@pytest.mark.parametrize(
    ("name", "data"),
    [
        (
            "a.md",
            b"# Fit\n\nAll measurements are in cm.\n\n| Size | Waist |\n|-|-|\n| S | 50-55 |\n| M | 55-80 |",
        ),
        ("a.html", b"<table><tr><td>Size<td>S<td>M<tr><td>Waist (cm)<td>60-70<td>70-80</table>"),
        ("a.txt", b"Sizes\n\nS: waist 60-70 cm\nM: waist 70-80 cm"),
        ("a.csv", b"Size;Waist (cm)\nM;70-80\nS;60-70"),
        ("a.xlsx", workbook(Sheet1=[["Our sizes"], [], *ROWS])),
        ("a.docx", word_document(word_table(*ROWS))),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_chart_in_any_document(name, data):
    (found,) = document_charts(name, data)
    assert (advice(found, "waist 30 inches"), advice(found, "waist 95cm")) == ("one M", "none M large")


@pytest.mark.parametrize(
    "text",
    [
        "Size | Height up to\nS | 90cm\nM | 100cm\nL | 110cm",
        "Size | Height\nS | up to 90cm\nM | up to 100cm\nL | up to 110cm",
    ],
)
def test_a_limit_is_not_rounded_down_to(text):
    assert [advice(chart(text), f"height {cm}cm") for cm in (70, 92, 100)] == ["one S", "one M", "one M"]
