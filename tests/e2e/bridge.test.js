// Relays and the extension finding, losing and trusting each other.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import http from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { bareRig, connected, sharedRig } from "./support/rig.js";
import { gate, until } from "./support/wait.js";

const rig = sharedRig();
const reads = async (client, web = rig.web) =>
  assert.match((await client.ok("browser_read", { url: web.page("Fine") })).content, /Fine/);
const inFolder = (name, { extensionDir } = rig) => join(extensionDir, name);

/** Starts a read that lasts until `release` opens, and resolves once its request has arrived. */
async function heldRead(client, how, { web } = rig) {
  const [arrived, release] = [gate(), gate()];
  const result = client[how]("browser_read", { url: web.serve(() => (arrived.open(), release)) });
  await arrived;
  return { result, release };
}

/** Resolves with the HTTP status of a WebSocket upgrade, and the socket if it was taken. */
async function upgrade(port, headers) {
  const websocket = {
    connection: "Upgrade",
    upgrade: "websocket",
    "sec-websocket-version": 13,
    "sec-websocket-key": "dGhlIHNhbXBsZSBub25jZQ==",
  };
  const request = http.get({ host: "127.0.0.1", port, headers: { ...websocket, ...headers } });
  const [response, socket, head] = await Promise.race([once(request, "upgrade"), once(request, "response")]);
  return { status: response.statusCode, socket, head };
}

function frame(message, masked) {
  const body = Buffer.from(JSON.stringify(message));
  const length = body.length < 126 ? [body.length] : [126, body.length >> 8, body.length & 255];
  length[0] |= masked ? 128 : 0;
  return Buffer.concat([Buffer.from([0x81, ...length, ...(masked ? [0, 0, 0, 0] : [])]), body]);
}

test("status reports a working round trip", async () => {
  const status = await rig.client.ok("browser_status");
  assert.deepEqual(
    [status.state, status.paused, status.extension_version, status.profiles],
    ["connected", false, status.server_version, [status.profile]],
  );
  assert.ok(readFileSync(inFolder("build.js"), "utf8").includes(status.extension_build_id));
});

test("twelve relays share one Chrome, past the end of the port pool and around a stranger's port", async () => {
  const taken = await rig.web.listen(http.createServer());
  const env = { BROWSER_MCP_BRIDGE_PORT: String(Math.min(taken, 65_000)) };
  const clients = await Promise.all(Array.from({ length: 12 }, () => rig.relay({ env })));
  await reads(clients[11]);
  const ports = (await Promise.all(clients.map(connected))).map((status) => status.bridge_port);
  assert.equal(new Set([...ports, taken]).size, 13);
  await Promise.all(clients.map((client) => client.close()));
});

test("a killed relay's tab is closed, and another relay's read goes on", async () => {
  const doomed = await rig.relay();
  const [lost, kept] = [await heldRead(doomed, "call"), await heldRead(rig.client, "ok")];
  doomed.process.kill("SIGKILL");
  await assert.rejects(lost.result);
  await until(async () => (await rig.chrome.targets("page")).length === 2);
  kept.release.open("Still here");
  assert.match((await kept.result).content, /Still here/);
});

test("a stopped worker fails the call in flight, closes its tab and comes back by itself", async () => {
  const { result } = await heldRead(rig.client, "fails");
  await rig.chrome.stopWorker();
  assert.match((await result).message, /outcome is unknown/);
  await reads(rig.client);
  await until(async () => (await rig.chrome.targets("page")).length === 1);
});

test("a closed Chrome fails the call in flight, and reconnects when it is restarted", async (t) => {
  const own = await bareRig(t);
  const client = await own.relay();
  const first = own.openChrome({ profile: "kept" });
  await connected(client);
  const { result } = await heldRead(client, "fails", own);
  await first.close();
  // Which comes first while Chrome quits is a race.
  assert.match((await result).kind, /^(disconnected|tab_closed|network|browser)$/);
  assert.match((await client.ok("browser_status")).detail, /Chrome is closed/);
  own.openChrome({ profile: "kept" });
  await connected(client);
  await reads(client, own.web);
});

