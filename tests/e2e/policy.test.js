// The URL policy. Every forbidden target here is the test's own loopback server.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { BINARY, sharedRig } from "./support/rig.js";

const rig = sharedRig();
const local = (host = "127.0.0.1") => `http://${host}:${rig.web.httpPort}`;
const redirect = (location) => rig.web.serve({ status: 302, headers: { location } });
const wasRequested = (url) => rig.web.requests.some((request) => request.url === url);

test("refuses a private address in any spelling, and names the setting", async () => {
  const path = new URL(rig.web.page("Private", { origin: local() })).pathname;
  for (const host of ["127.0.0.1", "2130706433", "0x7f.1", "LocalHost", "[::ffff:127.0.0.1]"]) {
    const error = await rig.client.fails("browser_read", { url: local(host) + path });
    assert.equal(error.kind, "url_refused");
    assert.match(error.hint, /BROWSER_MCP_ALLOW_HOSTS/);
  }
  assert.ok(!wasRequested(local() + path));
});

test("refuses other schemes and embedded credentials", async () => {
  for (const url of [
    `file://${rig.extensionDir}/manifest.json`,
    "chrome://version",
    "javascript:1",
    "https://me:pw@site.test/",
  ]) {
    assert.equal((await rig.client.fails("browser_read", { url })).kind, "url_refused", url);
  }
});

test("stops a redirect hop before it is sent, even one that would lead on to an allowed page", async () => {
  for (const origin of [local(), local("localhost"), "http://intranet", "http://printer.local", "http://a.b.lan."]) {
    const hop = rig.web.serve({ status: 302, headers: { location: rig.web.page("Public") } }, origin);
    for (const url of [redirect(redirect(hop)), rig.web.page(`<script>location = "${hop}"</script>`)]) {
      const error = await rig.client.fails("browser_read", { url });
      assert.equal(error.kind, "url_refused", error.message);
      assert.match(error.hint, /BROWSER_MCP_ALLOW_HOSTS/);
    }
    assert.ok(!wasRequested(hop));
  }
});

test("leaves a refused frame out, names it and keeps the page", async () => {
  const frame = rig.web.page("Private", { origin: local() });
  const result = await rig.client.ok("browser_read", { url: rig.web.page(`Public<iframe src="${frame}"></iframe>`) });
  assert.match(result.content, /\n\nPublic\s*$/);
  assert.ok(result.warnings.join().includes(frame));
  assert.ok(!wasRequested(frame));
});

test("BROWSER_MCP_ALLOW_HOSTS lets a host through, for that relay alone", async () => {
  const url = rig.web.page("Private", { origin: local() });
  const allowed = await rig.relay({ env: { BROWSER_MCP_ALLOW_HOSTS: " *.TEST, 127.0.0.1 " } });
  assert.match((await allowed.ok("browser_read", { url: redirect(url) })).content, /Private/);
  assert.equal((await rig.client.fails("browser_read", { url })).kind, "url_refused");
});

const canUnshare = spawnSync("unshare", ["-rm", "true"]).status === 0;
test(
  "checks what names resolve to, and keeps fake-IP proxies working",
  { skip: !canUnshare && "needs unshare for a private /etc/hosts" },
  async () => {
    // Only the relay reads this file. Chrome reaches every name at the loopback server.
    const hosts = join(rig.dir, "hosts");
    writeFileSync(hosts, "127.0.0.1 inside.example\n198.18.0.21 proxied.example\n");
    const client = await rig.relay({
      command: "unshare",
      args: ["-rm", "sh", "-c", 'mount --bind "$0" /etc/hosts && exec "$1"', hosts, BINARY],
    });
    const inside = rig.web.page("Private", { origin: "https://inside.example" });

    assert.match((await client.fails("browser_read", { url: inside })).message, /resolves to 127\.0\.0\.1/);
    assert.ok(!wasRequested(inside));
    const passing = rig.web.serve(
      { status: 302, headers: { location: rig.web.page("Public") } },
      "https://inside.example",
    );
    for (const url of [redirect(inside), redirect(passing)])
      assert.equal((await client.fails("browser_read", { url })).kind, "url_refused");
    const framed = await client.ok("browser_read", { url: rig.web.page(`Public<iframe src="${inside}"></iframe>`) });
    assert.ok(!framed.content.includes("Private") && /refused: inside\.example/.test(framed.warnings.join()));
    const traffic = await client.ok("browser_read", {
      url: rig.web.page(`Hi<script>fetch("${inside}", { mode: "no-cors" })</script>`),
      extract: "xhr",
    });
    assert.ok(!traffic.content.includes("inside.example"));

    assert.match(
      (await client.ok("browser_read", { url: rig.web.page("Proxied", { origin: "https://proxied.example" }) }))
        .content,
      /Proxied/,
    );
  },
);
