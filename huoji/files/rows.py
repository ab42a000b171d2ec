"""One row of a table, as text."""

from typing import NamedTuple


class Row(NamedTuple):
    line: int
    """Where an editor or a spreadsheet shows it, counted from 1."""
    cells: list[str]
    merged: frozenset[int] = frozenset()
    """The columns whose cell only continues a merged cell above, and repeats its text."""
    spanned: frozenset[int] = frozenset()
    """The columns whose cell only continues a merged cell to its left, and is empty."""

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


def clean_cell(text: str) -> str:
    """Without padding, and without the `="…"` or apostrophe that keeps a long number as text."""
    text = text.replace("\xa0", " ").strip().strip("\ufeff\u200b")
    if text.startswith('="') and text.endswith('"'):
        return text[2:-1].strip()
    if text.startswith(("'", "`")) and text[0] not in text[1:]:
        return text[1:]
    return text


def csv_cell(text: str) -> str:
    """Text that a spreadsheet will not run as a formula. `clean_cell` gives it back."""
    return f"\t{text}" if text.startswith(("=", "+", "-", "@")) else text
