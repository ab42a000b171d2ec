"""The network address that a request counts against."""

from ipaddress import ip_address, ip_network

from aiohttp import web


def caller_address(request: web.Request, public_url: str) -> str:
    """An IPv6 /64 is one address."""
    # Huoji does not speak TLS itself, so an https address means that a proxy stands in front.
    behind_proxy = public_url.startswith("https://")
    try:
        address = ip_address(request.remote or "")
        forwarded = ",".join(request.headers.getall("X-Forwarded-For", ()))
        if forwarded and behind_proxy and address.is_private:
            # The proxy wrote the last entry; the caller may have written the others.
            address = ip_address(forwarded.rpartition(",")[2].strip())
    except ValueError:
        return "unknown"
    if address.version == 4:
        return str(address)
    return str(address.ipv4_mapped or ip_network((int(address), 64), strict=False))
