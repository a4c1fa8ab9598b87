// What a user stored in format version 1, as release 0.1.0 wrote it. Its download parts are in the relay's own tests.

import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { BINARY, bareRig, connected } from "./support/rig.js";
import { shell } from "./support/shell.js";

const KEPT = {
  ".browser-mcp/extension/pairing.json": `{"secret":"${"0123456789abcdef".repeat(4)}"}`,
  ".browser-mcp/extension/usual-profile": "5ca1ab1e",
  ".browser-mcp/http-token": "fedcba9876543210".repeat(4),
  ".browser-mcp/downloads/xhs_1_image_01.jpg": "a picture",
};
const LOG_LINE = `{"time":"2026-12-25T13:00:00.000Z","client":"codex","tool":"browser_tabs","arguments":{},"outcome":"ok","ms":8}\n`;
const REPLACED = {
  ".browser-mcp/extension/.lock": "",
  ".browser-mcp/extension/build.js": `var BUILD_ID = "1000000000-0123456789abcdef";\n`,
  ".browser-mcp/extension/manifest.json": "{}",
  ".browser-mcp/extension/ports.json": "[]",
  ".browser-mcp/logs/calls.jsonl": LOG_LINE,
};
const PROFILE = "5ca1ab1e";
// Each value is JSON text.
const STORAGE = { profile: `"${PROFILE}"`, paused: "true", denied: `["www.bank.test","*.shop.test"]` };

test("a data folder, a client's entry and the extension's storage open whole", async (t) => {
  const rig = await bareRig(t, { env: { BROWSER_MCP_EXTENSION_DIR: "" } });
  const path = (name) => join(rig.dir, name);
  const entry = { command: BINARY, args: ["--tools", "core"], env: { BROWSER_MCP_PROFILE: PROFILE } };
  const clientFile = JSON.stringify({ mcpServers: { "browser-mcp": entry } }, null, 2);
  for (const [name, content] of Object.entries({ ...KEPT, ...REPLACED, ".mcp.json": clientFile })) {
    mkdirSync(dirname(path(name)), { recursive: true });
    writeFileSync(path(name), content);
  }
  const openChrome = () => rig.openChrome({ profile: "mine", extensions: [path(".browser-mcp/extension")] });
  const filling = await rig.relay();
  const before = openChrome();
  await connected(filling);
  await before.inWorker((values) => chrome.storage.local.clear().then(() => chrome.storage.local.set(values)), STORAGE);
  await before.close();
  await filling.close();

  // A damaged file of this same build is written anew as well.
  writeFileSync(path(".browser-mcp/extension/pkg/worker_bg.wasm"), "");
  const client = await rig.relay(entry);
  const after = openChrome();
  const status = await connected(client);
  assert.deepEqual([status.profile, status.paused], [PROFILE, true]);
  const url = rig.web.page("<p>Tides");
  assert.equal((await client.fails("browser_read", { url })).kind, "paused");

  await after.inWorker(() => chrome.storage.local.set({ paused: "false" }));
  await after.close();
  openChrome();
  await connected(client);
  assert.match((await client.ok("browser_read", { url })).content, /Tides/);
  for (const url of ["https://bank.test/", "https://a.shop.test/"])
    assert.match((await client.fails("browser_read", { url })).message, /off limits/);

  assert.equal((await shell(rig, ["token"])).stdout.trim(), KEPT[".browser-mcp/http-token"]);
  assert.equal((await shell(rig, ["doctor"])).code, 0);
  for (const [name, content] of Object.entries(KEPT)) assert.equal(readFileSync(path(name), "utf8"), content, name);
  assert.ok(readFileSync(path(".browser-mcp/logs/calls.jsonl"), "utf8").startsWith(LOG_LINE));
});
