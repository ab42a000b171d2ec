"""The few words that the channel says itself, and which language a user's app is in."""

from pathlib import Path

from telegram import User

from huoji.messages import Language
from huoji.text.translations import Translations

WORDING = Translations(Path(__file__).parent / "wording")


def language_of(user: User) -> Language | None:
    if not user.language_code:
        return None
    return "zh" if user.language_code.lower().startswith("zh") else "en"
