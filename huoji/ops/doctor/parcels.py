"""Checks the Kuaidi100 account."""

import secrets
from contextlib import suppress

from huoji.integrations.kuaidi100 import ParcelRefused
from huoji.ops.doctor.findings import CheckContext, Finding, Findings
from huoji.shop.parcels.model import ScansUnavailable


async def parcels(context: CheckContext) -> Findings:
    if (source := context.scratch.shop.parcels.source) is None:
        yield Finding("off", "Customers get a link. For scans, set KUAIDI100_CUSTOMER and KUAIDI100_KEY.")
        return
    made_up = f"YT0000{secrets.randbelow(10**9):09}"  # a new one, since a repeat may be locked
    try:
        with suppress(ParcelRefused):
            await source.latest("yuantong", made_up, "")
    except ScansUnavailable as error:
        yield Finding("failed", f"{error}. See docs/orders.md.")
    else:
        yield Finding("ok", "Kuaidi100 accepts the account")
