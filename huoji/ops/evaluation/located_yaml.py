"""YAML that remembers its lines, and whose every value is text.

Typed values would turn `say: yes` into true and `say: 0001` into 1.
"""

from typing import Any

import yaml

from huoji.files import UnreadableFile

Where = tuple[str | int, ...]

MAX_VALUES = 200_000
"""Counted with aliases written out, since a few lines of them can stand for billions."""
MAX_DEPTH = 20


class LocatedYaml:
    def __init__(self, text: str) -> None:
        """Raises `UnreadableFile`, which names the line."""
        self._lines: dict[Where, int] = {}
        text = text.replace("\xa0", " ")  # as pasted from a web page
        try:
            documents = list(yaml.compose_all(text, yaml.BaseLoader))
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            raise UnreadableFile(
                f"line {line}: not valid YAML ({error.problem}). Indent with spaces, "
                "and put quotes around text that has a colon in it"
            ) from error
        except yaml.reader.ReaderError as error:
            line = text.count("\n", 0, error.position) + 1
            raise UnreadableFile(f"line {line}: it holds a control character") from error
        except RecursionError as error:
            raise UnreadableFile("it is nested too deeply") from error
        filled = [document for document in documents if document.value]
        nodes = [n for d in filled for n in (d.value if isinstance(d, yaml.SequenceNode) else [d])]
        self.items = [self._value(node, (index,), node) for index, node in enumerate(nodes)]
        """The entries of a list, or else whole documents."""

    def line_of(self, where: Where) -> int:
        """For something that is missing, the line of what should hold it."""
        return self._lines.get(where) or self.line_of(where[:-1])

    def _value(self, node: yaml.Node, where: Where, begins: yaml.Node) -> Any:
        line = self._lines[where] = begins.start_mark.line + 1
        if len(where) > MAX_DEPTH or len(self._lines) > MAX_VALUES:
            raise UnreadableFile(f"line {line}: it is nested too deeply, or holds too much")
        if isinstance(node, yaml.SequenceNode):
            return [self._value(item, (*where, index), item) for index, item in enumerate(node.value)]
        if not isinstance(node, yaml.MappingNode):
            return node.value
        mapping: dict[str, Any] = {}
        for key, value in node.value:
            place = f"line {key.start_mark.line + 1}"
            if not isinstance(key, yaml.ScalarNode):
                raise UnreadableFile(f"{place}: a key must be plain text")
            if key.value in mapping:
                raise UnreadableFile(f"{place}: `{key.value}` is given twice. Is a dash missing before it?")
            mapping[key.value] = self._value(value, (*where, key.value), key)
        return mapping
