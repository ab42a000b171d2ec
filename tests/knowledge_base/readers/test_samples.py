import re
from pathlib import Path

import pytest

import huoji
from huoji.knowledge_base.readers import read_document

ENGLISH = Path(huoji.__file__).parent / "bot/samples/geek-mall/knowledge/en"


def figures(path):
    """The numbers in each passage."""
    passages = read_document(path.name, path.read_bytes()).passages
    return [set(re.findall(r"\d+", each.text.replace(",000", "000"))) for each in passages]


@pytest.mark.parametrize("path", sorted(ENGLISH.iterdir()), ids=lambda path: path.name)
def test_the_samples_english_pages_give_the_figures_of_its_chinese_ones(path):
    # 98折 is 2% off, 5000万 is 50 mega, and 12月 is December.
    said_otherwise = {"98", "95", "5000", "12"}
    for english, chinese in zip(figures(path), figures(ENGLISH.parent / path.name), strict=True):
        assert chinese - said_otherwise <= english
