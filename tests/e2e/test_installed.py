"""From `wring replay` to a permanent set-up. The clients then run by themselves, with no `wrap`."""

import re
import shlex

import test_claude
import test_codex
from agent import PROMPT, Agent
from formats import Call
from home import ANSWER, COMMAND, OUTPUT, hash_in
from upstream import Script, Upstream

CODEX = (*test_codex.CODEX, "-m", "gpt-5.5", PROMPT)


def bash(command: str) -> Call:
    return Call("Bash", {"command": command})


def run_once(call: Call) -> Script:
    return lambda request: ANSWER if request.results() else call


class Installed(Agent):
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
