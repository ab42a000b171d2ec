from pathlib import Path

from huoji.catalogue import Catalogue

WORDING = Catalogue(Path(__file__).parent)
