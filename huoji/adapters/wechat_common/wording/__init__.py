from pathlib import Path

from huoji.text.translations import Translations

WORDING = Translations(Path(__file__).parent)
