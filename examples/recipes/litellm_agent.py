"""An agent loop on LiteLLM. Run it with `wring wrap -- python litellm_agent.py [MODEL]`."""

import asyncio
import json
import os
import subprocess
import sys
from typing import Any

import litellm
from mcp import Client
from mcp.types import TextContent


def function(name: str, description: str | None, parameters: dict[str, Any]) -> dict[str, Any]:
    return {"type": "function", "function": {"name": name, "description": description, "parameters": parameters}}


async def main(model: str = "anthropic/claude-sonnet-4-6") -> None:
    async with Client(os.environ["WRING_MCP_URL"]) as wring:
        tools = [function("run_tests", "Runs the project's tests.", {"type": "object", "properties": {}})]
        tools += [function(tool.name, tool.description, tool.input_schema) for tool in (await wring.list_tools()).tools]
        messages: list[Any] = [{"role": "user", "content": "Do the tests pass?"}]
        while True:
            response = await litellm.acompletion(model, messages, tools=tools)
            message = response.choices[0].message
            if not message.tool_calls:
                return print(message.content)
            messages.append(message)
            for call in message.tool_calls:
                if call.function.name == "run_tests":
                    output = await asyncio.to_thread(subprocess.getoutput, "pytest -v")
                else:
                    result = await wring.call_tool(call.function.name, json.loads(call.function.arguments))
                    output = "".join(part.text for part in result.content if isinstance(part, TextContent))
                messages.append({"role": "tool", "tool_call_id": call.id, "content": output})


asyncio.run(main(*sys.argv[1:]))
