"""The links by which a phone reaches the server, and the token in them."""

import ipaddress
import os
import secrets
from pathlib import Path

import ifaddr

from dermwave.errors import DermwaveError
from dermwave.services.files import write_atomically

_LEAST_TOKEN_LENGTH = 16


def lasting_token() -> str:
    """Kept in a private file, so that a link on a phone still works after a reboot."""
    path = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state") / "dermwave/token"
    if not path.exists():
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(path, secrets.token_urlsafe(16))
        path.chmod(0o600)
    token = path.read_text().strip()
    if len(token) < _LEAST_TOKEN_LENGTH:
        raise DermwaveError(f"the token in {path} is too short; delete the file to get a new one")
    return token


def addresses(host: str) -> list[str]:
    """Those that a server on this host has now. The ones that a phone can reach come first."""
    if host not in ("0.0.0.0", "::"):
        return [host]
    found = (ip.ip for adapter in ifaddr.get_adapters() for ip in adapter.ips if isinstance(ip.ip, str))
    ordered = sorted(map(ipaddress.ip_address, found), key=lambda ip: (ip.is_loopback, ip.is_link_local))
    return list(map(str, ordered)) or ["127.0.0.1"]


def link(scheme: str, address: str, port: int, token: str | None) -> str:
    host, query = f"[{address}]" if ":" in address else address, f"?token={token}" if token else ""
    return f"{scheme}://{host}:{port}/{query}"
