// Drives `swpm mcp` with the official client, and prints what it saw as JSON.
// Usage: node mcp_client.mjs NODE_MODULES REVISION SWPM [ARGUMENT...]
import { createRequire } from "node:module";

const [modules, revision, command, ...args] = process.argv.slice(2);
const require = createRequire(`${modules}/`);
const { Client } = require("@modelcontextprotocol/client");
const { StdioClientTransport } = require("@modelcontextprotocol/client/stdio");
const { SkillsClient } = require("@modelcontextprotocol/client/ext/skills");

const client = new Client(
  { name: "swpm-tests", version: "1" },
  {
    capabilities: { elicitation: { form: {} } },
    ...(revision === "handshake" ? {} : { versionNegotiation: { mode: { pin: revision } } }),
  },
);
const seen = { questions: [], errors: [] };
let reply;
client.onerror = (error) => seen.errors.push(String(error));
client.setRequestHandler("elicitation/create", async (request) => {
  seen.questions.push(request.params.message);
  return reply;
});
await client.connect(new StdioClientTransport({ command, args, env: process.env }));
const call = (name, values, options) => client.callTool({ name, arguments: values }, options);

seen.revision = client.getNegotiatedProtocolVersion();
seen.tools = (await client.listTools()).tools;
seen.called = await call("add", { a: 2, b: 3 });
seen.invalid = await call("add", { a: "2" });
seen.unknown = await call("nothing_like_it", {}).catch((error) => error.code);

reply = { action: "accept", content: { confirm: true } };
seen.accepted = await call("wipe", { target: "first" });
reply = { action: "decline" };
seen.declined = await call("wipe", { target: "second", confirmed: true });

const abort = new AbortController();
const slow = call("nap", { seconds: 60 }, { signal: abort.signal }).catch(() => "cancelled");
seen.meanwhile = await call("nap", { seconds: 0.2 });
abort.abort();
seen.cancelled = await slow;

const skills = new SkillsClient(client);
seen.skills = {};
for (const listed of (await skills.list()).skills) {
  const { skill } = await skills.get(listed.uri);
  const files = (seen.skills[skill.uri] = {});
  for (const { uri } of skill.resources) {
    const file = await skills.read(skill, uri);
    files[uri] = file.verified && Buffer.from(file.bytes).toString("hex");
  }
}
await client.close();
console.log(JSON.stringify(seen));
