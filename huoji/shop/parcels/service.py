"""Looks parcels up, no more often than the service allows, whatever the number of processes."""

import asyncio
import re
from collections.abc import Iterable, Sequence
from datetime import timedelta

import structlog
from sqlalchemy.ext.asyncio import AsyncConnection

from huoji import clock
from huoji.live import Live
from huoji.shop.orders.model import Order, Parcel
from huoji.shop.orders.numbers import loose_key
from huoji.shop.parcels import couriers, repository
from huoji.shop.parcels.model import Scan, ScanSource, ScansUnavailable
from huoji.shop.parcels.options import ParcelOptions
from huoji.shop.parcels.scan_text import quotable
from huoji.shop.phones import is_mainland
from huoji.store.database import Database

CACHED_FOR = timedelta(minutes=30)
"""Kuaidi100 may lock a parcel that is looked up more often."""
TEXT_KEPT_FOR = timedelta(days=1)
MAX_PARCELS = 5

log = structlog.get_logger()


class ParcelScans:
    """Without a source it looks nothing up, and knows of no scan."""

    def __init__(self, database: Database, source: ScanSource | None, options: Live[ParcelOptions]) -> None:
        self._database = database
        self._options = options
        self.source = source

    async def refresh(self, order: Order) -> None:
        """Only for someone who may see the order. A failure leaves its parcels without a scan."""
        if not self.source or not _wants_scans(order):
            return
        async with self._database.read() as connection:
            (known,) = await self.known(connection, [order])
        keys = dict.fromkeys(self._key(parcel) for parcel in order.parcels if parcel not in known)
        due = list(filter(None, keys))[:MAX_PARCELS]
        await asyncio.gather(*(self._look_up(self.source, key, order.phone) for key in due))

    async def known(self, connection: AsyncConnection, orders: Sequence[Order]) -> list[dict[Parcel, Scan]]:
        """For each order, the stored scans of its parcels."""
        keys = {
            parcel: key
            for order in orders
            for parcel in (order.parcels if self.source and _wants_scans(order) else ())
            if (key := self._key(parcel))
        }
        found = (
            await repository.scans(connection, set(keys.values()), clock.now() - CACHED_FOR) if keys else {}
        )
        return [
            {
                parcel: scan
                for parcel in order.parcels
                if (scan := found.get(keys.get(parcel, "")))
                and _wants_scans(order)
                and _could_be_of(order, scan)
            }
            for order in orders
        ]

    def is_stalled(self, scan: Scan) -> bool:
        longest = timedelta(hours=self._options.current.stalled_hours)
        return scan.state in ("in_transit", "out_for_delivery") and clock.now() - scan.at > longest

    def need_a_person(self, scans: Iterable[Scan]) -> bool:
        return any(scan.state in ("problem", "returning") or self.is_stalled(scan) for scan in scans)

    async def expire(self) -> None:
        async with self._database.write() as connection:
            await repository.expire(connection, clock.now() - TEXT_KEPT_FOR)

    async def erase(self, connection: AsyncConnection, orders: Sequence[Order]) -> None:
        """The courier's words, which may name the recipient and their door."""
        await repository.erase(
            connection, {self._key(parcel) for order in orders for parcel in order.parcels}
        )

    async def close(self) -> None:
        if self.source:
            await self.source.close()

    def _key(self, parcel: Parcel) -> str:
        """`courier:number`. Empty for a parcel that cannot be looked up."""
        number = loose_key(parcel.tracking_number)
        code = couriers.code_of(parcel.courier, number, self._options.current.couriers)
        return f"{code}:{number}" if code and re.fullmatch("[A-Z0-9]{6,32}", number) else ""

    async def _look_up(self, source: ScanSource, key: str, buyers_phone: str) -> None:
        courier, _, number = key.partition(":")
        phone = ""
        if courier.startswith(couriers.NEED_A_PHONE):  # no other courier is told the buyer's number
            senders = re.sub(r"^\+86|\D", "", self._options.current.sender_phone)
            phone = buyers_phone if is_mainland(buyers_phone) else senders or buyers_phone.removeprefix("+86")
            if not phone:
                return
        now = clock.now()
        async with self._database.write() as connection:
            if not await repository.claim(connection, key, now, now - CACHED_FOR):
                return
        try:
            scan = await source.latest(courier, number, phone)
        except ScansUnavailable as error:
            log.warning("A parcel could not be looked up", courier=courier, reason=str(error))
            if not error.counted:
                async with self._database.write() as connection:
                    await repository.release(connection, key)
            return
        if scan:
            async with self._database.write() as connection:
                await repository.save(connection, key, scan.model_copy(update={"text": quotable(scan.text)}))


def _wants_scans(order: Order) -> bool:
    return order.status == "shipped" or (order.status == "delivered" and not order.delivered_at)


def _could_be_of(order: Order, scan: Scan) -> bool:
    """Couriers use a number again, so a scan from before the order is another parcel's."""
    return order.ordered_at is None or scan.at >= order.ordered_at
