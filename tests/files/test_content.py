import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from huoji.files import UnreadableFile, decode_text
from huoji.files.content import open_archive
from tests.files.making import archive


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "gbk"])
@pytest.mark.parametrize(
    "text", ["退货", "问题,答案\n包邮吗,包邮", "A1,王小明,12", "七天無理由退貨，運費自理。"]
)
def test_chinese_reads_the_same_in_every_encoding(text, encoding):
    assert decode_text(text.encode(encoding)) == text


@pytest.mark.parametrize(("name", "encoding"), [("张三", "utf-8"), ("Müller", "cp1252"), ("Zoë", "cp1252")])
def test_one_name_among_many_rows_of_digits(name, encoding):
    text = "".join(f"A-{n},{name if n == 777 else 'Bob'},12.00,shipped\n" for n in range(3000))
    assert decode_text(text.encode(encoding)) == text


def test_a_gbk_export_that_is_mostly_digits():
    names = ["张三", "李四", "王小明"]
    text = "".join(f"A-{n},{names[n % 3]},138{n:08},12.00,shipped\n" for n in range(3000))
    assert decode_text(text.encode("gbk")) == text


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufeff")))
@example("Nuë Fôfî-Goçmîfé")
@example("😀😀😀！！！@@##")
def test_utf_8_is_never_taken_for_anything_else(text):
    assert decode_text(text.encode()) == text


def test_line_ends_become_one_kind():
    assert decode_text(b"a\r\nb\rc\n") == "a\nb\nc\n"


def test_big5_is_told_from_gbk():
    text = "七天無理由退貨，運費由買家承擔。"
    assert decode_text(text.encode("big5")) == text


@pytest.mark.parametrize("data", [b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", b"text\0\0\0\1\2\3 and more"])
def test_what_cannot_be_decoded_is_refused(data):
    with pytest.raises(UnreadableFile, match="save it as UTF-8"):
        decode_text(data)


def test_an_archive_is_measured_unpacked():
    with pytest.raises(UnreadableFile, match="3 MB, and the limit is 1 MB"):
        open_archive(archive({"big.xml": b" " * 3_000_000}), 1_000_000)
