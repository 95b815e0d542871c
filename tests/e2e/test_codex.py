import base64
import json
import time

from accounts import BUNDLE, bundle
from agent import PROMPT, Agent
from formats import Call, Json
from home import ANSWER, COMMAND, LONG_OUTPUT, OUTPUT, SUMMARY, hash_in, run_and_retrieve
from machine import REGIONAL_HOST
from upstream import Script, Upstream

QUIET = "check_for_update_on_startup = false\nanalytics.enabled = false\nfeatures.plugins = false\n"
CODEX = ("codex", "exec", "--skip-git-repo-check")
# Codex gives up waiting for a command after a time that a busy machine could exceed.
ARGUMENTS = {"cmd": COMMAND, "yield_time_ms": 30000}
DIRECT = Call("exec_command", ARGUMENTS)
PATIENT = '// @exec: {"yield_time_ms": 60000}\n'
IN_CODE = Call("exec", f"{PATIENT}text((await tools.exec_command({json.dumps(ARGUMENTS)})).output)")


def shell(command: str) -> Call:
    return Call("exec_command", {**ARGUMENTS, "cmd": command})


def script(shell: Call) -> Script:
    return run_and_retrieve(shell, lambda digest: Call("ccrRetrieve", {"hash": digest}, "mcp__wring"))


def token(claims: Json) -> str:
    """An unsigned JWT."""
    return f"e30.{base64.urlsafe_b64encode(json.dumps(claims).encode()).decode().rstrip('=')}.e30"


