"""The live page's server: who may ask for what.

Every request needs the token of the printed address. Another page in the same browser cannot know
it, so can neither move the head nor see the camera. Each connection has a thread of its own.
"""

import json
import secrets
import socket
import socketserver
import threading
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from typing import Any, Self
from urllib.parse import parse_qs, urlsplit

from saccadia.hal.support.errors import InputError
from saccadia.robot.live.console import Console

LOOPBACK = "127.0.0.1"

_PATIENCE_S = 10
_POLICY = (
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline';"
    " connect-src 'self'; frame-ancestors 'none'"
)


class LiveServer(socketserver.ThreadingTCPServer):
    """Serves a console while it is entered.

    Args:
        console: What to show and steer.
        listen: `HOST`, `HOST:PORT` or `PORT`. By default, loopback and any free port.
    """

    allow_reuse_address = True
    daemon_threads = True

    def __init__(self, console: Console, listen: str = LOOPBACK) -> None:
        self.console = console
        self.is_over = False
        self.token = secrets.token_urlsafe(16)
        try:
            place = urlsplit("//" + (f":{listen}" if listen.isdigit() else listen))
            host, port = place.hostname or LOOPBACK, place.port or 0
            self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
            super().__init__((host, port), _Request)
        except (OSError, ValueError) as error:
            raise InputError(f"cannot listen on {listen}: {error}") from None
        name = socket.gethostname() if host in ("0.0.0.0", "::") else host
        name = f"[{name}]" if ":" in name else name
        self.url = f"http://{name}:{self.server_address[1]}/?token={self.token}"

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.1,), name="live", daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.is_over = True
        self.shutdown()
        self.server_close()


class _Request(BaseHTTPRequestHandler):
    server: LiveServer
    timeout = _PATIENCE_S
    # A connection that stays open spares the robot a new thread for every picture.
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        # A browser may go away at any moment.
        with suppress(OSError):
            super().handle()

    def do_GET(self) -> None:
        if (asked := self._admit()) is None:
            return
        if asked[0] == "/":
            self._answer(HTTPStatus.OK, self.server.console.page(), "text/html")
        elif asked[0] == "/state":
            self._answer(HTTPStatus.OK, json.dumps(self.server.console.state()), "application/json")
        else:
            self._answer(HTTPStatus.NOT_FOUND, "no such page")

    def do_POST(self) -> None:
        if (asked := self._admit()) is None:
            return
        try:
            self.server.console.obey(asked[0].removeprefix("/"), asked[1])
        except InputError as error:
            self._answer(HTTPStatus.BAD_REQUEST, str(error))
        else:
            self._answer(HTTPStatus.OK, "ok")

    def log_message(self, format: str, *args: Any) -> None:
        """Stay quiet: a log of requests would hold the token."""

    def _admit(self) -> tuple[str, dict[str, str]] | None:
        path, _, query = self.path.partition("?")
        values = {key: texts[0] for key, texts in parse_qs(query).items()}
        if not secrets.compare_digest(values.pop("token", "").encode(), self.server.token.encode()):
            self._answer(HTTPStatus.FORBIDDEN, "Use the whole address that saccadia printed.")
        elif self.server.is_over:
            self._answer(HTTPStatus.GONE, "The run has ended.")
        else:
            return path, values
        return None

    def _answer(self, status: HTTPStatus, text: str, media_type: str = "text/plain") -> None:
        body = text.encode(errors="replace")
        self.send_response(status)
        self.send_header("Content-Type", f"{media_type}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Content-Security-Policy", _POLICY)
        self.send_header("Cache-Control", "no-store")
        self.send_header("Referrer-Policy", "no-referrer")
        self.send_header("X-Content-Type-Options", "nosniff")
        if status != HTTPStatus.OK:
            self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(body)
