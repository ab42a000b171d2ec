"""The headers and status words of order exports. Supporting another platform means adding words here.

A header is matched as `label` gives it, against patterns that are separated by spaces, best first.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from zoneinfo import ZoneInfo

from huoji.integrations.order_files.options import FileStatus

_BUYER = "(买家|客户|顾客|用户|会员|下单人|购买人|消费者)"
_RECIPIENT = "(收货人?|收件人?|提货人|收货人提货人|联系人?)"
_WHOSE = "(customer|buyer|billing|shipping|recipient|contact|client|delivery|ship|shipto|billto)"
_WHEN = "(时间|日期)"

HEADERS: Mapping[str, str] = {
    "order_id": "orderid ordernumber orderno 主订单(编号|号|id) 订单号 订单编号 订单(号码|id) "
    "(线上|平台)订单号 order(num|ref|reference|code|name)? 单号 reference|ref 编号 id",
    "sub_order": "子订单(编号|号|id) (sub|child)order(id|no|number) (order|line)itemid",
    "customer_id": "customerid userid 客户编号 客户id 用户id 买家会员名 下单[帐账]号 "
    f"{_BUYER}(id|编号) buyer(id|username)",
    "customer_name": f"customername 客户姓名 客户名称 {_RECIPIENT}(姓名|名称)? 姓名 {_BUYER}(姓名|名称|名)? "
    f"{_WHOSE}(full)?name customer|buyer|recipient|client (full)?name {_BUYER}?(微信)?昵称",
    "first_name": f"{_WHOSE}?firstname{_WHOSE}?",
    "last_name": f"{_WHOSE}?(lastname|surname){_WHOSE}?",
    "phone": f"phone(number)? mobile {_RECIPIENT}?(联系)?手机(号码?)? 收货人手机号提货人手机号? "
    f"{_RECIPIENT}?(联系)?电话(号码)? {_BUYER}(联系)?(手机|电话)(号码?)? "
    f"{_WHOSE}?(phone|mobile|mobilephone|tel|telephone|cell|cellphone)(number|no)?{_WHOSE}? "
    f"({_RECIPIENT}|{_BUYER})?联系方式 contactnumber",
    "email": f"email(address)? {_WHOSE}?email(address)?{_WHOSE}? ({_RECIPIENT}|{_BUYER})?(电子)?(邮箱|邮件)",
    "country": f"{_WHOSE}?country(code|region)?{_WHOSE}? {_RECIPIENT}?国家(地区)?",
    "product": "product productname (line)?item(name|title) item 商品 商品名称 (商品|宝贝)标题 选购商品 "
    "(宝贝|产品|货品)(名称)? 商品名 品名 标题 producttitle sku名称",
    "products": "全部商品名称 (商品|订单|购买)(信息|明细|内容) 购买商品 products items(ordered)? goods",
    "kinds": "(宝贝|商品)种类数?",
    "variant": "variant (product|item|lineitem)?(variant|variation|option)s?(name|title)? "
    "(商品|产品|sku)?(规格|属性)(名称|型号|信息)? 颜色及?(规格|尺码) 型号|款式",
    "option": "colou?r|颜色(分类)? size|尺码|尺寸 口味|flavou?r",
    "sku": "sku (lineitem|item|product|variant|seller)sku 商家编码规格维度 sku编码(自定义)? "
    "规格编码 商家sku(id|编码)? "
    "商家编码(商品维度)? 外部系统编号 商品编码(自定义)? (商品)?货号",
    "quantity": "quantity qty 数量 商品数量 (购买|订购|订货|宝贝|产品|下单)数量 (商品|sku)?件数 "
    "(lineitem|item|product)(quantity|qty) quantity(ordered|purchased|refund)",
    "units": "(宝贝|商品)总数量?",
    "amount": "amount 商品实付(金额)? 商品实际(成交金额|支付金额|价格总共) 金额 "
    "(order)?line(item)?(total|amount)",
    "line_price": "商品(金额)?小计 小计 item(total|subtotal)",
    "unit_price": "商品实际价格单件 (商品)?单价 京东价 (商品)?价格(单件)? (商品)?售价 "
    "(lineitem|item|unit|product)(price|cost) price(each)?",
    "goods_price": "商品(金额|总价|总额)",
    "line_discount": "lineitemdiscount",
    "order_total": "ordertotal(amount)? 订单(实付|实际支付|实际付款)(金额|款)? grandtotal",
    "total": f"{_BUYER}?(实付|实际支付|实际付款)(金额|款|总额)? (amount|total)paid paid(amount|total) "
    f"{_BUYER}?(支付|付款|已付|成交)金额",
    "total_due": f"(订单|{_BUYER})?应付(金额|款|总额) 应收(订单)?金额 total(amount|price)? "
    "order(amount|value) "
    "(订单)?总(金额|额|价) 订单金额 (合计|总计)(金额)? 实收(金额|款)? 销售(金额|额)",
    "postage": "order(shipping|postage)(amount|total)? shippingtotal 订单(运费|邮费)",
    "shipping": "postage (shipping|delivery)(fee|charge|price|amount|paid) shipping "
    "(买家应付|买家实付|实付)?(运费|邮费)(金额)?",
    "tax": "taxes|taxtotal|totaltax|ordertotaltaxamount ordertaxamount (sales)?tax(amount)?|vat|税费|税额",
    "refunded": "refunded refundedamount 订单已?退款金额 (order|total)refund(ed|s)?(amount|total)? "
    "refund(ed)?total",
    "line_refunded": "商品已?退款金额 orderlinetotalrefunded",
    "refund": "已退款?金额 (成功|实际)?退款金额 refundamount amountrefunded",
    "refund_list": "refunditems",
    "refund_status": "(订单|商品)?(售后|退款)状态 商品售后 refundstatus 是否已?退款",
    "outstanding": "outstanding(balance|amount)? (balance|amount)due 未付金额|待付金额|欠款",
    "currency": "currency 币种 (order|payment)?currency(code)? (支付|订单)?(币种|货币|币别)",
    "status": "status orderstatus 订单状态 状态 订单商品状态 (交易|子订单|当前)状态 poststatus "
    "(fulfill?ment|shipping|delivery|shipment)status (商品)?(发货|物流|配送)状态",
    "is_shipped": "是否已?发货 已发货 shipped|dispatched",
    "payment": "financialstatus paymentstatus (is)?paid (支付|付款)状态 是否已?(付款|支付)",
    "closed_because": "(订单)?(关闭|取消)原因",
    "ordered_at": f"orderedat orderdate createdat (订单)?(下单|创建|提交|成交){_WHEN} 订单{_WHEN} "
    "date(created|ordered|placed) (purchase|sale|created)date ordertime",
    "date": "date 日期 时间 (购买|拍下)(时间|日期)",
    "paid_at": f"paid(at|date) datepaid paymentdate (订单|买家)?(付款|支付)(完成|确认)?{_WHEN}",
    "shipped_at": f"(shipped|fulfilled|dispatched)(at|on|date) shipdate dateshipped "
    f"(订单|商品)?(发货|出库){_WHEN}",
    "delivered_at": f"deliveredat (订单)?(签收|确认收货){_WHEN} delivered(on|date) datedelivered",
    "completed_at": f"(订单|交易)?(完成|成功){_WHEN} completed(at|date) datecompleted",
    "cancelled_at": "cancell?edat",
    "courier": "courier carrier (商品发货)?(快递|物流|配送)公司 快递|物流|承运商 "
    "(shipping|tracking)(carrier|company|provider)",
    "tracking_number": "tracking(number|no|id|code)?s? (商品发货)?(快递|物流|运|发货)单号 运单编号 快递号",
    "parcel_list": "(快递|物流)信息",
}
"""`total`, `shipping` and `refund` are a row's in one export and the order's in another: see `scopes`."""

STATUSES: Mapping[FileStatus, str] = {
    "unpaid": "awaitingpayment pendingpayment paymentpending notpaid 待付款 未付款 待支付 未支付 等待付款 "
    "等待买家付款 等待付款确认",
    "pending": "paid processing unfulfilled unshipped notshipped onhold scheduled pendingitemmodified new "
    "confirmed packed toship readytoship awaitingshipment awaitingfulfillment preorder backordered "
    "待发货 未发货 待发 未发 已付款 已支付 买家已付款 等待卖家发货 等待商家发货 "
    "买家已付款等待卖家发货 等待发货 "
    "等待出库 待出库 备货中 配货中 待配货 已打包 待成团 已成团 拼团中 待接单 已接单 待确认 暂停 锁定",
    "shipped": "fulfilled dispatched intransit processed sent posted partial partiallyshipped "
    "partiallyfulfilled outfordelivery 已发货 已发 已发出 已寄出 已出库 已揽收 发货中 运输中 配送中 派送中 "
    "待收货 待签收 部分发货 卖家已发货 商家已发货 卖家部分发货 卖家已发货等待买家确认 等待买家确认 "
    "等待买家确认收货 等待确认收货",
    "delivered": "completed complete received collected pickedup returnrequested exchangerequested "
    "已签收 签收 已收货 已送达 已完成 完成 交易成功 交易完成 买家已签收 已确认收货 待评价 已评价 "
    "已自提 已提货",
    "cancelled": "canceled restocked voided 已取消 取消 已关闭 关闭 交易关闭 订单关闭 订单取消 "
    "交易取消 删除 已删除 "
    "付款前交易关闭 付款以前卖家或买家主动关闭交易",
    "refunded": "fullyrefunded 已退款 退款成功 退款完成 全额退款 已全额退款 已退货退款 付款后交易关闭 "
    "付款以后用户退款成功交易自动关闭",
}
AFTER_SALES_STATUSES = "退款中 退货中 售后中 售后处理中 部分退款 已部分退款 partiallyrefunded refundrequested"
"""These say nothing of where the goods are."""

FULLY_PAID = "paid completed captured succeeded yes y true 1 是 已付 已付款 已支付 已收款 支付成功"
NOT_PAID = (
    "pending authorized voided expired unpaid notpaid awaitingpayment due failed no n false 0 "
    "否 未付 未付款 未支付 未收款 待付款 待支付"
)
PARTLY_PAID = "partiallypaid 部分付款 部分支付"


@dataclass(frozen=True)
class Platform:
    """What one platform means differently from the rest."""

    telltales: str = ""
    """Patterns of headers that give it away."""
    headers: Mapping[str, str] = field(default_factory=dict)
    """Tried before the usual ones."""
    statuses: Mapping[str, FileStatus] = field(default_factory=dict)
    """The empty word is an empty status beside a payment status."""
    currency: str = ""
    zone: ZoneInfo | None = None
    email_is_customer: bool = False
    guest_id: str = ""
    variant_mark: str = ""
    """What stands between a product and its variant in a line's name."""
    needless: str = ""
    """Patterns of headers that its exports always have, and that add nothing to those that are read."""


