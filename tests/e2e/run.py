"""Runs the end-to-end tests: `run.py WRING CLIENTS [PATTERN]`, inside a network namespace of its own.

WRING is the binary, and CLIENTS is the folder into which package.json was installed.
"""

import fcntl
import socket
import struct
import sys
import unittest
from pathlib import Path

import home

SIOCSIFFLAGS = 0x8914
IFF_UP = 1


def isolate() -> None:
    """Brings up loopback, which must be all that there is: no client may reach its real provider."""
    if [name for _, name in socket.if_nameindex() if has_route(name)]:
        sys.exit("there is a route off this machine: run the tests with `make e2e`")
    with socket.socket() as control:
        fcntl.ioctl(control, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))


def has_route(interface: str) -> bool:
    return any(line.split()[0] == interface for line in Path("/proc/net/route").read_text().splitlines())


def main() -> None:
    wring, clients, *patterns = sys.argv[1:]
    isolate()
    home.install(Path(wring).resolve(), Path(clients).resolve())
    loader = unittest.TestLoader()
    loader.testNamePatterns = [f"*{pattern}*" for pattern in patterns] or None
    result = unittest.TextTestRunner(sys.stdout, verbosity=2).run(loader.discover(str(Path(__file__).parent)))
    failed = len({test.id() for test, _ in result.failures + result.errors})
    print(f"{result.testsRun - failed} passed, {failed} failed")
    sys.exit(1 if failed or not result.testsRun else 0)


if __name__ == "__main__":
    main()
