"""What a visitor to a web page can read: what is on show, and what a click unfolds."""

import re
from itertools import islice

from bs4 import BeautifulSoup
from bs4.element import PageElement, PreformattedString, Tag

from huoji.knowledge_base.readers.questions import is_question

_LONGEST_LABEL = 200
# Struck-out text would read as if it still held.
_UNREAD = [
    "title",
    "script",
    "style",
    "template",
    "noscript",
    "nav",
    "select",
    "iframe",
    "s",
    "del",
    "strike",
]
_STRUCK = re.compile(r"text-decoration[^;]*line-through", re.IGNORECASE)
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_ICON_FONT = re.compile(r"material-(icons|symbols)")
_LABEL_CLASS = re.compile(
    r"\b(question|(accordion|collaps[a-z]+|faq|toggle)[\w-]*[_-](q|question|title|header|heading|button|trigger))"
    r"(?![\w-])",
    re.IGNORECASE,
)
_PANEL_CLASS = re.compile(r"\b(collapse|tab-?pane|tabs?[_-]+(panel|content))\b", re.IGNORECASE)
_OPENERS = ("aria-controls", "data-target", "data-bs-target", "href")
_HEADINGS = ("h2", "h3", "h4", "h5", "h6", "summary", "dt")


def readable_part(page: BeautifulSoup) -> Tag:
    """Removes from the page all that no visitor reads."""
    # WeChat hides an article's body until its scripts have run, and surrounds it with prompts.
    if (article := page.find(id="js_content")) and page.body:
        title = page.find("h1")
        parts = [part.extract() for part in (title, article) if part]
        article.attrs = {}
        page.body.clear()
        page.body.extend(parts)
    for node in list(page.descendants):
        if isinstance(node, PreformattedString) or (isinstance(node, Tag) and _is_unread(node)):
            node.extract()
    tags = page.find_all(True)
    opened = {name.lstrip("#") for tag in tags for key in _OPENERS for name in attribute(tag, key).split()}
    for tag in [tag for tag in tags if _is_hidden(tag) and not _unfolds(tag, opened)]:
        tag.extract()
    return page


def attribute(tag: Tag, name: str) -> str:
    return " ".join(filter(None, tag.get_attribute_list(name)))


def is_label(tag: Tag) -> bool:
    """Whether this is what a visitor clicks to unfold an answer."""
    classes = attribute(tag, "class")
    says_so = (
        tag.has_attr("aria-expanded")
        or _LABEL_CLASS.search(classes)
        or (tag.name == "button" and re.search("accordion|collaps", classes))
    )
    if not says_so or len(tag.find_all(["p", "li", "dd", *_HEADINGS], limit=2)) > 1:
        return False
    text = tag.get_text().strip()
    return 0 < len(text) <= _LONGEST_LABEL and not re.search(r"[?？]\s*\w|[.。]$", text)


def _is_unread(tag: Tag) -> bool:
    if tag.name == "title" and tag.parent and tag.parent.name == "svg":  # It names the picture.
        return False
    return tag.name in _UNREAD or bool(_STRUCK.search(attribute(tag, "style")))


def is_icon(tag: Tag) -> bool:
    """A picture, or an element that a font or a style sheet draws as one."""
    if tag.name in ("img", "svg") or _ICON_FONT.search(attribute(tag, "class")):
        return True
    return tag.name in ("i", "span") and not tag.find(True) and not tag.get_text()


def _is_hidden(tag: Tag) -> bool:
    return tag.has_attr("hidden") or bool(_HIDING_STYLE.search(attribute(tag, "style")))


def _unfolds(tag: Tag, opened: set[str]) -> bool:
    if attribute(tag, "role") in ("dialog", "alert", "menu", "status"):
        return False
    return (
        tag.name in ("html", "body", "main")
        or attribute(tag, "hidden") == "until-found"
        or attribute(tag, "role") in ("tabpanel", "region")
        or attribute(tag, "id") in opened - {""}
        or bool(_PANEL_CLASS.search(attribute(tag, "class")))
        or _is_only_answer(tag)
    )


def _is_only_answer(tag: Tag) -> bool:
    """Whether a question stands just before it, and has no answer on show. If it has, this is an old one."""
    while (before := _shown_sibling(tag, following=False)) is None:
        if tag.parent is None or _shown_sibling(tag, following=True):
            return False
        tag = tag.parent
    after = _shown_sibling(tag, following=True)
    return _invites(before) and (after is None or _invites(after) or getattr(after, "name", "") == "h1")


def _shown_sibling(tag: Tag, *, following: bool) -> PageElement | None:
    for node in islice(tag.next_siblings if following else tag.previous_siblings, 20):
        if re.search(r"\w", node.get_text()) and not (isinstance(node, Tag) and _is_hidden(node)):
            return node
    return None


def _invites(node: PageElement) -> bool:
    if isinstance(node, Tag):
        clickable = node.name in (*_HEADINGS, "button", "label") or node.has_attr("onclick")
        if clickable or is_label(node) or (node.find(_HEADINGS) and not node.find("p")):
            return True
    return is_question(" ".join(node.get_text().split()))
