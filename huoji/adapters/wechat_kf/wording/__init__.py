from pathlib import Path

from huoji.adapters.wechat_common.wording import WORDING as COMMON
from huoji.messages import Language
from huoji.text.translations import Translations

WORDING = Translations(Path(__file__).parent)


def reason(language: Language, name: str, **values: object) -> str:
    """Why a reply has not arrived, for staff."""
    key = f"staff.{name}"
    return (WORDING if key in WORDING.entries[language] else COMMON).text(language, key, **values)
