"""Runs the dashboard's and the alerts' queries on a real Prometheus that scrapes a real sidecar.

Usage: check.py WRING. Everything listens on loopback, at ports that the system picks.
"""

import json
import re
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

HERE = Path(__file__).resolve().parent
PATIENCE_SECONDS = 120
GRAFANA_VARIABLES = {"$instance": ".*", "$principal": ".*", "$__rate_interval": "5m", "$__range": "1h"}
SELECTOR = re.compile(r"\b(?:wring_\w+|up)\b(?:\{[^}]*\})?")


class Provider(BaseHTTPRequestHandler):
    """Answers as Anthropic does, and is overloaded for one model."""

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        usage = {"input_tokens": 10, "cache_read_input_tokens": 90, "output_tokens": 5}
        reply = json.dumps({"type": "message", "usage": usage}).encode()
        self.send_response(529 if request["model"] == "overloaded" else 200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, format: str, *args: object) -> None:
        pass


def wait_for(find_faults: Callable[[], list[str]]) -> None:
    """Scrapes take time, so a fault counts only if it lasts."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while faults := find_faults():
        if time.monotonic() > deadline:
            sys.exit("\n".join(faults))
        time.sleep(0.5)


@contextmanager
def listening(command: list[str], log: Path, announcement: str) -> Iterator[str]:
    """Runs a server, and gives the address that follows `announcement` in its log."""
    pattern = re.compile(announcement + r"(127\.0\.0\.1:[1-9]\d*)\D")
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as server:
        try:
            wait_for(lambda: [] if server.poll() is not None or pattern.search(log.read_text()) else [log.read_text()])
            found = pattern.search(log.read_text()) or sys.exit(f"{command[0]} ended:\n{log.read_text()}")
            yield found[1]
        finally:
            server.kill()


def fetch(address: str | Path, route: str, body: object = None) -> str:
    """Asks a TCP address, or a Unix socket."""
    with closing(HTTPConnection(address if isinstance(address, str) else "localhost")) as connection:
        if isinstance(address, Path):
            connection.sock = socket.socket(socket.AF_UNIX)
            connection.sock.connect(str(address))
        method, text = ("GET", None) if body is None else ("POST", json.dumps(body))
        connection.request(method, route, text, {"Content-Type": "application/json"})
        return connection.getresponse().read().decode()


def send_traffic(sidecar: Path) -> None:
    rows = json.dumps([{"id": row, "state": "open", "run": time.monotonic_ns() // 10**6} for row in range(500)])
    marker = re.search(r"hash=(\w{24})", fetch(sidecar, "/v1/compress", {"text": rows})) or sys.exit("nothing was cut")
    for digits in (marker[1], "0" * 24):
        fetch(sidecar, f"/v1/ccr/{digits}")
    for model in ("claude-sonnet-4-6", "overloaded"):
        opening = {"role": "user", "content": f"Hello at {time.monotonic_ns()}"}
        fetch(sidecar, "/v1/messages", {"model": model, "messages": [opening]})


def api(prometheus: str, route: str, **parameters: str) -> dict[str, Any]:
    reply = json.loads(fetch(prometheus, f"/api/v1/{route}?{urlencode(parameters)}"))
    return dict(reply["data"]) if reply["status"] == "success" else sys.exit(f"{parameters}: {reply['error']}")


def dashboard_queries() -> list[str]:
    text = (HERE / "dashboard.json").read_text()
    for variable, value in GRAFANA_VARIABLES.items():
        text = text.replace(variable, value)
    dashboard = json.loads(text)
    variables = [name for variable in dashboard["templating"]["list"] for name in SELECTOR.findall(variable["query"])]
    return variables + [target["expr"] for panel in dashboard["panels"] for target in panel["targets"]]


def check_queries(prometheus: str, sidecar: Path) -> None:
    wait_for(lambda: [] if "Ready" in fetch(prometheus, "/-/ready") else ["Prometheus is not ready"])
    panels = dashboard_queries()
    alerts = [rule["query"] for group in api(prometheus, "rules")["groups"] for rule in group["rules"]]
    selectors = sorted({selector for query in panels + alerts for selector in SELECTOR.findall(query)})

    def without_data() -> list[str]:
        send_traffic(sidecar)
        results = {query: api(prometheus, "query", query=query)["result"] for query in panels + selectors}
        return [f"no data: {query}" for query, found in results.items() if all(s["value"][1] == "NaN" for s in found)]

    wait_for(without_data)
    for query in alerts:
        api(prometheus, "query", query=query)
    print(f"{len(panels)} dashboard queries and {len(alerts)} alerts run, and all {len(selectors)} selectors match")


def main(wring: str) -> None:
    for arguments in (["check", "config", "prometheus.yml"], ["check", "rules", "alerts.yml"]):
        subprocess.run(["promtool", *arguments], cwd=HERE, check=True)
    subprocess.run(["promtool", "test", "rules", "alerts.test.yml"], cwd=HERE, check=True)

    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        provider = stack.enter_context(HTTPServer(("127.0.0.1", 0), Provider))
        threading.Thread(target=provider.serve_forever, daemon=True).start()
        stack.callback(provider.shutdown)

        # With no environment and another home, no setting of the user's can point it at a real store or provider.
        serve = ["env", "-i", f"HOME={scratch}", wring, "serve", f"--state-dir={scratch}", "--metrics-listen=0"]
        serve += [f"--upstream=http://127.0.0.1:{provider.server_port}", "--holdout=50%"]
        metrics = stack.enter_context(listening(serve, scratch / "wring.log", "metrics on http://"))

        config = (HERE / "prometheus.yml").read_text().replace("127.0.0.1:9464", metrics).replace("15s", "1s")
        (scratch / "prometheus.yml").write_text(config)
        (scratch / "alerts.yml").symlink_to(HERE / "alerts.yml")
        scrape = ["prometheus", f"--config.file={scratch}/prometheus.yml", f"--storage.tsdb.path={scratch}/series"]
        scrape.append("--web.listen-address=127.0.0.1:0")
        prometheus = stack.enter_context(listening(scrape, scratch / "prometheus.log", "address="))

        check_queries(prometheus, scratch / "wring.sock")
        subprocess.run(["promtool", "check", "metrics"], input=fetch(metrics, "/metrics"), text=True, check=True)


if __name__ == "__main__":
    main(sys.argv[1])
