"""A reply as the plain text that WeChat shows, and where to cut it."""

import re
from collections.abc import Collection

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from huoji.messages import Reply

_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_ANCHOR = re.compile(r"<(?=a\s)", re.I)
# CommonMark leaves `**注意：**请` alone, as it expects a space after the punctuation.
_UNPARSED_BOLD = re.compile(r"\*\*([^*\s](?:[^*]*[^*\s])?)\*\*(?![0-9*])")
# Between digits an asterisk is a size (30*40*50) or a mask (138****0001), not emphasis.
_STARS_IN_NUMBER = re.compile(r"(?<=\d)\*+(?=\d)")
_SENTENCE_END = re.compile(r"[。！？；…]+[”’」』）]*|(?<!\d)[.!?;]+[\"')]*(?=\s)|\n")
_PAUSE = re.compile(r"[，、：]|\s")


def without_controls(text: str) -> str:
    return _CONTROLS.sub("", text)


def size(text: str) -> int:
    return len(text.encode())


def render(reply: Reply, trusted: Collection[str] = ()) -> str:
    """Always the same for a reply, because progress is counted in its characters.

    Only a text that is one of `trusted`, the owner's own, keeps its `<a href>`.
    """
    text = _plain(reply.text) if reply.markdown else reply.text
    labels = [button.label for button in reply.buttons if button.kind == "choice"]
    choices = "\n".join(f"{number}. {label}" for number, label in enumerate(labels, 1))
    shown = without_controls(f"{text.rstrip()}\n\n{choices}").strip()
    # WeChat turns `<a href>` into a link that hides its address, and has no way to escape it.
    return shown if shown in trusted else _ANCHOR.sub("＜", shown)


def head(text: str, max_bytes: int) -> str:
    """The start of `text` that fits, cut at a sentence end unless that would waste half the room."""
    fitting = text.encode()[:max_bytes].decode(errors="ignore")
    if fitting == text:
        return text
    for boundary in (_SENTENCE_END, _PAUSE):
        ends = [match.end() for match in boundary.finditer(fitting)]
        if ends and ends[-1] > len(fitting) // 2:
            return fitting[: ends[-1]]
    return fitting


def _plain(markdown: str) -> str:
    tokens = _MARKDOWN.parse(_STARS_IN_NUMBER.sub(lambda stars: r"\*" * len(stars[0]), markdown))
    for token in tokens:
        # Emphasis leaves no trace in plain text, and is the one thing that can nest without limit.
        token.children = [child for child in token.children or () if child.tag not in ("em", "strong", "s")]
    return _flatten(SyntaxTreeNode(tokens))


def _flatten(node: SyntaxTreeNode) -> str:
    parts = [_flatten(child) for child in node.children]
    match node.type:
        case "root" | "blockquote":
            return "\n\n".join(filter(None, parts))
        case "bullet_list":
            return "\n".join(f"• {part}" for part in parts)
        case "ordered_list":
            return "\n".join(f"{n}. {part}" for n, part in enumerate(parts, int(node.attrs.get("start", 1))))
        case "list_item":
            return "\n".join(parts).replace("\n", "\n  ")
        case "table" | "thead" | "tbody":
            return "\n".join(parts)
        case "tr":
            return " | ".join(parts)
        case "softbreak" | "hardbreak":
            return "\n"
        case "link" | "image":
            label, url = "".join(parts), str(node.attrs.get("href") or node.attrs.get("src", ""))
            return url if label in ("", url) else f"{label} ( {url} )"
        case "text":
            return _UNPARSED_BOLD.sub(r"\1", node.content)
        case "code_inline" | "code_block" | "fence":
            return node.content.rstrip("\n").replace(r"\*", "*")
    return "".join(parts)
