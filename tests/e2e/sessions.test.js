// `call --session`: commands that share a tab.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, statSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { afterEach, test } from "node:test";
import { BINARY, sharedRig } from "./support/rig.js";
import { shell } from "./support/shell.js";
import { gate, until } from "./support/wait.js";

const rig = sharedRig();
const list = async () => JSON.parse((await shell(rig, ["session", "list", "--json"])).stdout);
const call = (name, tool, args = {}, { flags = [], env } = {}) =>
  shell(rig, ["call", "--session", name, tool, JSON.stringify(args), ...flags], { env });
const isOpen = async (url) => (await rig.chrome.pages()).some((page) => page.url === url);
const counter = (label) => rig.web.page(`<button onclick="this.textContent += '!'">${label}</button>`);

async function ok(...command) {
  const { code, stdout, stderr } = await call(...command);
  assert.equal(code, 0, stderr);
  return stdout;
}

afterEach(async () => {
  for (const { name } of await list()) await shell(rig, ["session", "end", name]);
});

test("each name keeps its own tab, ids and cursors, until it is ended", async () => {
  const urls = { ann: counter("Ann"), bob: counter("Bob") };
  const work = async ([name, url]) => {
    const [, element_id] = /\[(e\d+)\] button/.exec(await ok(name, "browser_snapshot", { url }));
    return ok(name.toUpperCase(), "browser_click", { element_id });
  };
  const [ann, bob] = await Promise.all(Object.entries(urls).map(work));
  assert.deepEqual([/"Ann!"/.test(ann), /"Bob!"/.test(bob)], [true, true]);

  const first = JSON.parse(await ok("ann", "browser_read", { url: rig.web.page("<p>One two three"), max_chars: 5 }));
  const next = { snapshot_id: first.snapshot_id, offset: first.next_offset };
  assert.match(await ok("ann", "browser_read_page", next), /One two three/);
  assert.match((await call("bob", "browser_read_page", next)).stderr, /kind: unknown_snapshot/);
  assert.match((await shell(rig, ["session", "list"])).stdout, /^ann +idle .*calls: 4.*\nbob +idle .*calls: 3/);

  assert.equal((await shell(rig, ["session", "end", "ann"])).code, 0);
  await until(async () => !(await isOpen(urls.ann)));
  assert.ok(await isOpen(urls.bob));
  assert.match((await shell(rig, ["session", "end", "ann"])).stderr, /no session ann runs/);
});

test("first commands at the same time share one session, and a killed one starts afresh", async () => {
  const ports = await Promise.all([1, 2, 3].map(async () => JSON.parse(await ok("one", "browser_status")).bridge_port));
  assert.equal(new Set(ports).size, 1);
  const [{ pid, calls }] = await list();
  assert.equal(calls, 3);
  process.kill(pid, "SIGKILL");
  await until(async () => (await list()).length === 0);
  await ok("one", "browser_status");
  assert.notEqual((await list())[0].pid, pid);
});

test("an idle session ends and closes its tab, but not while a call runs", async () => {
  const url = counter("Idle");
  await ok("idle", "browser_snapshot", { url, wait_ms: 1500 }, { env: { BROWSER_MCP_SESSION_IDLE_SECONDS: "1" } });
  await until(async () => (await list()).length === 0 && !(await isOpen(url)));
});

test("an interrupted command cancels its call, and the session lives on", async () => {
  const asked = gate();
  const url = rig.web.serve((_url, _request, response) => void asked.open(response));
  const command = spawn(BINARY, ["call", "--session", "slow", "browser_read", JSON.stringify({ url })], {
    env: rig.env,
    detached: true,
  });
  const closed = once(await asked, "close");
  process.kill(-command.pid, "SIGINT");
  await closed;
  assert.equal((await list())[0].name, "slow");
});

test("a session takes no request without its token, and no stricter flag in silence", async () => {
  await ok("mine", "browser_tabs");
  const file = join(rig.dir, ".browser-mcp/sessions/session-mine.json");
  assert.equal(statSync(file).mode & 0o777, 0o600);
  const socket = connect(JSON.parse(readFileSync(file)).port, "127.0.0.1");
  socket.write(`"${"0".repeat(64)}"\n`);
  assert.equal(await text(socket), "");

  assert.match((await call("mine", "browser_tabs", {}, { flags: ["--read-only"] })).stderr, /without .* read_only/);
  await ok("strict", "browser_tabs", {}, { flags: ["--read-only"] });
  assert.match((await call("strict", "browser_click", { element_id: "e1" })).stderr, /read-only/);
  assert.equal((await call("../up", "browser_tabs")).code, 2);
});

test("every call in the skill names a tool and arguments that exist", async () => {
  const tools = JSON.parse((await shell(rig, ["tools", "--json"])).stdout);
  const calls = [...(await shell(rig, ["skill"])).stdout.matchAll(/^browser-mcp call .*?(\w+) '(.*)'/gm)];
  assert.ok(calls.length > 3);
  for (const [line, name, json] of calls) {
    const { properties } = tools.find((tool) => tool.name === name).inputSchema;
    for (const argument of Object.keys(JSON.parse(json))) assert.ok(argument in properties, line);
  }
});
