"""Goods as customers name them: loosely, in part, or in the other language."""

import re
from difflib import SequenceMatcher
from functools import cache, lru_cache
from itertools import pairwise

import rjieba
from py_rust_stemmers import SnowballStemmer

from huoji.agents.understanding.products.thesaurus import GOODS, thesaurus
from huoji.agents.understanding.products.tokens import tokens_of
from huoji.knowledge_base.lexicon import SUBJECT, Lexicon
from huoji.text.normalizing import is_chinese, normalize, runs

CLEARLY, SOMEWHAT, FAINTLY = 2, 0.75, 0.5
"""The likeness of a whole word, of a more general word, and of what chance may explain."""

_stem = SnowballStemmer("english").stem_word
# What customers say around goods. None of it can name any, though a product's title may hold it.
_COMMON_WORDS_ZH = re.compile(
    r"[订运]单|单子|东西|商品|宝贝|货物|物品|产品|包裹|快递|快件|物流"
    r"|[发退换收到取]货|[退付货]款|退钱|取消|地址|发票|[运邮]费|补?差价|质量|问题|客服"
    r"|申请|麻烦|帮忙|一下|(?<![智功性全])能|不想?[要买用]|喜欢|合适|[刚现]在?才?|[今昨前明]天"
    r"|之前|上次|最近|已经|可以|怎么|什么|还是|其[他它余中]|全部|整[个笔]?单?|所有|部分|别的|另外|剩下"
    r"|[这那哪][个件笔单些款条双只盒张台把份支瓶包套]?|[一二两三四五六七八九十几\d]+(?!件套)[个件笔单些款条双只盒罐包瓶袋套本]"
    r"|你们|我们|收到|[留退换发]着|照发"
)
_COMMON_CHARACTERS = (
    "我你他它的了吧啊呀呢吗嘛哦把给帮就都也还要想退换留买拍是在不没和跟与只先再掉太很货钱请查看下到发"
)
_NOT_GOODS_ZH = re.compile(f"{_COMMON_WORDS_ZH.pattern}|[{_COMMON_CHARACTERS}]")
_NOT_GOODS_EN = """
    a an the my our your this that these those it its them one ones other another both all some any of for
    to in on off from with and or but not no is are was were be i we you me have has had do does did don't
    dont want need like would can could please pls just only order item thing stuff package parcel purchase
    delivery shipment product refund return cancel exchange swap send back keep money payment shipping
    address rest whole entire everything last latest recent first second third new old wrong broken damaged
    size colour color status tracking number where what when how get got bought ordered arrived came yet
    yeah yep yes ok okay then two three four five spare extra couple
    still now today yesterday goods box request ship shipped been going gonna coming arrive sent gone left out
"""
_ARTICLE = re.compile(r"\b(?:the|my|those|these)((?: [a-z']+){1,3})")
_OBJECT_EN = re.compile(
    r"\b(?:return|cancel|refund(?: for| on)?|exchange|swap|send|where(?:'?s| is| are)|track|take"
    r"|(?:did|has|have|is|are|will)(?= my))\b(.*)"
)
_OBJECT_ZH = re.compile(
    r"(?:把|[买拍订我]的|那个|这个|(?:^|[要想我])退(?:掉|一下)?|取消)(\w{1,8})"
    r"|(?:^|\W)(\w{1,8}?)(?:我|也|都|就|帮我|给我)*(?:不想?要了|[买拍][错多]了"
    r"|[要想]退|退[了掉货款]|取消|到哪|发货了|[还怎咋].{0,3}[没不]发)"
)
_SUBJECT_EN = re.compile(
    r"\b(?:received|got|bought|ordered|about|like) the ([a-z]+)"
    r"|^(?:.* and )?the ([a-z]+) (?:[a-z]+ )?(?:is|are|was|were|do|does|did|feels?|looks?|smells?)(?:n'?t)?\b"
)
_SUBJECT_ZH = re.compile(r"^(\w{2,6}?)(?:太|不|有点|很)")
# What a reason for a refund is often about, other than goods.
_CIRCUMSTANCES = re.compile(
    r"价|色|[尺号]码|尺寸|[面材]料|材质|做工|效果|味|款式|包装|时间|速度|态度|服务|[店商卖]家|家[里人]|老[公婆]|孩子|朋友|感觉|手感"
    r"|\b(?:price|cost|total|quality|fit|material|fabric|wait|service|courier|date|event|trip|wedding|party|same"
    r"|code|coupon|discount|card|e-?mail|confirmation|delay|look|style|smell|taste|reason)"
)


@cache
def _common() -> frozenset[str]:
    return frozenset(map(_stem, _NOT_GOODS_EN.split()))


@cache
def _lexicon() -> Lexicon:
    return Lexicon()


