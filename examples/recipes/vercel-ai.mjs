// An agent on Vercel's AI SDK. Run it with `wring wrap -- node vercel-ai.mjs`.

import { spawnSync } from "node:child_process";
import { anthropic } from "@ai-sdk/anthropic";
import { createMCPClient } from "@ai-sdk/mcp";
import { generateText, stepCountIs, tool } from "ai";
import { z } from "zod";

const url = process.env.WRING_MCP_URL;
if (!url) {
  throw new Error("WRING_MCP_URL is not set: run this under `wring wrap`");
}

const runTests = tool({
  description: "Runs the project's tests.",
  inputSchema: z.object({}),
  /** @returns {Promise<string>} */
  execute: async () => spawnSync("pytest", ["-v"], { encoding: "utf8" }).stdout,
});

const wring = await createMCPClient({ transport: { type: "http", url } });
try {
  const { text } = await generateText({
    model: anthropic("claude-sonnet-4-6"),
    tools: { run_tests: runTests, ...(await wring.tools()) },
    stopWhen: stepCountIs(10),
    prompt: "Do the tests pass?",
  });
  console.log(text);
} finally {
  await wring.close();
}
