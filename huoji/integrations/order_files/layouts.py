"""The exports that are known by their headers, and how each one's row reads as a plain row."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from huoji.files import UnreadableFile
from huoji.files.tables import label
from huoji.integrations.order_files.options import ImportOptions

Cells = dict[str, str]
"""One row, by field. An empty cell is left out."""

_MONEY = ("amount", "order_total")
_NOT_PAID = {"pending", "authorized", "voided", "expired", "unpaid", "due"}
_SHOPIFY_FULFILMENT = {"": "pending", "restocked": "cancelled", "partial": "shipped"}


@dataclass(frozen=True)
class Layout:
    headers: Mapping[str, str]
    """For each field, the labels that it may have, best first and separated by spaces."""
    telltale: frozenset[str] = frozenset()
    """Labels of which a header must have one."""
    adjust: Callable[[Cells], None] | None = None
    zone: ZoneInfo | None = None

    def columns(self, header: Sequence[str], options: ImportOptions) -> dict[str, list[int]]:
        """Where each field is. With several columns, a row's first filled one counts."""
        mapped: dict[str, list[str]] = {
            field: [label(name)] for field, name in options.columns.items() if label(name) in header
        }
        taken = {name for names in mapped.values() for name in names}
        usual = {
            field: [name for name in names.split() if name in header and name not in taken]
            for field, names in self.headers.items()
            if field not in _MONEY or mapped.keys().isdisjoint(_MONEY)
        }
        return {field: list(map(header.index, names)) for field, names in (usual | mapped).items() if names}

    def missing(self, header: Sequence[str], options: ImportOptions) -> list[str]:
        found = self.columns(header, options)
        lacking = [field for field in ("order_id", "status") if field not in found]
        return [*lacking, "amount"] if found.keys().isdisjoint(_MONEY) else lacking


def _adjust_taobao(cells: Cells) -> None:
    cells.setdefault("currency", "CNY")
    if cells.get("status") == "交易关闭" and "退款" in cells.get("closed_because", ""):
        cells["status"] = "refunded"


def _adjust_shopify(cells: Cells) -> None:
    if "email" in cells:
        cells.setdefault("customer_id", cells["email"].lower())
    if "payment" not in cells and "order_total" not in cells:
        return  # a further item of the order above
    payment, fulfilment = label(cells.get("payment", "")), label(cells.get("status", ""))
    if payment == "refunded":
        cells["status"] = "refunded"
    elif "cancelled_at" in cells or payment == "voided":
        cells["status"] = "cancelled"
    else:
        cells["status"] = _SHOPIFY_FULFILMENT.get(fulfilment) or cells["status"]
    if payment in _NOT_PAID or (payment == "partiallypaid" and "outstanding" not in cells):
        cells["order_total"] = "0"
    if payment != "partiallypaid":
        cells.pop("outstanding", None)


PLAIN = Layout(
    {
        "order_id": "orderid ordernumber orderno 订单号 订单编号",
        "customer_id": "customerid userid 客户编号 客户id 用户id",
        "customer_name": "customername 客户姓名 客户名称 收货人姓名 收货人 收件人 姓名",
        "phone": "phone phonenumber mobile 手机号 手机号码 手机 联系电话 电话",
        "email": "email emailaddress 邮箱 电子邮箱",
        "product": "product productname item 商品 商品名称",
        "quantity": "quantity qty 数量 商品数量",
        "amount": "amount 金额",
        "order_total": "ordertotal 实付金额",
        "refunded": "refunded refundedamount 已退款金额",
        "currency": "currency 币种",
        "status": "status orderstatus 订单状态 状态",
        "ordered_at": "orderedat orderdate createdat 下单时间",
        "delivered_at": "deliveredat 签收时间",
        "courier": "courier carrier 快递公司 物流公司",
        "tracking_number": "trackingnumber 快递单号 物流单号 运单号",
    }
)
TAOBAO = Layout(
    {
        "order_id": "订单编号",
        "customer_id": "买家会员名",
        "customer_name": "收货人姓名",
        "phone": "联系手机 联系电话",
        "product": "宝贝标题 商品标题",
        "quantity": "宝贝总数量",
        "order_total": "买家实际支付金额 买家实付金额",
        "refunded": "退款金额",
        "status": "订单状态",
        "closed_because": "订单关闭原因",
        "ordered_at": "订单创建时间",
        "delivered_at": "确认收货时间",
        "courier": "物流公司",
        "tracking_number": "物流单号",
    },
    telltale=frozenset({"买家实际支付金额", "买家实付金额"}),
    adjust=_adjust_taobao,
    zone=ZoneInfo("Asia/Shanghai"),
)
SHOPIFY = Layout(
    {
        "order_id": "name",
        "customer_name": "billingname shippingname",
        "phone": "phone billingphone shippingphone",
        "email": "email",
        "product": "lineitemname",
        "quantity": "lineitemquantity",
        "order_total": "total",
        "outstanding": "outstandingbalance",
        "refunded": "refundedamount",
        "currency": "currency",
        "payment": "financialstatus",
        "status": "fulfillmentstatus",
        "cancelled_at": "cancelledat",
        "ordered_at": "createdat",
    },
    telltale=frozenset({"financialstatus"}),
    adjust=_adjust_shopify,
)


def layout_of(header: Sequence[str], options: ImportOptions) -> Layout | None:
    for layout in (SHOPIFY, TAOBAO, PLAIN):
        if (not layout.telltale or layout.telltale.intersection(header)) and not layout.missing(
            header, options
        ):
            return layout
    return None


def refuse_doubled(header: Sequence[str], columns: Mapping[str, list[int]]) -> None:
    for field, (column, *_) in columns.items():
        if header.count(header[column]) > 1:
            raise UnreadableFile(f"two columns have the header for {field}: rename or delete one")
