"""Everything that code says to a customer."""

from pathlib import Path

from huoji.catalogue import Catalogue

WORDING = Catalogue(Path(__file__).parent)
