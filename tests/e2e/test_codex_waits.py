"""`--long-waits` with the real Codex, whose model polls a slow command as often as it can."""

import re
from collections.abc import Callable

from agent import PROMPT, Agent
from formats import Call, Format, Move
from home import ANSWER
from test_codex import CODEX, QUIET
from upstream import Script

# This takes six polls of 5 seconds, or three of 5, 10 and 20.
SLOW = {"cmd": "sleep 28; echo finished", "yield_time_ms": 250}


def direct(tool: str, arguments: dict[str, object]) -> Call:
    return Call(tool, arguments)


def in_code(tool: str, arguments: dict[str, object]) -> Call:
    members = ",".join(f"{key}:{value!r}" for key, value in arguments.items())
    return Call("exec", f"const r = await tools.{tool}({{{members}}}); text(JSON.stringify(r))\n")


def polling(call: Callable[[str, dict[str, object]], Call]) -> Script:
    def script(request: Format) -> Move:
        results = request.results()
        if not results:
            return call("exec_command", SLOW)
        found = re.search(r"session(?: ID |_id\":)(\d+)", results[-1])
        return call("write_stdin", {"session_id": int(found[1]), "yield_time_ms": 1000}) if found else ANSWER

    return script


class LongWaits(Agent):
    def requests(self, call: Callable[[str, dict[str, object]], Call], *command: str) -> int:
        upstream = self.provider(polling(call))
        self.env["CODEX_API_KEY"] = "dummy"
        self.write(".codex/config.toml", f'{QUIET}openai_base_url = "{upstream.url}/v1"\n')
        self.assertIn(ANSWER, self.call("wring", "wrap", *command, PROMPT))
        self.assertIn("finished", upstream.turns()[-1].results()[-1])
        self.assert_history_holds(upstream.turns())
        return len(upstream.turns())

    def test_direct_polls_take_fewer_requests(self) -> None:
        command = (*CODEX, "-m", "gpt-5.5")
        self.assertLess(self.requests(direct, "--long-waits", *command), self.requests(direct, *command))

    def test_polls_in_code_take_fewer_requests(self) -> None:
        self.assertLess(self.requests(in_code, "--long-waits", *CODEX), self.requests(in_code, *CODEX))
