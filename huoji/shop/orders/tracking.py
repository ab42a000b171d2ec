"""Where a customer can follow a parcel."""

from collections.abc import Mapping
from urllib.parse import quote

from huoji.shop.orders.model import Parcel
from huoji.shop.parcels import couriers

# Mainland couriers' own pages take no number in the address, so their links go through Kuaidi100.
_LINKS = {
    name: f"https://www.kuaidi100.com/chaxun?com={code}&nu={{number}}"
    for name, code in couriers.CODES.items()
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
        self._links = (*own.items(), *_LINKS.items())

    def of(self, parcel: Parcel) -> str:
        """Empty for an unknown courier, and for a parcel without a number."""
        link = next((link for name, link in self._links if couriers.names(parcel.courier, name)), "")
        return parcel.tracking_number and link.replace("{number}", quote(parcel.tracking_number, safe=""))