test("the bridge is on loopback, and refuses a web origin, a foreign Host and a wrong secret", async (t) => {
  const alone = await bareRig(t);
  const client = await alone.relay();
  const port = (await client.ok("browser_status")).bridge_port;
  assert.match(
    readFileSync("/proc/net/tcp", "utf8"),
    new RegExp(`0100007F:${port.toString(16).toUpperCase()} 00000000:0000 0A`),
  );
  const origin = "chrome-extension://abc";
  for (const headers of [{}, { origin: "https://site.test" }, { origin, host: `site.test:${port}` }])
    assert.equal((await upgrade(port, headers)).status, 403);

  const [{ session: own }] = JSON.parse(readFileSync(inFolder("ports.json", alone)));
  // The first is another folder's extension, which still lists a relay that had this port.
  for (const [session, cause] of [
    ["gone", /has never connected/],
    [own, /pairing secret differs/],
  ]) {
    const { socket, head } = await upgrade(port, { origin });
    let heard = head.toString("latin1");
    socket.on("data", (chunk) => (heard += chunk)).write(frame({ hello: { session, nonce: "n", proof: "00" } }, true));
    await once(socket, "close");
    assert.ok(heard.includes("challenge") && !heard.includes("welcome"));
    assert.match((await client.ok("browser_status")).detail, cause);
  }
});

