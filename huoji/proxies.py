"""Which proxy of the environment a request goes through."""

import os
from ipaddress import ip_address
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

_VARIABLES = ("http_proxy", "https_proxy", "all_proxy")
_LOOPBACK = "localhost,127.0.0.1,::1"


def proxy_for(url: str) -> str | None:
    """From HTTP_PROXY, HTTPS_PROXY, ALL_PROXY and NO_PROXY. This machine is never reached through one."""
    parts = urlsplit(url)
    if is_loopback(url) or proxy_bypass(parts.netloc):
        return None
    proxies = getproxies()
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    return _standard_form(proxy) if proxy else None


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        address = ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return address.is_loopback or address.is_unspecified


def without_password(proxy: str) -> str:
    scheme, _, rest = proxy.partition("://")
    return f"{scheme}://{rest.rpartition('@')[2]}"


def standardize_environment() -> None:
    """Gives the same rules to libraries that read these variables themselves."""
    names = [name for name in os.environ if name.lower() in _VARIABLES and os.environ[name]]
    for name in names:
        os.environ[name] = _standard_form(os.environ[name])
    if names and (exempt := getproxies().get("no", "")) != "*" and _LOOPBACK not in exempt:
        os.environ["no_proxy"] = os.environ["NO_PROXY"] = f"{exempt},{_LOOPBACK}".lstrip(",")


def _standard_form(proxy: str) -> str:
    """Desktop proxy switches export socks://, which Python's HTTP clients do not know."""
    scheme, separator, rest = proxy.partition("://")
    if not separator:
        return f"http://{proxy}"
    return f"socks5://{rest}" if scheme.lower() == "socks" else proxy
