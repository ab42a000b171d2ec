"""Describes the public Python names. Run on the release (see make.py), it writes signatures.json."""

import ast
import inspect
import json
from importlib import import_module
from pathlib import Path

from pydantic import BaseModel

RECORDED = Path(__file__).with_name("signatures.json")
# None stands for all that the module exports.
PUBLIC = {
    "huoji.messages": None,
    "huoji.adapters.ports": None,
    "huoji.agents.tools": ["current_customer"],
    "huoji.agents.memory": None,
    "huoji.agents.memory.redis_history": None,
    "huoji.agents.models": None,
    "huoji.files": None,
    "huoji.knowledge_base.encoders": None,
    "huoji.knowledge_base.index": None,
    "huoji.knowledge_base.readers": None,
    "huoji.store.effects": ["Effect"],
    "huoji.bot.wiring": ["build_channels"],
    "huoji.bot.cli": ["app"],
}


def parameters(value):
    """Each as its name, its kind, and whether it is required. None for what is not a function or a class."""
    if not (inspect.isroutine(value) or inspect.isclass(value)):
        return None
    try:
        signature = inspect.signature(value)
    except ValueError:  # an exception class without a constructor of its own
        return None
    return [
        [each.name, each.kind.name, each.default is each.empty and not each.kind.name.startswith("VAR_")]
        for each in signature.parameters.values()
    ]


def exported(module):
    if hasattr(module, "__all__"):
        return module.__all__
    imported = {
        alias.asname or alias.name
        for node in ast.walk(ast.parse(inspect.getsource(module)))
        if isinstance(node, ast.Import | ast.ImportFrom)
        for alias in node.names
    }
    return [
        name
        for name, value in vars(module).items()
        if not (name.startswith("_") or name in imported or inspect.ismodule(value))
    ]


def describe():
    """By `module:name` and `module:Class.member`."""
    found = {}
    for path, names in PUBLIC.items():
        module = import_module(path)
        for name in names or exported(module):
            value = getattr(module, name)
            found[f"{path}:{name}"] = parameters(value)
            for member in vars(value) if inspect.isclass(value) else ():
                if not (member.startswith("_") or hasattr(BaseModel, member)):
                    found[f"{path}:{name}.{member}"] = parameters(getattr(value, member))
    return found


if __name__ == "__main__":
    lines = (f" {json.dumps(name)}: {json.dumps(value)}" for name, value in describe().items())
    RECORDED.write_text("{\n" + ",\n".join(lines) + "\n}\n")
