"""LiteLLM reaches each of its other providers under `wring wrap` as it does without, but with shorter results."""

import json
import sys

from home import ANSWER, COMMAND, OUTPUT, Home, hash_in
from machine import OTHER_PROVIDERS

SELF_HOSTED = ["azure", "databricks", "hosted_vllm", "litellm_proxy", "llamafile", "lm_studio"]
PROGRAM = """
import json, sys, litellm

for provider in sys.argv[2:]:
    litellm.completion(f"{provider}/some-model", allowed_openai_params=["tools"], **json.loads(sys.argv[1]))
"""
CALL = {"id": "1", "type": "function", "function": {"name": "bash", "arguments": json.dumps({"command": COMMAND})}}
REQUEST = {
    "messages": [
        {"role": "user", "content": "Run the tests."},
        {"role": "assistant", "content": None, "tool_calls": [CALL]},
        {"role": "tool", "tool_call_id": "1", "content": OUTPUT},
    ],
    "tools": [{"type": "function", "function": {"name": "ccrRetrieve", "parameters": {"type": "object"}}}],
}


class LiteLlm(Home):
    def test_each_provider_keeps_its_host_path_and_key(self) -> None:
        upstream = self.real_hosts(lambda _: ANSWER)
        self.env["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
        self.env |= {variable: f"dummy-{name}" for name, (variable, _) in OTHER_PROVIDERS.items()}
        for name in SELF_HOSTED:
            self.env[f"{name.upper()}_API_BASE"] = f"https://api.openai.com/{name}"
            self.env[f"{name.upper()}_API_KEY"] = f"dummy-{name}"
        self.env["OLLAMA_API_BASE"] = "https://api.openai.com/ollama"
        self.env |= {"GEMINI_API_BASE": "https://generativelanguage.googleapis.com/v1beta", "GEMINI_API_KEY": "dummy"}
        providers = [*OTHER_PROVIDERS, *SELF_HOSTED, "ollama_chat", "gemini"]
        command = (sys.executable, "-c", PROGRAM, json.dumps(REQUEST), *providers)
        self.call(*command)
        self.call("wring", "wrap", *command)

        routes = [(it.headers["host"], it.path, it.headers.get("authorization")) for it in upstream.seen]
        self.assertEqual(routes[len(providers) :], routes[: len(providers)])
        wrapped = zip(providers, upstream.seen[len(providers) :], strict=True)
        self.assertEqual([name for name, seen in wrapped if not hash_in(seen.request.results()[0])], [])

    def test_groqs_variable_also_serves_as_the_bare_host(self) -> None:
        upstream = self.real_hosts(lambda _: ANSWER)
        self.env["GROQ_API_KEY"] = "dummy"
        url = 'os.environ["GROQ_API_BASE"] + "/openai/v1/chat/completions"'
        program = f'import httpx2, os; httpx2.post({url}, json=dict(model="m", messages=[]), timeout=None)'
        self.call("wring", "wrap", sys.executable, "-c", program)
        [seen] = upstream.seen
        self.assertEqual((seen.headers["host"], seen.path), ("api.groq.com", "/openai/v1/chat/completions"))
