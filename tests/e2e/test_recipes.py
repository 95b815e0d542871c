"""The agents in examples/recipes, run as their pages say."""

import shutil
import sys

from agent import Agent
from formats import Call
from home import RECIPES, run_and_retrieve

SCRIPT = run_and_retrieve(Call("run_tests", {}), lambda digest: Call("ccrRetrieve", {"hash": digest}))


class Recipes(Agent):
    def setUp(self) -> None:
        super().setUp()
        self.upstream = self.real_hosts(SCRIPT)
        self.env |= {"PATH": f"{self.project}:{self.env['PATH']}", "LITELLM_LOCAL_MODEL_COST_MAP": "True"}
        self.env |= dict.fromkeys(["ANTHROPIC_API_KEY", "OPENAI_API_KEY"], "dummy")

    def run_python(self, recipe: str, *arguments: str) -> None:
        self.converse(self.upstream, "--", sys.executable, str(RECIPES / recipe), *arguments)

    def test_the_openai_agents_sdk_with_previous_response_id(self) -> None:
        self.env["OPENAI_AGENTS_DISABLE_TRACING"] = "1"
        self.run_python("openai_agents.py")
        last = self.upstream.turns()[-1].body
        self.assertEqual((len(last["input"]), last["previous_response_id"]), (1, "resp_2"))

    def test_langgraph(self) -> None:
        self.run_python("langgraph_agent.py")

    def test_litellm(self) -> None:
        self.run_python("litellm_agent.py")

    def test_vercels_ai_sdk(self) -> None:
        (self.project / "node_modules").symlink_to(self.node_modules)
        self.converse(self.upstream, "--", "node", str(shutil.copy(RECIPES / "vercel-ai.mjs", self.project)))
        self.assertEqual(
            {(it.headers["host"], it.path) for it in self.upstream.seen}, {("api.anthropic.com", "/v1/messages")}
        )
