import tomllib
from pathlib import Path

from huoji.messages import Language
from huoji.staff.wording import translate_cause
from huoji.text.translations import Translations

WORDING = Translations(Path(__file__).parent)
CONSOLE_ADVICE: dict[str, str] = tomllib.loads((Path(__file__).parent / "advice.toml").read_text("utf-8"))


def in_language(language: Language, cause: object) -> str:
    text = str(cause)
    return CONSOLE_ADVICE.get(text, text) if language == "en" else translate_cause(language, text)
