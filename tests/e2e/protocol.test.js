// MCP and the process, with no Chrome.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Client as SdkClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { toolReference } from "../../scripts/tool-reference.js";
import { BINARY, ROOT, SHARED, bareRig } from "./support/rig.js";
import { until } from "./support/wait.js";

const META = {
  "io.modelcontextprotocol/protocolVersion": "2026-07-28",
  "io.modelcontextprotocol/clientCapabilities": {},
};
const listTools = async (t) => (await (await (await bareRig(t)).relay()).request("tools/list")).result.tools;

test("the official SDK's client connects, lists and calls", async (t) => {
  const rig = await bareRig(t);
  const client = new SdkClient({ name: "sdk", version: "1" });
  await client.connect(new StdioClientTransport({ command: BINARY, env: rig.env }));
  rig.onClose(() => client.close());
  assert.equal(client.getServerVersion().name, "browser-mcp");
  assert.ok((await client.listTools()).tools.some(({ name }) => name === "browser_read"));
  assert.deepEqual([(await client.listPrompts()).prompts, (await client.listResources()).resources], [[], []]);
  // The SDK checks the result against the published schema.
  const { structuredContent: status, content } = await client.callTool({ name: "browser_status" });
  assert.deepEqual(JSON.parse(content[0].text), status);
  assert.deepEqual(
    [status.state, status.bridge_port_pool, status.extension_dir],
    ["disconnected", [17880, 17889], rig.extensionDir],
  );
  assert.match(status.detail, /never connected.*Load unpacked/);
});

test("serves a client that opens with server/discover", async (t) => {
  const client = (await bareRig(t)).spawn();
  assert.ok((await client.request("server/discover", { _meta: META })).result.supportedVersions.includes("2026-07-28"));
  const { result } = await client.request("tools/list", { _meta: META });
  assert.equal(result.resultType, "complete");
  assert.equal((await client.begin("browser_read_page", { snapshot_id: "x" }, META)).result.isError, true);
});

test("answers odd first messages and bad lines, and goes on", async (t) => {
  const client = (await bareRig(t)).spawn();
  assert.ok((await client.request("no/such/method")).error);
  assert.equal(
    (await client.request("tools/list", { _meta: { "io.modelcontextprotocol/clientCapabilities": {} } })).error.code,
    -32602,
  );
  client.process.stdin.write(
    Buffer.concat([Buffer.from("\n\r\n{broken\n"), Buffer.from([0xff, 10]), Buffer.from('{"id":"x"}\n')]),
  );
  assert.equal((await client.initialize()).protocolVersion, "2025-11-25");
  assert.deepEqual(
    client.messages.slice(2, 5).map(({ id, error }) => [id, error.code]),
    [
      [null, -32700],
      [null, -32700],
      ["x", -32600],
    ],
  );
  assert.equal((await client.request("no/such/method")).error.code, -32601);
  assert.deepEqual((await client.request("ping")).result, {});
  assert.match((await client.call("no_such_tool")).text, /^Unknown tool: no_such_tool/);
});

test("writes its replies before it exits at the end of stdin, and takes itself off the list", async (t) => {
  const rig = await bareRig(t);
  const client = rig.spawn({ env: { BROWSER_MCP_LOG_LEVEL: "debug" } });
  const replies = [client.initialize(), client.begin("browser_status")];
  client.process.stdin.end();
  assert.equal((await Promise.all(replies))[1].result.structuredContent.connected, false);
  assert.deepEqual(await client.exited, [0, null]);
  assert.equal(readFileSync(join(rig.extensionDir, "ports.json"), "utf8"), "[]");
});

test("exits when its owner dies although stdin stays open", async (t) => {
  const rig = await bareRig(t);
  const owner = spawn("cat");
  const named = await rig.relay({ env: { BROWSER_MCP_OWNER_PID: String(owner.pid) } });
  // The wrapper hands the server its own stdin, which a second process keeps open.
  const wrapped = await rig.relay({
    command: "bash",
    args: ["-c", `exec 3< <(cat; exec sleep 100); echo $! >&2; "$0" <&3 & wait`, BINARY],
  });
  const holder = Number(await until(() => wrapped.stderr));
  t.after(() => process.kill(holder));
  owner.kill();
  wrapped.process.kill("SIGKILL");
  assert.deepEqual(await named.exited, [0, null]);
  await until(() => readFileSync(join(rig.extensionDir, "ports.json"), "utf8") === "[]");
  wrapped.process.stderr.destroy();
});

test("every schema is in the subset that all clients load", async (t) => {
  const walk = (schema, path, isInput) => {
    const unknown = Object.keys(schema).filter(
      (key) => !/^(type|properties|required|description|enum|minimum|maximum|default|items)$/.test(key),
    );
    assert.deepEqual(unknown, [], path);
    assert.ok(typeof schema.type === "string" || (!isInput && !("type" in schema)), path);
    assert.ok(schema.default !== null && (schema.enum ?? []).every((value) => typeof value === "string"), path);
    if (schema.type === "array") walk(schema.items, `${path}[]`, isInput);
    for (const [name, property] of Object.entries(schema.properties ?? {})) walk(property, `${path}.${name}`, isInput);
  };
  for (const { name, description, inputSchema, outputSchema } of await listTools(t)) {
    assert.ok(description.length > 10 && description.length < 2000 && `browser-mcp${name}`.length < 60, name);
    walk(inputSchema, name, true);
    if (outputSchema) walk(outputSchema, `${name} result`, false);
  }
});

