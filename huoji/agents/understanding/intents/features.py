"""What the classifier sees of a message."""

import re

from huoji.text.normalizing import is_chinese, normalize, runs, words

MAX_CHARACTERS = 400
ORDER_NUMBER = "#12345"
# Seven digits in a row, or fewer after "#" or a prefix of letters; prices and model names have neither.
_ORDER_NUMBER = re.compile(
    r"(?<![a-z\d])(?:#\s?[a-z]*\d{3}|[a-z]*\d{7}|\d{3,}-\d{4}|[a-z]{1,6}[-_]\d{3}|[a-z]+\d{5})[a-z\d_-]*"
)
_NAMED_NUMBER = re.compile(
    r"(?:(?<=order )|(?<=订单)|(?<=单号)|(?<=cancel )|(?<=refund ))\d{4,6}(?![\d元块])"
)
_WITH_PROOF = re.compile(
    rf"{ORDER_NUMBER}[ ,.、]*(?:\d{{4}}(?![\w.])|{ORDER_NUMBER}|[\w.+-]+@[\w.-]+)", re.ASCII
)
_NUMBER = re.compile(r"\d+")
_CONTACT = re.compile(
    r"(?:^|(?<=[,.;?!。 ])(?<![a-z] ))(?:my |我的?)?"
    r"(?:(?:phone|mobile)(?: number)?|e-?mail(?: address)?|(?:手机|电话)(?:号码?)?|邮箱|(?=尾号))"
    r"(?:(?: (?:ends|ending)(?: in| with)?|的?(?:尾号|后[四4]位))[是为:]? ?\d{4}"
    r"|(?: is|[是为:])? ?(?:[\w.+-]+@[\w.-]+|\+?\d[\d -]{5,}\d))(?![\w@])[,.;!。]?",
    re.ASCII,
)
# What follows a negation: up to three characters, or four words.
_NEGATED = re.compile(
    r"(?:不(?:是|要|用|想|需要|必)*|别|没(?:有|说|要|想)*|甭|勿|无需)(?:[给帮]我)?([一-鿿]{1,3})"
    r"|\b(?:no|not|never|(?:do|does|did|is|has|have|wo|ca)nt)((?: [a-z]+){1,4})"
)


def plain(text: str) -> str:
    """The normalized text, with every order number alike. Of a long one, the start and the end."""
    if len(text) > MAX_CHARACTERS:
        text = f"{text[: MAX_CHARACTERS // 2]} {text[-MAX_CHARACTERS // 2 :]}"
    text = _NAMED_NUMBER.sub(ORDER_NUMBER, without_contact(text) or normalize(text))
    return _WITH_PROOF.sub(ORDER_NUMBER, _ORDER_NUMBER.sub(ORDER_NUMBER, text))


def without_contact(text: str) -> str:
    """Beside a request, "my phone ends in 0001" is its proof, and not a wish to change the number."""
    return _CONTACT.sub("", normalize(text)).strip()


def terms(plain_text: str) -> set[str]:
    """Words, pairs of words, and pieces of words, which survive a typo.

    A negated word counts once more under a mark: the encoder hardly tells "don't cancel" from "cancel".
    """
    text = _NUMBER.sub("0", plain_text.replace(ORDER_NUMBER, " ordernumber ")).replace("'", "")
    tokens = words(text)
    if not tokens:
        return set(text)  # Emoji or punctuation alone.
    found = {f"={token}" for token in tokens}
    found.update(f"{first} {second}" for first, second in zip(["^", *tokens], [*tokens, "$"], strict=True))
    for characters, phrase in _NEGATED.findall(text):
        found.update(f"!{negated}" for negated in characters or phrase.split())
    for run in runs(text):
        found.update(_pieces(run, (1, 2, 3)) if is_chinese(run) else _pieces(f"<{run}>", (3, 4)))
    return found


def _pieces(text: str, sizes: tuple[int, ...]) -> list[str]:
    return [text[start : start + size] for size in sizes for start in range(len(text) - size + 1)]
