import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { launchEnv } from "./support/launch.js";
import { BINARY, bareRig } from "./support/rig.js";

const run = promisify(execFile);

test("read falls back to a launched Chrome, says so, and keeps its logins between runs", async (t) => {
  const rig = await bareRig(t);
  const env = { ...rig.env, ...launchEnv(rig) };
  const login = rig.web.page(`<h2>Hello</h2><p>${"long ".repeat(9000)}\x1b[2Jend</p>`, {
    headers: { "set-cookie": "sid=1; Max-Age=3600" },
  });
  const { stdout, stderr } = await run(BINARY, ["read", login], { env });
  assert.match(stdout, /^# Test page\nURL: .*\n\n## Hello\n\n(long ){9000}.{1,5}end\n$/);
  assert.ok(!stdout.includes("\x1b"));
  assert.match(stderr, /No extension is connected.*--launch/);

  const again = await run(
    BINARY,
    ["--launch", "read", rig.web.serve((_, request) => `Cookie ${request.headers.cookie}`)],
    { env },
  );
  assert.deepEqual([/Cookie sid=1/.test(again.stdout), again.stderr], [true, ""]);
  await assert.rejects(run(BINARY, ["read", "--launch", "https://site.test/missing"], { env }), {
    code: 1,
    stderr: /HTTP 404.*\nkind: http\nhint: /,
  });
});

test("read uses the user's Chrome when its extension is connected", async (t) => {
  const rig = await bareRig(t);
  await rig.start();
  const { stdout, stderr } = await run(BINARY, ["read", rig.web.page("Hello")], {
    env: { ...rig.env, BROWSER_MCP_CHROME: "false" },
  });
  assert.deepEqual([stdout.endsWith("\nHello\n"), stderr], [true, ""]);
});

test("relays share a launched branded Chrome, which outlives the first and quits after the last", async (t) => {
  const rig = await bareRig(t);
  const options = { args: ["--launch"], env: launchEnv(rig, { branded: true }) };
  const [first, second] = [await rig.relay(options), await rig.relay(options)];
  const { profile } = await first.ok("browser_status");
  first.process.kill("SIGKILL");
  assert.match((await second.ok("browser_read", { url: rig.web.page("Hello") })).content, /Hello/);
  assert.equal((await second.ok("browser_status")).profile, profile);
  second.process.kill("SIGKILL");
  await run("flock", ["--wait", "60", join(rig.dir, ".browser-mcp/chrome/keeper.lock"), "true"]);
});

test("a Chrome that cannot start is a tool error", async (t) => {
  const rig = await bareRig(t);
  for (const [program, cause] of [
    ["no-such-chrome", /BROWSER_MCP_CHROME is "no-such-chrome"/],
    ["false", /Chrome quit with/],
  ]) {
    const client = await rig.relay({ args: ["--launch"], env: { BROWSER_MCP_CHROME: program } });
    assert.match((await client.fails("browser_read", { url: "https://site.test/" })).message, cause);
  }
});

test("a snap gets its profile and extension where it may read them", async (t) => {
  const rig = await bareRig(t);
  // Like Ubuntu's chromium-browser, a script that starts the snap, which sees no hidden folder in the home.
  const [snap, script] = [join(rig.dir, "snap/bin/chromium"), join(rig.dir, "chromium-browser")];
  mkdirSync(dirname(snap), { recursive: true });
  const confined = `case "$*" in *"=$HOME/."*) exit 21 ;; esac\nexec ${launchEnv(rig).BROWSER_MCP_CHROME} "$@"`;
  writeFileSync(snap, `#!/bin/sh\n${confined}\n`, { mode: 0o755 });
  writeFileSync(script, `#!/bin/sh\nexec ${snap} "$@"\n`, { mode: 0o755 });
  const client = await rig.relay({ args: ["--launch"], env: { BROWSER_MCP_CHROME: script } });
  assert.match((await client.ok("browser_read", { url: rig.web.page("Hello") })).content, /Hello/);
  assert.ok((await client.ok("browser_status")).extension_dir.startsWith(join(rig.dir, "snap/chromium/common/")));
});
