"""Words a recorded change for the page that lists them."""

from typing import Any

from huoji.console.display import Translator
from huoji.console.forms.controls import Choice, Control, Rows, Span, Ticks
from huoji.console.forms.fields import CONTROLS
from huoji.store.settings import SettingChange


def describe(t: Translator, change: SettingChange) -> str:
    control = CONTROLS.get(change.name)
    if control is None and isinstance(change.after, bool):
        return t("settings.secret_entered" if change.after else "settings.secret_removed")
    before, after = (_worded(t, control or Control(), each) for each in (change.before, change.after))
    return f"{before} → {after}"


def _worded(t: Translator, control: Control, value: Any) -> str:
    if isinstance(value, bool):
        return t("settings.on" if value else "settings.off")
    if value in (None, "", [], {}):
        return t("common.none")
    if isinstance(control, Rows):
        return " | ".join(_row(t, control, row) for row in control.rows(value))
    if isinstance(value, list) and not isinstance(control, Span):
        return t("common.comma").join(_worded(t, control, each) for each in value)
    return t.term("option", value) if isinstance(control, Choice | Ticks) else control.show(value)


def _row(t: Translator, rows: Rows, row: dict[str, Any]) -> str:
    cells = ((key, cell) for key, cell in rows.cells.items() if row.get(key))
    return t("common.comma").join(
        f"{t(f'cell.{rows.label}.{key}')} {_worded(t, cell, row[key])}" for key, cell in cells
    )
