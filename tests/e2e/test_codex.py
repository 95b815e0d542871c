import json

from agent import PROMPT, Agent
from formats import Call
from home import COMMAND, run_and_retrieve
from upstream import Upstream

QUIET = "check_for_update_on_startup = false\nanalytics.enabled = false\nfeatures.plugins = false\n"
CODEX = ("codex", "exec", "--skip-git-repo-check")
# Codex gives up waiting for a command after a time that a busy machine could exceed.
ARGUMENTS = {"cmd": COMMAND, "yield_time_ms": 30000}
DIRECT = Call("exec_command", ARGUMENTS)
PATIENT = '// @exec: {"yield_time_ms": 60000}\n'
IN_CODE = Call("exec", f"{PATIENT}text((await tools.exec_command({json.dumps(ARGUMENTS)})).output)")


class Codex(Agent):
    def model(self, shell: Call) -> Upstream:
        self.env["CODEX_API_KEY"] = "dummy"
        return self.provider(run_and_retrieve(shell, lambda it: Call("ccrRetrieve", {"hash": it}, "mcp__wring")))

    def test_in_code_mode_output_is_cut_retrieved_and_the_same_on_resume(self) -> None:
        upstream = self.model(IN_CODE)
        settings = self.write(".codex/config.toml", f'{QUIET}openai_base_url = "{upstream.url}/v1"\n')
        before = settings.read_text()
        self.converse(upstream, *CODEX, PROMPT)
        self.resume(upstream, *CODEX, "resume", "--last", PROMPT)
        self.assertNotIn("openai-project", upstream.seen[-1].headers)
        self.assertEqual(settings.read_text(), before)

    def test_with_direct_calls_an_override_and_a_project_still_apply(self) -> None:
        upstream = self.model(DIRECT)
        self.write(".codex/config.toml", QUIET)
        self.env["OPENAI_PROJECT"] = "proj_1"
        self.converse(upstream, *CODEX, "-m", "gpt-5.5", "-c", f"openai_base_url={upstream.url}/v1", PROMPT)
        self.assertEqual(upstream.seen[-1].headers["openai-project"], "proj_1")

    def test_a_provider_of_the_users_is_the_upstream(self) -> None:
        upstream = self.model(DIRECT)
        provider = f'name = "Azure"\nbase_url = "{upstream.url}/openai"\nenv_key = "CODEX_API_KEY"\n'
        provider += 'query_params = { api-version = "1" }\n'
        self.write(".codex/config.toml", f'{QUIET}model_provider = "azure"\n[model_providers.azure]\n{provider}')
        self.converse(upstream, *CODEX, "-m", "gpt-5.5", PROMPT)
        self.assertEqual(upstream.seen[-1].path, "/openai/responses?api-version=1")

    def test_behind_a_permanent_proxy_the_deferred_tool_is_reached_from_code(self) -> None:
        code = PATIENT + "text((await tools.mcp__wring__ccrRetrieve({hash: '%s'})).content[0].text)"
        upstream = self.provider(run_and_retrieve(IN_CODE, lambda digest: Call("exec", code % digest)))
        self.write(".codex/config.toml", f'{QUIET}openai_base_url = "{self.serve(upstream)}/openai/v1"\n')
        self.call("codex", "mcp", "add", "wring", "--", "wring", "mcp")
        self.call("env", "CODEX_API_KEY=dummy", *CODEX, "-c", "mcp_servers.wring.required=true", PROMPT)
        self.assertNotIn("ccrRetrieve", upstream.turns()[-1].tools())
        self.assert_cut_and_retrieved(upstream.turns())
