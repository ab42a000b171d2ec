from pathlib import Path

from huoji.messages import Language
from huoji.text.causes import Causes
from huoji.text.translations import Translations

WORDING = Translations(Path(__file__).parent)
CHINESE_CAUSES = Causes(Path(__file__).parent / "causes")


def in_language(language: Language, cause: object) -> str:
    return CHINESE_CAUSES.translate(str(cause)) if language == "zh" else str(cause)
