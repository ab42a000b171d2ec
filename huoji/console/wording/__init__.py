import tomllib
from pathlib import Path

from huoji.messages import Language
from huoji.text.causes import Causes
from huoji.text.translations import Translations

WORDING = Translations(Path(__file__).parent)
CHINESE_CAUSES = Causes(Path(__file__).parent / "causes")
CONSOLE_ADVICE: dict[str, str] = tomllib.loads((Path(__file__).parent / "advice.toml").read_text("utf-8"))


def in_language(language: Language, cause: object) -> str:
    text = str(cause)
    return CHINESE_CAUSES.translate(text) if language == "zh" else CONSOLE_ADVICE.get(text, text)
