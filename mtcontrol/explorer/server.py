"""Serving a page to this machine alone, with all of its scripts."""

from __future__ import annotations

import socket
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from panel.io.server import get_server

_LOOPBACK = "127.0.0.1"


def serve(page: Callable[[], Any], port: int, browser: bool) -> None:
    """Give each visitor a page of their own, until interrupted."""
    port = _free(port)
    origins = [f"{host}:{port}" for host in (_LOOPBACK, "localhost")]
    server = get_server(
        {"/": lambda: page()},
        address=_LOOPBACK,
        port=port,
        websocket_origin=origins,
        title="mtcontrol explorer",
    )
    server.start()
    address = f"http://{origins[0]}/"
    print(f"The explorer is at {address} (Ctrl+C ends it)", flush=True)
    if browser:
        webbrowser.open(address)
    with suppress(KeyboardInterrupt):
        server.io_loop.start()
    server.stop()


def _free(port: int) -> int:
    """The port itself, or for 0 any free one. The origins that may connect must name it."""
    try:
        with socket.create_server((_LOOPBACK, port)) as probe:
            return int(probe.getsockname()[1])
    except OSError as error:
        raise OSError(f"cannot listen on port {port}: {error.strerror}") from None
