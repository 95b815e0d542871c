"""Compresses a request with Python's standard library, and retrieves one row that was cut.

Usage: WRING_SOCKET=PATH python3 examples/clients/client.py REQUEST.json
"""

import http.client
import json
import os
import re
import socket
import sys
from pathlib import Path


class Sidecar(http.client.HTTPConnection):
    def __init__(self, path: str) -> None:
        super().__init__("localhost")
        self.path = path

    def connect(self) -> None:
        self.sock = socket.socket(socket.AF_UNIX)
        self.sock.connect(self.path)

    def ask(self, route: str, body: object = None) -> str:
        if body is None:
            self.request("GET", route)
        else:
            self.request("POST", route, json.dumps(body))
        response = self.getresponse()
        text = response.read().decode()
        if response.status != http.HTTPStatus.OK:
            raise RuntimeError(json.loads(text)["error"]["message"])
        return text


def main() -> None:
    sidecar = Sidecar(os.environ["WRING_SOCKET"])
    request = json.loads(Path(sys.argv[1]).read_bytes())

    reply = json.loads(sidecar.ask("/v1/compress", {"body": request}))
    print(f"saved {reply['stats']['savingsPercent']}%")

    # reply["body"] is what you would send to the provider.
    for digest in re.findall(r"CCR retrieve hash=(\w{24})", json.dumps(reply["body"])):
        print(sidecar.ask(f"/v1/ccr/{digest}?field=id&value=7300"))


if __name__ == "__main__":
    main()
