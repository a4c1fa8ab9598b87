// The packages that need no compiler: each is installed with no network, reads a page, and sets up a client.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { promisify } from "node:util";
import { ROOT, connected, sharedRig } from "../e2e/support/rig.js";

const run = promisify(execFile);
const dist = mkdtempSync(join(tmpdir(), "browser-mcp-dist-"));
const packed = (ending) =>
  join(
    dist,
    readdirSync(dist).find((name) => name.endsWith(ending)),
  );
before(() => run("scripts/pack", [dist], { cwd: ROOT, env: { ...process.env, BROWSER_MCP_BUILD: "dev" } }));
after(() => rmSync(dist, { recursive: true }));
const rig = sharedRig();

/** Each gives the command line that runs the program from `cache`. */
const WAYS = {
  npx: (cache) => ["npx", "--yes", "--offline", "--cache", cache, "--package", packed(".tgz"), "browser-mcp"],
  async uvx(cache) {
    const python = (await run("python3", ["-c", "import sys; print(sys.executable)"])).stdout.trim();
    return ["uvx", "--offline", "--python", python, "--cache-dir", cache, "--from", packed(".whl"), "browser-mcp"];
  },
  async "the .mcpb bundle"(cache) {
    await run("unzip", ["-q", packed(".mcpb"), "-d", cache]);
    const { command, args } = JSON.parse(readFileSync(join(cache, "manifest.json"))).server.mcp_config;
    return [command.replace("${__dirname}", cache), ...args];
  },
};

async function reads(server) {
  const client = await rig.relay({ ...server, cwd: rig.dir });
  assert.equal((await connected(client)).install_mode, "package");
  assert.match((await client.ok("browser_read", { url: rig.web.page("<h2>Installed</h2>") })).content, /## Installed/);
  await client.close();
}

for (const [way, install] of Object.entries(WAYS)) {
  test(`${way} reads a page, and the entry that init writes outlives its folder`, async () => {
    const cache = join(rig.dir, "cache");
    const [command, ...args] = await install(cache);
    await reads({ command, args });
    const shell = (...words) => run(command, [...args, ...words], { cwd: rig.dir, env: rig.env });
    await assert.rejects(shell("no-such-command"), { code: 2 });

    await shell("init", "--client", "claude-code");
    rmSync(cache, { recursive: true });
    await reads(JSON.parse(readFileSync(join(rig.dir, ".mcp.json"))).mcpServers["browser-mcp"]);
    for (const left of [".mcp.json", ".browser-mcp/bin"]) rmSync(join(rig.dir, left), { recursive: true });
  });
}
