"""A user with a throwaway home, a project with a noisy test suite, and a scripted provider."""

import contextlib
import itertools
import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
import time
import unittest
from collections.abc import Callable
from pathlib import Path

from formats import Call, Format, Json, Move
from machine import AUTHORITY, CERTIFICATE
from upstream import Script, Upstream

# It only ends a test that has failed.
TIME_LIMIT = 300

COMMAND = "./pytest -v"
SUMMARY = "200 passed in 0.31s"
OUTPUT = "\n".join(
    [
        "============================= test session starts ==============================",
        "collected 200 items",
        "",
        *(f"tests/test_cart.py::test_total_{n} PASSED                 [{n // 2:3}%]" for n in range(200)),
        "",
        f"============================= {SUMMARY} ==============================",
    ]
)
# Its retrieval is one page, close to the largest.
LONG_OUTPUT = OUTPUT.replace(
    "test_total_", "test_the_total_of_a_cart_with_discounts_and_taxes_in_each_of_the_supported_currencies_"
)
ANSWER = "All the tests pass."
KEY = "0123456789abcdef0123456789abcdef"
# Clients move their cache marks, and Gemini CLI replaces signatures when it resumes.
CLIENTS_OWN = ("cache_control", "thoughtSignature")

RECIPES = Path(__file__).parents[2] / "examples/recipes"

search_path: list[str] = []


def install(wring: Path, clients: Path) -> None:
    """Finds the programs. No install script has run, so two of the clients are taken from their platform's package."""
    modules = Home.node_modules = clients / "node_modules"
    native = [*modules.glob("@anthropic-ai/claude-code-linux-*"), *sorted(modules.glob("opencode-linux-*/bin"))[::-1]]
    node = Path(shutil.which("node") or "/usr/bin/node").parent
    folders = [wring.parent, *(it for it in native if "musl" not in str(it)), modules / ".bin", node]
    search_path.extend([*map(str, folders), "/usr/bin", "/bin"])


def hash_in(text: str) -> str | None:
    found = re.search(r"hash=([0-9a-f]{24}) chars=", text)
    return found[1] if found else None


def run_and_retrieve(shell: Call, retrieve: Callable[[str], Call]) -> Script:
    """A model that runs the tests, redeems the marker if there is one, and answers."""

    def script(request: Format) -> Move:
        results = request.results()
        if not results:
            return shell
        digest = hash_in(results[0])
        return retrieve(digest) if digest and len(results) == 1 else ANSWER

    return script


def normalised(value: Json) -> Json:
    """Without what clients themselves change from turn to turn, such as a text being a string or a block."""
    if isinstance(value, list):
        return [normalised(item) for item in value]
    if not isinstance(value, dict):
        return value
    kept = {key: normalised(item) for key, item in value.items() if key not in CLIENTS_OWN}
    if isinstance(kept.get("content"), str):
        kept["content"] = [{"type": "text", "text": kept["content"]}]
    return kept


class Home(unittest.TestCase):
    node_modules: Path

    def setUp(self) -> None:
        root = Path(self.enterContext(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        self.home = root / "home"
        self.project = self.home / "project"
        (root / "tmp").mkdir()
        self.env = {"HOME": str(self.home), "TMPDIR": str(root / "tmp"), "PATH": os.pathsep.join(search_path)}
        # Clients tell the model the date, so it is noon.
        self.env |= {"SHELL": "/bin/bash", "LANG": "C.UTF-8", "TZ": f"Etc/GMT{time.gmtime().tm_hour - 12:+}"}
        self.env["PATH"] = f"{root}{os.pathsep}{self.env['PATH']}"
        (root / "systemctl").symlink_to(Path(__file__).with_name("systemctl.sh"))
        self.addCleanup(self.stop_services)
        self.make_tests_print(OUTPUT)

    def stop_services(self) -> None:
        for service in self.home.glob("*.service.pid"):
            subprocess.run(["systemctl", "--user", "disable", service.stem], env=self.env, check=True)

    def make_tests_print(self, output: str) -> None:
        self.output = output
        self.write("project/pytest", f"#!/bin/sh\nprintf '%s\\n' '{output}'\n").chmod(0o755)

    def write(self, name: str, content: Json) -> Path:
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content))
        return path

    def provider(self, script: Script, certificate: Path | None = None) -> Upstream:
        return self.enterContext(contextlib.closing(Upstream(script, certificate)))

    def real_hosts(self, script: Script) -> Upstream:
        """A provider that answers under the providers' own host names, for a client with no base URL."""
        self.env |= dict.fromkeys(["NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE"], str(AUTHORITY))
        return self.enterContext(contextlib.closing(Upstream(script, CERTIFICATE, port=443)))

    def administer(self, name: str, content: Json) -> Path:
        """Writes an administrator's file in the tests' own /etc."""
        path = self.write(f"/etc/{name}", content)
        self.addCleanup(shutil.rmtree, path.parent, ignore_errors=True)
        return path

    def start(self, *command: str) -> Path:
        """Starts a program in a process group that ends with the test, and gives the file that has its output."""
        with tempfile.NamedTemporaryFile(dir=self.env["TMPDIR"], delete=False) as output:
            self.process = subprocess.Popen(
                command,
                cwd=self.project,
                env=self.env,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        self.addCleanup(stop, self.process)
        return Path(output.name)

    def call(self, *command: str, code: int = 0) -> str:
        """The output of a program that ends with this code."""
        output = self.start(*command)
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(TIME_LIMIT)
        self.assertEqual(self.process.returncode, code, output.read_text())
        return output.read_text()

    def serve(self, upstream: Upstream, *flags: str, key_id: str = "local") -> str:
        """Starts a permanent proxy, and gives its base URL."""
        keys = self.write("keys", f"{key_id} {KEY}\n")
        log = self.start(
            "wring", "serve", "--listen", "0", "--keys-file", str(keys), "--upstream", upstream.url, *flags
        )
        deadline = time.monotonic() + TIME_LIMIT
        while not (found := re.search(r"listening on (http://\S+)\n", log.read_text())):
            self.assertTrue(self.process.poll() is None and time.monotonic() < deadline, log.read_text())
            time.sleep(0.02)
        return f"{found[1]}/wring/{KEY}"

    def assert_cut_and_retrieved(self, turns: list[Format]) -> None:
        shortened, *retrieved = turns[-1].results()
        self.assertIn(SUMMARY, shortened)
        self.assertLess(len(shortened), len(self.output) / 4, shortened)
        self.assertIn(self.output, "".join(retrieved))
        self.assert_history_holds(turns)

    def assert_history_holds(self, turns: list[Format]) -> None:
        for earlier, later in itertools.pairwise(turns):
            self.assertEqual(normalised(later.history()[: len(earlier.history())]), normalised(earlier.history()))

    def assert_no_key_left(self, upstream: Upstream) -> None:
        for seen in upstream.seen:
            self.assertNotRegex(f"{seen.path} {seen.headers}", r"x-wring|/wring/|\b[0-9a-f]{48}\b")


def stop(process: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()
