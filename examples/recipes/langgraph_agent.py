"""An agent on LangGraph. Run it with `wring wrap -- python langgraph_agent.py`."""

import asyncio
import os
import subprocess

from langchain.agents import create_agent
from langchain.mcp import MCPAdapter
from langchain.tools import tool


@tool
def run_tests() -> str:
    """Runs the project's tests."""
    return subprocess.getoutput("pytest -v")


async def main() -> None:
    async with MCPAdapter(os.environ["WRING_MCP_URL"]) as wring:
        graph = create_agent("openai:gpt-5.5", [run_tests, *await wring.list_tools()])
        state = await graph.ainvoke({"messages": [{"role": "user", "content": "Do the tests pass?"}]})
        print(state["messages"][-1].text)


asyncio.run(main())