PLATFORMS = (
    # Shopify
    Platform(
        "financialstatus",
        headers={"order_id": "name", "order_total": "total", "postage": "shipping"},
        statuses={"": "pending"},
        email_is_customer=True,
        variant_mark=" - ",
        needless=r"subtotal taxes tax\d+(name|value) duties discount(code|amount) shippingmethod lineitem.* "
        "(billing|shipping)(name|street|address.|company|city|zip|province.*) notes noteattributes tags "
        "payment(id|references?|terms.*) acceptsmarketing vendor employee location deviceid id source "
        "receiptnumber",
    ),
    # WooCommerce, through its export plug-ins
    Platform(
        "(email|phone|firstname)billing billing(email|firstname) ordertotalamount ordercurrency lineitem1",
        headers={"order_id": "ordernumber", "product": "itemname productname name"},
        statuses={
            **dict.fromkeys(("pending", "onhold", "draft", "checkoutdraft"), "unpaid"),
            **dict.fromkeys(("failed", "trash"), "cancelled"),
        },
        guest_id="0",
        variant_mark=" - ",
    ),
    # Taobao, Tmall, Pinduoduo, Douyin, JD, WeChat Shop and Youzan
    Platform(
        "买家实际支付金额 买家实付金额 买家应付货款 外部系统编号 商家实收金额元? 选购商品 京东价 "
        "订单实际支付金额 "
        "收货人提货人",
        currency="CNY",
        zone=ZoneInfo("Asia/Shanghai"),
    ),
)

OTHER_KINDS: Mapping[str, str] = {
    "refunds": "(退款|售后|服务)(编号|单号|单编号) refund(id|number)",
    "products": "handle variant(sku|price) regularprice (in)?stock inventory.* .*库存.*",
    "questions": "questions? answers? (标准)?问题 答案 回答",
    "customers": "totalspent totalorders 累计消费.*",
    "statement": "payout(date|status|id) 账务.* 收支.* 动账.*",
}
"""Headers of the files that are mistaken for an order export."""
