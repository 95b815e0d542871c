from agent import PROMPT, Agent
from formats import Call
from home import COMMAND, run_and_retrieve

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
