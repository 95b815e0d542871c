import os
import pty
import re
import select
import subprocess
import termios
import time

from agent import PROMPT
from home import TIME_LIMIT, stop
from test_claude import SCRIPT, ClaudeAgent

ESCAPE = re.compile(r"\x1b\[[0-9;?<>=]*[A-Za-z]")


class StatusLine(ClaudeAgent):
    def test_claude_code_shows_the_saving_of_its_own_session(self) -> None:
        self.point_at(self.provider(SCRIPT))
        self.write(".claude/settings.json", {"statusLine": {"type": "command", "command": "wring status"}})
        answered = {"hasCompletedOnboarding": True, "customApiKeyResponses": {"approved": ["dummy"]}}
        self.write(".claude.json", {**answered, "projects": {str(self.project): {"hasTrustDialogAccepted": True}}})

        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        termios.tcsetwinsize(terminal, (40, 120))
        command = ["wring", "wrap", "claude", PROMPT, "--permission-mode", "default"]
        client = subprocess.Popen(
            [*command, "--allowedTools", "Bash(./pytest:*)"],
            cwd=self.project,
            env={**self.env, "TERM": "xterm"},
            stdin=terminal,
            stdout=terminal,
            stderr=terminal,
            start_new_session=True,
        )
        self.addCleanup(stop, client)

        # The model retrieves what was cut, so this session costs more than without us.
        drawn, deadline = b"", time.monotonic() + TIME_LIMIT
        while not re.search(r"added\s*\$\d", shown := ESCAPE.sub("", drawn.decode(errors="replace"))):
            self.assertTrue(select.select([screen], [], [], max(deadline - time.monotonic(), 0))[0], shown[-2000:])
            drawn += os.read(screen, 1 << 16)
        self.assertRegex(self.call("wring", "status"), r"^wring: added \$\d")
