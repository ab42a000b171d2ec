from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st

from huoji import clock
from huoji.adapters.chats import Chat, ChatLine
from huoji.adapters.web.page import WORDING
from huoji.adapters.web.rendering import chat_as_json, render_markdown
from huoji.messages import ProductCard

PIECES = [
    *(
        "<script>",
        "<img src=x onerror=y>",
        "![a]",
        "[a]",
        "(javascript:x)",
        "(https://example.com)",
        "<data:x>",
    ),
    *('(https://example.com" onclick="x)', "(/console)", "**", "`", "\n", '```x"y\n', "|a|\n|:-:|\n", "字"),
]
TAGS = {"p", "br", "hr", "a", "em", "strong", "code", "pre", "table", "thead", "tbody", "tr", "th", "td"}


def test_markdown_keeps_its_emphasis_lists_and_links():
    assert render_markdown("- **a** [b](https://example.com)") == (
        '<ul>\n<li><strong>a</strong> <a href="https://example.com">b</a></li>\n</ul>\n'
    )


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_markdown_gives_no_script_image_or_odd_link(text):
    for tag in BeautifulSoup(render_markdown(text), "lxml").select("body *"):
        assert tag.name in TAGS | {"ul", "li"}
        assert set(tag.attrs) <= {"href", "class"}
        assert tag.get("href", "https://").startswith("https://")


def test_both_languages_have_the_same_wording():
    assert WORDING.entries["zh"].keys() == WORDING.entries["en"].keys()


def test_a_product_card_reaches_the_page_with_web_addresses_only():
    card = ProductCard(title="Mug", price="$9", url="javascript:go()", picture="https://a.example/mug.jpg")
    (line,) = chat_as_json(Chat(lines=[ChatLine("1", "bot", "It is $9.", clock.now(), card=card)]))["lines"]
    assert line["card"] == {"title": "Mug", "price": "$9", "url": "", "picture": "https://a.example/mug.jpg"}
