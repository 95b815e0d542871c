"""A conversation keeps its arm through a sub-agent, a compaction and a resume.

Each launch meets a new sidecar, and after the first one the share is the opposite, so only the store can keep the arm.
"""

import json

from agent import PROMPT, Agent
from formats import Call, Format, Json, Move
from home import ANSWER, OUTPUT, SUMMARY
from test_claude import CLAUDE, SHELL, TOOL, ClaudeAgent
from test_codex import CODEX, IN_CODE, QUIET
from upstream import Upstream

# The share at the first launch, the share at later ones, and the arm that the conversation must keep.
TRIALS = [("100%", "0%", "control"), ("0%", "100%", "treated")]
SUB_TASK = "Run the tests for me."


class Trial(Agent):
    def launch(self, upstream: Upstream, share: str, *command: str) -> None:
        """Runs the client behind a sidecar that ends with it. `{url}` in the command is the sidecar's."""
        url = self.serve(upstream, "--holdout", share)
        sidecar = self.process
        self.call(*(word.replace("{url}", url) for word in command))
        sidecar.terminate()
        sidecar.wait()

    def assert_one_arm(self, upstream: Upstream, arm: str) -> None:
        """Also starts the next trial afresh."""
        self.assertTrue(any(seen.request.asks_for_summary() for seen in upstream.seen), "it never compacted")
        trail: list[Json] = json.loads(self.call("wring", "log", "--json", "--limit", "1000"))
        self.assertEqual(len(trail), len(upstream.seen))
        self.assertEqual(len({request["conversation"] for request in trail}), 1)
        self.assertEqual({request.get("arm") for request in trail}, {arm})
        results = [result for turn in upstream.turns() for result in turn.results() if SUMMARY in result]
        self.assertEqual({OUTPUT in result for result in results}, {arm == "control"})
        upstream.seen.clear()
        self.call("wring", "ccr", "purge", "--yes")


class ClaudeCodeInATrial(Trial, ClaudeAgent):
    def test_it_keeps_one_arm(self) -> None:
        runner = f"---\nname: runner\ndescription: Runs\ntools: Bash, {TOOL}\n---\nRun."
        self.write("project/.claude/agents/runner.md", runner)
        self.call("claude", "mcp", "add", "--scope", "user", "wring", "--", "wring", "mcp")
        task = {"description": "Run", "prompt": SUB_TASK, "subagent_type": "runner", "run_in_background": False}

        def script(request: Format) -> Move:
            if request.results():
                return ANSWER
            return Call("Agent", task) if "Agent" in request.tools() else SHELL

        upstream = self.provider(script)
        behind = ("env", "ANTHROPIC_BASE_URL={url}/anthropic")
        for first, later, arm in TRIALS:
            self.launch(upstream, first, *behind, *CLAUDE)
            self.launch(upstream, later, *behind, "claude", "-p", "/compact", "--continue")
            self.launch(upstream, later, *behind, *CLAUDE, "--continue")
            sub_agents = {seen.headers.get("x-claude-code-agent-id") for seen in upstream.seen} - {None}
            self.assertEqual(len(sub_agents), 2)
            self.assert_one_arm(upstream, arm)


class CodexInATrial(Trial):
    def test_it_keeps_one_arm(self) -> None:
        self.env["CODEX_API_KEY"] = "dummy"
        server = '[mcp_servers.wring]\ncommand = "wring"\nargs = ["mcp"]\nrequired = true\n'
        self.write(".codex/config.toml", QUIET + server)

        def script(request: Format) -> Move:
            headers = next(seen.headers for seen in upstream.seen if seen.request is request)
            moves: list[Move] = [IN_CODE]
            if "x-openai-subagent" not in headers:
                task = {"task_name": f"runner{len(upstream.seen)}", "message": SUB_TASK, "fork_turns": "none"}
                moves = [Call("spawn_agent", task, "collaboration"), Call("wait_agent", {}, "collaboration")]
            return [*moves, ANSWER][min(len(request.results()), len(moves))]

        upstream = self.provider(script)
        behind = (*CODEX, "-c", "openai_base_url={url}/openai/v1")
        for first, later, arm in TRIALS:
            # The provider reports a full context, so the resumed session compacts before its first turn.
            upstream.count = lambda: 900_000 if len(upstream.seen[-1].request.results()) == 2 else 1000
            self.launch(upstream, first, *behind, PROMPT)
            self.launch(upstream, later, *behind, "resume", "--last", PROMPT)
            self.assertEqual(len({seen.headers["thread-id"] for seen in upstream.seen}), 3)
            self.assert_one_arm(upstream, arm)
