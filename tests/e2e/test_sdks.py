"""The providers' SDKs and the MCP client, as the parts of an agent of one's own."""

import asyncio
import json
import sys

import anthropic
import httpx2
import openai
from mcp import Client, StdioServerParameters
from mcp.types import TextContent

from formats import Call, Json
from home import ANSWER, COMMAND, KEY, OUTPUT, TIME_LIMIT, Home, hash_in, run_and_retrieve

SCRIPT = run_and_retrieve(Call("bash", {"command": COMMAND}), lambda digest: Call("ccrRetrieve", {"hash": digest}))
SCHEMA = {"type": "object"}
NAMES = ["bash", "ccrRetrieve"]
RETRIEVE: Json = {"type": "function", "name": "ccrRetrieve", "parameters": SCHEMA}


def exchange(call_id: str, tool: str, arguments: Json, output: str) -> list[Json]:
    call = {"type": "function_call", "call_id": call_id, "name": tool, "arguments": json.dumps(arguments)}
    return [call, {"type": "function_call_output", "call_id": call_id, "output": output}]


class Sdks(Home):
    def setUp(self) -> None:
        super().setUp()
        self.upstream = self.provider(SCRIPT)
        self.url = self.serve(self.upstream)
        self.stdio = StdioServerParameters(command="wring", args=["mcp"], env=self.env)

    def use(self, server: StdioServerParameters | str, tool: str, arguments: Json) -> str:
        async def retrieve() -> str:
            async with Client(server) as client:
                self.assertEqual([it.name for it in (await client.list_tools()).tools], ["ccrRetrieve"])
                result = await client.call_tool(tool, arguments)
                return "".join(part.text for part in result.content if isinstance(part, TextContent))

        return OUTPUT if tool == "bash" else asyncio.run(retrieve())

    def test_anthropics_on_the_socket_with_mcp_on_stdio(self) -> None:
        transport = httpx2.HTTPTransport(uds=str(self.home / ".local/state/tokenwring/wring.sock"))
        http = self.enterContext(httpx2.Client(transport=transport))
        client = anthropic.Anthropic(api_key="dummy", base_url="http://localhost", http_client=http)
        tools: Json = [{"name": name, "input_schema": SCHEMA} for name in NAMES]
        messages: Json = [{"role": "user", "content": "Run the tests."}]
        while True:
            with client.messages.stream(model="claude", max_tokens=99, tools=tools, messages=messages) as stream:
                [block] = stream.get_final_message().content
            if block.type != "tool_use":
                break
            call = {"type": "tool_use", "id": block.id, "name": block.name, "input": block.input}
            output = self.use(self.stdio, block.name, block.input)
            result = {"type": "tool_result", "tool_use_id": block.id, "content": output}
            messages += [{"role": "assistant", "content": [call]}, {"role": "user", "content": [result]}]
        self.assert_cut_and_retrieved(self.upstream.turns())
        self.assertIn('provider="anthropic",kind="cache_read"}', http.get("http://localhost/metrics").text)

    def test_openais_chat_on_tcp_with_mcp_on_http(self) -> None:
        client = self.enterContext(openai.OpenAI(api_key="dummy", base_url=f"{self.url}/v1"))
        tools: Json = [{"type": "function", "function": {"name": name, "parameters": SCHEMA}} for name in NAMES]
        messages: Json = [{"role": "user", "content": "Run the tests."}]
        while True:
            chunk, *_ = client.chat.completions.create(model="gpt", tools=tools, messages=messages, stream=True)
            said: Json = chunk.choices[0].delta.to_dict()
            if "tool_calls" not in said:
                break
            [call] = said["tool_calls"]
            output = self.use(f"{self.url}/mcp", call["function"]["name"], json.loads(call["function"]["arguments"]))
            messages += [said, {"role": "tool", "tool_call_id": call["id"], "content": output}]
        self.assert_cut_and_retrieved(self.upstream.turns())
        self.assertNotIn(KEY, str([(seen.path, seen.headers) for seen in self.upstream.seen]))

    def test_openais_responses_on_tcp(self) -> None:
        client = self.enterContext(openai.OpenAI(api_key="dummy", base_url=f"{self.url}/openai/v1"))
        tools: Json = [{"type": "function", "name": name, "parameters": SCHEMA} for name in NAMES]
        items: Json = [{"role": "user", "content": "Run the tests."}]
        while True:
            events = client.responses.create(model="gpt", tools=tools, input=items, stream=True)
            [item] = [event.item for event in events if event.type == "response.output_item.done"]
            if item.type != "function_call":
                break
            output = self.use(self.stdio, item.name, json.loads(item.arguments))
            items += [item.to_dict(), {"type": "function_call_output", "call_id": item.call_id, "output": output}]
        self.assert_cut_and_retrieved(self.upstream.turns())

    def test_a_wrapped_program_without_the_tool_loses_nothing(self) -> None:
        call = {"id": "1", "type": "function", "function": {"name": "bash", "arguments": '{"command":"pytest"}'}}
        coloured = OUTPUT.replace("PASSED", "\x1b[32mPASSED\x1b[0m")
        result = {"role": "tool", "tool_call_id": "1", "content": coloured}
        request = {"model": "gpt", "messages": [{"role": "assistant", "tool_calls": [call]}, result], "stream": True}
        request["tools"] = [{"type": "function", "function": {"name": "bash"}}]
        program = f"import openai; print(*openai.OpenAI().chat.completions.create(**{request!r}))"
        self.env |= {"OPENAI_API_KEY": "dummy", "OPENAI_BASE_URL": f"{self.upstream.url}/v1"}
        self.assertIn(ANSWER, self.call("wring", "wrap", "--", sys.executable, "-c", program))
        [sent] = self.upstream.turns()[-1].results()
        self.assertIsNone(hash_in(sent))
        self.assertNotIn("\x1b", sent)
        self.assertIn("test_total_137", sent)

    def test_a_private_certificate_authority_is_trusted_only_when_it_is_named(self) -> None:
        names = ["-subj", "/CN=gateway", "-addext", "subjectAltName=IP:127.0.0.1"]
        files = ["-addext", "basicConstraints=CA:FALSE", "-keyout", "gateway.key", "-out", "gateway.pem"]
        self.call("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", *names, *files)
        both = self.write("both.pem", "".join(path.read_text() for path in self.project.glob("gateway.*")))
        self.env["OPENAI_BASE_URL"] = self.provider(SCRIPT, both).url
        post = 'httpx2.post(os.environ["OPENAI_BASE_URL"] + "/responses", json={"model": "gpt", "input": []})'
        command = ("wring", "wrap", sys.executable, "-c", f"import httpx2, os; print({post}.text)")
        self.assertIn("certificate", self.call(*command))
        for name in ["SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS"]:
            self.assertIn("A title", self.call("env", f"{name}=gateway.pem", *command))

    def respond(self, tools: Json, items: Json) -> list[str]:
        """The results that the provider gets."""
        with openai.OpenAI(api_key="dummy", base_url=f"{self.url}/openai/v1") as client:
            client.responses.create(model="gpt", tools=[*tools, RETRIEVE], input=items)
        return self.upstream.turns()[-1].results()

    def test_results_that_the_api_types_as_json_stay_json(self) -> None:
        rows = json.dumps([{"id": n, "state": "open"} for n in range(1000)], indent=1)
        typed = {"type": "function", "name": "rows", "parameters": SCHEMA, "output_schema": {"type": "array"}}
        action = {"type": "exec", "command": ["./rows"], "env": {}}
        pairs = [
            exchange("1", "rows", {}, rows),
            [
                {"type": "local_shell_call", "id": "2", "call_id": "2", "action": action, "status": "completed"},
                {"type": "local_shell_call_output", "id": "2", "output": rows},
            ],
            exchange("3", "bash", {"command": COMMAND}, OUTPUT),
        ]
        *as_json, other = self.respond([typed], [call for call, _ in pairs] + [result for _, result in pairs])
        self.assertEqual(as_json, [rows, rows])
        self.assertIsNotNone(hash_in(other))

    def test_a_deeply_nested_request_keeps_its_shortened_history(self) -> None:
        items = exchange("1", "bash", {"command": COMMAND}, OUTPUT)
        [first] = self.respond([], items)
        self.assertIsNotNone(hash_in(first))
        deep = '{"type":"function","name":"deep","parameters":' + '{"items":' * 300 + "{}" + "}" * 301
        body = f'{{"model":"gpt","input":{json.dumps(items)},"tools":[{json.dumps(RETRIEVE)},{deep}]}}'
        httpx2.post(f"{self.url}/openai/v1/responses", content=body, timeout=TIME_LIMIT).raise_for_status()
        self.assertEqual([turn.results() for turn in self.upstream.turns()], [[first], [first]])

    def test_a_file_does_not_take_a_built_in_pipelines_name(self) -> None:
        stages = "stages: { rtk: { engine: rtk, inputs: input }, ccr: { engine: ccr, inputs: rtk } }\noutput: ccr\n"
        flags = ["--socket", "own.sock", "--pipeline", str(self.write("lossless.yaml", stages))]
        url = self.serve(self.upstream, *flags)
        for pipeline, cuts in [(None, True), ("lossless", False)]:
            envelope = {"text": OUTPUT, "pipeline": pipeline}
            reply = httpx2.post(f"{url}/v1/compress", json=envelope, timeout=TIME_LIMIT).json()
            self.assertEqual(hash_in(reply["text"]) is not None, cuts)
