"""Which proxy a request goes through, by the usual variables, whatever library sends it."""

import ipaddress
import os
from contextlib import suppress
from urllib.parse import SplitResult, quote, unquote, urlsplit
from urllib.request import getproxies, proxy_bypass

SCHEMES = ("http", "https", "socks5", "socks5h", "socks")


class BadProxy(ValueError):
    """The text names the variable, and never its value, which may hold a password."""


def proxy_for(url: str, *, variable: str = "") -> str | None:
    """The proxy's URL, or None to go direct. `variable`, if it is set, outranks the usual ones."""
    if own := os.environ.get(variable):
        return _checked(variable, own)
    proxies, target = getproxies(), urlsplit(url)
    kind = next((kind for kind in (target.scheme, "all") if proxies.get(kind)), None)
    if kind is None or _is_exempt(target, proxies.get("no", "")):
        return None
    return _checked(f"{kind.upper()}_PROXY", proxies[kind])


def _checked(variable: str, value: str) -> str:
    scheme, _, rest = value.strip().rpartition("://")
    scheme = scheme.lower() or "http"
    with suppress(ValueError):
        address = urlsplit(f"//{_with_login_escaped(rest)}")
        if (
            scheme in SCHEMES
            and address.hostname
            and address.port != 0
            and " " not in address.netloc
        ):
            if not scheme.startswith("socks"):
                return f"{scheme}://{address.netloc}"
            # The libraries differ on the other spellings, and all leave names to the proxy.
            return f"socks5://{address.netloc}{'' if address.port else ':1080'}"
    raise BadProxy(
        f"{variable} is not a proxy that Copydesk can use. Write it as http://host:port,"
        " https://host:port or socks5://host:port."
    )


def _with_login_escaped(address: str) -> str:
    """People write a domain's user, or a password with `#` or `@`, as it is."""
    login, at, host = address.rpartition("@")
    return ":".join(quote(unquote(part), safe="") for part in login.split(":", 1)) + at + host


def _is_exempt(target: SplitResult, no_proxy: str) -> bool:
    """The standard library knows names and ports. People also list networks and wildcards."""
    host = target.hostname or ""
    for entry in no_proxy.lower().replace(",", " ").split():
        if entry == "*" or (entry.startswith("*.") and host.endswith(entry[1:])):
            return True
        with suppress(ValueError):
            if ipaddress.ip_address(host) in ipaddress.ip_network(entry, strict=False):
                return True
    return bool(proxy_bypass(target.netloc.rpartition("@")[2]))
