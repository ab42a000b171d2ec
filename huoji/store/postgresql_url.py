"""Reads a PostgreSQL address as libpq would, since that is how hosting providers write it."""

import os
import ssl
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from sqlalchemy import URL

CONNECT_SECONDS = 10
_FILES = ("sslrootcert", "sslcert", "sslkey", "sslcrl")
_SSL_MODES = ("disable", "allow", "prefer", "require", "verify-ca", "verify-full")
_READ_BY_SQLALCHEMY = {"host", "port", "user", "password", "database", "prepared_statement_cache_size"}
_READ_BY_ASYNCPG = {
    *_FILES,
    *("sslmode", "sslpassword", "sslnegotiation", "ssl_min_protocol_version", "ssl_max_protocol_version"),
    *("dbname", "passfile", "service", "target_session_attrs", "krbsrvname", "gsslib", "options"),
}
_WITHOUT_EFFECT = {
    *("application_name", "fallback_application_name", "client_encoding", "load_balance_hosts"),
    *("keepalives", "keepalives_idle", "keepalives_interval", "keepalives_count", "tcp_user_timeout"),
    *("sslcompression", "sslsni", "pgbouncer", "pool_mode", "pool_timeout", "connection_limit", "supa"),
}
_USUAL = {"gssencmode": ("disable", "prefer"), "schema": ("public",)}
"""The values that ask for nothing."""


class BadAddress(ValueError):
    """The message says what to change in DATABASE_URL."""


def split_url(url: URL) -> tuple[URL, dict[str, Any]]:
    """The address for SQLAlchemy, and the rest as arguments for `asyncpg.connect`."""
    given = {name: values[-1] for name, values in url.normalized_query.items()}
    if "ssl" in given:  # asyncpg's name for it
        given["sslmode"] = given.pop("ssl")
    arguments: dict[str, Any] = {"timeout": _connect_seconds(given.pop("connect_timeout", "0"))}
    if context := _settle_tls(given):
        arguments["ssl"] = context
    for name in given.keys() - _READ_BY_SQLALCHEMY - _READ_BY_ASYNCPG - _WITHOUT_EFFECT:
        if given[name] not in _USUAL.get(name, ()):
            raise BadAddress(f"DATABASE_URL has the parameter {name}, which Huoji cannot follow. Check it.")
    arguments["dsn"] = f"postgresql://?{urlencode({k: v for k, v in given.items() if k in _READ_BY_ASYNCPG})}"
    return url.difference_update_query(url.query.keys() - _READ_BY_SQLALCHEMY), arguments


def _connect_seconds(text: str) -> int:
    if not text.isdecimal():
        raise BadAddress("connect_timeout in DATABASE_URL must be a number of seconds.")
    return int(text) or CONNECT_SECONDS


def _settle_tls(given: dict[str, str]) -> ssl.SSLContext | None:
    """Changes `given`. Returns a context where the server is checked against the system's authorities."""
    if given.get("sslmode", "prefer") not in _SSL_MODES:
        raise BadAddress(f"sslmode in DATABASE_URL must be one of {', '.join(_SSL_MODES)}.")
    # asyncpg has no channel binding. A checked certificate keeps out the same impostor.
    if given.pop("channel_binding", "") == "require" or given.get("sslrootcert") == "system":
        given["sslmode"] = "verify-full"
    for name in given.keys() & _FILES:
        if given[name] != "system":
            given[name] = str(path := Path(given[name]).expanduser())
            if not os.access(path, os.R_OK):
                raise BadAddress(f"{name} in DATABASE_URL names {path}, which cannot be read.")
    if given.get("sslmode") != "verify-full" or (given.get("sslrootcert") or _usual_root()) != "system":
        return None
    context = ssl.create_default_context()
    context.set_alpn_protocols(["postgresql"])
    try:
        if "sslcert" in given:
            context.load_cert_chain(given["sslcert"], given.get("sslkey"), given.get("sslpassword", ""))
        if "sslcrl" in given:
            context.load_verify_locations(given["sslcrl"])
            context.verify_flags |= ssl.VERIFY_CRL_CHECK_CHAIN
    except ssl.SSLError as error:
        raise BadAddress(f"A certificate or key that DATABASE_URL names cannot be used: {error}") from error
    return context


def _usual_root() -> str:
    own = os.path.expanduser("~/.postgresql/root.crt")  # noqa: PTH111 (a container's user may have no home)
    return os.environ.get("PGSSLROOTCERT") or (own if os.access(own, os.R_OK) else "system")
