"""Under `wring wrap`, a control does not get `compact-at`, and neither does a later launch that resumes it."""

from collections.abc import Callable

import test_claude
import test_codex
from agent import PROMPT
from formats import Call
from home import ANSWER
from test_installed import CODEX, BothClients, bash
from upstream import Upstream


class LaunchArm(BothClients):
    def compacts(self, upstream: Upstream, shell: Callable[[str], Call], share: str, *command: str) -> bool:
        """Has the client run two commands with a context that is well over the threshold."""
        upstream.seen.clear()
        upstream.count = lambda: 60_000
        upstream.script = lambda _: shell("true") if len(upstream.seen) < 3 else ANSWER
        self.call("wring", "wrap", "--compact-at", "40k", "--holdout", share, *command)
        return any(seen.request.asks_for_summary() for seen in upstream.seen)

    def assert_the_lever_follows_the_arm(
        self, upstream: Upstream, shell: Callable[[str], Call], new: tuple[str, ...], resumed: tuple[str, ...]
    ) -> None:
        for first, later, is_treated in [("100%", "0%", False), ("0%", "100%", True)]:
            self.assertEqual(self.compacts(upstream, shell, first, *new), is_treated)
            self.assertEqual(self.compacts(upstream, shell, later, *resumed), is_treated)

    def test_claude(self) -> None:
        new = test_claude.CLAUDE
        self.assert_the_lever_follows_the_arm(self.claude(), bash, new, (*new, "--continue"))

    def test_codex(self) -> None:
        resumed = (*CODEX[:-1], "resume", "--last", PROMPT)
        self.assert_the_lever_follows_the_arm(self.codex(), test_codex.shell, CODEX, resumed)
