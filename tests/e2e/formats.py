"""The providers' APIs, as far as a scripted model needs them: reading a request, and writing a reply."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

Json = Any
# How Codex, Gemini CLI, Claude Code and opencode ask.
ASKS_FOR_SUMMARY = re.compile(r'"compaction_trigger"|new <state_snapshot>|create a detailed summary|anchored summary')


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

    def __init__(self, body: Json, held: list[Json] | None = None) -> None:
        """`held` is the earlier history, where the provider keeps it."""
        self.body = body
        self.held = held or []
        # The count that the provider reports.
        self.tokens = len(json.dumps(body)) // 4

    def history(self) -> list[Json]:
        return [*self.held, *self.body[self.history_key]]

    def asks_for_summary(self) -> bool:
        """Whether the client is compacting."""
        return bool(ASKS_FOR_SUMMARY.search(json.dumps(self.history()[-2:])))

    def whole(self, move: Move, call_id: str) -> Json:
        raise NotImplementedError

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

    def whole(self, move: Move, call_id: str) -> Json:
        block: Json = {"type": "text", "text": move}
        if isinstance(move, Call):
            block = {"type": "tool_use", "id": f"toolu_{call_id}", "name": move.tool, "input": move.arguments}
        message = {"id": f"msg_{call_id}", "type": "message", "role": "assistant", "model": self.body["model"]}
        usage = {"input_tokens": 10, "cache_read_input_tokens": self.tokens - 10, "output_tokens": 5}
        stop = "tool_use" if isinstance(move, Call) else "end_turn"
        return {**message, "content": [block], "stop_reason": stop, "stop_sequence": None, "usage": usage}

    def stream(self, move: Move, call_id: str) -> Iterator[str]:
        message = self.whole(move, call_id)
        yield event({"type": "message_start", "message": {**message, "content": [], "stop_reason": None}})
        block: Json = {"type": "text", "text": ""}
        delta: Json = {"type": "text_delta", "text": move}
        if isinstance(move, Call):
            block = {**message["content"][0], "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(move.arguments)}
        yield event({"type": "content_block_start", "index": 0, "content_block": block})
        yield event({"type": "content_block_delta", "index": 0, "delta": delta})
        yield event({"type": "content_block_stop", "index": 0})
        stop = {"stop_reason": message["stop_reason"]}
        yield event({"type": "message_delta", "delta": stop, "usage": {"output_tokens": 5}})
        yield event({"type": "message_stop"})


class Chat(Format):
    def results(self) -> list[str]:
        return [strings(turn["content"]) for turn in self.history() if turn["role"] == "tool"]

    def whole(self, move: Move, call_id: str) -> Json:
        message: Json = {"role": "assistant", "content": move}
        if isinstance(move, Call):
            function = {"name": move.tool, "arguments": json.dumps(move.arguments)}
            call = {"index": 0, "id": f"call_{call_id}", "type": "function", "function": function}
            message = {"role": "assistant", "content": None, "tool_calls": [call]}
        choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if isinstance(move, Call) else "stop"}
        usage = {"prompt_tokens": self.tokens, "completion_tokens": 5, "total_tokens": self.tokens + 5}
        about = {"id": call_id, "object": "chat.completion", "created": 0, "model": self.body["model"]}
        return {**about, "choices": [choice], "usage": usage}

    def stream(self, move: Move, call_id: str) -> Iterator[str]:
        chunk = {**self.whole(move, call_id), "object": "chat.completion.chunk"}
        [choice] = chunk["choices"]
        yield event({**chunk, "choices": [{"index": 0, "delta": choice.pop("message")}], "usage": None}, named=False)
        yield event({**chunk, "choices": [{**choice, "delta": {}}]}, named=False)
        yield "data: [DONE]\n\n"


class Ollama(Chat):
    def whole(self, move: Move, call_id: str) -> Json:
        message = {"role": "assistant", "content": move}
        return {"model": self.body["model"], "message": message, "done": True, "prompt_eval_count": self.tokens}


class Responses(Format):
    history_key = "input"

    def tools(self) -> list[str]:
        groups = [item for item in self.history() if item.get("type") in ("additional_tools", "tool_search_output")]
        listed = [tool for group in [self.body, *groups] for tool in group.get("tools") or []]
        return [inner.get("name", inner["type"]) for tool in listed for inner in tool.get("tools", [tool])]

    def results(self) -> list[str]:
        return [strings(item["output"]) for item in self.history() if item.get("type", "").endswith("call_output")]

    def whole(self, move: Move, call_id: str) -> Json:
        response = {"id": f"resp_{call_id}", "object": "response", "created_at": 0, "model": self.body["model"]}
        item = {"id": f"item_{call_id}", "status": "completed", **self.item(move, f"call_{call_id}")}
        usage: Json = {"input_tokens": self.tokens, "output_tokens": 5, "total_tokens": self.tokens + 5}
        usage |= {"input_tokens_details": {"cached_tokens": 10}, "output_tokens_details": {"reasoning_tokens": 0}}
        return {**response, "status": "completed", "output": [item], "usage": usage}

    def stream(self, move: Move, call_id: str) -> Iterator[str]:
        response = self.whole(move, call_id)
        [item] = response["output"]
        started: Json = {**response, "status": "in_progress", "output": [], "usage": None}
        yield event({"type": "response.created", "response": started})
        yield event({"type": "response.output_item.added", "output_index": 0, "item": item})
        if item["type"] == "message":
            place = {"item_id": item["id"], "output_index": 0, "content_index": 0}
            yield event({"type": "response.output_text.delta", **place, "delta": move})
        yield event({"type": "response.output_item.done", "output_index": 0, "item": item})
        yield event({"type": "response.completed", "response": response})

    def item(self, move: Move, call_id: str) -> Json:
        if self.asks_for_summary():
            return {"type": "compaction", "encrypted_content": move}
        if isinstance(move, str):
            content = [{"type": "output_text", "text": move, "annotations": []}]
            return {"type": "message", "role": "assistant", "content": content}
        call = {"call_id": call_id, "name": move.tool, **({"namespace": move.namespace} if move.namespace else {})}
        if isinstance(move.arguments, str):
            return {"type": "custom_tool_call", **call, "input": move.arguments}
        return {"type": "function_call", **call, "arguments": json.dumps(move.arguments)}


class Gemini(Format):
    history_key = "contents"

    def tools(self) -> list[str]:
        groups = [it.get("functionDeclarations", it.get("function_declarations")) for it in self.body.get("tools", [])]
        return [tool["name"] for group in groups for tool in group or []]

    def results(self) -> list[str]:
        parts = [part for turn in self.history() for part in turn["parts"]]
        responses = [part.get("functionResponse", part.get("function_response")) for part in parts]
        return ["".join(map(str, it["response"].values())) for it in responses if it]

    def whole(self, move: Move, call_id: str) -> Json:
        part: Json = {"text": move}
        if isinstance(move, Call):
            call = {"id": f"call_{call_id}", "name": move.tool, "args": move.arguments}
            part = {"functionCall": call, "thoughtSignature": "c2lnbmVk"}
        candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
        usage = {"promptTokenCount": self.tokens, "candidatesTokenCount": 5, "totalTokenCount": self.tokens + 5}
        return {"candidates": [candidate], "usageMetadata": usage}

    def stream(self, move: Move, call_id: str) -> Iterator[str]:
        yield event(self.whole(move, call_id), named=False)


BY_ROUTE: dict[str, type[Format]] = {
    "/messages": Messages,
    "/chat/completions": Chat,
    "/api/chat": Ollama,
    "/responses": Responses,
    ":generateContent": Gemini,
    ":streamGenerateContent": Gemini,
}
