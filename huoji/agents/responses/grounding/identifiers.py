"""Links, contact details, codes, and order and tracking numbers: each must be the shop's, to the letter."""

import re
from collections.abc import Iterator

from huoji.agents.responses.grounding.clauses import Clause, plain
from huoji.agents.responses.grounding.evidence import Evidence, Fault
from huoji.agents.responses.grounding.quantities import DATE
from huoji.agents.responses.grounding.statements import FactIndex
from huoji.text.normalizing import simplify

LINK = re.compile(
    r"(?:[a-z][a-z0-9+]{1,9}://|www\.|mailto:|tel:)[^\s<>\"',;()\[\]\u3000-\u9fff]+"
    r"|(?<![a-z0-9.+_-])[a-z0-9.+_-]+@[a-z0-9-]+(?:\.[a-z0-9-]+)+"
    r"|(?<![a-z0-9.-])(?:[a-z0-9-]+\.)*[a-z0-9-]*[a-z][a-z0-9-]*\.[a-z]{2,12}(?![a-z0-9])(?<![a-z]\.[a-z])(?:/[!#-&*+\--:=?-Z_a-z~]*)?"
    r"|(?<![a-z0-9])@[a-z][a-z0-9_]{3,}"
)
_FILE = re.compile(r".*\.(?:md|pdf|txt|docx?|xlsx?|csv|jpe?g|png)")
PHONE = re.compile(r"(?<![\d.:])(?:\+\d{1,3}[ -]?)?(?:\(\d{2,5}\) ?|\d{2,5}[ -])\d{3,4}[ -]?\d{3,4}(?![\d:])")
_TOKEN = re.compile(r"#?[a-z0-9]+(?:[-_][a-z0-9]+)*")
_MEASURE = re.compile(r"[\d-]+(?:x\d+)*(?:-?[a-z]+)*|x\d+|(?:rmb|usd|cny|gbp|eur)\d+")
_LABELLED = re.compile(
    r"(?:微信号?|vx|wx|qq群?|公众号|抖音号?|单号|订单号?|工单号?|编号|[惠扣换]码|口令|热线|电话|拨打"
    r"|\b(?:wechat|whatsapp|telegram|instagram|ticket|reference|order|tracking|case|call)(?: id| number"
    r"| no\.)?)"
    r"(?:[ :是为\"“「]|\bis\b)*((?=[a-z_-]*[\d_])[a-z\d][a-z\d_-]{3,}|(?<=[号信码:])[a-z]{5,})"
)
_SHOUTED_CODE = re.compile(r"(?i:code|coupon|[惠扣换]码|口令)(?:[\s:是为*`\"“「]|is)*([A-Z]{4,})\b")
# An address is compared part by part, since a reply may give only some of it.
_ADDRESS = re.compile(
    r"[\u4e00-\u9fff]{2}(?:路|街|道|巷|弄|村) ?\d+ ?号|\d+ ?(?:栋|幢|单元|号[楼仓库])"
    r"|(?<=[^城都上超]市)[\u4e00-\u9fff]{2}(?<![地市城郊])[区县]"
    r"|\b\d+ (?:[a-z]+ ){1,2}(?:street|st|road|rd|avenue|ave|lane|boulevard|blvd|crescent|terrace)\b"
    r"|\b(?:suite|p\.?o\.? box) \d+|\b[a-z]+ (?:industrial|trading|business) (?:estate|park)\b"
)


def unknown_identifiers(
    reply: str, said: list[Clause], evidence: Evidence, index: FactIndex
) -> Iterator[Fault]:
    written = _identifiers(plain(reply))
    codes = {code.lower() for code in _SHOUTED_CODE.findall(simplify(reply))}
    if not (written or codes):
        return
    shops = _identifiers(index.text)
    customers = _identifiers(plain(f"{evidence.message}\n{evidence.earlier}"))
    unknown = (written - shops) | {code for code in codes if code not in index.text}
    for name in sorted(unknown):
        if name.isdigit() and re.search(rf"(?<!\d){name}(?![\d])", index.text):
            continue
        if not name.isascii() and not name[0].isdigit() and name in index.text:
            continue  # a district, which the shop may name without its city
        if any(link.startswith(f"{name}/") or link.endswith(f"@{name}") for link in shops):
            continue  # the shop's site, named by its domain
        where = [clause for clause in said if name in _identifiers(clause.text)]
        if name not in customers or not where or not all(_says_back(name, clause) for clause in where):
            yield Fault(
                "identifier", name, "the shop's records and documents have no such number, code or contact."
            )


def _says_back(name: str, clause: Clause) -> bool:
    """The customer's own number or model name may recur, but not as a contact or a code of the shop's."""
    if not clause.affirms:
        return True
    presented = re.search(
        r"(?:是|为|:|\bis|\bat|\bon|\bcall|\buse|\bcode|拨打|联系|添加|使用) ?$", _before(name, clause.text)
    )
    valid = re.search(r"有效|可以?用|官方|我们的|\b(?:valid|works|official|our)\b", clause.text)
    return not (presented or valid or LINK.fullmatch(name) or "@coupon" in clause.terms)


def _before(name: str, text: str) -> str:
    found = re.search("[ #()-]*".join(map(re.escape, name)), text)
    return text[: found.start()].rstrip("#+-(0123456789") if found else ""


def _identifiers(text: str) -> set[str]:
    links = [link for link in LINK.findall(text) if "/" in link or not _FILE.fullmatch(link)]
    found = {re.sub(r"^(?:https?://|mailto:|tel:)?(?:www\.)?", "", link).rstrip(".:!?/") for link in links}
    text = DATE.sub(" ", LINK.sub(" ", text))
    found |= {re.sub(r"\D", "", phone)[-10:] for phone in PHONE.findall(text)}
    found |= {address.replace(" ", "") for address in _ADDRESS.findall(text)}
    text = PHONE.sub(" ", text)
    labelled = set(_LABELLED.findall(text))
    for token in {*_TOKEN.findall(text), *labelled}:
        digits = sum(map(str.isdigit, token))
        is_code = digits and (token[0] == "#" or not _MEASURE.fullmatch(token)) and len(token) > 2
        if is_code or digits >= 7 or "_" in token or token in labelled:
            is_phone = token.isdigit() and len(token) == 11
            found.add(token[-10:] if is_phone else re.sub("[#-]", "", token))
    return found
