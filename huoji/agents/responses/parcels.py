"""A parcel's latest scan as part of a reply."""

from dataclasses import dataclass
from datetime import timedelta

from huoji import clock
from huoji.agents.responses.parts import Locale
from huoji.shop.orders.view import OrderView
from huoji.shop.parcels.model import Scan


@dataclass(frozen=True)
class LatestScan:
    """It quotes the courier, so it is never given to a model as the shop's own data."""

    scan: Scan
    number: str = ""
    """For an order with several parcels."""

    def words(self, locale: Locale) -> str:
        scan, state = self.scan, locale.text(f"parcel.state.{self.scan.state}")
        key = "parcel.scan_of" if self.number else "parcel.scan"
        lines = [locale.text(key, number=self.number, moment=scan.at, state=state)]
        if scan.text:
            lines.append(locale.text("parcel.courier_says", text=scan.text))
        if locale.shop.parcels.is_stalled(scan):
            lines.append(locale.text("parcel.stalled", hours=(clock.now() - scan.at) // timedelta(hours=1)))
        return "\n".join(lines)


def latest_scans(order: OrderView) -> list[LatestScan]:
    several = len(order.parcels) > 1
    return [
        LatestScan(each.scan, each.tracking_number if several else "") for each in order.parcels if each.scan
    ]
