"""The subjects that a notice names. It states no rule as a policy does, so its subject alone must tell."""

from functools import cache

from huoji.knowledge_base.standard.cues import Cue, spaced

_DISPATCH = ("dispatch_time", "dispatch_urgent")
_AFFECTED = {
    "发货|出库|寄出|停发|dispatch|send out|sent out": _DISPATCH,
    "order|parcel + ship ! free": _DISPATCH,
    "仓库|本店|工厂|warehouse|shop|we"
    " + 放假|休息|盘点|搬迁|停工|closed|away|holiday|break ! 客服|门店|实体店": (
        *_DISPATCH,
        "holiday_dispatch",
    ),
    "快递|物流|配送|派送|包裹|送达|时效|delivery|parcel|courier|post|shipping"
    " + 延|晚|慢|停|积压|影响|爆仓|delay|late|longer|slow|strike|disrupt": (
        "delivery_time",
        "delivery_delay",
    ),
    "台风|暴雨|暴雪|大雪|天气|管制|罢工|storm|snow|flood|weather|strike": ("delivery_time", "delivery_delay"),
    "快递|物流|courier|<courier> + 改|换|停|switch|instead": ("courier",),
    "海外|境外|国际|港澳台|international|abroad|overseas|<country>": ("international_shipping",),
    "包邮|运费|邮费|postage|free shipping|free delivery ! 退货|return": ("shipping_cost", "free_shipping"),
    "退货|退换|return ! we return|地址|改寄|address": ("return_policy", "return_how"),
    "退货|return + 地址|改寄|寄到|寄往|address": ("return_address",),
    "换货|退换|exchange": ("exchange_policy",),
    "退款|refund": ("refund_time",),
    "发票|开票|invoice": ("invoice", "invoice_time"),
    "维修|售后|repair": ("repair",),
    "支付|付款|pay|payment + 维护|暂停|故障|无法|不可用|down|unavailable|maintenance": ("payment_methods",),
    "折|满减|促销|优惠|大促|立减|sale|discount|off + 全场|满|活动|元|all|everything|order|until|code": (
        "discounts",
    ),
    "优惠券|领券|coupon|voucher|code": ("coupons",),
    "赠品|赠送|即送|就送|free gift": ("free_gifts",),
    "积分|points": ("points",),
    "补货|缺货|断货|restock|out of stock|back in stock": ("restock",),
    "定制|刻字|engrave|custom|personalise|personalize": ("customisation", "custom_lead_time"),
    "客服|support|customer service|phone lines": ("staff_hours",),
    "门店|实体店|showroom|store + 装修|闭店|暂停|搬|营业|休息|closed|open|move": ("physical_store",),
}


def subjects_named(notice: str) -> set[str]:
    """The ids of standard questions."""
    plain = spaced(notice)
    return {name for cue, names in _cues() if cue.matches(plain) for name in names}


@cache
def _cues() -> list[tuple[Cue, tuple[str, ...]]]:
    return [(Cue.parse(cue), names) for cue, names in _AFFECTED.items()]
