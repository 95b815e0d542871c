"""A stage for the `exec` engine: it cuts the long query strings off URLs.

A signed link or a tracking parameter can take hundreds of tokens, and says little. The result
ends in a marker, so the model can still retrieve the whole link when it needs to follow one.
"""

import json
import re
import sys

LONG_QUERY = re.compile(r"""(https?://[^\s?"'<>]{1,2000})\?[^\s"'<>)\]]{80,}""")


def main() -> None:
    for line in sys.stdin.buffer:
        block = json.loads(line)  # It has id, text, kind, tool and command.
        text, count = LONG_QUERY.subn(r"\1?[… query omitted]", block["text"])
        # One line for each block, with its id, and flushed. Anything else belongs on standard error.
        print(json.dumps({"id": block["id"], "text": text if count else None}), flush=True)


if __name__ == "__main__":
    main()
