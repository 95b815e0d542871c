"""A provider on loopback, whose model follows a script."""

import json
import ssl
import threading
from collections.abc import Callable
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from formats import BY_ROUTE, Format, Move

Script = Callable[[Format], Move]


@dataclass(frozen=True)
class Seen:
    path: str
    headers: dict[str, str]
    request: Format


class Upstream(ThreadingHTTPServer):
    def __init__(self, script: Script, certificate: Path | None) -> None:
        """With a file that holds a certificate and its key, it speaks TLS."""
        super().__init__(("127.0.0.1", 0), Handler)
        self.script = script
        self.seen: list[Seen] = []
        self.url = f"{'https' if certificate else 'http'}://127.0.0.1:{self.server_port}"
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            self.socket = context.wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def turns(self) -> list[Format]:
        """The requests of the conversation. Those without tools ask for a title or the like."""
        return [seen.request for seen in self.seen if seen.request.tools()]

    def close(self) -> None:
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    server: Upstream

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        route = self.path.partition("?")[0]
        kind = next((kind for ending, kind in BY_ROUTE.items() if route.endswith(ending)), None)
        if kind is None:
            self.send_error(404)
            return
        request = kind(json.loads(body))
        self.server.seen.append(Seen(self.path, {name.lower(): value for name, value in self.headers.items()}, request))
        move = self.server.script(request) if request.tools() else "A title"
        reply = "".join(request.stream(move, str(len(self.server.seen)))).encode()
        self.send_response(200)
        self.send_header("content-length", str(len(reply)))
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        self.wfile.write(reply)

    def do_GET(self) -> None:
        self.send_error(404)

    def log_message(self, *_: object) -> None:
        pass
