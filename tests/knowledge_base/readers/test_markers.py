from datetime import date

import pytest

from huoji.files import UnreadableFile
from huoji.knowledge_base.readers import read_document
from tests.files.making import word_document, word_paragraph


def read(top="", name="a.md", encoding="utf-8"):
    return read_document(name, f"{top}\n\nOffer a coupon.".encode(encoding))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("top", ["---\ninternal: true\n---", '\n--- \r\nInternal: "Yes"\r\n---\r\n'])
def test_front_matter_marks_a_document_internal(top, encoding):
    document = read(top, encoding=encoding)
    assert document.internal
    assert [passage.text for passage in document.passages] == ["Offer a coupon."]


@pytest.mark.parametrize(
    "name", ["internal/a.md", "x/Internal/y/a.txt", "内部资料/a.md", "_internal\\a.html"]
)
def test_a_folder_marks_everything_in_it(name):
    assert read("---\ninternal: false\n---", name).internal


@pytest.mark.parametrize("name", ["international/a.md", "internal-drives.md", "external/a.md"])
def test_other_names_and_keys_are_public(name):
    document = read("---\ntitle: Internal drives\nstatus: live\ndate: 2026-01-01\ntags: [a]\n---", name)
    assert (document.internal, document.title) == (False, "Internal drives")


@pytest.mark.parametrize(
    "top",
    [
        *(
            f"---\n{line}\n---"
            for line in (
                "internal: ture",
                "internal:",
                "internal:true",
                "internal：true",
                "interal: true",
                "is_internal: true",
                "内部: 是",
                "private: true",
                "audience: staff",
                "tags: [internal]",
                "meta:\n  internal: true",
                "internal: true\ninternal: false",
                "title: a: b\ninternal: true",
                "expiers: 2026-01-01",
                "expires: soon",
                "expires: 01/02/2026",
                "starts: 2026-02-01\nexpires: 2026-01-01",
                "a: " + "[" * 2000,
            )
        ),
        "---\ninternal: true",
        "--\ninternal: true\n--",
        "+++\ninternal = true\n+++",
        "internal: true",
        "expires: 2026-01-01",
        "<!-- internal: true -->",
        "# Complaints\n---\ninternal: true\n---",
        "# Complaints\n\n```\ninternal: true\n```",
    ],
    ids=lambda top: ascii(top[:40]),
)
def test_an_unclear_marker_is_never_public(top):
    with pytest.raises(UnreadableFile):
        read(top)


def test_a_misspelt_folder_is_never_public():
    with pytest.raises(UnreadableFile, match="misspelt"):
        read(name="interal/a.md")


def test_a_marker_typed_into_word_is_never_public():
    data = word_document(word_paragraph("Internal: True"), word_paragraph("Offer a coupon."))
    with pytest.raises(UnreadableFile, match="folder named internal"):
        read_document("a.docx", data)
    assert read_document("internal/a.docx", data).internal


def test_a_notice_has_its_days():
    document = read("---\nstarts: 2026年2月1日\nexpires: 15 Feb 2026\n---")
    assert (document.starts, document.expires) == (date(2026, 2, 1), date(2026, 2, 15))
