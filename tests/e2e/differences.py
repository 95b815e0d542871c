"""Which fields of two requests differ, other than the ids and times that differ between any two runs."""

import json
import re
from collections.abc import Iterator

from formats import Json
from upstream import Seen

PER_RUN = re.compile(
    r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|\b1\d{9}(\d{3}|\.\d+)\b|\bses_\w+|\b(call|toolu|item|msg|resp)_\d+\b"
)
# Gemini CLI tells the model about paths in its home, which under `wrap` is a view of the real one.
GEMINI_VIEW = re.compile(r"/\.local/state/tokenwring/gemini/\w+/home")


def fields(value: Json, path: str) -> Iterator[tuple[str, str]]:
    """Each scalar with its path. An item of a list goes by its name if it has one, so one more tool is one change."""
    if isinstance(value, dict):
        for key, member in value.items():
            yield from fields(member, f"{path}.{key}")
    elif isinstance(value, list):
        for place, item in enumerate(value):
            name = item.get("function", item).get("name", place) if isinstance(item, dict) else place
            yield from fields(item, f"{path}.{name}")
    else:
        yield path, PER_RUN.sub("ID", GEMINI_VIEW.sub("", json.dumps(value)))


def differences(first: Seen, second: Seen) -> dict[str, tuple[str | None, str | None]]:
    one, other = (
        dict([("path", seen.path), *fields(seen.headers, "header"), *fields(seen.request.body, "body")])
        for seen in (first, second)
    )
    return {path: (one.get(path), other.get(path)) for path in one | other if one.get(path) != other.get(path)}
