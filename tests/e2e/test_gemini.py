from agent import PROMPT, Agent
from formats import Call
from home import ANSWER, COMMAND, LONG_OUTPUT, run_and_retrieve
from upstream import Upstream

SCRIPT = run_and_retrieve(
    Call("run_shell_command", {"command": COMMAND}), lambda digest: Call("mcp_wring_ccrRetrieve", {"hash": digest})
)
GEMINI = ("gemini", "-m", "gemini-3-flash-preview", "--allowed-tools", "run_shell_command", "-p", PROMPT)
SETTINGS = """{
  // Nothing is to call home.
  "privacy": { "usageStatisticsEnabled": false },
  "general": { "enableAutoUpdate": false, "enableAutoUpdateNotification": false },
  "tools": { "useRipgrep": false, "shell": { "enableInteractiveShell": false } }
}
"""


def shell(command: str) -> Call:
    return Call("run_shell_command", {"command": command})


class GeminiCli(Agent):
    def test_output_is_cut_retrieved_and_the_same_on_resume(self) -> None:
        upstream = self.provider(SCRIPT)
        settings = self.write(".gemini/settings.json", SETTINGS)
        self.write(".gemini/GEMINI.md", "Prices are in cents.")
        self.write(".gemini/.env", f'GEMINI_API_KEY=dummy\nGOOGLE_GEMINI_BASE_URL="{upstream.url}"\n')
        self.write(".gemini/trustedFolders.json", {str(self.project): "TRUST_FOLDER"})
        self.converse(upstream, *GEMINI)
        self.assertIn("'thoughtSignature': 'c2lnbmVk'", str(upstream.turns()[-1].body))
        self.resume(upstream, *GEMINI, "--resume", "latest")
        self.assertIn("Prices are in cents.", str(upstream.turns()[0].body))
        self.assertEqual(settings.read_text(), SETTINGS)
        self.assertTrue(list((self.home / ".gemini/tmp").glob("*/chats/*")), "the conversation is in the real home")

    def test_a_setting_saved_under_wrap_is_the_only_change_to_the_users_file(self) -> None:
        settings = self.write(".gemini/settings.json", SETTINGS)
        self.env |= {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": self.provider(SCRIPT).url}
        self.call("wring", "wrap", "gemini", "mcp", "add", "--scope", "user", "mine", "true")
        self.assertRegex(settings.read_text(), r'(?s)Nothing is to call home.*"mine"')
        self.assertNotRegex(settings.read_text(), "wring|selectedType")

    def log_in(self) -> None:
        self.write(".gemini/settings.json", SETTINGS)
        self.write(".gemini/.env", "# Mine\nGEMINI_API_KEY=dummy\n")
        self.env["GEMINI_CLI_TRUST_WORKSPACE"] = "true"

    def test_the_provider_sees_only_the_expected_changes(self) -> None:
        self.log_in()
        login = '{"security": {"auth": {"selectedType": "gemini-api-key"}},'
        self.write(".gemini/settings.json", SETTINGS.replace("{", login, 1))
        self.assert_only_these_differ(self.real_hosts(SCRIPT), GEMINI, r"header\.accept-encoding")

    def test_install_and_uninstall(self) -> None:
        self.log_in()
        self.assert_install_works_and_is_undone(self.real_hosts(SCRIPT), *GEMINI)

    def resumed(self, upstream: Upstream, *wrap: str) -> tuple[str, ...]:
        """Has a conversation, and gives the command to resume it. Only what precedes the last prompt is compacted."""
        self.make_tests_print(LONG_OUTPUT)
        upstream.script = lambda request: ANSWER if request.results() else shell(COMMAND)
        self.call(*wrap, *GEMINI)
        return (*wrap, *GEMINI, "--resume", "latest")

    def test_it_compacts_when_it_would_without_us_and_takes_the_summary(self) -> None:
        """It refuses a summary that, by its own estimate, leaves more than the provider last counted."""
        self.log_in()
        self.write(".gemini/settings.json", SETTINGS.replace("{", '{"model": {"compressionThreshold": 0.03},', 1))
        upstream = self.real_hosts(SCRIPT)
        plain, _ = self.run_until_it_compacts(upstream, shell, *self.resumed(upstream))
        runs, _ = self.run_until_it_compacts(upstream, shell, *self.resumed(upstream, "wring", "wrap"))
        self.assertAlmostEqual(runs, plain, delta=1)
        # It has one result for each run of this session, and no longer the earlier session's.
        self.assertEqual(len(upstream.turns()[-1].results()), runs)

    def test_it_compacts_where_it_is_told(self) -> None:
        self.log_in()
        upstream = self.real_hosts(SCRIPT)
        self.assert_it_compacts_at(40_000, upstream, shell, *self.resumed(upstream))
        self.assertEqual((self.home / ".gemini/settings.json").read_text(), SETTINGS)

    def test_installed_it_compacts_where_the_settings_say(self) -> None:
        self.log_in()
        upstream = self.real_hosts(SCRIPT)
        command = self.resumed(upstream)
        self.call("wring", "install", "gemini", "--compact-at", "40k")
        self.assert_it_compacts_by_itself_at(40_000, upstream, shell, *command)
