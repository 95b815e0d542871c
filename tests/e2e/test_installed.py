"""From `wring replay` to a permanent set-up. The clients then run by themselves, with no `wrap`."""

import itertools
import json
import shlex
from collections.abc import Callable

import test_claude
import test_codex
import test_codex_waits
from agent import PROMPT, Agent
from formats import Call
from home import ANSWER, COMMAND, OUTPUT, hash_in
from upstream import Script, Upstream

CODEX = (*test_codex.CODEX, "-m", "gpt-5.5", PROMPT)


def bash(command: str) -> Call:
    return Call("Bash", {"command": command})


def run_once(call: Call) -> Script:
    return lambda request: ANSWER if request.results() else call


class BothClients(Agent):
    def claude(self) -> Upstream:
        self.env |= {"ANTHROPIC_API_KEY": "dummy", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
        upstream = self.provider(test_claude.SCRIPT)
        self.write(".claude/settings.json", {"env": {"ANTHROPIC_BASE_URL": upstream.url}})
        return upstream

    def codex(self) -> Upstream:
        self.env["CODEX_API_KEY"] = "dummy"
        upstream = self.provider(test_codex.script(test_codex.DIRECT))
        self.write(".codex/config.toml", f'{test_codex.QUIET}openai_base_url = "{upstream.url}/v1"\n')
        return upstream


class Installed(BothClients):
    def follow_advice(self, upstream: Upstream, shell: Callable[[str], Call], context: int, *command: str) -> None:
        """Has a long session without us, pastes what `wring replay` ends with, and has another."""
        upstream.count = lambda: min(30_000 * len(upstream.turns()), context)
        upstream.script = lambda it: ANSWER if len(it.results()) == 40 else shell(f"{COMMAND} -k {len(it.results())}")
        self.call(*command)
        report = self.call("wring", "replay")
        self.assertRegex(
            report, rf"wring config set {command[0]}.compact-at .*\n(.*wring config.*\n)*.*wring install .*\n$"
        )
        pasted = itertools.takewhile(lambda line: line.startswith("wring "), map(str.strip, report.splitlines()[::-1]))
        lines = list(pasted)[::-1]
        for line in lines:
            self.call(*shlex.split(line))
        self.assertRegex(self.call("wring", "doctor"), rf"ok +{command[0]} .*compact-at")
        upstream.count = None
        upstream.script = run_once(shell(COMMAND))
        self.call(*command)
        self.assertTrue(hash_in(upstream.turns()[-1].results()[0]))
        [advised] = [line.split()[-1] for line in lines if "compact-at" in line]
        self.assert_it_compacts_by_itself_at(int(advised.replace("k", "000")), upstream, shell, *command)

    def test_replays_advice_sets_claude_up(self) -> None:
        self.follow_advice(self.claude(), bash, 350_000, *test_claude.CLAUDE)

    def test_replays_advice_sets_codex_up(self) -> None:
        self.follow_advice(self.codex(), test_codex.shell, 220_000, *CODEX)

    def test_claude_gets_breakpoints_and_a_holdout_from_the_settings(self) -> None:
        upstream = self.claude()
        upstream.script = run_once(bash(COMMAND))
        self.env["DISABLE_PROMPT_CACHING"] = "1"
        self.call("wring", "install", "claude")

        def has_breakpoint_and_cut(*setting: str) -> tuple[bool, bool]:
            self.call("wring", "config", "set", *setting)
            self.call(*test_claude.CLAUDE)
            last = upstream.turns()[-1]
            return '"cache_control": {' in json.dumps(last.body), OUTPUT not in last.results()[0]

        self.assertEqual(has_breakpoint_and_cut("claude.add-cache-control", "false"), (False, True))
        self.assertEqual(has_breakpoint_and_cut("claude.add-cache-control", "true"), (True, True))
        self.assertEqual(has_breakpoint_and_cut("claude.holdout", "100%"), (False, False))

    def test_codex_waits_longer_where_the_settings_say(self) -> None:
        """The model asks for the shortest wait each time, which would take six polls."""
        upstream = self.codex()
        upstream.script = test_codex_waits.polling(test_codex_waits.direct)
        self.call("wring", "install", "codex")
        self.call("wring", "config", "set", "codex.long-waits", "true")
        self.call(*CODEX)
        self.assertIn("finished", upstream.turns()[-1].results()[-1])
        self.assertLessEqual(len(upstream.turns()[-1].results()), 1 + 3)

    def test_claude_compacts_where_the_settings_say_with_the_proxy_and_with_the_hook(self) -> None:
        upstream = self.claude()
        self.call("wring", "config", "set", "claude.compact-at", "40k")
        self.call("wring", "install", "claude")
        self.assert_it_compacts_by_itself_at(40_000, upstream, bash, *test_claude.CLAUDE)
        self.call("wring", "install", "claude", "--hook")
        self.assertIn("Restart Claude Code", self.call("wring", "config", "set", "claude.compact-at", "167k"))
        self.assert_it_compacts_by_itself_at(167_000, upstream, bash, *test_claude.CLAUDE)

    def test_codex_compacts_where_the_settings_say(self) -> None:
        upstream = self.codex()
        self.call("wring", "install", "codex", "--compact-at", "40k")
        self.assert_it_compacts_by_itself_at(40_000, upstream, test_codex.shell, *CODEX)
        self.assertIn("Restart Codex", self.call("wring", "config", "set", "codex.compact-at", "90k"))
        self.assert_it_compacts_by_itself_at(90_000, upstream, test_codex.shell, *CODEX)

    def test_a_new_pipeline_takes_effect_in_the_running_service_and_in_the_hook(self) -> None:
        for upstream, command, flags in [(self.codex(), CODEX, ()), (self.claude(), test_claude.CLAUDE, ("--hook",))]:
            upstream.script = run_once(bash(COMMAND) if flags else test_codex.DIRECT)
            self.call("wring", "install", command[0], *flags)
            self.call(*command)
            self.assertTrue(hash_in(upstream.turns()[-1].results()[0]))
            self.call("wring", "config", "set", f"{command[0]}.pipeline", "off")
            self.call(*command)
            self.assertIn(OUTPUT, upstream.turns()[-1].results()[0])
