"""What must hold for every agent under `wring wrap`."""

from home import ANSWER, Home
from upstream import Upstream

PROMPT = "Run the tests."


class Agent(Home):
    def converse(self, upstream: Upstream, *command: str) -> None:
        output = self.call("wring", "wrap", *command)
        self.assertIn(ANSWER, output)
        self.assertRegex(output, r"wring: saved [1-9][\d,]* of [\d,]+ tokens")
        self.assert_cut_and_retrieved(upstream.turns())
        self.assert_no_key_left(upstream)

    def resume(self, upstream: Upstream, *command: str) -> None:
        """Another launch has another proxy, which knows only what the store does."""
        before = upstream.turns()
        self.assertIn(ANSWER, self.call("wring", "wrap", *command))
        self.assertGreater(len(upstream.turns()), len(before))
        self.assertEqual(upstream.turns()[-1].results(), before[-1].results())
        self.assert_history_holds(upstream.turns())