test("the extension gives a squatter on a listed port neither the secret nor a call", async () => {
  const target = rig.web.page("Private");
  const closed = gate();
  let heard = "";
  const squatter = http.createServer((_, response) => response.end());
  squatter.on("upgrade", (request, socket) => {
    const accept = createHash("sha1")
      .update(request.headers["sec-websocket-key"] + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11")
      .digest("base64");
    socket.write(
      `HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: ${accept}\r\n\r\n`,
    );
    socket.write(frame({ challenge: { nonce: "n" } }));
    socket.write(frame({ welcome: { proof: "00", session: "s", settings: { policy: { allowed: ["*.test"] } } } }));
    socket.write(frame({ call: { id: 1, client: "", tool: "browser_read", arguments: { url: target } } }));
    socket.on("error", () => {});
    socket.on("data", (chunk) => {
      for (let rest = chunk; rest.length;) {
        const at = (rest[1] & 127) === 126 ? 4 : 2;
        const end = at + 4 + (at === 4 ? rest.readUInt16BE(2) : rest[1] & 127);
        heard += Buffer.from(rest.subarray(at + 4, end).map((byte, index) => byte ^ rest[at + (index % 4)]));
        if (rest[0] === 0x88) closed.open(socket.destroy());
        rest = rest.subarray(end);
      }
    });
  });
  const listed = readFileSync(inFolder("ports.json"), "utf8");
  writeFileSync(
    inFolder("ports.json"),
    JSON.stringify([...JSON.parse(listed), { port: await rig.web.listen(squatter), session: "s" }]),
  );
  await closed;
  writeFileSync(inFolder("ports.json"), listed);
  assert.deepEqual(Object.keys(JSON.parse(heard)), ["hello"]);
  assert.ok(!heard.includes(JSON.parse(readFileSync(inFolder("pairing.json"))).secret));
  assert.ok(!rig.web.requests.some(({ url }) => url === target));
});

test("a new build reloads the extension once, and an older relay does not take it back", async (t) => {
  const own = await bareRig(t);
  const first = await own.relay();
  const current = /"(.+)"/.exec(readFileSync(inFolder("build.js", own), "utf8"))[1];
  const pretend = (id) => writeFileSync(inFolder("build.js", own), `var BUILD_ID = "${id}";`);
  const runs = (id) =>
    until(async () => (await first.ok("browser_status")).extension_build_id === id, `build ${id}`, 60_000);
  pretend("0-old");
  const chrome = own.openChrome();
  await runs("0-old");
  await reads(await own.relay(), own.web);
  await runs(current);

  pretend("99999999999-new");
  await reads(await own.relay(), own.web);
  await runs("99999999999-new");
  const { targetId } = await chrome.worker();
  const older = await own.relay();
  await reads(older, own.web);
  assert.match((await older.ok("browser_status")).detail, /newer than this server/);
  assert.equal((await chrome.worker()).targetId, targetId);
});

test("with two profiles the first stays chosen, and the other can be named", async (t) => {
  const own = await bareRig(t);
  const client = await own.relay();
  const first = own.openChrome();
  const { profile } = await connected(client);
  own.openChrome();
  const both = await until(
    async () => ((status) => status.profiles.length === 2 && status)(await client.ok("browser_status")),
    "both",
    60_000,
  );
  const other = both.profiles.find((id) => id !== profile);
  assert.equal(both.profile, profile);
  assert.equal((await connected(await own.relay())).profile, profile);
  assert.equal((await connected(await own.relay({ env: { BROWSER_MCP_PROFILE: other } }))).profile, other);
  await first.close();
  assert.match(
    (await client.ok("browser_status")).detail,
    new RegExp(`${profile} is not connected.*BROWSER_MCP_PROFILE.*${other}`),
  );
});

test("reading works beside another extension's frame and a discarded tab", async (t) => {
  const own = await bareRig(t);
  const client = await own.relay();
  const other = join(own.dir, "other");
  mkdirSync(other);
  const [matches, resources] = [["https://*/*"], ["menu.html"]];
  const manifest = {
    manifest_version: 3,
    name: "other",
    version: "1",
    content_scripts: [{ matches, js: ["add.js"], run_at: "document_end" }],
    web_accessible_resources: [{ matches, resources }],
  };
  writeFileSync(join(other, "manifest.json"), JSON.stringify(manifest));
  writeFileSync(join(other, "menu.html"), "Saved passwords");
  writeFileSync(
    join(other, "add.js"),
    'document.body.appendChild(document.createElement("iframe")).src = chrome.runtime.getURL("menu.html")',
  );
  const browser = own.openChrome({ extensions: [own.extensionDir, other] });
  await connected(client);
  await browser.inWorker(
    async (url) => chrome.tabs.discard((await chrome.tabs.create({ url, active: false })).id),
    own.web.page("Asleep"),
  );
  assert.match((await client.ok("browser_read", { url: own.web.page("Fine") })).content, /\n\nFine\s*$/);
  assert.equal(await browser.inWorker(async () => (await chrome.tabs.query({ discarded: true })).length), 1);
});

test("the popup lists clients and calls, and Pause stops work until it is switched off", async () => {
  await reads(rig.client);
  const url = (await rig.chrome.worker()).url.replace("worker.js", "popup/popup.html");
  const popup = await rig.chrome.send("Target.createTarget", { url });
  const shown = () => rig.chrome.evaluate(popup, () => document.body?.innerText);
  const toggle = () => rig.chrome.evaluate(popup, () => document.getElementById("paused").click());
  await until(async () =>
    /Connected clients\s+test-client\s+port \d+.*browser_read site\.test\s+test-client: ok/s.test(await shown()),
  );

  const { result } = await heldRead(rig.client, "fails");
  await toggle();
  assert.equal((await result).kind, "paused");
  await rig.chrome.stopWorker();
  await until(async () => (await rig.client.ok("browser_status")).paused);
  assert.equal((await rig.client.fails("browser_read", { url: "https://site.test/" })).kind, "paused");
  await until(() => rig.chrome.evaluate(popup, () => document.getElementById("paused").checked));
  await toggle();
  await until(async () => !(await rig.client.ok("browser_status")).paused);
  await reads(rig.client);
});
