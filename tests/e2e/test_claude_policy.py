"""An organisation's policy for Claude Code holds under `wring wrap` and `wring install`."""

from accounts import LIMITS, SETTINGS, limits
from formats import Call, Format, Json, Move
from home import ANSWER, COMMAND, OUTPUT, hash_in
from test_claude import CLAUDE, SCRIPT, TOOL, ClaudeAgent
from upstream import Upstream

POLICY = {"permissions": {"deny": ["Bash(echo:*)"]}}
ALLOW_ECHO = "Bash(echo:*)"


def tests_then_echo(request: Format) -> Move:
    """A model that runs the tests, undoes the hook's cut, and then tries what the policy forbids."""
    results = request.results()
    if not results:
        return Call("Bash", {"command": COMMAND})
    commands = [f"wring retrieve {digest}" for digest in [hash_in(results[0])] if digest] + ["echo forbidden"]
    return Call("Bash", {"command": commands[len(results) - 1]}) if len(results) <= len(commands) else ANSWER


class ClaudePolicy(ClaudeAgent):
    def organisation(self, policy: Json) -> Upstream:
        upstream = self.real_hosts(tests_then_echo)
        upstream.documents[SETTINGS]["settings"] = policy
        return upstream

    def log_in(self, plan: str) -> None:
        self.env.pop("ANTHROPIC_API_KEY", None)
        login = {"accessToken": "dummy", "refreshToken": "dummy", "expiresAt": 4e12, "subscriptionType": plan}
        self.write(".claude/.credentials.json", {"claudeAiOauth": {**login, "scopes": ["user:inference"]}})

    def assert_echo_was_denied(self, upstream: Upstream) -> None:
        self.assertRegex(upstream.turns()[-1].results()[-1], "(?i)permission.*denied")

    def route(self, *command: str) -> str:
        output = self.call("wring", "wrap", *command)
        return "hook" if "using the hook" in output else "proxy" if "wring: saved" in output else output

    def test_which_accounts_get_the_proxy(self) -> None:
        """Each launch finds the files that the one before it left."""
        upstream = self.real_hosts(lambda _: ANSWER)
        for plan, served, expected in [
            ("API key", 503, "hook"),
            ("API key", limits(), "proxy"),
            ("API key", limits(enforce_web_search_mcp_isolation=True), "hook"),
            ("team", limits(), "proxy"),
            ("team", limits(require_trusted_devices=True), "hook"),
            ("enterprise", limits(), "proxy"),
            ("enterprise", limits(allow_web_fetch=False), "hook"),
            ("max", limits(allow_web_fetch=False), "proxy"),
        ]:
            if plan != "API key":
                self.log_in(plan)
            upstream.documents[LIMITS] = served
            self.assertEqual(self.route(*CLAUDE), expected, (plan, served))
        self.assertIn("allow_web_fetch", (self.home / ".claude/policy-limits.json").read_text())
        self.assertEqual(self.route("env", *CLAUDE), "proxy")

    def test_the_provider_serves_every_route_that_it_fetches(self) -> None:
        del self.env["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"]
        upstream = self.real_hosts(lambda _: ANSWER)
        self.call(*CLAUDE)
        self.log_in("team")
        self.call(*CLAUDE)
        self.assertEqual(self.route(*CLAUDE), "proxy")
        self.assertEqual(upstream.unserved, set())

    def test_a_policy_on_the_server_holds_and_the_hook_cuts(self) -> None:
        upstream = self.organisation(POLICY)
        for has_copy_on_disk in [False, True]:
            upstream.seen.clear()
            self.assertEqual((self.home / ".claude/remote-settings.json").exists(), has_copy_on_disk)
            self.assertIn("wring: using the hook", self.call("wring", "wrap", *CLAUDE, ALLOW_ECHO))
            self.assert_echo_was_denied(upstream)
            self.assert_cut_and_retrieved(upstream.turns())

    def test_a_policy_that_forbids_hooks_leaves_it_untouched(self) -> None:
        upstream = self.organisation({**POLICY, "allowManagedHooksOnly": True})
        self.assertIn("wring: Claude Code runs untouched", self.call("wring", "wrap", *CLAUDE, ALLOW_ECHO))
        self.assert_echo_was_denied(upstream)
        self.assertIn(OUTPUT, upstream.turns()[-1].results()[0])

    def test_the_hook_cuts_nothing_where_the_model_cannot_be_allowed_to_retrieve(self) -> None:
        rules = {"allow": ["Bash(./pytest:*)"], **POLICY["permissions"]}
        upstream = self.organisation({"permissions": rules, "allowManagedPermissionRulesOnly": True})
        self.call("wring", "wrap", *CLAUDE)
        self.assertIn("test_total_137", upstream.turns()[-1].results()[0])

    def test_it_holds_when_another_program_runs_claude_code(self) -> None:
        upstream = self.organisation(POLICY)
        self.write(".claude/remote-settings.json", POLICY)
        self.assertIn("is left as it is", self.call("wring", "wrap", "env", *CLAUDE, ALLOW_ECHO))
        self.assert_echo_was_denied(upstream)

    def test_install_takes_the_hook_for_an_organisation_that_could_set_a_policy_later(self) -> None:
        self.log_in("team")
        upstream = self.organisation({})
        self.assertIn("Using the hook", self.call("wring", "install", "claude"))
        upstream.documents[SETTINGS]["settings"] = POLICY
        self.call("claude", "doctor")
        self.call(*CLAUDE, ALLOW_ECHO)
        self.assert_echo_was_denied(upstream)
        self.assert_cut_and_retrieved(upstream.turns())

    def test_a_personal_plan_gets_the_proxy(self) -> None:
        self.log_in("max")
        self.converse(self.real_hosts(SCRIPT), *CLAUDE)

    def test_a_personal_plan_gets_the_permanent_proxy(self) -> None:
        self.log_in("max")
        self.assert_install_works_and_is_undone(self.real_hosts(SCRIPT), *CLAUDE)

    def test_it_starts_where_the_machine_forbids_our_server(self) -> None:
        upstream = self.point_at(self.provider(SCRIPT))
        policies: Json = {
            "managed-mcp.json": {"mcpServers": {}},
            "managed-settings.json": {"disableSideloadFlags": True},
        }
        for name, content in policies.items():
            path = self.administer(f"claude-code/{name}", content)
            self.assertIn("without adding ccrRetrieve", self.call("wring", "wrap", *CLAUDE))
            self.assertNotIn(TOOL, upstream.turns()[-1].tools())
            self.assertIn("test_total_137", upstream.turns()[-1].results()[0])
            path.unlink()

    def test_it_starts_where_the_machine_allows_only_anthropics_host(self) -> None:
        upstream = self.real_hosts(tests_then_echo)
        self.administer("claude-code/managed-settings.json", {"allowedProviders": ["anthropic"], **POLICY})
        self.assertIn("wring: using the hook", self.call("wring", "wrap", *CLAUDE, ALLOW_ECHO))
        self.assert_echo_was_denied(upstream)
