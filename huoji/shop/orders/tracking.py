"""Where a customer can follow a parcel."""

import re
from collections.abc import Mapping
from urllib.parse import quote

from huoji.shop.orders.model import Parcel

# Mainland couriers' own pages take no number in the address, so their links go through Kuaidi100.
_KUAIDI100 = {
    "shunfeng": ("顺丰", "順豐", "sf"),
    "zhongtong": ("中通", "zto"),
    "yuantong": ("圆通", "圓通", "yto"),
    "shentong": ("申通", "sto"),
    "yunda": ("韵达", "韻達", "yunda"),
    "jtexpress": ("极兔", "極兔", "j&t"),
    "jd": ("京东", "京東", "jd"),
    "debangkuaidi": ("德邦", "deppon"),
    "ems": ("ems",),
    "youzhengguonei": ("邮政", "郵政", "china post"),
}
_LINKS = {
    name: f"https://www.kuaidi100.com/chaxun?com={code}&nu={{number}}"
    for code, names in _KUAIDI100.items()
    for name in names
} | {
    "ups": "https://www.ups.com/track?tracknum={number}",
    "usps": "https://tools.usps.com/go/TrackConfirmAction?tLabels={number}",
    "fedex": "https://www.fedex.com/fedextrack/?trknbr={number}",
    "dhl": "https://www.dhl.com/global-en/home/tracking.html?tracking-id={number}",
    "royal mail": "https://www.royalmail.com/track-your-item#/tracking-results/{number}",
    "canada post": "https://www.canadapost-postescanada.ca/track-reperage/en#/search?searchFor={number}",
    "australia post": "https://auspost.com.au/mypost/track/details/{number}",
}


class TrackingLinks:
    def __init__(self, own: Mapping[str, str]) -> None:
        self._links = [
            (re.compile(rf"(?<![a-z]){re.escape(name)}(?![a-z])", re.IGNORECASE), link)
            for name, link in (*own.items(), *_LINKS.items())
        ]

    def of(self, parcel: Parcel) -> str:
        """Empty for an unknown courier, and for a parcel without a number."""
        link = next((link for name, link in self._links if name.search(parcel.courier)), "")
        return parcel.tracking_number and link.replace("{number}", quote(parcel.tracking_number, safe=""))
