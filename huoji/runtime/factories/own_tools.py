"""Loads the tools that a shop wrote itself."""

import importlib.util
import sys

from langchain_core.tools import BaseTool

from huoji.agents.tools import BUILT_IN
from huoji.config.directory import ShopDirectory
from huoji.config.errors import SetupError


def load_own_tools(directory: ShopDirectory) -> list[BaseTool]:
    """Every `@tool` in the file that huoji.toml names."""
    if not directory.config.tools:
        return []
    path = directory.folder / directory.config.tools
    spec = importlib.util.spec_from_file_location("huoji_shop_tools", path)
    if not (path.is_file() and spec and spec.loader):
        raise SetupError(f"huoji.toml names the tools file {path}, but that is not a Python file.")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except Exception as error:
        raise SetupError(f"{path} failed to load: {type(error).__name__}: {error}") from error
    tools = {each.name: each for each in vars(module).values() if isinstance(each, BaseTool)}
    if not tools:
        raise SetupError(f"{path} has no tools. Mark each function with @tool from langchain.tools.")
    if taken := tools.keys() & set(BUILT_IN):
        raise SetupError(f"{path}: Huoji has a tool called {min(taken)} already. Give yours another name.")
    return list(tools.values())