const CONTRACT = join(SHARED, "contract/tools.json");
test(
  "tools keep the contract's arguments, defaults, limits, hints and result fields",
  { skip: !existsSync(CONTRACT) && "../shared/contract is absent" },
  async (t) => {
    const ours = new Map((await listTools(t)).map((tool) => [tool.name, tool]));
    for (const theirs of JSON.parse(readFileSync(CONTRACT, "utf8")).tools.filter(({ name }) => ours.has(name))) {
      const { name, annotations, inputSchema, outputSchema } = ours.get(theirs.name);
      assert.deepEqual(annotations, theirs.annotations, name);
      // These take a name in place of `element_id`, and `values` in place of `value`.
      // Without `url`, the current tab is read.
      const required = { browser_read: undefined, browser_type: ["text"], browser_select: undefined };
      assert.deepEqual(
        inputSchema.required?.toSorted(),
        name in required ? required[name] : theirs.inputSchema.required?.toSorted(),
        name,
      );
      for (const [field, wanted] of Object.entries(theirs.inputSchema.properties)) {
        const [got, limits] = [inputSchema.properties[field], theirs.enforcedLimits[field] ?? {}];
        const expected = [
          wanted.type ?? wanted.anyOf[0].type,
          wanted.default ?? undefined,
          limits.minimum,
          limits.maximum,
        ];
        assert.deepEqual([got?.type, got?.default, got?.minimum, got?.maximum], expected, `${name}.${field}`);
        assert.ok(!got.enum || wanted.enum.every((value) => got.enum.includes(value)), `${name}.${field}`);
      }
      for (const field of Object.keys(theirs.outputSchema?.properties ?? {}))
        assert.ok(field in outputSchema.properties, `${name}: ${field}`);
    }
  },
);

test("docs/tools.md matches the catalog", async (t) => {
  assert.equal(
    readFileSync(join(ROOT, "docs/tools.md"), "utf8"),
    toolReference(await listTools(t)),
    "Run: node scripts/tool-reference.js",
  );
});

test("a bad argument is named without Chrome, and a good one says how to connect", async (t) => {
  const client = await (await bareRig(t)).relay();
  assert.match(
    (await client.fails("browser_read", { url: "a.test", max_chars: 0 })).message,
    /`max_chars` must be at least 1/,
  );
  assert.match((await client.request("tools/call", { name: "x_post" })).result.content[0].text, /`url` is missing/);
  const error = await client.fails("browser_read", { url: "a.test", max_chars: "5", wait_ms: null, extract: "Text" });
  assert.equal(error.kind, "not_connected");
  assert.match(error.hint, /Load unpacked.*browser_status/);
});

test("a bad setting stops the server with its name", async (t) => {
  const rig = await bareRig(t);
  for (const [name, value] of [
    ["BRIDGE_PORT", "70000"],
    ["DATA_DIR", "relative"],
    ["LOG_LEVEL", "loud"],
    ["OWNER_PID", "-1"],
    ["ALLOW_HOSTS", "*"],
    ["MODEL_URL", "localhost:8080"],
  ]) {
    const client = rig.spawn({ env: { [`BROWSER_MCP_${name}`]: value } });
    assert.deepEqual([await client.exited, client.messages], [[1, null], []]);
    assert.match(client.stderr, new RegExp(`BROWSER_MCP_${name} is .*\\nkind: configuration\\nhint: `));
  }
});

test("the data folder depends on HOME alone, and its secret is private", async (t) => {
  const rig = await bareRig(t);
  const folderFor = async (env) =>
    (await (await rig.relay({ cwd: "/", env: { BROWSER_MCP_EXTENSION_DIR: "", ...env } })).ok("browser_status"))
      .extension_dir;
  const folders = await Promise.all(
    [{}, { XDG_DATA_HOME: rig.dir }, { BROWSER_MCP_DATA_DIR: "~/other" }].map(folderFor),
  );
  assert.deepEqual(
    folders,
    [".browser-mcp", ".browser-mcp", "other"].map((name) => join(rig.dir, name, "extension")),
  );
  assert.equal(statSync(join(folders[0], "pairing.json")).mode & 0o777, 0o600);
  assert.equal(statSync(folders[0]).mode & 0o777, 0o700);
});

test("a folder that cannot be used is a status, not an exit", async (t) => {
  const rig = await bareRig(t);
  writeFileSync(rig.extensionDir, "a file");
  const client = await rig.relay();
  assert.equal((await client.ok("browser_status")).state, "not_started");
  assert.match((await client.fails("browser_read", { url: "a.test" })).hint, /BROWSER_MCP_EXTENSION_DIR/);
});
