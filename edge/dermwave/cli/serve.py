"""`dermwave serve`"""

import argparse
import asyncio
import contextlib
import socket
import ssl
import sys
from pathlib import Path

import segno
from tornado.netutil import bind_sockets

from dermwave.cli import add_model, tell
from dermwave.cli.camera_options import add_camera_options, chosen_camera
from dermwave.cli.systemd import add_unit, print_unit
from dermwave.errors import DermwaveError
from dermwave.model import Model
from dermwave.services.records.register import Register
from dermwave.services.web import links
from dermwave.services.web.app import create_server
from dermwave.services.web.clinic import Clinic
from dermwave.services.web.handler import LOCAL_NAMES

_NETWORK_CHECK_SECONDS = 2


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 opens it to the network, with a token")
    parser.add_argument("--port", type=int, default=8000, help="default: 8000")
    parser.add_argument("--camera", action="store_true", help="offer the Pi's camera on the page")
    add_camera_options(parser)
    parser.add_argument("--save", metavar="DIR", type=Path, help="keep each photo and its record here")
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
    wants_camera = arguments.camera or arguments.usb is not None
    with (
        chosen_camera(arguments) if wants_camera else contextlib.nullcontext() as camera,
        contextlib.closing(Register(arguments.save)) as register,
    ):
        if arguments.save:
            try:
                register.folder()
            except OSError as error:
                tell(f"cannot save to {arguments.save} for now ({error.strerror}); verdicts are still given")
        asyncio.run(_serve(Clinic(model, register, camera), arguments))
    return 0


async def _serve(clinic: Clinic, arguments: argparse.Namespace) -> None:
    """Prints the links again whenever they change: at boot, the network comes up after the server."""
    token = None if arguments.host in LOCAL_NAMES else links.lasting_token()
    tls, sockets = _listen(arguments)
    create_server(clinic, token, tls).add_sockets(sockets)
    scheme, port, announced = "https" if tls else "http", sockets[0].getsockname()[1], None
    while True:
        if (addresses := links.addresses(arguments.host)) != announced:
            _announce([links.link(scheme, address, port, token) for address in addresses], token is not None)
            announced = addresses
        await asyncio.sleep(_NETWORK_CHECK_SECONDS)


def _listen(arguments: argparse.Namespace) -> tuple[ssl.SSLContext | None, list[socket.socket]]:
    try:
        tls = None
        if arguments.cert:
            tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
            tls.load_cert_chain(arguments.cert, arguments.key)
        return tls, bind_sockets(arguments.port, None if arguments.host == "::" else arguments.host)
    except OSError as error:
        raise DermwaveError(f"cannot serve on {arguments.host}, port {arguments.port}: {error}") from error


def _announce(urls: list[str], is_for_phones: bool) -> None:
    if is_for_phones and "://127." in urls[0]:
        tell("No phone can reach this yet. The link and its QR code follow once there is a network.")
    elif is_for_phones:
        segno.make(urls[0], micro=False).terminal(sys.stderr, compact=True)
        if urls[0].startswith("http:"):
            tell("Plain HTTP is not encrypted: others on this network can see the photos and the token.")
    print(*urls, sep="\n", flush=True)
