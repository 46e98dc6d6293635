"""`dermwave serve`"""

import argparse
import contextlib
import ipaddress
import os
import secrets
import sys
from pathlib import Path

import ifaddr
import segno
from cheroot import wsgi
from cheroot.ssl.builtin import BuiltinSSLAdapter

from dermwave.camera import open_camera
from dermwave.cli import add_model, add_usb, tell
from dermwave.cli.systemd import add_unit, print_unit
from dermwave.errors import DermwaveError
from dermwave.model import Model
from dermwave.services.files import write_atomically
from dermwave.services.web import create_app

_THREADS = 4  # Each may hold an upload in memory.
_LEAST_TOKEN_LENGTH = 16


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 opens it to the network, with a token")
    parser.add_argument("--port", type=int, default=8000, help="default: 8000")
    parser.add_argument("--camera", action="store_true", help="offer the Pi's camera on the page")
    add_usb(parser)
    parser.add_argument("--save", metavar="DIR", type=Path, help="keep every photo that can be read here")
    parser.add_argument("--cert", metavar="FILE", help="serve HTTPS with this certificate")
    parser.add_argument("--key", metavar="FILE", help="the certificate's private key")
    add_model(parser)
    add_unit(parser)


def run(arguments: argparse.Namespace) -> int:
    if not 0 <= arguments.port < 2**16 or not arguments.host or bool(arguments.cert) != bool(arguments.key):
        raise DermwaveError(
            "give a --host, a --port up to 65535, and --cert and --key together or not at all"
        )
    model = Model.load(arguments.model)
    if arguments.unit:
        return print_unit(arguments.argv)
    token = None if arguments.host in ("127.0.0.1", "::1", "localhost") else _lasting_token()
    wants_camera = arguments.camera or arguments.usb is not None
    with open_camera(arguments.usb) if wants_camera else contextlib.nullcontext() as camera:
        app = create_app(model, token, camera, arguments.save)
        server = wsgi.Server((arguments.host, arguments.port), app, _THREADS, request_queue_size=64)
        server.max_request_header_size = 1 << 16
        try:
            if arguments.cert:
                server.ssl_adapter = BuiltinSSLAdapter(arguments.cert, arguments.key)
            server.prepare()
        except OSError as error:
            raise DermwaveError(
                f"cannot serve on {arguments.host}, port {arguments.port}: {error}"
            ) from error
        try:
            _announce("https" if arguments.cert else "http", arguments.host, int(server.bind_addr[1]), token)
            server.serve()
        finally:
            server.stop()
    return 0


def _lasting_token() -> str:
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


def _announce(scheme: str, host: str, port: int, token: str | None) -> None:
    hosts = [host]
    if host in ("0.0.0.0", "::"):
        addresses = (
            ip.ip for adapter in ifaddr.get_adapters() for ip in adapter.ips if isinstance(ip.ip, str)
        )
        hosts = sorted(addresses, key=lambda address: ipaddress.ip_address(address).is_loopback) or hosts
    query = f"?token={token}" if token else ""
    links = [f"{scheme}://{f'[{name}]' if ':' in name else name}:{port}/{query}" for name in hosts]
    if token:
        segno.make(links[0], micro=False).terminal(sys.stderr, compact=True)
        if scheme == "http":
            tell("Plain HTTP is not encrypted: others on this network can see the photos and the token.")
    print(*links, sep="\n", flush=True)
