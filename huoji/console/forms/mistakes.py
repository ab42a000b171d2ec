"""Names settings, and says what is wrong with them, in the reader's language."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from huoji.config.errors import SetupError, mistakes_in
from huoji.console.display import Translator
from huoji.console.forms.controls import BadInput, Rows
from huoji.console.forms.fields import CONTROLS
from huoji.console.problem import Problem
from huoji.console.wording import WORDING
from huoji.runtime.settings.editor import ChangeRefused

# Such as HUOJI_MODEL, per_customer or [staff] telegram_ids, but no part of a path or a file's name.
_NAME = re.compile(r"(?:\[\w+\] )?(?<![\w./])(?P<name>[^\W_]+(?:_[^\W_]+)+)(?!\w|\.\w)", re.ASCII)


def label_of(t: Translator, name: str) -> str:
    """Also of a cell: `promotions.1.off` is "Promotions, no. 2, Amount off"."""
    words = WORDING.entries[t.language]
    known = (each for each in CONTROLS if f"{name}.".startswith(f"{each}."))
    if not (setting := next(known, None)):
        return words.get(f"variable.{name}") or words.get(f"setting_section.{name}") or name.upper()
    labels, control = [t(f"setting.{setting}")], CONTROLS[setting]
    for part in name.removeprefix(setting).split(".")[1:]:
        if part.isascii() and part.isdigit():
            labels.append(t("settings.item", number=int(part) + 1))
        elif isinstance(control, Rows) and part in control.cells:
            labels.append(t(f"cell.{control.label}.{part}"))
            control = control.cells[part]
    return " · ".join(labels)


def with_labels(t: Translator, text: str) -> str:
    """A variable's or a setting's name is replaced by the label of its field, where the console has one."""
    words = WORDING.entries[t.language]

    def label(found: re.Match[str]) -> str:
        keys = [f"setting.{each}" for each in CONTROLS if each.rpartition(".")[2] == found["name"]]
        known = words.get(keys[0] if len(keys) == 1 else f"variable.{found['name'].lower()}")
        return f"“{known}”" if known else found[0]

    return _NAME.sub(label, text)


@contextmanager
def explained(t: Translator) -> Iterator[None]:
    """Turns every refusal of a change into a problem that names the field."""
    try:
        yield
    except ValidationError as error:
        lines = dict.fromkeys(_line(t, each) for each in mistakes_in(error))
        raise Problem("invalid", why="\n".join(lines)) from None
    except BadInput as bad:
        values = {name: t.cause(value) for name, value in bad.values.items()}
        raise Problem("invalid", why=_about(t, bad.name, t(f"invalid.{bad.key}", **values))) from None
    except ChangeRefused as refused:
        raise Problem("invalid", why=_about(t, refused.name, t(f"invalid.{refused.reason}"))) from None
    except SetupError as error:
        raise Problem("invalid", why=with_labels(t, t.cause(error))) from None


def _line(t: Translator, error: ErrorDetails) -> str:
    key = f"invalid.{error['type']}"
    if error["type"] == "value_error":
        cause = with_labels(t, t.cause(error["msg"].removeprefix("Value error, ")))
    else:
        cause = t(key if key in WORDING.entries[t.language] else "invalid.value", **error.get("ctx", {}))
    return _about(t, ".".join(map(str, error["loc"])), cause)


def _about(t: Translator, name: str, cause: str) -> str:
    return t("invalid.about", field=label_of(t, name), cause=cause) if name else cause
