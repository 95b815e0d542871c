"""What must hold for every agent under `wring wrap` or `wring install`."""

import re
from collections.abc import Callable

from differences import differences
from formats import Call, Format, Move
from home import ANSWER, COMMAND, LONG_OUTPUT, Home
from upstream import Upstream

PROMPT = "Run the tests."
MOST_RUNS = 20


class Agent(Home):
    def converse(self, upstream: Upstream, *command: str) -> None:
        output = self.call("wring", "wrap", *command)
        self.assertIn(ANSWER, output)
        self.assertRegex(output, r"wring: saved ")
        self.assert_cut_and_retrieved(upstream.turns())
        self.assert_no_key_left(upstream)

    def resume(self, upstream: Upstream, *command: str) -> None:
        """Another launch has another proxy, which knows only what the store does."""
        before = upstream.turns()
        self.assertIn(ANSWER, self.call("wring", "wrap", *command))
        self.assertGreater(len(upstream.turns()), len(before))
        self.assertEqual(upstream.turns()[-1].results(), before[-1].results())
        self.assert_history_holds(upstream.turns())

    def assert_only_these_differ(self, upstream: Upstream, command: tuple[str, ...], *expected: str) -> None:
        """Compares the request that brings the first result, with and without `wrap`."""
        self.call(*command)
        plain = upstream.conversation()[1]
        upstream.seen.clear()
        self.converse(upstream, *command)
        found = differences(plain, upstream.conversation()[1])
        [result] = [path for path, (before, _) in found.items() if "test_total_137" in (before or "")]
        self.assertIn("hash=", found.pop(result)[1] or "")
        patterns = [r"header\.(content-length|connection)", r".*(ccrRetrieve|mcp__wring).*", *expected]
        unexpected = [f"{path}: {it}" for path, it in found.items() if not re.fullmatch("|".join(patterns), path)]
        self.assertFalse(len(unexpected), "".join(f"\n{line[:300]}" for line in unexpected))
        self.assertEqual([it for it in patterns if not any(re.fullmatch(it, path) for path in found)], [])

    def assert_install_works_and_is_undone(self, upstream: Upstream, *command: str) -> None:
        """With a page that is close to the largest, which must arrive whole."""
        client = command[0]
        self.make_tests_print(LONG_OUTPUT)
        before = {path: path.read_text() for path in self.home.rglob("*") if path.is_file()}
        self.assertNotIn("hook", self.call("wring", "install", client))
        self.assertIn("Nothing to change", self.call("wring", "install", client))
        self.assertRegex(self.call("wring", "doctor"), rf"ok +{client} +uses the sidecar")
        self.assertIn(ANSWER, self.call(*command))
        self.assert_cut_and_retrieved(upstream.turns())
        self.assert_no_key_left(upstream)

        self.call("systemctl", "--user", "disable", f"tokenwring-{client}.service")
        self.assertRegex(self.call("wring", "doctor", code=1), rf"FAULT +{client} +it points at a sidecar")
        self.call("wring", "uninstall", client)
        self.assertEqual({path: path.read_text() for path in before}, before)
        self.assertIn(ANSWER, self.call(*command))
        self.assertIn(LONG_OUTPUT[-1000:], upstream.turns()[-1].results()[0])

    def run_until_it_compacts(
        self, upstream: Upstream, shell: Callable[[str], Call], *command: str
    ) -> tuple[int, Format]:
        """Keeps running the tests. Gives the number of runs until the client asked for a summary, and its request."""

        def script(request: Format) -> Move:
            is_done = any(seen.request.asks_for_summary() for seen in upstream.seen) or len(upstream.seen) > MOST_RUNS
            return ANSWER if is_done else shell(f"{COMMAND} -k run{len(upstream.seen)}")

        upstream.seen.clear()
        upstream.script = script
        self.call(*command)
        requests = [seen.request for seen in upstream.seen]
        at = next((at for at, request in enumerate(requests) if request.asks_for_summary()), None)
        assert at is not None, (
            f"it never compacted: {[request.tokens for request in requests]} {requests[-1].history()[-1]}"
        )
        return sum(bool(request.tools()) for request in requests[:at]), requests[at]

    def assert_it_compacts_at(
        self, tokens: int, upstream: Upstream, shell: Callable[[str], Call], *command: str
    ) -> None:
        self.assert_it_compacts_by_itself_at(
            tokens, upstream, shell, "wring", "wrap", "--compact-at", str(tokens), *command
        )

    def assert_it_compacts_by_itself_at(
        self, tokens: int, upstream: Upstream, shell: Callable[[str], Call], *command: str
    ) -> None:
        """The provider reports a context that grows by 2% of the threshold with each short result."""
        upstream.count = lambda: tokens * (89 + 2 * len(upstream.turns())) // 100
        self.make_tests_print("ok")
        runs, _ = self.run_until_it_compacts(upstream, shell, *command)
        self.assertEqual(upstream.turns()[runs - 1].tokens, tokens * 101 // 100)
