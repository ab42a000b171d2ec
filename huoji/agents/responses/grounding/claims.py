"""Statements that only code may make: that something was done, or where an order stands.

The patterns err on the side of refusing, since all that a refusal costs is the direct answer.
"""

import re
from collections.abc import Collection

from huoji.shop.orders.model import OrderStatus
from huoji.text.normalizing import normalize

_GAP = r"[^,.。!?;\n]"
_ZH_ACT = (
    "退款|退回|退还|返回|返还|转账|退给|退钱|退了|取消|拦截|转接|转给|转交|转人工|修改|更改|改好|改成|改为|更新|补发|重发|换货"
    "|通知|联系|登记|提交|申请|办理|安排|催|反馈|上报|受理|批准|同意|通过|开具|开好|赔|补偿|发放|打款|到账|创建|处理"
)
_EN_DONE = (
    "refunded|cancell?ed|issued|processed|approved|initiated|submitted|transferred|forwarded|escalated"
    "|notified|contacted|connected|changed|updated|arranged|filed|opened|created|credited|reshipped|stopped"
    "|reimbursed|raised|logged|passed|completed"
)
_EN_DO = (
    "refund|cancel|issue|process|approve|initiat|submit|transfer|forward|escalat|notify|contact|connect"
    "|chang|updat|arrang|fil|credit|reship|resend|reimburs|put you|get (?:you )?(?:a|some)"
)
_ADVERBS = r"(?: (?:just|now|already|also|\w+ly|being|gone ahead and))*"
_ACTION = re.compile(
    "|".join(
        (
            rf"(?:已|正在){_GAP}{{0,12}}?(?:{_ZH_ACT})",
            rf"(?:我们?(?:会|将|来|先)?|这就|马上|立即|立刻|现在)(?:就|会)?(?:为|帮|给"
            rf"|替)[您你]{_GAP}{{0,6}}?(?:{_ZH_ACT})",
            rf"(?:为|帮|给|替)[您你]{_GAP}{{0,8}}?(?:{_ZH_ACT}|退|改|转){_GAP}{{0,8}}?(?:了|啦)",
            rf"(?:{_ZH_ACT})(?:成功|完成|完毕|好了|好啦)(?!后|之后|以后|的|时)",
            rf"(?:客服|人工|专员|同事|经理){_GAP}{{0,4}}(?:马上|稍后|很快|正在|即将|这就)",
            r"(?:送|赠送|补偿|赔)给?[您你]",
            r"\b(?:i|we)(?:'ll| will|'ve| have)? (?:give|given|gift|gifted) you\b",
            rf"\b(?:i|we)(?:'ve| have)?{_ADVERBS} (?:{_EN_DONE}|sent)\b",
            rf"\b(?:i(?:'ll| will|'m| am)(?: going to| go ahead and)?|let me){_ADVERBS} (?:{_EN_DO})",
            rf"\b(?:has|have){_ADVERBS} been{_ADVERBS} (?:{_EN_DONE})\b",
            rf"\byour {_GAP}{{1,30}}? (?:is|was|were|are){_ADVERBS} (?:{_EN_DONE}|complete|on its way)\b",
            rf"\b(?:refund|cancellation|ticket|order) (?:successful|done|{_EN_DONE})\b|\btransferring you\b",
            rf"\b(?:agent|colleague|person|someone|staff){_GAP}{{0,20}}(?:shortly|with you|their way)",
        )
    )
)
_HUMAN = re.compile(
    r"我(?:就|确实|当然)?是(?:一[个名位])?(?:真人|真正的人|人类|活人|人工(?!智能))|不是(?:一个)?(?:机器人"
    r"|机器\b|ai|人工智能|程序)"
    r"|\bi(?:'m| am) (?:a |an )?(?:real |actual |live )?(?:human|person)\b"
    r"|\bi(?:'m| am) not (?:a |an )(?:bot|robot|chatbot|ai|machine)\b"
)
_STANDING: dict[OrderStatus, re.Pattern[str]] = {
    "pending": re.compile(
        r"待发货|[没未]有?发货|备货中|not (?:yet )?(?:been )?shipped|n't (?:been )?shipped|pending"
    ),
    "shipped": re.compile(
        rf"已{_GAP}{{0,8}}(?:发货|发出|寄出|揽收)|运输中|在路上|派送|配送中"
        r"|(?<!not )(?<!n't )(?<!yet )shipped|in transit"
    ),
    "delivered": re.compile(rf"已{_GAP}{{0,4}}(?:签收|送达|送到)|(?:was|been|is) delivered"),
    "cancelled": re.compile(r"取消了|被取消|(?:was|been|is|got) cancell?ed"),
    "refunded": re.compile(r"(?:was|been|is|got) refunded"),
}
# No order, refund or document knows on which day something will happen.
_PROMISED_DAY = re.compile(
    rf"(?:[今明后][天晚早]|(?:周|星期)[一二三四五六日天]){_GAP}{{0,5}}(?:到|送达|发货|发出)"
    rf"|\b(?:arriv|deliver|ship|reach|be there|be with|be back){_GAP}{{0,20}}"
    r"\b(?:today|tonight|tomorrow|(?:mon|tues|wednes|thurs|fri|satur|sun)day)"
)
_TERMS = re.compile(
    r"免费|包邮|终身|折扣|打折|优惠券|\b(?:free of|for free|free (?!to)\w+|lifetime|discount|coupon|voucher)"
)
_ABOUT_THEIR_ORDER = re.compile(
    rf"(?:[您你他她该]|这[个笔]){_GAP}{{0,7}}(?:订单|包裹|快递|退款)|的(?:订单|包裹|快递){_GAP}{{0,8}}已"
    rf"|[您你]买的"
    r"|(?:\b(?:your|his|her|that)|'s) (?:order|parcel|package|refund)"
)
_CONDITION = re.compile(r"如果|若|假如|一旦|的话|\b(?:if|once|when|after|until|unless|as soon as)\b")
_SENTENCE = re.compile(r"[^。!?\n]+?(?:[。!?\n]|\.(?= )|$)")


def unfounded_claim(reply: str, evidence: str, statuses: Collection[OrderStatus]) -> str | None:
    """`statuses` are those of the orders that were looked up in this turn."""
    text = "\n".join(normalize(line) for line in re.sub(r"[*_`]", "", reply).splitlines())
    if human := _HUMAN.search(text):
        return human[0]
    evidence = normalize(evidence)
    for sentence in map(str.strip, _SENTENCE.findall(text)):
        if sentence.rstrip("。.!") in evidence:
            continue  # the shop's own words
        for clause in re.split("[,;]", sentence):
            action = _ACTION.search(clause)
            if action and not _CONDITION.search(clause[: action.start()]) and not _is_offer(sentence):
                return action[0]
        if _CONDITION.search(sentence) or not (statuses or _ABOUT_THEIR_ORDER.search(sentence)):
            continue
        if day := _PROMISED_DAY.search(sentence):
            return day[0]
        for status, pattern in _STANDING.items():
            true = status in statuses or (status == "shipped" and "delivered" in statuses)
            if not true and (claim := pattern.search(sentence)):
                return claim[0]
    return None


def promises_terms(reply: str) -> bool:
    """For small talk, which has no document behind it."""
    return bool(_TERMS.search(normalize(reply)))


def _is_offer(sentence: str) -> bool:
    return sentence.endswith("?") and not re.search(r"已|了|\b(?:have|has|'ve)\b|'ve", sentence)
