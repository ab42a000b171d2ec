"""Word documents. Mammoth turns them into HTML, once what it would get wrong is put right."""

import io
from collections.abc import Iterable
from copy import deepcopy
from xml.etree.ElementTree import Element, SubElement, fromstring, tostring
from zipfile import ZipFile

import mammoth

from huoji.files import UnreadableFile
from huoji.files.content import MEGABYTE, ZIP_SIGNATURE, check_size, open_archive
from huoji.knowledge_base.readers.blocks import Block
from huoji.knowledge_base.readers.html import blocks_in
from huoji.knowledge_base.readers.numbering import WordNumbering

MAX_UNPACKED_BYTES = 200 * MEGABYTE
MAX_WORD_XML = 20 * MEGABYTE


def read_word(data: bytes) -> Iterable[Block]:
    if not data.startswith(ZIP_SIGNATURE):
        raise UnreadableFile("it has a password or is not a .docx file: save it again from Word, without one")
    archive = open_archive(data, MAX_UNPACKED_BYTES)
    parts = [part for part in archive.infolist() if part.filename.endswith((".xml", ".rels"))]
    check_size(sum(part.file_size for part in parts), MAX_WORD_XML)
    try:
        xml = {part.filename: archive.read(part) for part in parts}
        numbering, styles = (
            fromstring(xml.get(f"word/{name}.xml", b"<a/>")) for name in ("numbering", "styles")
        )
        with ZipFile(shown := io.BytesIO(), "w") as copy:
            for name, content in xml.items():
                is_text = name.startswith(("word/document", "word/footnotes", "word/endnotes"))
                copy.writestr(
                    name, _as_shown(content, WordNumbering(numbering, styles)) if is_text else content
                )
        converted = mammoth.convert_to_html(
            shown,
            style_map="p[style-name='Title'] => h1:fresh",
            convert_image=mammoth.images.img_element(lambda _: {}),  # Only its alt text.
        )
    except Exception as error:  # mammoth has no error type, and passes on whatever a damaged part causes
        raise UnreadableFile("it is damaged, or not a Word document: save it again") from error
    return blocks_in(converted.value)


def _as_shown(xml: bytes, numbering: WordNumbering) -> bytes:
    """Mammoth passes on hidden and doubly struck-out text, and counts from 1 after every interruption."""
    root = fromstring(xml)
    for run in root.findall(".//{*}r"):
        if _has_mark(run, "vanish") or _has_mark(run, "dstrike"):
            run.clear()
    for paragraph in root.findall(".//{*}p"):
        if paragraph.find("{*}pPr/{*}rPr/{*}del") is not None:  # A tracked deletion has no number.
            continue
        label = numbering.next_label(paragraph)
        runs = (run for run in paragraph.iterfind(".//{*}r") if run.findtext("{*}t"))
        first_run = next((run for run in runs if not _has_mark(run, "strike")), None)
        if label and first_run is not None:
            _type_number(paragraph, label, first_run)
    return bytes(tostring(root, "utf-8"))


def _has_mark(run: Element, name: str) -> bool:
    marks = run.iterfind(f"{{*}}rPr/{{*}}{name}")
    return any({"0", "false", "off"}.isdisjoint(mark.attrib.values()) for mark in marks)


def _type_number(paragraph: Element, label: str, first_run: Element) -> None:
    """Makes a list item a plain paragraph that begins with its number."""
    w = paragraph.tag.removesuffix("p")
    properties = paragraph.findall(f"{w}pPr")[0]
    for automatic in properties.findall(f"{w}numPr"):
        properties.remove(automatic)
    no_list = SubElement(properties, f"{w}numPr")
    for name in ("ilvl", "numId"):
        SubElement(no_list, f"{w}{name}", {f"{w}val": "0"})
    run = Element(f"{w}r")
    run.extend(deepcopy(first_run.findall(f"{w}rPr")))
    SubElement(run, f"{w}t").text = label if label.endswith(("、", "）")) else f"{label} "
    paragraph.insert(1, run)
