"""What the staff assistant gives back."""

from dataclasses import dataclass

Cell = str | int | float | None


@dataclass(frozen=True)
class Link:
    label: str
    url: str


@dataclass(frozen=True)
class Answer:
    """Text, and perhaps a table and links. None of it is markup, since it may hold a customer's words."""

    text: str
    sql: str | None = None
    """The query that a model wrote, whether it ran or was refused."""
    columns: tuple[str, ...] = ()
    rows: tuple[tuple[Cell, ...], ...] = ()
    links: tuple[Link, ...] = ()

    def as_text(self) -> str:
        """For a terminal or a chat, where columns do not line up."""
        table = "\n".join(" | ".join(map(_one_line, row)) for row in (self.columns, *self.rows))
        links = "\n".join(f"{link.label}: {link.url}" for link in self.links)
        parts = (self.text, table if self.rows else "", links, self.sql and f"SQL: {self.sql}")
        return "\n\n".join(filter(None, parts))


def _one_line(cell: Cell) -> str:
    return "-" if cell in (None, "") else " ".join(str(cell).split())
