"""What staff read on their phones."""

from pathlib import Path

from huoji.messages import Language
from huoji.text.causes import Causes
from huoji.text.translations import Translations

WORDING = Translations(Path(__file__).parent)
CHINESE_CAUSES = Causes(Path(__file__).parent / "causes")


def translate_cause(language: Language, cause: str) -> str:
    """The program says in English why something failed."""
    return CHINESE_CAUSES.translate(cause) if language == "zh" else cause
