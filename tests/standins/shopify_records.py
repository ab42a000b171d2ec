"""Orders and products as the Shopify stand-in holds them. Amounts are major units."""

import zlib
from datetime import timedelta

from huoji import clock
from huoji.shop.money import to_major_units
from huoji.shop.phones import is_mainland


def bag(amount, currency="USD"):
    return {"presentmentMoney": {"amount": str(amount), "currencyCode": currency}}


def days_ago(days):
    return (clock.now() - timedelta(days=days)).isoformat()


def line(title="Waxed Coat", total=70, quantity=1, discount=0, tax=0, currency="USD", **fields):
    return {
        "title": title,
        "quantity": quantity,
        "currentQuantity": quantity,
        "originalTotalSet": bag(total, currency),
        "discountAllocations": [{"allocatedAmountSet": bag(discount, currency)}] if discount else [],
        "taxLines": [{"priceSet": bag(tax, currency)}] if tax else [],
    } | fields


def fulfilment(*numbers, company="UPS", **fields):
    tracking = [{"company": company, "number": number} for number in numbers]
    return {"status": "SUCCESS", "createdAt": days_ago(1), "trackingInfo": tracking} | fields


def customer(number=7, phone="+14155550123"):
    return {"id": f"gid://shopify/Customer/{number}", "defaultPhoneNumber": phone and {"phoneNumber": phone}}


def order(name="#1001", paid=70, currency="USD", postage=0, **fields):
    return {
        "id": f"gid://shopify/Order/{zlib.crc32(name.encode())}",
        "name": name,
        "confirmationNumber": None,
        "processedAt": days_ago(2),
        "displayFulfillmentStatus": "FULFILLED" if fields.get("fulfillments") else "UNFULFILLED",
        "taxesIncluded": False,
        "email": "amy@example.com",
        "customer": customer(),
        "totalReceivedSet": bag(paid, currency),
        "lineItems": [line(total=paid - postage, currency=currency)],
        "shippingLines": [{"discountedPriceSet": bag(postage, currency), "taxLines": []}],
        "fulfillments": [],
        "refunds": [],
    } | fields


def record_of(own):
    """One of Huoji's own orders, for the suites that every source has to pass."""
    paid, arrived = to_major_units(own.paid, own.currency), own.status == "delivered"
    sent = fulfilment(
        createdAt=(own.shipped_at or own.ordered_at).isoformat(),
        displayStatus="DELIVERED" if arrived else "IN_TRANSIT",
        trackingInfo=[{"company": each.courier, "number": each.tracking_number} for each in own.parcels],
    )
    return order(
        own.order_id,
        paid,
        own.currency,
        processedAt=own.ordered_at.isoformat(),
        email=own.email,
        customer=customer(own.customer_id, f"+86{own.phone}" if is_mainland(own.phone) else own.phone),
        lineItems=[
            line(
                item.name,
                to_major_units(own.paid if item.paid is None else item.paid, own.currency),
                item.quantity,
                currency=own.currency,
            )
            for item in own.items
        ],
        fulfillments=[sent] if own.status in ("shipped", "delivered") else [],
    )


def variant(price=70, stock=5, tracked=True, options=None, **fields):
    chosen = options or {"Title": "Default Title"}
    return {
        "price": str(price),
        "availableForSale": stock > 0 or not tracked,
        "inventoryQuantity": stock,
        "inventoryItem": {"tracked": tracked},
        "selectedOptions": [{"name": name, "value": value} for name, value in chosen.items()],
    } | fields


def product(title, *variants, **fields):
    handle = title.lower().replace(" ", "-")
    picture = {"image": {"url": f"https://cdn.example.com/{handle}.jpg"}}
    return {
        "id": f"gid://shopify/Product/{zlib.crc32(title.encode())}",
        "handle": handle,
        "title": title,
        "status": "ACTIVE",
        "descriptionHtml": "<p>Keeps the <b>rain</b> off.</p>",
        "productType": "",
        "tags": [],
        "publishedAt": days_ago(30),
        "onlineStoreUrl": f"https://shop.example.com/products/{handle}",
        "featuredMedia": {"__typename": "MediaImage", "preview": picture},
        "variants": list(variants) or [variant()],
    } | fields
