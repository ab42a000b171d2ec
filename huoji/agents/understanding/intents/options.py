"""The `[intents]` section of huoji.toml: a shop's own example messages."""

from collections.abc import Mapping, Sequence
from typing import Annotated

from pydantic import AfterValidator, StringConstraints

from huoji.agents.understanding.intents.labels import Intent, Label

MAX_OWN_EXAMPLES = 2000  # Fitting needs memory by the square of the number of examples.
LABEL_NAMED: Mapping[str, Label] = {label.value: label for label in Label} | {
    Intent.ORDER_QUERY.value: Label.ORDER_STATUS,
    Intent.CHITCHAT.value: Label.SMALLTALK,
}


def _checked(examples: Mapping[str, Sequence[str]]) -> Mapping[str, Sequence[str]]:
    if sum(map(len, examples.values())) > MAX_OWN_EXAMPLES:
        raise ValueError(f"at most {MAX_OWN_EXAMPLES} examples are allowed")
    names: dict[str, str] = {}
    for name, texts in examples.items():
        if name not in LABEL_NAMED:
            raise ValueError(f"{name!r} is not a kind of message; use one of {', '.join(LABEL_NAMED)}")
        for text in texts:
            if LABEL_NAMED[names.setdefault(text, name)] != LABEL_NAMED[name]:
                raise ValueError(f"{text!r} is an example of both {names[text]} and {name}")
    return examples


OwnExamples = Annotated[
    Mapping[str, Sequence[Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]]],
    AfterValidator(_checked),
]
"""Messages by the name of their label or intent, such as `faq = ["能换蓝底吗"]`."""
