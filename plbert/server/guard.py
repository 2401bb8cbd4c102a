"""Who may use the HTTP server. Anyone who has its key, and without a key only this machine's programs."""

import hmac
import ipaddress
from urllib.parse import urlsplit

from starlette.exceptions import HTTPException
from starlette.requests import Request


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def check_caller(request: Request, key: str | None, needs_key: bool) -> None:
    """A web page of another site shows in `Origin`, or in `Host` if its name has been pointed at this machine."""
    host, origin = request.headers.get("host", ""), request.headers.get("origin")
    if origin is not None and origin.partition("://")[2] != host:
        raise HTTPException(403, "A web page from another origin may not use this server.")
    if not key and not is_loopback(urlsplit(f"//{host}").hostname or ""):
        raise HTTPException(403, "Without PLBERT_API_KEY, this server answers only to localhost.")
    given = request.headers.get("authorization", "")
    if key and needs_key and not hmac.compare_digest(given.encode(), f"Bearer {key}".encode()):
        raise HTTPException(401, "The API key is missing or wrong.")
