"""Prints a made-up session of Claude Code, for trying `wring replay` with no logs of your own.

Usage: python3 examples/replay/sample_log.py > sample.jsonl

The agent is a script that reads this repository with real tools. The usage is what a provider with an hour's cache
would report, at a guessed 2.5 bytes a token. The figures show what the report looks like, and measure nothing.
"""

import json
import random
import subprocess
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
REQUESTS = 320
BYTES_PER_TOKEN = 2.5
PREAMBLE_TOKENS = 24_000
COMPACT_AT = 370_000
CACHE_LIFETIME = timedelta(hours=1)
BREAKS = {70: timedelta(minutes=80), 190: timedelta(hours=15), 290: timedelta(minutes=95)}


@dataclass
class Session:
    time: datetime
    lines: int = 0
    context: int = PREAMBLE_TOKENS
    cached: int = 0

    def log(self, kind: str, **fields: object) -> None:
        line = {"type": kind, "uuid": str(self.lines), "timestamp": self.time.isoformat(), **fields}
        print(json.dumps(line))
        self.lines += 1

    def say(self, content: object) -> None:
        self.log("user", message={"role": "user", "content": content})

    def call(self, tool: str, arguments: dict[str, str], output: str, output_tokens: int) -> None:
        written, call = self.context - self.cached, f"toolu_sample_{self.lines:08}"
        usage = {
            "input_tokens": 0,
            "cache_read_input_tokens": self.cached,
            "cache_creation_input_tokens": written,
            "cache_creation": {"ephemeral_1h_input_tokens": written},
            "output_tokens": output_tokens,
        }
        content = [
            {"type": "thinking", "thinking": "", "signature": "sample"},
            {"type": "tool_use", "id": call, "name": tool, "input": arguments},
        ]
        reply = {"id": call, "role": "assistant", "model": "claude-opus-4-8", "stop_reason": "tool_use"}
        self.log("assistant", message={**reply, "content": content, "usage": usage})
        self.cached = self.context
        self.context += output_tokens + round(len(output) / BYTES_PER_TOKEN)
        self.say([{"type": "tool_result", "tool_use_id": call, "content": output}])

    def wait(self, pause: timedelta) -> None:
        self.time += pause
        if pause > CACHE_LIFETIME:
            self.cached = 0

    def compact(self) -> None:
        self.log("system", subtype="compact_boundary")
        self.say("A summary of the work so far.")
        self.context, self.cached = PREAMBLE_TOKENS + 12_000, PREAMBLE_TOKENS


def main() -> None:
    chance, session = random.Random(1), Session(datetime(2027, 1, 4, 9, tzinfo=UTC))
    files = sorted(path.relative_to(ROOT) for path in ROOT.glob("src/**/*.rs"))
    session.say("Review this crate's error handling.")
    for request in range(REQUESTS):
        path = chance.choice(files)
        command = chance.choice([f"cat {path}", f"grep -rn Error {path.parent} | head -40", f"ls -l {path.parent}"])
        output = subprocess.run(command, shell=True, cwd=ROOT, capture_output=True, text=True, check=True).stdout
        session.call("Bash", {"command": command}, output, chance.randrange(150, 1_100))
        session.wait(BREAKS.get(request, timedelta(seconds=20)))
        if request in BREAKS:
            session.say("Carry on.")
        if session.context > COMPACT_AT:
            session.compact()


if __name__ == "__main__":
    main()
