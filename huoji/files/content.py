"""Bytes into text, and limits on size."""

import io
import math
import zipfile

import chardet

MEGABYTE = 1_000_000
ZIP_SIGNATURE = b"PK\x03\x04"
MAX_PARTS, _PART_ENTRY = 50_000, b"PK\x01\x02"
OLD_OFFICE_SIGNATURE = b"\xd0\xcf\x11\xe0"
# Among all the encodings there are, a short GBK file is often taken for Korean.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gb18030", "big5", "cp1252"]


class UnreadableFile(Exception):
    """The message gives the cause and, where there is one, the cure. The caller names the file."""


def unforeseen(failure: Exception) -> UnreadableFile:
    """For a failure that no reader has words for."""
    kind = type(failure).__name__
    return UnreadableFile(f"it could not be read ({kind}): save it again, or in another format")


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise UnreadableFile(
            f"it holds {math.ceil(size / MEGABYTE)} MB, and the limit is {limit // MEGABYTE} MB: split it"
        )


def too_many_rows(limit: int) -> UnreadableFile:
    return UnreadableFile(f"it has more than {limit:,} rows: split it")


def open_archive(data: bytes, unpacked_limit: int) -> zipfile.ZipFile:
    """An Office file, refused before any of it is unpacked if it would grow past the limit."""
    if data.count(_PART_ENTRY) > MAX_PARTS:  # listing them would take many times the file's size
        raise UnreadableFile(f"it has more than {MAX_PARTS:,} parts, such as pictures: split it")
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise UnreadableFile("it is damaged or incomplete: save it again") from error
    check_size(sum(part.file_size for part in archive.infolist()), unpacked_limit)
    return archive


def decode_text(data: bytes) -> str:
    encoding = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)["encoding"]
    try:
        text = data.decode(encoding or "utf-8")
    except UnicodeDecodeError as error:
        raise UnreadableFile("it is not text in a known encoding: save it as UTF-8") from error
    if "\0" in text:
        raise UnreadableFile("it holds NUL characters, so it is not plain text: save it as UTF-8")
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
