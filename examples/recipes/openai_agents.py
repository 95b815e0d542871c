"""An agent on the OpenAI Agents SDK. Run it with `wring wrap -- python openai_agents.py`."""

import asyncio
import os
import subprocess

from agents import Agent, Runner, function_tool
from agents.mcp import MCPServerStreamableHttp


@function_tool
def run_tests() -> str:
    """Runs the project's tests."""
    return subprocess.getoutput("pytest -v")


async def main() -> None:
    async with MCPServerStreamableHttp(
        {"url": os.environ["WRING_MCP_URL"]}, client_session_timeout_seconds=60
    ) as wring:
        agent = Agent(name="Tester", model="gpt-5.5", tools=[run_tests], mcp_servers=[wring])
        result = await Runner.run(agent, "Do the tests pass?", auto_previous_response_id=True)
        print(result.final_output)


asyncio.run(main())
