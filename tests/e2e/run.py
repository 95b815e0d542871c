"""Runs the end-to-end tests: `run.py WRING CLIENTS [PATTERN]`, inside a network namespace of its own.

WRING is the binary, and CLIENTS is the folder into which package.json was installed.
"""

import sys
import tempfile
import unittest
from pathlib import Path

import home
import machine


def main() -> None:
    wring, clients, *patterns = sys.argv[1:]
    home.install(Path(wring).resolve(), Path(clients).resolve())
    loader = unittest.TestLoader()
    loader.testNamePatterns = [f"*{pattern}*" for pattern in patterns] or None
    with tempfile.TemporaryDirectory() as scratch:
        machine.isolate(Path(scratch))
        result = unittest.TextTestRunner(sys.stdout, verbosity=2).run(loader.discover(str(Path(__file__).parent)))
    failed = len({test.id() for test, _ in result.failures + result.errors})
    print(f"{result.testsRun - failed} passed, {failed} failed")
    sys.exit(1 if failed or not result.testsRun else 0)


if __name__ == "__main__":
    main()
