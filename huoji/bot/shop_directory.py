"""A shop's folder: finding it, and reading its settings."""

import io
from dataclasses import dataclass
from pathlib import Path

from dotenv import load_dotenv
from platformdirs import user_data_path
from pydantic import ValidationError

from huoji.bot.new_shop import DEFAULT_SAMPLE, SAMPLES
from huoji.config.errors import SetupError, explain
from huoji.config.settings import Settings
from huoji.config.shop import ShopConfig
from huoji.files import UnreadableFile, decode_text


@dataclass(frozen=True)
class ShopDirectory:
    folder: Path
    data: Path
    config: ShopConfig
    settings: Settings

    @property
    def is_sample(self) -> bool:
        """The built-in sample, which runs when no shop is named. A copy made by `init` is a shop."""
        return self.folder == SAMPLES / DEFAULT_SAMPLE


def find_shop_directory(named: Path | None) -> ShopDirectory:
    folder = (named or Path()).expanduser().resolve()
    if not (folder / "huoji.toml").is_file():
        if named:
            raise SetupError(f"{folder} has no huoji.toml. Make a shop there with `huoji init {named}`.")
        settings = _settings()
        if settings.database_url:
            raise SetupError(
                "DATABASE_URL is set but no shop is named, and the sample's orders must not enter a real "
                "database. Name the shop with --shop or HUOJI_SHOP."
            )
        folder = SAMPLES / DEFAULT_SAMPLE
        # A folder of its own, so that a real shop that is given the same data folder finds no sample orders.
        data = (settings.huoji_data_dir or user_data_path("huoji")) / f"sample-{DEFAULT_SAMPLE}"
    else:
        _load_secrets(folder / ".env")
        settings = _settings()
        data = settings.huoji_data_dir or folder / "data"
    return ShopDirectory(
        folder, data.expanduser().resolve(), ShopConfig.read(folder / "huoji.toml"), settings
    )


def _load_secrets(path: Path) -> None:
    """Into the environment, where the libraries also look. What is already set there wins."""
    try:
        if path.is_file():
            load_dotenv(stream=io.StringIO(decode_text(path.read_bytes())), interpolate=False)
    except (OSError, UnreadableFile) as error:
        raise SetupError(f"{path} cannot be read: {error}") from error


def _settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        raise SetupError(f"A setting needs a change:\n{explain(error, str.upper)}") from None
