import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, statSync } from "node:fs";
import http from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { ROOT, sharedRig } from "./support/rig.js";
import { httpServer, overHttp, shell } from "./support/shell.js";
import { until } from "./support/wait.js";

const rig = sharedRig();

async function post({ url, token }, message, headers = {}) {
  const usual = { "content-type": "application/json", accept: "application/json, text/event-stream" };
  const all = { ...usual, ...(token && { authorization: `Bearer ${token}` }), ...headers };
  const request = http.request(url, { method: "POST", headers: all });
  const [response] = await once(request.end(JSON.stringify({ jsonrpc: "2.0", id: 1, ...message })), "response");
  return { status: response.statusCode, body: await text(response) };
}

test("admits only a request with the token, a local Host and no foreign Origin", async () => {
  const server = await httpServer(rig);
  const params = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "a", version: "1" } };
  const status = async (change, headers) =>
    (await post({ ...server, ...change }, { method: "initialize", params }, headers)).status;
  assert.equal(await status(), 200);
  assert.equal(await status({}, { origin: "http://localhost:6274" }), 200);
  assert.equal(await status({ token: "" }), 401);
  assert.equal(await status({ token: server.token.slice(1) }), 401);
  assert.equal(await status({}, { origin: "https://site.test" }), 403);
  assert.equal(await status({}, { origin: "null" }), 403);
  assert.equal(await status({}, { host: "site.test" }), 403);
  assert.equal(await status({ url: `${server.url}x` }), 404);
  assert.equal(statSync(join(rig.dir, ".browser-mcp/http-token")).mode & 0o777, 0o600);

  const second = await shell(rig, ["--http", "--port", new URL(server.url).port]);
  assert.match(second.stderr, /cannot listen[^]*--port/);
});

test("keeps sessions apart, and drops a session's relay when it ends", async () => {
  const server = await httpServer(rig);
  const [first, second] = [await overHttp(rig, server), await overHttp(rig, server)];
  const { snapshot_id, content } = await first.ok("browser_read", { url: rig.web.page("<p>Mine") });
  assert.equal((await first.ok("browser_read_page", { snapshot_id })).content, content);
  assert.equal((await second.fails("browser_read_page", { snapshot_id })).kind, "unknown_snapshot");

  const { bridge_port } = await first.ok("browser_status");
  const listed = () => JSON.parse(readFileSync(join(rig.extensionDir, "ports.json"))).map(({ port }) => port);
  assert.ok(listed().includes(bridge_port));
  await first.transport.terminateSession();
  await until(() => !listed().includes(bridge_port));
  await second.ok("browser_read", { url: rig.web.page("<p>Still served") });
});

test("tells clients without sessions apart by name", async () => {
  const server = await httpServer(rig);
  const call = async (client, name, args) => {
    const _meta = {
      "io.modelcontextprotocol/protocolVersion": "2026-07-28",
      "io.modelcontextprotocol/clientCapabilities": {},
      "io.modelcontextprotocol/clientInfo": { name: client, version: "1" },
    };
    const headers = { "mcp-protocol-version": "2026-07-28", "mcp-method": "tools/call", "mcp-name": name };
    const { body } = await post(server, { method: "tools/call", params: { name, arguments: args, _meta } }, headers);
    return JSON.parse(/\{.*\}/.exec(body)[0]).result;
  };
  const { snapshot_id } = (await call("a", "browser_read", { url: rig.web.page("<p>Mine") })).structuredContent;
  assert.match((await call("a", "browser_read_page", { snapshot_id })).structuredContent.content, /Mine/);
  assert.equal((await call("b", "browser_read_page", { snapshot_id })).isError, true);
});

test("passes the conformance scenarios that need no tool of the suite's own", async () => {
  const { url, token } = await httpServer(rig);
  // The suite cannot send a token, so it goes through a proxy that adds just that.
  const proxy = http.createServer((request, response) => {
    const headers = { ...request.headers, authorization: `Bearer ${token}` };
    const onward = http.request(url, { method: request.method, headers }, (reply) => {
      response.writeHead(reply.statusCode, reply.headers).flushHeaders();
      reply.on("error", () => response.destroy()).pipe(response);
    });
    request.pipe(onward.on("error", () => response.destroy()));
  });
  const proxied = `http://127.0.0.1:${await rig.web.listen(proxy)}/mcp`;
  const command = join(ROOT, "node_modules/.bin/conformance");
  const { stdout } = await shell(rig, ["server", "--url", proxied], { command });
  for (const scenario of [
    "server-initialize",
    "ping",
    "tools-list",
    "resources-list",
    "prompts-list",
    "server-sse-multiple-streams",
    "dns-rebinding-protection",
  ]) {
    assert.match(stdout, new RegExp(` ${scenario}: [1-9]\\d* passed, 0 failed`));
  }
});
