"""Files that are not what their names say."""

from contextlib import suppress
from itertools import islice
from pathlib import PurePath

from huoji.files.content import UnreadableFile, decode_text
from huoji.files.tables import csv_rows, is_workbook, separator_of


def check_workbook(name: str, data: bytes) -> None:
    """Refuses what is only named as a workbook. CSV passes, since some platforms export it as `.xls`."""
    is_misnamed = PurePath(name).suffix.lower() in (".xlsx", ".xls") and data and not is_workbook(data)
    if is_misnamed and not _is_csv(data):
        raise UnreadableFile("it is not an Excel workbook: save it as XLSX or CSV")


def _is_csv(data: bytes) -> bool:
    """Whether it has more cells than a sentence with a comma, and is no web page."""
    cells = 0
    with suppress(UnreadableFile):
        if not (text := decode_text(data)).lstrip().startswith("<"):
            for row in islice(csv_rows(text, separator_of(text, lambda header: False)), 200):
                cells += len(row.cells) if len(row.cells) > 1 else 0
    return cells > 2
