"""Bytes into text, and limits on size."""

import io
import math
import re
import zipfile

import charset_normalizer

MEGABYTE = 1_000_000
ZIP_SIGNATURE = b"PK\x03\x04"
OLD_OFFICE_SIGNATURE = b"\xd0\xcf\x11\xe0"
# Among all the encodings there are, a short GBK file is often taken for Korean.
_ENCODINGS = ["utf_16", "utf_32", "gb18030", "cp1252"]
_WIDE_MARKS = (b"\xff\xfe", b"\xfe\xff", b"\0\0\xfe\xff")
_NON_ASCII_WORD = re.compile(rb"[A-Za-z]{0,9}[\x80-\xff][0-9@-\xff]*")


class UnreadableFile(Exception):
    """The message gives the cause and, where there is one, the cure. The caller names the file."""


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise UnreadableFile(
            f"it holds {math.ceil(size / MEGABYTE)} MB, and the limit is {limit // MEGABYTE} MB: split it"
        )


def open_archive(data: bytes, unpacked_limit: int) -> zipfile.ZipFile:
    """An Office file, refused before any of it is unpacked if it would grow past the limit."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise UnreadableFile("it is damaged or incomplete: save it again") from error
    check_size(sum(part.file_size for part in archive.infolist()), unpacked_limit)
    return archive


def decode_text(data: bytes) -> str:
    try:
        text = data.decode()
    except UnicodeDecodeError:
        text = _decode_other(data)
    if "\0" in text:
        raise UnreadableFile("it holds NUL characters, so it is not plain text: save it as UTF-8")
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _decode_other(data: bytes) -> str:
    # The library only samples a file, and would miss the few Chinese names among an export's digits.
    telling = (
        data if data.startswith(_WIDE_MARKS) else b" ".join(dict.fromkeys(_NON_ASCII_WORD.findall(data)))
    )
    match = charset_normalizer.from_bytes(telling, threshold=1, cp_isolation=_ENCODINGS).best()
    if match is None:
        raise UnreadableFile("it is not text in a known encoding: save it as UTF-8")
    return data.decode(match.encoding, errors="replace")
