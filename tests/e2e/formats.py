"""The four APIs, as far as a scripted model needs them: reading a request, and writing a streamed reply."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

Json = Any


@dataclass(frozen=True)
class Call:
    """A tool call. Arguments that are a string are a custom tool's free text."""

    tool: str
    arguments: Json
    namespace: str | None = None


Move = Call | str


def strings(value: Json) -> str:
    """The text of a result, which is a string or a list of parts."""
    return value if isinstance(value, str) else "".join(part.get("text", "") for part in value or [])


def event(data: Json, *, named: bool = True) -> str:
    return (f"event: {data['type']}\n" if named else "") + f"data: {json.dumps(data)}\n\n"


class Format:
    """A request in one API's format."""

    history_key = "messages"

    def __init__(self, body: Json) -> None:
        self.body = body

    def history(self) -> list[Json]:
        return list(self.body[self.history_key])

    def tools(self) -> list[str]:
        return [tool.get("function", tool).get("name", "") for tool in self.body.get("tools", [])]

    def results(self) -> list[str]:
        raise NotImplementedError

    def stream(self, move: Move, call_id: str) -> Iterator[str]:
        raise NotImplementedError


class Messages(Format):
    def results(self) -> list[str]:
        blocks = [block for turn in self.history() if isinstance(turn["content"], list) for block in turn["content"]]
        return [strings(block.get("content")) for block in blocks if block["type"] == "tool_result"]

    def stream(self, move: Move, call_id: str) -> Iterator[str]:
        usage = {"input_tokens": 10, "cache_read_input_tokens": 60, "output_tokens": 1}
        message = {"id": f"msg_{call_id}", "type": "message", "role": "assistant", "model": self.body["model"]}
        yield event({"type": "message_start", "message": {**message, "content": [], "usage": usage}})
        block: Json = {"type": "text", "text": ""}
        delta: Json = {"type": "text_delta", "text": move}
        if isinstance(move, Call):
            block = {"type": "tool_use", "id": f"toolu_{call_id}", "name": move.tool, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(move.arguments)}
        yield event({"type": "content_block_start", "index": 0, "content_block": block})
        yield event({"type": "content_block_delta", "index": 0, "delta": delta})
        yield event({"type": "content_block_stop", "index": 0})
        stop = {"stop_reason": "tool_use" if isinstance(move, Call) else "end_turn"}
        yield event({"type": "message_delta", "delta": stop, "usage": {"output_tokens": 5}})
        yield event({"type": "message_stop"})


class Chat(Format):
    def results(self) -> list[str]:
        return [strings(turn["content"]) for turn in self.history() if turn["role"] == "tool"]

    def stream(self, move: Move, call_id: str) -> Iterator[str]:
        chunk = {"id": call_id, "object": "chat.completion.chunk", "created": 0, "model": self.body["model"]}
        delta: Json = {"role": "assistant", "content": move}
        if isinstance(move, Call):
            function = {"name": move.tool, "arguments": json.dumps(move.arguments)}
            call = {"index": 0, "id": f"call_{call_id}", "type": "function", "function": function}
            delta = {"role": "assistant", "tool_calls": [call]}
        yield event({**chunk, "choices": [{"index": 0, "delta": delta}]}, named=False)
        stop = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if isinstance(move, Call) else "stop"}
        usage = {"prompt_tokens": 70, "completion_tokens": 5, "total_tokens": 75}
        yield event({**chunk, "choices": [stop], "usage": usage}, named=False)
        yield "data: [DONE]\n\n"


class Responses(Format):
    history_key = "input"

    def tools(self) -> list[str]:
        groups = [item for item in self.history() if item.get("type") in ("additional_tools", "tool_search_output")]
        listed = [tool for group in [self.body, *groups] for tool in group.get("tools") or []]
        return [inner.get("name", inner["type"]) for tool in listed for inner in tool.get("tools", [tool])]

    def results(self) -> list[str]:
        return [strings(item["output"]) for item in self.history() if item.get("type", "").endswith("call_output")]

    def stream(self, move: Move, call_id: str) -> Iterator[str]:
        response = {"id": f"resp_{call_id}", "object": "response", "created_at": 0, "model": self.body["model"]}
        yield event({"type": "response.created", "response": {**response, "output": []}})
        item = {"id": f"item_{call_id}", "status": "completed", **self.item(move, f"call_{call_id}")}
        yield event({"type": "response.output_item.added", "output_index": 0, "item": item})
        if isinstance(move, str):
            place = {"item_id": item["id"], "output_index": 0, "content_index": 0}
            yield event({"type": "response.output_text.delta", **place, "delta": move})
        yield event({"type": "response.output_item.done", "output_index": 0, "item": item})
        usage = {"input_tokens": 70, "input_tokens_details": {"cached_tokens": 60}, "output_tokens": 5}
        done = {**response, "status": "completed", "output": [item], "usage": {**usage, "total_tokens": 75}}
        yield event({"type": "response.completed", "response": done})

    @staticmethod
    def item(move: Move, call_id: str) -> Json:
        if isinstance(move, str):
            content = [{"type": "output_text", "text": move, "annotations": []}]
            return {"type": "message", "role": "assistant", "content": content}
        if move.tool == "tool_search":
            return {"type": "tool_search_call", "call_id": call_id, "execution": "client", "arguments": move.arguments}
        call = {"call_id": call_id, "name": move.tool, **({"namespace": move.namespace} if move.namespace else {})}
        if isinstance(move.arguments, str):
            return {"type": "custom_tool_call", **call, "input": move.arguments}
        return {"type": "function_call", **call, "arguments": json.dumps(move.arguments)}


class Gemini(Format):
    history_key = "contents"

    def tools(self) -> list[str]:
        return [tool["name"] for group in self.body.get("tools", []) for tool in group.get("functionDeclarations", [])]

    def results(self) -> list[str]:
        parts = [part for turn in self.history() for part in turn["parts"] if "functionResponse" in part]
        return ["".join(map(str, part["functionResponse"]["response"].values())) for part in parts]

    def stream(self, move: Move, call_id: str) -> Iterator[str]:
        part: Json = {"text": move}
        if isinstance(move, Call):
            call = {"id": f"call_{call_id}", "name": move.tool, "args": move.arguments}
            part = {"functionCall": call, "thoughtSignature": "c2lnbmVk"}
        candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
        usage = {"promptTokenCount": 70, "cachedContentTokenCount": 60, "candidatesTokenCount": 5}
        yield event({"candidates": [candidate], "usageMetadata": usage}, named=False)


BY_ROUTE: dict[str, type[Format]] = {
    "/messages": Messages,
    "/chat/completions": Chat,
    "/responses": Responses,
    ":streamGenerateContent": Gemini,
}
