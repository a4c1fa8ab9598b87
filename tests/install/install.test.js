// Each way of installing, up to reading a page with what it installed.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { launchEnv } from "../e2e/support/launch.js";
import { ROOT, bareRig, connected } from "../e2e/support/rig.js";

const run = (program, args, options) =>
  promisify(execFile)(program, args, { cwd: ROOT, maxBuffer: 1 << 26, ...options });
const TARGET = resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target");
// The ways of installing are under test here, and not the optimiser: scripts/bench runs the release build.
process.env.BROWSER_MCP_BUILD = "dev";

async function readsOutsideTheCheckout(rig, command) {
  const { stdout } = await run(command, ["read", rig.web.page("<h2>Installed</h2>")], {
    cwd: "/",
    env: { ...rig.env, ...launchEnv(rig) },
  });
  assert.match(stdout, /## Installed/);
  const status = await (await rig.relay({ command })).ok("browser_status");
  assert.deepEqual([status.install_mode, status.project_root], ["package", null]);
}

test("scripts/run prints a page and nothing else on stdout", async (t) => {
  const rig = await bareRig(t);
  const url = rig.web.page("<h2>Built</h2>");
  const env = {
    ...process.env,
    ...rig.env,
    ...launchEnv(rig),
    HOME: process.env.HOME,
    BROWSER_MCP_DATA_DIR: join(rig.dir, ".browser-mcp"),
  };
  assert.equal((await run("scripts/run", ["read", url], { env })).stdout, `# Test page\nURL: ${url}\n\n## Built\n`);
});

test("the release archive", async (t) => {
  const rig = await bareRig(t);
  const archive = (await run("scripts/pack", [join(rig.dir, "dist")])).stdout.trim();
  await run("tar", ["-xzf", archive, "-C", rig.dir, "--strip-components=1"]);
  await readsOutsideTheCheckout(rig, join(rig.dir, "browser-mcp"));
});

test("cargo install --git", async (t) => {
  const rig = await bareRig(t);
  // The checkout may be shallow, so the files get a repository of their own.
  const repository = join(rig.dir, "repository");
  await run("git", ["checkout-index", "--all", `--prefix=${repository}/`]);
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.test", "-c", "commit.gpgsign=false"];
  for (const command of ["init", "add --all", "commit --message=Snapshot"])
    await run("git", [...identity, ...command.split(" ")], { cwd: repository });
  // A debug build in the usual folder reuses the dependencies that the other tests have built.
  const options = ["--locked", "--debug", "--root", rig.dir, "--target-dir", TARGET];
  await run("cargo", ["install", "--git", `file://${repository}`, ...options]);
  await readsOutsideTheCheckout(rig, join(rig.dir, "bin/browser-mcp"));
});

test("wasm-pack into extension/, Load unpacked, and the relay in an agent's configuration", async (t) => {
  const rig = await bareRig(t);
  const extension = join(ROOT, "extension");
  await run("scripts/build-extension", ["--dev"]);
  const code = () =>
    ["build.js", ...readdirSync(join(extension, "pkg")).map((name) => `pkg/${name}`)].map((name) =>
      readFileSync(join(extension, name)),
    );
  const before = code();
  const client = await rig.relay({
    env: { BROWSER_MCP_EXTENSION_DIR: "" },
  });
  rig.openChrome({ extensions: [extension] });
  const status = await connected(client);
  assert.deepEqual([status.install_mode, status.extension_build_id], ["source", "hand-built"]);
  assert.match((await client.ok("browser_read", { url: rig.web.page("By hand") })).content, /By hand/);
  assert.deepEqual(code(), before);
  assert.equal((await run("git", ["ls-files", "--others", "--exclude-standard", "extension"])).stdout, "");
});
