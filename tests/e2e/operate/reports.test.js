// Downloads that an action begins, and the page's log.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import { test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { driver, idOf } from "../support/pages.js";
import { sharedRig } from "../support/rig.js";
import { closeTab, installWorker, userTab } from "../support/user.js";
import { gate } from "../support/wait.js";

const rig = sharedRig({ env: { BROWSER_MCP_STRUCTURED: "1", BROWSER_MCP_TOOLS: "core,tabs" } });
const { open, click, look, steps } = driver(rig);
const attached = (name) => ({ "content-type": "text/csv", "content-disposition": `attachment; filename="${name}"` });
const file = (name, origin) => rig.web.serve({ headers: attached(name), body: "a,b" }, origin);
const SHA256 = createHash("sha256").update("a,b").digest("hex");

test("the reply to the action names the file, however the page began the download", async () => {
  await installWorker(rig, "https://passing.test");
  const slow = rig.web.serve(() => pause(1_500, { headers: attached("slow.csv"), body: "a,b" }));
  const blob = `Object.assign(document.createElement('a'), { href: window.URL.createObjectURL(new Blob(['a,b'])), download: 'blob.csv' }).click()`;
  for (const [control, name, origin] of [
    [`<a href="${file("link.csv")}">Export</a>`, "link.csv"],
    [`<a href="${file("link.csv")}">Export</a>`, "link (1).csv"],
    [`<form method="post" action="${file("../.post.csv")}"><button>Export</button></form>`, "_.post.csv"],
    [`<button onclick="${blob}">Export</button>`, "blob.csv"],
    [`<a href="${slow}" download>Export</a>`, "slow.csv"],
    [`<a href="${file("blank.csv")}" target="_blank">Export</a>`, "blank.csv"],
    [`<button onclick="window.open('${file("popup.csv")}')">Export</button>`, "popup.csv"],
    [`<iframe name="f" hidden></iframe><a href="${file("frame.csv")}" target="f">Export</a>`, "frame.csv"],
    [`<a href="${file("worker.csv", "https://passing.test")}">Export</a>`, "worker.csv", "https://passing.test"],
  ]) {
    const element_id = idOf(await open(control, { origin }), "Export");
    const { text, structuredContent } = await rig.client.call("browser_click", { element_id });
    assert.equal(structuredContent?.downloads?.length, 1, `${name}: ${text}`);
    const [{ path, bytes, sha256 }] = structuredContent.downloads;
    assert.deepEqual([dirname(path), basename(path), bytes, sha256], [rig.chrome.downloads, name, 3, SHA256]);
    assert.equal(readFileSync(path, "utf8"), "a,b");
    assert.ok(text.includes(`Downloaded "${path}" (3 bytes, SHA-256 ${SHA256})`) && text.includes('"Export"'), text);
  }
  assert.doesNotMatch(await look(), /Downloaded/);
  assert.match(await steps({ action: "open", url: file("opened.csv") }), /Downloaded ".*opened\.csv"/);
});

test("dom_click names a download in the user's tab", async () => {
  const user = await userTab(rig, rig.web.page(`<a href="${file("mine.csv")}">Export</a>`, { title: "Mine" }));
  const tab = (await rig.client.ok("tabs_list")).tabs.find(({ title }) => title === "Mine").id;
  const ref = /Export.*ref=(\w+)/.exec((await rig.client.call("dom_snapshot", { tab })).text)[1];
  assert.match((await rig.client.call("dom_click", { tab, ref })).text, /Downloaded ".*mine\.csv"/);
  await closeTab(rig, user);
});

test("a long download is running and can be waited for, and a failed one says why", async () => {
  const rest = gate();
  const long = rig.web.serve((_url, _request, response) => {
    response.writeHead(200, { ...attached("long.csv"), "content-length": 4_000 }).write("a".repeat(2_000));
    rest.then(() => response.end("b".repeat(2_000)));
  });
  const view = await open(`<a href="${long}">Export</a><a href="/none.csv" download>Missing</a>`);
  assert.match(await click(view, "Export"), /download of "long\.csv" is running, at \d+ of 4000 bytes/);
  const waited = steps({ action: "wait_download" });
  rest.open();
  assert.match(await waited, /Downloaded ".*long\.csv" \(4000 bytes/);
  assert.match(await click(view, "Missing"), /download of .* failed: the server has no such file/);
});

test("the nested frames of the page before are not waited for", async () => {
  const inner = rig.web.page("Inner", { origin: "https://third.test" });
  await open(
    `<iframe src="${rig.web.page(`<iframe src="${inner}"></iframe>`, { origin: "https://other.test" })}"></iframe>`,
  );
  await open("Plain");
  await rig.chrome.inWorker(() => {
    const send = chrome.debugger.sendCommand;
    globalThis.asked = [];
    chrome.debugger.sendCommand = (to, ...rest) => (globalThis.asked.push(to.sessionId ?? "top"), send(to, ...rest));
  });
  await look();
  assert.deepEqual(await rig.chrome.inWorker(() => [...new Set(globalThis.asked)]), ["top"]);
});

test("browser_logs gives all from the first script on, and a reply counts new errors", async () => {
  const api = rig.web.serve({ status: 500 });
  const frame = rig.web.page("Frame<script>console.warn('From the frame')</script>", { origin: "https://other.test" });
  const view = await open(`<img src="/lost.png"><iframe src="${frame}"></iframe>
    <button onclick="fetch('${api}?api_key=k3y'); console.error('Saving failed')">Save</button><button>Rest</button>
    <script>for (const _ of "abc") console.log("%s state", "First", { count: [1, 2], access_token: "t0ken" })</script>
    <script>Promise.reject(new RangeError("Too far"))</script><script>null.total</script>`);
  assert.match(view, /The page logged 3 new errors: see browser_logs/);
  assert.match(await click(view, "Save"), /logged 2 new errors/);
  assert.doesNotMatch(await click(view, "Rest"), /logged/);
  const { text } = await rig.client.call("browser_logs");
  for (const line of [
    /Uncaught errors:\n(.*\n)?- "Uncaught TypeError: .*'total'.*" at https:\/\/site\.test\/p\d+:\d+:\d+/,
    /Uncaught \(in promise\) RangeError: Too far/,
    /status of 404.* at https:\/\/site\.test\/lost\.png/,
    /status of 500.* at .*api_key=\[masked\]/,
    /Console errors:\n- "Saving failed"/,
    /Warnings:\n- "From the frame" at https:\/\/other\.test/,
    /First state \{.*count.*1.*2.*access_token.*masked.* \(3 times\)/,
  ])
    assert.match(text, line);
  assert.doesNotMatch(text, /t0ken|k3y|favicon/);
  await open("Quiet");
  assert.match((await rig.client.call("browser_logs")).text, /Nothing was logged/);
});
