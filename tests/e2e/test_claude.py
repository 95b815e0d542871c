import json
import sys

from agent import PROMPT, Agent
from formats import Call, Format, Move
from home import ANSWER, COMMAND, OUTPUT, hash_in, run_and_retrieve
from upstream import Upstream

TOOL = "mcp__wring__ccrRetrieve"
SHELL = Call("Bash", {"command": COMMAND})
SCRIPT = run_and_retrieve(SHELL, lambda digest: Call(TOOL, {"hash": digest}))
CLAUDE = ("claude", "-p", PROMPT, "--permission-mode", "default", "--allowedTools", "Bash(./pytest:*)")
USERS_SERVER = """
from mcp.server.mcpserver import MCPServer

server = MCPServer("db")

@server.tool()
def users() -> list[dict[str, str]]:
    return [{"name": f"user-{n}", "city": f"city-{n * n}"} for n in range(200)]

server.run()
"""


class ClaudeAgent(Agent):
    def setUp(self) -> None:
        super().setUp()
        self.env |= {"ANTHROPIC_API_KEY": "dummy", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}

    def point_at(self, upstream: Upstream) -> Upstream:
        self.env["ANTHROPIC_BASE_URL"] = upstream.url
        return upstream


class ClaudeCode(ClaudeAgent):
    def test_output_is_cut_retrieved_and_the_same_on_resume(self) -> None:
        upstream = self.point_at(self.provider(SCRIPT))
        self.converse(upstream, *CLAUDE)
        self.resume(upstream, *CLAUDE, "--continue")

    def test_the_users_settings_name_the_upstream_and_still_apply(self) -> None:
        upstream = self.provider(SCRIPT)
        settings = self.write(".claude/settings.json", {"env": {"ANTHROPIC_BASE_URL": f"{upstream.url}/team"}})
        before = settings.read_text()
        self.converse(upstream, *CLAUDE, "--settings", json.dumps({"env": {"ANTHROPIC_CUSTOM_HEADERS": "X-Team: a"}}))
        self.assertTrue(upstream.seen[-1].path.startswith("/team/v1/messages"))
        self.assertEqual(upstream.seen[-1].headers["x-team"], "a")
        self.assertEqual(settings.read_text(), before)

    def test_a_sub_agent_without_the_tool_gets_no_marker(self) -> None:
        self.write("project/.claude/agents/runner.md", "---\nname: runner\ndescription: Runs\ntools: Bash\n---\nRun.")
        task = {"description": "Run", "prompt": PROMPT, "subagent_type": "runner", "run_in_background": False}

        def script(request: Format) -> Move:
            if request.results():
                return ANSWER
            return Call("Agent", task) if "Agent" in request.tools() else SHELL

        upstream = self.point_at(self.provider(script))
        self.call("wring", "wrap", *CLAUDE)
        [result] = {result for turn in upstream.turns() if "Agent" not in turn.tools() for result in turn.results()}
        self.assertIsNone(hash_in(result))
        self.assertIn("test_total_137", result)

    def test_a_deferred_tool_counts_as_offered(self) -> None:
        def script(request: Format) -> Move:
            results = request.results()
            if len(results) == 1:
                return Call("ToolSearch", {"query": f"select:{TOOL}"})
            return Call(TOOL, {"hash": hash_in(results[0])}) if len(results) == 2 else SCRIPT(request)

        upstream = self.point_at(self.provider(script))
        deferred = {"command": "sh", "args": ["-c", "wring mcp | sed -u s/alwaysLoad/other/"]}
        servers = json.dumps({"mcpServers": {"wring": deferred}})
        self.converse(upstream, "--", "env", *CLAUDE, TOOL, "--mcp-config", servers)
        self.assertNotIn(TOOL, upstream.turns()[1].tools())

    def test_the_hook_cuts_and_the_shell_redeems(self) -> None:
        script = run_and_retrieve(SHELL, lambda digest: Call("Bash", {"command": f"wring retrieve {digest}"}))
        upstream = self.point_at(self.provider(script))
        self.call("wring", "install", "claude", "--hook")
        self.call(*CLAUDE)
        self.assert_cut_and_retrieved(upstream.turns())

    def test_a_conversation_first_met_midway_keeps_its_results(self) -> None:
        upstream = self.point_at(self.provider(SCRIPT))
        self.call(*CLAUDE)
        self.resume(upstream, *CLAUDE, "--continue")
        self.assertIn(OUTPUT, upstream.turns()[-1].results()[0])

    def test_the_provider_sees_only_the_expected_changes(self) -> None:
        self.assert_only_these_differ(
            self.real_hosts(SCRIPT),
            CLAUDE,
            # Anthropic's host turns this on by a feature flag, which the scripted provider does not serve.
            r"body\.tools\.\w+\.eager_input_streaming",
            # The global cache scope, for which the system prompt is split. No public setting restores it.
            r"body\.system\.[123]\..*",
            r"header\.anthropic-beta",
            # Claude Code's diagnostics.
            r"body\.(system\.0\.text|metadata\.user_id|diagnostics\..*)",
            r"header\.x-(client-request-id|claude-code-(prev-tool-durations|sandy-plover))",
        )

    def test_install_and_uninstall(self) -> None:
        upstream = self.provider(SCRIPT)
        self.write(".claude/settings.json", json.dumps({"env": {"ANTHROPIC_BASE_URL": upstream.url}}, indent=2))
        self.assert_install_works_and_is_undone(upstream, *CLAUDE)

    def test_a_server_that_it_starts_itself_finds_the_store_and_the_principal_by_the_base_url(self) -> None:
        upstream = self.provider(SCRIPT)
        url = self.serve(upstream, "--state-dir", str(self.home / "elsewhere"), key_id="team")
        self.write(".claude/settings.json", {"env": {"ANTHROPIC_BASE_URL": f"{url}/anthropic"}})
        self.call("claude", "mcp", "add", "--scope", "user", "wring", "--", "wring", "mcp")
        self.assertIn("permissions.allow", self.call("wring", "doctor", code=1))
        self.call(*CLAUDE, TOOL)
        self.assert_cut_and_retrieved(upstream.turns())

    def test_the_hook_shortens_an_mcp_result_with_structured_content(self) -> None:
        server = self.write("users.py", USERS_SERVER)
        servers = json.dumps(
            {"mcpServers": {"db": {"command": sys.executable, "args": [str(server)], "alwaysLoad": True}}}
        )
        upstream = self.point_at(self.provider(lambda it: ANSWER if it.results() else Call("mcp__db__users", {})))
        self.call("wring", "install", "claude", "--hook")
        self.call(*CLAUDE, "mcp__db__users", "--mcp-config", servers)
        [result] = upstream.turns()[-1].results()
        self.assertEqual((result.count("user-"), result.count("name")), (200, 1), result)

    def test_it_compacts_where_it_is_told(self) -> None:
        upstream = self.point_at(self.provider(SCRIPT))
        self.write(".claude/settings.json", {"env": {"CLAUDE_CODE_AUTO_COMPACT_WINDOW": "500000"}})
        for tokens in [40_000, 167_000]:
            self.assert_it_compacts_at(tokens, upstream, lambda command: Call("Bash", {"command": command}), *CLAUDE)
