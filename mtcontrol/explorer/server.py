"""Serving a page to this machine alone."""

from __future__ import annotations

import json
import os
import signal
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from string import Template
from typing import Any

from mtcontrol.explorer.page import Page, read_static

_LOOPBACK = "127.0.0.1"
_FILES = {"page.css": "text/css", "page.js": "text/javascript", "served.js": "text/javascript"}
# The browser then loads nothing from elsewhere, and runs no script but those two.
_POLICY = "default-src 'self'; img-src data:"


def serve(page: Page, port: int, browser: bool) -> None:
    """Answer every visitor, until interrupted."""
    try:
        server = _Server(page, port)
    except OSError as error:
        raise OSError(f"cannot listen on port {port}: {error.strerror}") from None
    with server, _until_interrupted():
        address = f"http://{_LOOPBACK}:{server.server_address[1]}/"
        print(f"The explorer is at {address} (Ctrl+C ends it)", flush=True)
        if browser:
            webbrowser.open(address)
        server.serve_forever()


@contextmanager
def _until_interrupted() -> Iterator[None]:
    """Let Ctrl+C end the block, also in an event loop, which has a handler of its own for it."""
    if threading.current_thread() is not threading.main_thread():
        yield  # Signals reach the main thread alone.
        return
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with suppress(KeyboardInterrupt):
            yield
    finally:
        signal.signal(signal.SIGINT, previous)


class _Server(ThreadingTCPServer):
    daemon_threads = True
    # A restart may take the same port at once. On Windows, so could a second server.
    allow_reuse_address = os.name == "posix"

    def __init__(self, page: Page, port: int) -> None:
        super().__init__((_LOOPBACK, port), _Handler)
        self.page = page
        # One run at a time: catching a run's warnings acts on the whole process.
        self.lock = threading.Lock()


class _Handler(BaseHTTPRequestHandler):
    server: _Server

    def do_GET(self) -> None:
        """Send the page, or one of its files."""
        name = self.path.partition("?")[0].removeprefix("/")
        if not self._names_this_machine():
            self.send_error(HTTPStatus.FORBIDDEN, f"Open the explorer at {_LOOPBACK}")
        elif name in _FILES:
            self._send(_FILES[name], read_static(name))
        elif name:
            self.send_error(HTTPStatus.NOT_FOUND)
        else:
            document = Template(read_static("served.html"))
            self._send("text/html", document.substitute(page=self.server.page.html))

    def do_POST(self) -> None:
        """Answer the query of the address, if the explorer's own page asks."""
        origin = f"http://{self.headers['Host']}"
        if not self._names_this_machine() or self.headers["Origin"] != origin:
            self.send_error(HTTPStatus.FORBIDDEN, "Only the explorer's own page may start a run")
            return
        with self.server.lock:
            answer = self.server.page.answer(self.path.partition("?")[2])
        self._send("application/json", json.dumps(answer))

    def _names_this_machine(self) -> bool:
        """Another site could point a name of its own at 127.0.0.1, and then read the page."""
        return self.headers.get("Host", "").partition(":")[0] in (_LOOPBACK, "localhost")

    def _send(self, kind: str, text: str) -> None:
        body = text.encode()
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Content-Security-Policy", _POLICY)
        with suppress(ConnectionError):  # The visitor may have left during a long run.
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """Keep the terminal free of a line for each move of a slider."""
