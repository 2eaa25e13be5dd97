"""A bare MCP client, which can also say what no well-behaved one would."""

import itertools
import json
import select
import subprocess

STATELESS = "2026-07-28"
META = "io.modelcontextprotocol/"


class Mcp:
    def __init__(self, user, *flags, revision=STATELESS, elicits=True):
        self.log = user.folder / "mcp.log"
        with open(self.log, "ab") as log:
            self.process = user.start("swpm", "mcp", *flags, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log,
                                      bufsize=0)
        self.ids, self.unread, self.meta = itertools.count(1), b"", {}
        capabilities = {"elicitation": {}} if elicits else {}
        if revision == STATELESS:
            self.meta = {"_meta": {META + "protocolVersion": revision, META + "clientCapabilities": capabilities}}
        else:
            self.opening = self.result("initialize", protocolVersion=revision, capabilities=capabilities)
            self.send(method="notifications/initialized")

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        self.process.stdin.close()
        if failure:
            self.process.kill()
        assert self.process.wait(30) == 0 or failure, self.log.read_text()
        self.process.stdout.close()

    def send(self, **message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")

    def receive(self):
        while b"\n" not in self.unread:
            assert select.select([self.process.stdout], [], [], 30)[0], "the server is silent"
            chunk = self.process.stdout.read(1 << 20)
            assert chunk, self.log.read_text()
            self.unread += chunk
        line, self.unread = self.unread.split(b"\n", 1)
        return json.loads(line)

    def start(self, method, **params):
        number = next(self.ids)
        self.send(id=number, method=method, params={**self.meta, **params})
        return number

    def request(self, method, **params):
        number = self.start(method, **params)
        reply = self.receive()
        assert reply.get("id") == number, reply
        return reply

    def result(self, method, **params):
        reply = self.request(method, **params)
        assert "result" in reply, reply
        return reply["result"]

    def call(self, tool, /, **arguments):
        return self.result("tools/call", name=tool, arguments=arguments)

    def tools(self):
        return {tool["name"]: tool for tool in self.result("tools/list")["tools"]}


def error_of(result):
    assert result["isError"], result
    return json.loads(result["content"][0]["text"])["error"]
