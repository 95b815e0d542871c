"""A provider on loopback, whose model follows a script."""

import gzip
import json
import ssl
import sys
import threading
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import TypeVar

import zstandard

from accounts import documents
from formats import BY_ROUTE, Format, Json, Move, Responses

Script = Callable[[Format], Move]
SUMMARY = "<summary>The tests were run.</summary>"
T = TypeVar("T")
DECODERS: dict[str, Callable[[bytes], bytes]] = {
    "gzip": gzip.decompress,
    "zstd": lambda body: zstandard.ZstdDecompressor().decompressobj().decompress(body),
}


@dataclass(frozen=True)
class Seen:
    path: str
    headers: dict[str, str]
    request: Format


class Upstream(ThreadingHTTPServer):
    def __init__(self, script: Script, certificate: Path | None, port: int = 0) -> None:
        """With a file that holds a certificate and its key, it speaks TLS."""
        super().__init__(("127.0.0.1", port), Handler)
        self.script = script
        self.seen: list[Seen] = []
        # The JSON that other routes answer with, or the status that they fail with, by how their paths end.
        self.documents: dict[str, Json] = documents()
        # The paths that it was asked for, and does not have.
        self.unserved: set[str] = set()
        # The history up to each response, for `previous_response_id`.
        self.held: dict[str, list[Json]] = {}
        # The count of input tokens to report until the client compacts, in place of one from the request's size.
        self.count: Callable[[], int] | None = None
        self.url = f"{'https' if certificate else 'http'}://127.0.0.1:{self.server_port}"
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            self.socket = context.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def conversation(self) -> list[Seen]:
        """The requests of the conversation. Those without tools ask for a title or the like."""
        return [seen for seen in self.seen if seen.request.tools()]

    def turns(self) -> list[Format]:
        return [seen.request for seen in self.conversation()]

    def handle_error(self, *_: object) -> None:
        """Clients hang up as they exit, which is no fault."""
        if not isinstance(sys.exception(), OSError):
            traceback.print_exc()

    def close(self) -> None:
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    server: Upstream
    protocol_version = "HTTP/1.1"

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        kind = self.by_route(BY_ROUTE)
        if kind is None:
            return self.do_GET()
        encoding = self.headers.get("content-encoding")
        sent = json.loads(DECODERS[encoding](body) if encoding else body)
        request = kind(sent, self.server.held.get(sent.get("previous_response_id")))
        self.server.seen.append(Seen(self.path, {name.lower(): value for name, value in self.headers.items()}, request))
        if request.asks_for_summary():
            self.server.count = None
        if self.server.count:
            request.tokens = self.server.count()
        move = SUMMARY if request.asks_for_summary() else self.server.script(request) if request.tools() else "A title"
        call_id = str(len(self.server.seen))
        reply = request.whole(move, call_id)
        if isinstance(request, Responses):
            self.server.held[reply["id"]] = request.history() + reply["output"]
        if sent.get("stream") or ":stream" in self.path:
            self.answer(200, "text/event-stream", "".join(request.stream(move, call_id)))
        else:
            self.answer(200, "application/json", json.dumps(reply))

    def do_GET(self) -> None:
        document = self.by_route(self.server.documents)
        if "upgrade" in self.headers:
            # Codex tries a WebSocket seven times on any other refusal.
            document = 426
        elif document is None:
            self.server.unserved.add(self.path.partition("?")[0])
            document = 404
        status, document = (document, {}) if isinstance(document, int) else (200, document)
        self.answer(status, "application/json", json.dumps(document))

    def by_route(self, table: dict[str, T]) -> T | None:
        return next((value for ending, value in table.items() if self.path.partition("?")[0].endswith(ending)), None)

    def answer(self, status: int, kind: str, body: str) -> None:
        self.send_response(status)
        self.send_header("content-length", str(len(body.encode())))
        self.send_header("content-type", kind)
        self.send_header("request-id", "req_1")
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_: object) -> None:
        pass
