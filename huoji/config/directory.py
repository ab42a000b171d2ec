"""A shop's folder, with the settings that were read for it."""

from dataclasses import dataclass
from pathlib import Path

from huoji.config.settings import Settings
from huoji.config.shop import ShopConfig


@dataclass(frozen=True)
class ShopDirectory:
    folder: Path
    data: Path
    config: ShopConfig
    settings: Settings
    is_sample: bool = False
    """The built-in sample, which runs when no shop is named. A copy made by `init` is a shop."""