@lru_cache(4096)
def ideas(text: str) -> frozenset[str]:
    """The shopping vocabulary's subjects that the text names, in either language."""
    terms = _lexicon().terms(text).items()
    return frozenset(term for term, weight in terms if term[0] == SUBJECT and weight >= 1)


@lru_cache(4096)
def _pieces(text: str) -> tuple[str, ...]:
    """Stretches of Chinese and English stems that might be part of a name."""
    plain = _NOT_GOODS_ZH.sub(" ", normalize(text))
    found = (run if is_chinese(run) else _stem(run) for run in runs(plain))
    return tuple(piece for piece in found if piece not in _common() and not piece.isdigit())


def likeness(text: str, name: str) -> float:
    """How much of a product's name the text says. Zero when it names something else."""
    title = normalize(name)
    stems = {_stem(run) for run in runs(title) if not is_chinese(run)}
    score = 0.0
    for piece in _pieces(text):
        score += (
            _shared_characters(piece, title) if is_chinese(piece) else 2 * (len(piece) > 2 and piece in stems)
        )
    score = max(score, _shared_across_common_characters(text, title), _shared_kinds(text, title))
    # Across languages only ideas can match. Within one they would match a title's sales talk too.
    across = any(map(is_chinese, runs(text))) != any(map(is_chinese, runs(title)))
    return score or (len(ideas(" ".join(_pieces(text))) & ideas(title)) if across else 0)


@lru_cache(4096)
def _kinds(text: str) -> frozenset[str]:
    """A name within a longer one does not count: a 锅铲 is no 锅."""
    kinds, reached = set[str](), 0
    for span, found in thesaurus().ideas_in([token.key for token in tokens_of(normalize(text))]):
        if span.stop > reached and (named := {idea for idea in found if idea[0] == GOODS}):
            kinds, reached = kinds | named, span.stop
    return frozenset(kinds)


def _shared_kinds(text: str, title: str) -> float:
    """A "quilt" is a Duvet, and "shoes" are somewhat the Trainers."""
    said, sold = _kinds(text), _kinds(title)
    return CLEARLY * bool(said & sold) or SOMEWHAT * any(said & thesaurus().ancestors(kind) for kind in sold)


def is_clearly(text: str, name: str) -> bool:
    """By a whole word of the name, or by its kind, which chance hardly explains."""
    return likeness(text, name) >= CLEARLY or bool(_shared_kinds(text, name))


def is_a_kind(text: str) -> bool:
    """Whether it names goods that the thesaurus knows."""
    return bool(_kinds(text))


def is_another_kind(text: str, name: str) -> bool:
    return is_a_kind(text) and not _shared_kinds(text, name)


def category_likeness(text: str, name: str, category: str) -> float:
    """Anything among Road Shoes is "the shoes", and "the sneakers" too unless its name says otherwise."""
    if not category:
        return 0
    is_narrower = not _kinds(name) and _shared_kinds(category, text)
    is_said = any(is_noun_of(word, category) for word in name_words(text))
    return FAINTLY * bool(is_narrower or is_said or _shared_kinds(text, category))


def _shared_across_common_characters(text: str, title: str) -> int:
    """The 发 of 沙发 and the 跟 of 高跟鞋 are part of a name, where the title has them so."""
    plain = _COMMON_WORDS_ZH.sub(" ", normalize(text))
    places: set[int] = set()
    for at in range(len(plain) - 1):
        pair = plain[at : at + 2]
        if pair in title and all(map(is_chinese, pair)) and pair.strip(_COMMON_CHARACTERS):
            places |= {at, at + 1}
    return len(places)


def _shared_characters(piece: str, title: str) -> float:
    pairs = {
        at
        for start in range(len(piece) - 1)
        if piece[start : start + 2] in title
        for at in (start, start + 1)
    }
    if pairs:
        return len(pairs)
    if len(piece) == 1 and _kinds(piece) and _ends_a_name(piece, title):
        return SOMEWHAT
    # A noun's last character is its kind: 裤子 names 阔腿裤, and 上衣 names 卫衣.
    nouns = (word for word, tag in rjieba.tag(piece) if tag.startswith("n") and word[-1] != "色")
    heads = {word[0] if word[-1] in "子儿" or word == "衣服" else word[-1] for word in nouns}
    return max(
        (SOMEWHAT if _ends_a_name(head, title) else FAINTLY * (head in title) for head in heads), default=0
    )


def name_words(text: str) -> list[str]:
    """The words of the text that might be part of a product's name, as they are written."""
    found = []
    for run in runs(_NOT_GOODS_ZH.sub(" ", normalize(text))):
        if is_chinese(run):
            found += rjieba.cut(run)
        elif len(run) > 2 and not run.isdigit() and _stem(run) not in _common():
            found.append(run)
    return found


