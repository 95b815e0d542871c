from agent import PROMPT, Agent
from formats import Call
from home import COMMAND, run_and_retrieve


def shell(command: str) -> Call:
    return Call("bash", {"command": command, "description": "Run the tests"})


SCRIPT = run_and_retrieve(shell(COMMAND), lambda digest: Call("wring_ccrRetrieve", {"hash": digest}))
OPENCODE = ("opencode", "run", "-m", "anthropic/claude-sonnet-4-6", PROMPT)


class Opencode(Agent):
    def setUp(self) -> None:
        super().setUp()
        for feature in ["AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"]:
            self.env[f"OPENCODE_DISABLE_{feature}"] = "1"
        self.env["npm_config_offline"] = "true"

    def test_output_is_cut_retrieved_and_the_same_on_resume(self) -> None:
        upstream = self.provider(SCRIPT)
        self.env["ANTHROPIC_API_KEY"] = "dummy"
        command = ("--upstream", upstream.url, *OPENCODE)
        self.converse(upstream, *command)
        self.resume(upstream, *command, "--continue")
        self.assertEqual(upstream.seen[-1].path, "/v1/messages")

    def test_a_provider_of_the_users_is_the_upstream_and_only_retrieval_is_approved(self) -> None:
        upstream = self.provider(SCRIPT)
        self.env["GATEWAY"] = upstream.url
        options = {"baseURL": "{env:GATEWAY}/api/v4", "apiKey": "dummy"}
        provider = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"coder": {}}}
        permission = {"*": "ask", "bash": "allow"}
        self.write("project/opencode.json", {"provider": {"team": provider}, "permission": permission})
        self.converse(upstream, "opencode", "run", "-m", "team/coder", PROMPT)
        self.assertEqual(upstream.seen[-1].path, "/api/v4/chat/completions")

    def test_the_provider_sees_only_the_expected_changes(self) -> None:
        self.env["ANTHROPIC_API_KEY"] = "dummy"
        self.assert_only_these_differ(self.real_hosts(SCRIPT), OPENCODE)

    def test_install_and_uninstall(self) -> None:
        self.env["ANTHROPIC_API_KEY"] = "dummy"
        settings = '{\n  // Mine\n  "$schema": "https://opencode.ai/config.json",\n  "permission": "allow"\n}\n'
        self.write(".config/opencode/opencode.jsonc", settings)
        self.assert_install_works_and_is_undone(self.real_hosts(SCRIPT), *OPENCODE)

    def test_it_compacts_where_it_is_told(self) -> None:
        self.env["ANTHROPIC_API_KEY"] = "dummy"
        self.assert_it_compacts_at(40_000, self.real_hosts(SCRIPT), shell, *OPENCODE)

    def test_installed_it_compacts_where_the_settings_say_also_when_they_rise(self) -> None:
        self.env["ANTHROPIC_API_KEY"] = "dummy"
        upstream = self.real_hosts(SCRIPT)
        self.call("wring", "install", "opencode", "--compact-at", "40k")
        self.call("wring", "config", "set", "opencode.compact-at", "60k")
        self.assert_it_compacts_by_itself_at(60_000, upstream, shell, *OPENCODE)
