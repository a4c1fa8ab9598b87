// settings.toml, its commands, and a server that runs while they are used.

import assert from "node:assert/strict";
import { mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { beforeEach, test } from "node:test";
import { Rig, sharedRig } from "./support/rig.js";
import { shell } from "./support/shell.js";
import { until } from "./support/wait.js";

const rig = sharedRig({ env: { BROWSER_MCP_ALLOW_HOSTS: "", BROWSER_MCP_DENY_HOSTS: "variable.test" } });
const fileOf = ({ dir }) => join(dir, ".browser-mcp/settings.toml");
const run = (line, options) => shell(rig, line.split(" "), options);

function save(user, text) {
  mkdirSync(dirname(fileOf(user)), { recursive: true });
  writeFileSync(fileOf(user), text);
}

function newUser(t) {
  const user = new Rig({ env: { BROWSER_MCP_ALLOW_HOSTS: "" } });
  t.after(() => user.close());
  return Object.assign(user, { run: (line, options) => shell(user, line.split(" "), options) });
}

beforeEach(() => save(rig, `allow_hosts = ["*.test"]\n`));

test("the refusal of localhost names the command, and a running server follows it", async () => {
  const url = rig.web.page("<p>My dev server", { origin: `http://localhost:${rig.web.httpPort}` });
  const { kind, hint } = await rig.client.fails("browser_read", { url });
  assert.equal(kind, "url_refused");
  const [, command] = /`browser-mcp (allow localhost)`/.exec(hint);
  assert.equal((await run(command)).code, 0);
  assert.match((await rig.client.ok("browser_read", { url })).content, /My dev server/);
  await run("allow --remove LOCALHOST");
  assert.equal((await rig.client.fails("browser_read", { url })).kind, "url_refused");
});

test("deny reaches a tab that is open, and adds to the variable's list", async () => {
  const bank = rig.web.page("<p>Balance", { origin: "https://www.bank.test" });
  const view = await rig.client.ok("browser_snapshot", { url: rig.web.page(`<a href="${bank}">Bank</a>`) });
  await run("deny https://bank.test/login");
  await rig.client.call("browser_click", { element_id: /\[(e\d+)\] link "Bank"/.exec(view)[1] });
  for (const url of [bank, "https://variable.test/"])
    assert.match((await rig.client.fails("browser_read", { url })).message, /off limits/);
  assert.ok(!rig.web.requests.some(({ url }) => url === bank));

  await run("deny --remove www.bank.test");
  assert.match((await rig.client.ok("browser_read", { url: bank })).content, /Balance/);
});

test("a damaged file stops a server's start, and a running server's calls until it is mended", async () => {
  const url = rig.web.page("<p>Open");
  save(rig, `allow_hosts = ["*.test"]\ndeny_hosts = ["bank.test"\n`);
  const starting = rig.spawn();
  assert.deepEqual([await starting.exited, starting.messages], [[1, null], []]);
  assert.match(starting.stderr, /settings\.toml, line [23]: this is not valid TOML/);
  const error = await rig.client.fails("browser_read", { url });
  assert.equal(error.kind, "configuration");
  assert.match((await rig.client.ok("browser_status")).detail, /settings\.toml, line/);
  assert.equal((await run("deny shop.test")).code, 1);
  assert.ok(!rig.web.requests.some((request) => request.url === url));

  save(rig, `allow_hosts = ["*.test"]\n`);
  assert.match((await rig.client.ok("browser_read", { url })).content, /Open/);
});

test("the server lists itself again in a damaged ports.json", async () => {
  writeFileSync(join(rig.extensionDir, "ports.json"), `[{"port":17`);
  await rig.chrome.stopWorker();
  await until(async () => (await rig.client.ok("browser_status")).connected, "a connection", 60_000);
});

test("settings shows each value with its source, hides keys, and refuses a bad value", async (t) => {
  const user = newUser(t);
  await user.run("settings tools reader");
  await user.run("settings site_pace 2");
  assert.doesNotMatch((await user.run("settings exa_key -", { input: "s3cret\n" })).stdout, /s3cret/);
  const { stdout } = await user.run("settings --read-only", { env: { BROWSER_MCP_SITE_PACE: "3" } });
  for (const line of [/^tools +reader +\(file\)$/m, /^site_pace +3 +\(variable\)$/m, /^read_only .*\(flag\)$/m])
    assert.match(stdout, line);
  assert.doesNotMatch(stdout + (await user.run("settings --json")).stdout, /s3cret/);
  assert.equal(statSync(fileOf(user)).mode & 0o777, 0o600);
  const { result } = await (await user.relay()).request("tools/list");
  assert.equal(result.tools.at(-1).name, "open_and_read_url");

  for (const [line, cause] of [
    ["settings site_pace 9", /site_pace is "9"[^]*0\.1 to 4/],
    ["settings pace 1", /pace is no setting/],
    ["deny *", /"\*" is no host/],
    ["deny --remove bank.test", /bank\.test is not in/],
  ]) {
    const { code, stderr } = await user.run(line);
    assert.equal(code, 1);
    assert.match(stderr, cause);
  }
  assert.equal(readFileSync(fileOf(user), "utf8"), `tools = ["reader"]\nsite_pace = 2\nexa_key = "s3cret"\n`);
  save(user, "site_pace = 9\n");
  assert.equal((await user.run("settings site_pace --unset")).code, 0);
});

test("commands at the same time lose no host, and keep the file as it was saved", async (t) => {
  const user = newUser(t);
  save(user, `\ufeff# 银行\r\ndeny_hosts = ['a.test'] # mine\r\n`);
  const hosts = ["a", "b", "c", "d", "e"].map((name) => `${name}.test`);
  await Promise.all(hosts.map((host) => user.run(`deny ${host}`)));
  assert.match(readFileSync(fileOf(user), "utf8"), /^\ufeff# 银行\r\ndeny_hosts = \['a\.test', .*\] # mine\r\n$/);
  const { value } = JSON.parse((await user.run("settings --json")).stdout).settings.deny_hosts;
  assert.deepEqual(value.split(",").sort(), hosts);
  assert.match((await user.run("allow www.a.test")).stdout, /stays denied/);
  rmSync(fileOf(user));
});

test("init puts each variable into the entry, or names it as left out", async (t) => {
  const user = newUser(t);
  const carried = {
    BROWSER_MCP_DENY_HOSTS: "bank.test",
    BROWSER_MCP_UPLOAD_DIRS: "~/Documents",
    BROWSER_BACKEND: "exa",
    BROWSER_MCP_EXTENSION_DIR: user.extensionDir,
  };
  const env = { ...carried, BROWSER_MCP_ALLOW_HOSTS: "localhost", EXA_API_KEY: "s3cret", BROWSER_MCP_OWNER_PID: "0" };
  const { stdout } = await user.run("init --client claude-code", { env });
  assert.deepEqual(JSON.parse(readFileSync(join(user.dir, ".mcp.json"))).mcpServers["browser-mcp"].env, carried);
  assert.match(stdout, /BROWSER_MCP_ALLOW_HOSTS was left out.*`browser-mcp allow localhost`/);
  assert.match(stdout, /EXA_API_KEY was left out[^]*BROWSER_MCP_OWNER_PID was left out/);
  assert.doesNotMatch(stdout, /s3cret/);
});
