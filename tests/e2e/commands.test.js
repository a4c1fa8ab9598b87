import assert from "node:assert/strict";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { BINARY, bareRig, sharedRig } from "./support/rig.js";
import { shell } from "./support/shell.js";
import { gate, until } from "./support/wait.js";

const rig = sharedRig();
const failures = ({ stdout }) => JSON.parse(stdout).checks.filter((check) => !check.ok);

test("status, doctor and --selfcheck pass with a connected Chrome", async () => {
  assert.deepEqual(failures(await shell(rig, ["doctor", "--json"])), []);
  await until(async () => JSON.parse((await shell(rig, ["status", "--json"])).stdout).connected);
  const { code, stdout } = await shell(rig, ["--selfcheck"]);
  assert.match(stdout, /^ok +reading: /m);
  assert.equal(code, 0);
});

test("each failed check names its fix", async (t) => {
  const alone = await bareRig(t);
  writeFileSync(join(alone.dir, ".mcp.json"), `{"mcpServers": {"browser-mcp": {"command": "/moved/browser-mcp"}}}`);
  const doctor = (env) => shell(alone, ["doctor", "--json"], { env });
  const [usual, setting, folder, status, offline] = await Promise.all([
    doctor(),
    doctor({ BROWSER_MCP_TOOLS: "core,taps" }),
    doctor({ BROWSER_MCP_DATA_DIR: join(alone.dir, ".mcp.json/data") }),
    shell(alone, ["status"]),
    shell(alone, ["--selfcheck", "--offline"]),
  ]);
  const [client, connection] = failures(usual);
  assert.equal(client.fix, "Run `browser-mcp init --client claude-code`.");
  assert.ok(connection.fix.includes(`Load unpacked and pick ${alone.extensionDir}`));
  assert.match(failures(setting)[0].fix, /list from: all, sites, core, research/);
  assert.match(failures(folder)[0].fix, /BROWSER_MCP_DATA_DIR/);
  assert.match(status.stdout, /never connected.*Load unpacked/);
  assert.deepEqual([usual.code, setting.code, folder.code, status.code, offline.code], [1, 1, 1, 1, 0]);
});

test("call prints a result, and reports bad input on stderr", async () => {
  const input = JSON.stringify({ url: rig.web.page("<p>From a shell") });
  const result = await shell(rig, ["call", "browser_read", "-"], { input });
  assert.match(JSON.parse(result.stdout).content, /From a shell/);
  assert.equal(result.stderr, "");
  for (const [args, code, message] of [
    [["browser_read", "{url: 1}"], 1, /not JSON/],
    [["x_post"], 1, /`url`/],
    [["browser_raed"], 2, /similar.*browser_read/],
  ]) {
    const failure = await shell(rig, ["call", ...args]);
    assert.deepEqual([failure.code, failure.stdout], [code, ""]);
    assert.match(failure.stderr, message);
  }
});

test("call shows progress on a terminal", async () => {
  const json = JSON.stringify({ url: rig.web.page("<p>Slow"), wait_ms: 1200 });
  const line = `'${BINARY}' call browser_read '${json}'`;
  const { stdout } = await shell(rig, ["-qec", line, "/dev/null"], { command: "script" });
  assert.match(stdout, /\[-*#-*\] \d+ s {2}\w+[^]*Slow/);
});

test("tools lists what a client gets, and completions know commands and tools", async () => {
  const { result } = await rig.client.request("tools/list");
  assert.deepEqual(JSON.parse((await shell(rig, ["tools", "--json"])).stdout), result.tools);
  assert.match((await shell(rig, ["tools", "--tools", "reddit"])).stdout, /^reddit_search +reddit +\w/m);
  const complete = `source <('${BINARY}' completions bash); COMP_WORDS=(browser-mcp "$@"); COMP_CWORD=$#
    _browser__mcp browser-mcp "\${COMP_WORDS[-1]}" "\${COMP_WORDS[-2]}"; echo "\${COMPREPLY[@]}"`;
  const offered = async (...words) => (await shell(rig, ["-c", complete, "-", ...words], { command: "bash" })).stdout;
  assert.equal(await offered("doc"), "doctor\n");
  assert.equal(await offered("call", "reddit_s"), "reddit_search\n");
});

test("the call log has every outcome, and no secret or typed text", async () => {
  const client = await rig.relay({ name: "logged" });
  await client.ok("browser_read", { url: `${rig.web.page("<p>Private words")}?token=s3cret` });
  await client.fails("google_search", { keyword: "s3cret", limit: 0 });
  const asked = gate();
  const stuck = client.begin("browser_read", { url: rig.web.serve(() => void asked.open()) });
  await asked;
  stuck.cancel();
  const log = () => readFileSync(join(rig.dir, ".browser-mcp/logs/calls.jsonl"), "utf8");
  await until(() => log().includes("cancelled"));
  const lines = log().trim().split("\n").map(JSON.parse).slice(-3);
  assert.deepEqual(
    lines.map(({ client, tool, outcome }) => `${client} ${tool} ${outcome}`),
    ["logged browser_read ok", "logged google_search invalid_argument", "logged browser_read cancelled"],
  );
  assert.doesNotMatch(log(), /s3cret|Private/);
});

test("an installed copy says how to upgrade, with all 19 keys in order", async () => {
  const command = join(rig.dir, "installed");
  copyFileSync(BINARY, command);
  const { code, stdout } = await shell(rig, ["upgrade", "--apply", "--json"], { command });
  const outcome = JSON.parse(stdout);
  assert.deepEqual([code, outcome.ok, outcome.state, outcome.install_mode], [2, false, "unsupported", "package"]);
  assert.match(outcome.detail, /cargo install/);
  assert.deepEqual(Object.keys(outcome), Object.keys(outcome).sort());
  assert.equal(Object.keys(outcome).length, 19);
});