class Codex(Agent):
    def model(self, shell: Call) -> Upstream:
        self.env["CODEX_API_KEY"] = "dummy"
        return self.provider(script(shell))

    def workspace(self, origin: str, override: str, plan: str = "team") -> Upstream:
        """A ChatGPT login, whose workspace is served at this origin."""
        account = {"chatgpt_plan_type": plan, "chatgpt_account_id": "1", "chatgpt_user_id": "1"}
        dummy = token({"email": "user@example.com", "exp": 4_000_000_000, "https://api.openai.com/auth": account})
        tokens = {"id_token": dummy, "access_token": dummy, "refresh_token": "dummy", "account_id": "1"}
        now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
        self.write(".codex/auth.json", {"auth_mode": "chatgpt", "tokens": tokens, "last_refresh": now})
        self.write(".codex/config.toml", QUIET)
        upstream = self.real_hosts(script(IN_CODE))
        routing = {"id": "1", "workspace_backend_origin": origin, "account_routing_override": override}
        upstream.documents["/accounts/check"] = {"accounts": [routing]}
        return upstream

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

    def test_the_provider_sees_only_the_expected_changes(self) -> None:
        self.assert_only_these_differ(
            self.workspace("NO_CONSTRAINT", "NO_CONSTRAINT"),
            (*CODEX, PROMPT),
            # The wrapper around the result, which loses its timing.
            r"body\.input\.\d+\.output\.0\.text",
            r"header\.(content-encoding|x-codex-installation-id)",
        )

    def test_a_regional_workspace_keeps_its_route(self) -> None:
        upstream = self.workspace(f"https://{REGIONAL_HOST}", "us")
        self.assertIn("wring: Codex runs untouched", self.call("wring", "wrap", *CODEX, PROMPT))
        self.assertIn("Codex is left untouched", self.call("wring", "install", "codex", code=1))
        routes = {(it.headers["host"], it.headers["x-openai-account-routing-override"]) for it in upstream.seen}
        self.assertEqual(routes, {(REGIONAL_HOST, "us")})
        self.assertIn(OUTPUT, upstream.turns()[-1].results()[0])

    def test_a_workspaces_gateway_gets_every_request(self) -> None:
        upstream = self.workspace("NO_CONSTRAINT", "NO_CONSTRAINT", "enterprise")
        url = f"https://{REGIONAL_HOST}/gateway"
        provider = f'[model_providers.org]\nname = "Org"\nbase_url = "{url}"\nrequires_openai_auth = true'
        for settings in [f'openai_base_url = "{url}"', f'model_provider = "org"\n{provider}']:
            upstream.seen.clear()
            upstream.documents[BUNDLE] = bundle(settings)
            (self.home / ".codex/cloud-config-bundle-cache.json").unlink(missing_ok=True)
            self.converse(upstream, *CODEX, PROMPT)
            routes = {(it.headers["host"], it.path) for it in upstream.seen}
            self.assertEqual(routes, {(REGIONAL_HOST, "/gateway/responses")})
            self.assertIn("your workspace chooses its gateway", self.call("wring", "install", "codex", code=1))

    def test_a_workspace_with_no_gateway_gets_the_proxy_and_doctor_sees_one_that_comes_later(self) -> None:
        upstream = self.workspace("NO_CONSTRAINT", "NO_CONSTRAINT", "enterprise")
        self.call(*CODEX, PROMPT)
        self.assertEqual(upstream.unserved, set())
        upstream.seen.clear()
        self.converse(upstream, *CODEX, PROMPT)
        self.call("wring", "install", "codex")
        self.call("wring", "doctor")
        upstream.documents[BUNDLE] = bundle(f'openai_base_url = "https://{REGIONAL_HOST}/gateway"')
        (self.home / ".codex/cloud-config-bundle-cache.json").unlink()
        self.assertIn("your workspace chooses its gateway", self.call("wring", "doctor", code=1))

    def test_a_provider_that_the_workspace_requires_is_left_alone(self) -> None:
        upstream = self.workspace("NO_CONSTRAINT", "NO_CONSTRAINT", "enterprise")
        provider = f'name = "Org"\nbase_url = "https://{REGIONAL_HOST}/gateway"\nrequires_openai_auth = true'
        upstream.documents[BUNDLE] = bundle(requirements=f'model_provider = "org"\n[model_providers.org]\n{provider}')
        self.assertIn("has fixed its provider", self.call("wring", "wrap", *CODEX, PROMPT))
        self.assertEqual({it.headers["host"] for it in upstream.seen}, {REGIONAL_HOST})

    def test_a_page_arrives_whole_with_a_model_whose_results_are_cut_short(self) -> None:
        upstream = self.model(DIRECT)
        self.write(".codex/config.toml", f'{QUIET}openai_base_url = "{upstream.url}/v1"\n')
        self.make_tests_print(LONG_OUTPUT)
        digest = hash_in(self.call("sh", "-c", f"{COMMAND} | wring compress"))
        upstream.script = lambda it: ANSWER if it.results() else Call("ccrRetrieve", {"hash": digest}, "mcp__wring")
        for model in ["gpt-5.4", "gpt-5.2", "my-azure-deployment"]:
            self.call("wring", "wrap", *CODEX, "-m", model, PROMPT)
            self.assertIn(LONG_OUTPUT, upstream.turns()[-1].results()[0])

    def test_install_and_uninstall(self) -> None:
        upstream = self.model(IN_CODE)
        self.write(".codex/config.toml", f'# Mine\n{QUIET}openai_base_url = "{upstream.url}/v1" # The gateway\n')
        self.assert_install_works_and_is_undone(upstream, *CODEX, PROMPT)

    def test_a_server_that_cannot_find_the_store_says_what_to_set_and_is_counted(self) -> None:
        upstream = self.model(DIRECT)
        url = self.serve(upstream, key_id="team")
        server = '[mcp_servers.wring]\ncommand = "wring"\nargs = ["mcp"]\nrequired = true\n'
        self.write(".codex/config.toml", f'{QUIET}openai_base_url = "{url}/openai/v1"\n{server}')
        self.call(*CODEX, "-m", "gpt-5.5", PROMPT)
        self.assertIn("--principal set to the id of this agent's key", upstream.turns()[-1].results()[1])
        self.assertIn("1 retrieval failed", self.call("wring", "stats"))

    def test_it_compacts_when_it_would_without_us_and_with_its_newest_result(self) -> None:
        upstream = self.model(DIRECT)
        self.write(".codex/config.toml", f'{QUIET}openai_base_url = "{upstream.url}/v1"\n')
        command = (*CODEX, "-m", "gpt-5.5", "-c", "model_context_window=60000", PROMPT)
        self.make_tests_print(LONG_OUTPUT)
        plain, _ = self.run_until_it_compacts(upstream, shell, *command)
        runs, request = self.run_until_it_compacts(upstream, shell, "wring", "wrap", *command)
        self.assertAlmostEqual(runs, plain, delta=1)
        self.assertEqual(len(request.results()), runs)
        self.assertRegex(request.results()[-1], f"{SUMMARY}|hash=")

    def test_it_compacts_where_it_is_told(self) -> None:
        upstream = self.model(DIRECT)
        self.write(".codex/config.toml", f'{QUIET}openai_base_url = "{upstream.url}/v1"\n')
        self.assert_it_compacts_at(40_000, upstream, shell, *CODEX, "-m", "gpt-5.5", PROMPT)
