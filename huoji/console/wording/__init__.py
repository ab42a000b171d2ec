from pathlib import Path

from huoji.text.translations import Catalogue

WORDING = Catalogue(Path(__file__).parent)
