"""What a shop keeps beside its products and must never tell a customer. It is dropped as a file is read."""

import re

from huoji.shop.products.options import ProductOptions
from huoji.text.normalizing import normalize

_MONEY_AND_SUPPLY = (
    "成本|进价|进货|入货|入库价|采购|拿货|供货|供应|批发|批价|出厂价|工厂价|厂价|底价|结算价|代理价|分销价"
    "|代发价|毛利|净利|利润|盈利|佣金|提成|返点|货源|上家|档口"
)
_PRIVATE_HEADER = re.compile(
    f"{_MONEY_AND_SUPPLY}|最低[售成]?[交]?价|加价|扣点|结算|厂家|厂商|工厂|内部(?!尺寸|结构|材|容|空间|存储)|私密|保密|机密|隐藏|仅.*可见|不对外|勿"
    "|[商卖店]家备注|员工|负责人|联系|库位|货位|货架|仓位|销量|销售额|销售量|已售|营业额|退货率|预警"
    "|安全库存|补货量|库存金额"
    r"|\b(costs?|costing|cogs?|margins?|mark ?ups?|profits?|suppliers?|vendors?|wholesalers?|wholesale"
    r"|distributors?|purchas(e|ed|ing)|(buy|buying|trade|dealer|factory|floor|min|minimum|lowest|net"
    r"|our buy) price|landed|fob|moq|commissions?|internal(?! (dim|size|stor|mem|width|height|length|depth"
    r"|diam|vol|cap|pock))|private|confidential|secret|hidden|staff|admin|do not|not for customers?|^source"
    r"|sourcing|sourced from|bought|we pay|paid|re ?order|bin|shelf$|revenue|sold(?! (out|as|by|in))"
    r"|sales(?! price)|contact$|factory|(stock|inventory) value|low stock)\b"
    "|cost(price|per)|unitcost|itemcost|supplier|wholesale"
)
_PRIVATE_REMARK = re.compile(
    f"(?:{_MONEY_AND_SUPPLY})[价率商]?[:： 约是为¥￥]*\\d"
    "|供应商|供货商|内部(?:备注|价|使用)|不要告诉|别告诉|不对外"
    r"|\b(?:(?:our|unit|landed) cost|cost price|(?<![a-z] )cost\s*[:=]?\s*[$£€]?\d|margin\s*[:=]?\s*\d"
    r"|(?:supplier|vendor|internal)\s*:|wholesale price|internal (?:note|use only)|do(?: not|n't) tell)",
    re.IGNORECASE,
)
_CLAUSE = re.compile(r".+?(?:[;；。，\n]|[.,](?:\s|$)|$)\s*", re.DOTALL)


def is_private(title: str, options: ProductOptions) -> bool:
    """Of a column's header, or a sheet's name."""
    name = normalize(title)
    if name in map(normalize, options.public_columns):
        return False
    words = normalize(re.sub(r"(?<=[a-z])(?=[A-Z])|[_\-.]", " ", title))
    return name in map(normalize, options.private_columns) or bool(_PRIVATE_HEADER.search(words))


def without_private_remarks(text: str) -> str:
    """Owners also note a cost or a supplier in a cell that is otherwise for customers."""
    if not _PRIVATE_REMARK.search(text):
        return text
    kept = (clause for clause in _CLAUSE.findall(text) if not _PRIVATE_REMARK.search(clause))
    return "".join(kept).strip(" \n,，;；")
