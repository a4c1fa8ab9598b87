import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { sharedRig } from "./support/rig.js";
import { TRANSPORTS, overStdio } from "./support/shell.js";
import { html } from "./support/web.js";

const rig = sharedRig({ env: { BROWSER_MCP_TOOLS: "fetch" } });
const CHALLENGE = `<h1>Verify you are human</h1><div class="cf-turnstile"></div><button onclick="fetch('/solved')">Verify</button>`;
const challenge = () => rig.web.page(CHALLENGE, { title: "Just a moment...", status: 403 });

for (const [transport, connect] of TRANSPORTS) {
  test(`browser_fetch returns or saves a page, and never a cookie, over ${transport}`, async () => {
    const client = await connect(rig);
    const words = "潮水 rises. ".repeat(3000).trim();
    const url = rig.web.page(`<p>${words}`, { title: "Tides", headers: { "set-cookie": "sid=s3cret" } });
    const page = await client.ok("browser_fetch", { url });
    assert.deepEqual([page.url, page.status, page.blocked, page.title], [url, 200, false, "Tides"]);
    assert.ok(words.startsWith(page.text) && page.html.includes("<p>潮水"));
    assert.match(page.warnings[0], /first 24000 of 41999 bytes/);
    assert.doesNotMatch(JSON.stringify(page), /s3cret/);

    const paths = { save_text_to: `~/${transport}/page.txt`, save_html_to: `~/${transport}/page.html` };
    const saved = await client.ok("browser_fetch", { url, ...paths });
    assert.equal(readFileSync(saved.text_path, "utf8"), words);
    assert.match(readFileSync(saved.html_path, "utf8"), /<\/html>$/);
    const again = await client.ok("browser_fetch", { url, ...paths });
    assert.deepEqual([again.text_path, again.text], [join(rig.dir, transport, "page_2.txt"), undefined]);
  });
}

test("browser_fetch saves only to a plain, visible file", async () => {
  const url = rig.web.page("<p>Words");
  for (const [save_text_to, kind] of [
    ["page.txt", "invalid_argument"],
    ["~/.profile", "file_refused"],
    ["~/a/../.config/a.txt", "file_refused"],
    ["~/run.sh", "file_refused"],
  ]) {
    assert.equal((await rig.client.fails("browser_fetch", { url, save_text_to })).kind, kind);
  }
  assert.ok(!existsSync(join(rig.dir, ".profile")));
});

test("browser_fetch tries a passing fault three times, and heeds Retry-After", async () => {
  const failing = (...replies) => {
    const times = [];
    const url = rig.web.serve(() => replies[times.push(Date.now()) - 1] ?? replies.at(-1));
    return { url, times };
  };
  const busy = (status, wait) => ({ status, body: html("Busy"), headers: wait && { "retry-after": wait } });
  const recovers = failing(busy(429, "2"), { status: 503 }, html("Here"));
  const cases = [
    [failing(busy(500)), "server_error", 3],
    [failing(busy(429, new Date(Date.now() + 3600_000).toUTCString())), "rate_limit", 1],
    [failing(busy(403)), "auth_or_bot_wall", 1],
    [failing(busy(404)), "http", 1],
    [{ url: "http://refusing.test/", times: [] }, "network_error", 0],
  ];
  const [page, ...errors] = await Promise.all([
    rig.client.ok("browser_fetch", { url: recovers.url }),
    ...cases.map(([{ url }]) => rig.client.fails("browser_fetch", { url })),
  ]);
  assert.equal(page.text, "Here");
  assert.ok(recovers.times[1] - recovers.times[0] >= 2000);
  assert.deepEqual(
    errors.map(({ kind }, index) => [kind, cases[index][0].times.length]),
    cases.map(([, ...expected]) => expected),
  );
});

test("browser_fetch reports a bot check as blocked, and leaves it open for the user", async () => {
  const [url, client] = [challenge(), await overStdio(rig)];
  const page = await client.ok("browser_fetch", { url });
  assert.deepEqual([page.blocked, page.text], [true, undefined]);
  assert.ok((await rig.chrome.pages()).some((tab) => tab.url === url));
});
