"""A shop's folder: finding it, and reading its settings."""

import io
from collections.abc import Callable
from pathlib import Path

from dotenv import load_dotenv
from platformdirs import user_data_path
from pydantic import ValidationError

from huoji.bot.logs import hide_in_logs
from huoji.bot.new_shop import DEFAULT_SAMPLE, SAMPLES
from huoji.config.directory import ShopDirectory
from huoji.config.errors import SetupError, explain
from huoji.config.reloading import saved_at
from huoji.config.settings import Settings
from huoji.config.shop import ShopConfig
from huoji.files import UnreadableFile, decode_text

ReadConfig = Callable[[Path], ShopConfig]


def find_shop_directory(named: Path | None, read_config: ReadConfig = ShopConfig.read) -> ShopDirectory:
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
    config, is_sample = read_config(folder / "huoji.toml"), folder == SAMPLES / DEFAULT_SAMPLE
    return ShopDirectory(folder, data.expanduser().resolve(), config, settings, is_sample)


async def with_console_settings(directory: ShopDirectory) -> ShopDirectory:
    """For commands that do not open the services. It neither makes nor migrates the database."""
    from huoji.config.merging import merge
    from huoji.ops.doctor.repository import stored_settings

    stored = await stored_settings(directory)
    merged = merge(directory, saved_at(directory.folder / "huoji.toml"), stored).directory
    hide_in_logs(merged.settings.secrets())
    return merged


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