def word_likeness(word: str, name: str) -> float:
    """As `likeness`, for one word in the name's own language. "Phone" is some of "Smartphone"."""
    title = normalize(name)
    if is_chinese(word):
        is_its_end = len(word) == 1 and _ends_a_name(word, title)
        return max(_shared_characters(word, title), SOMEWHAT * is_its_end, _shared_kinds(word, title))
    said, stems = _stem(word), [_stem(run) for run in runs(title)]
    if (
        said in stems
        or _names_its_use(word, title)
        or any(said == _stem(a + b) for a, b in pairwise(runs(title)))
    ):
        return 2
    pairs = [(said, each) for each in stems] + [(word, each) for each in runs(title)]
    is_part = any(min(len(a), len(b)) > 3 and (a.endswith(b) or b.endswith(a)) for a, b in pairs)
    return max(is_part or any(_is_akin(word, each) for each in runs(title)), _shared_kinds(word, title))


def _is_akin(word: str, other: str) -> bool:
    """A slip of one letter in a long word, or an ending: "colombian" for Colombia."""
    shorter, longer = sorted((word, other), key=len)
    if len(shorter) < 5 or word[0] != other[0]:
        return False
    return longer.removeprefix(shorter) in ("n", "an", "ian") or (
        len(shorter) > 6 and SequenceMatcher(None, word, other).ratio() > 0.85
    )


def is_noun_of(word: str, name: str) -> bool:
    """Whether the word says what the product is, as "coat" does of a Waxed Dog Coat and "dog" does not."""
    title = normalize(name)
    if _shared_kinds(word, title):
        return True
    if is_chinese(word):
        is_noun = rjieba.tag(word)[-1][1].startswith("n") and not word.endswith("色")
        return bool(word_likeness(word, title)) and (is_noun or _ends_a_name(word, title))
    heads = re.findall(r"((?:[a-z]+[ -])?[a-z]+)(?= (?:for|with|set|kit|pack|\d)|\W*$| ?[,(]| - )", title)
    said = _stem(word)
    # The "can" of a Watering Can is too common a word to be read, so the one before it stands in.
    nouns = [runs(head)[0 if _stem(runs(head)[-1]) in _common() else -1] for head in heads]
    is_compound = any(said == _stem("".join(runs(head))) for head in heads)
    return is_compound or _names_its_use(word, title) or any(word_likeness(word, noun) for noun in nouns)


def _names_its_use(word: str, title: str) -> bool:
    """As "pruners" does of Pruning Shears."""
    verb = re.fullmatch(r"([a-z]{4,})ers?", word)
    return bool(verb and f"{verb[1]}ing" in runs(title))


def _ends_a_name(word: str, title: str) -> bool:
    return any(run.endswith(word) for run in runs(title))


def lone_noun(phrase: str) -> str:
    """The goods of a phrase that is only their name, such as the last of "the coat and the collar"."""
    said = name_words(phrase)
    if len(said) == 1 and is_chinese(said[0]):
        return said[0] if len(said[0]) > 1 and rjieba.tag(said[0])[-1][1] in ("n", "nz") else ""
    found = re.fullmatch(r"(?:the|my|those|these) ([a-z]+(?: [a-z]+)?)(?: too| please)?", phrase.strip())
    return found[1] if found and said else ""


def is_about_goods(clause: str) -> bool:
    """Whether a remark has some goods for its subject, as "the shoes aren't for me" has."""
    if found := _SUBJECT_EN.search(clause):
        return bool(name_words(found[1] or found[2])) and not _CIRCUMSTANCES.search(found[0])
    found = _SUBJECT_ZH.search(clause)
    return bool(found and lone_noun(found[1]) and not _CIRCUMSTANCES.search(found[1]))


def beside_name(text: str, name: str) -> list[str]:
    """The pieces of the text that are neither common words nor part of the name."""
    return [piece for piece in _pieces(text) if not likeness(piece, name) and piece not in normalize(name)]


def named_goods(text: str) -> str:
    """What a request is said to be about, such as 鼠标 in 把鼠标退了. Empty if it names nothing."""
    plain = normalize(text)
    for found in _OBJECT_ZH.finditer(plain):
        for piece in _pieces(found[1] or found[2])[:1]:
            tags = [tag for _, tag in rjieba.tag(piece)]
            if len(piece) > 1 and is_chinese(piece) and (tags[-1] in ("n", "nz", "nr") or _kinds(piece)):
                return piece
    if (request := _OBJECT_EN.search(plain)) and (phrase := _ARTICLE.match(request[1].strip())):
        name = []
        for word in phrase[1].split():
            if _stem(word) in _common():
                break
            name.append(word)
        return " ".join(name)
    return ""
