// Whose tabs are touched, and what happens when one is lost.

import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { driver, idOf, resultOf } from "../support/pages.js";
import { bareRig, connected, sharedRig } from "../support/rig.js";
import { gate, until } from "../support/wait.js";

const rig = sharedRig();
const FORM = `<input aria-label="Name"><button id="b">Go</button><script>on("#b", "click", () => report("hit"))</script>`;
const tabCount = async () => (await rig.chrome.targets("page")).length;

/** A relay of the test's own, whose exit must leave only the user's first tab. */
async function newDriver(t, env) {
  const client = await rig.relay({ env });
  t.after(async () => {
    await client.close();
    await until(async () => (await tabCount()) === 1, "the relay's tabs and our window to close");
  });
  return { client, ...driver(rig, { client }) };
}

test("an action needs a page first", async (t) => {
  assert.equal((await (await newDriver(t)).fails("press", { key: "Enter" })).kind, "no_page");
});

test("each relay has its own tab, and a dirty form does not keep it open", async (t) => {
  const [one, two] = [await newDriver(t), driver(rig, { client: await rig.relay() })];
  const view = await one.open(`${FORM}<script>onbeforeunload = (event) => event.preventDefault()</script>`);
  await two.open("Other");
  assert.equal(resultOf(await one.click(view, "Go")), "hit");
  const { tabs } = await one.client.ok("browser_tabs");
  assert.deepEqual(
    tabs.map(({ current, active }) => [current, active]),
    [[true, false]],
  );
  assert.equal(
    (await two.fails("steps", { steps: [{ action: "switch_tab", tab_id: tabs[0].tab_id }] })).kind,
    "invalid_argument",
  );
  await two.steps({ action: "close_tab" });
});

test("the user's tab is used only when asked for, and is never sent away or closed", async (t) => {
  const { client, serve, open, look, click, fails, steps } = await newDriver(t);
  const url = serve(FORM);
  const id = await rig.chrome.inWorker(async (url) => (await chrome.tabs.create({ url })).id, url);
  const userTab = () => rig.chrome.inWorker((id) => chrome.tabs.get(id), id);
  await until(async () => (await userTab()).status === "complete");
  const view = await look();
  assert.match(view, /user's own tab/);
  assert.equal(resultOf(await click(view, "Go")), "hit");
  assert.match((await fails("steps", { steps: [{ action: "close_tab" }] })).message, /stays open/);
  await open("Elsewhere");
  assert.equal(resultOf(await steps({ action: "switch_tab", tab_id: id })), "hit");
  await client.close();
  await until(() =>
    rig.chrome.inWorker(
      async () => !(await chrome.debugger.getTargets()).some(({ tabId, attached }) => tabId && attached),
    ),
  );
  const { url: shown, active, mutedInfo } = await userTab();
  assert.deepEqual([shown, active, mutedInfo.muted], [url, true, false]);
  await rig.chrome.inWorker((id) => chrome.tabs.remove(id), id);
});

test("a closed or discarded tab is reported, and a snapshot opens its page again", async (t) => {
  const { client, open, look, fails } = await newDriver(t);
  await open(FORM);
  for (const lose of [(id) => chrome.tabs.remove(id), (id) => chrome.tabs.discard(id)]) {
    await rig.chrome.inWorker(lose, (await client.ok("browser_tabs")).tabs[0].tab_id);
    assert.match(await look(), /(opened|loaded) again[^]*button "Go"/);
  }
  await rig.chrome.inWorker((id) => chrome.tabs.remove(id), (await client.ok("browser_tabs")).tabs[0].tab_id);
  assert.equal((await fails("press", { key: "Enter" })).kind, "tab_closed");
});

test("a stopped worker loses neither the tab, its text nor its ids, and repeats no click", async (t) => {
  const { open, type, click, look, fails } = await newDriver(t);
  const [arrived, release] = [gate(), gate()];
  const order = rig.web.serve(() => (arrived.open(), release));
  const view = await open(`${FORM}<button onclick="fetch('${order}')">Order</button>`);
  await type(view, "Name", "Ada");
  const lost = fails("click", { element_id: idOf(view, "Order") });
  await arrived;
  await rig.chrome.stopWorker();
  assert.match((await lost).message, /outcome is unknown/);
  release.open("ok");
  assert.match(await look(), new RegExp(`\\[${idOf(view, "Name")}\\] textbox "Name" = "Ada"`));
  assert.equal(resultOf(await click(view, "Go")), "hit");
  assert.equal(rig.web.requests.filter(({ url }) => url === order).length, 1);
});

test("an idle tab is released", async (t) => {
  const { open, fails } = await newDriver(t, { BROWSER_MCP_TAB_IDLE_SECONDS: "1" });
  await open(FORM);
  await until(async () => (await tabCount()) === 1);
  assert.match((await fails("press", { key: "Enter" })).message, /idle/);
});

test("pixel clicks hit at device scale 2 and zoom 125%, on a picture of at most 2,000 pixels", async (t) => {
  const own = await bareRig(t, { env: { BROWSER_MCP_STRUCTURED: "1" } });
  await own.start({ flags: ["--force-device-scale-factor=2", "--screen-info={3456x2234 devicePixelRatio=2}"] });
  const { open, call, fails } = driver(own);
  await open(
    `<button style="position:absolute;left:700px;top:400px;width:8px;height:8px;padding:0" onclick="report(++window.hits)"></button><script>hits = 0</script>`,
  );
  await own.chrome.inWorker(
    (id) => chrome.tabs.setZoom(id, 1.25),
    (await own.client.ok("browser_tabs")).tabs[0].tab_id,
  );
  const { viewport } = await until(async () =>
    ((state) => state.viewport.device_scale_factor === 2.5 && state)(await own.client.ok("browser_snapshot")),
  );
  assert.ok(viewport.screenshot_width <= 2000 && viewport.width * 2.5 > 2000);
  const scale = viewport.screenshot_width / viewport.width;
  assert.equal(resultOf(await call("click", { x: 704 * scale, y: 404 * scale })), "1");
  assert.equal(resultOf(await call("click", { x: 704, y: 404, coordinate_space: "viewport" })), "2");
  assert.match((await fails("click", { x: 2001, y: 1 })).message, /outside/);
});

test("typing recovers when a password manager's frame throws the debugger out", async (t) => {
  const own = await bareRig(t);
  own.client = await own.relay();
  const other = join(own.dir, "manager");
  mkdirSync(other);
  const matches = ["https://*/*"];
  const manifest = {
    manifest_version: 3,
    name: "manager",
    version: "1",
    content_scripts: [{ matches, js: ["add.js"], run_at: "document_start" }],
    web_accessible_resources: [{ matches, resources: ["menu.html"] }],
  };
  writeFileSync(join(other, "manifest.json"), JSON.stringify(manifest));
  writeFileSync(join(other, "menu.html"), "Saved passwords");
  writeFileSync(
    join(other, "add.js"),
    `addEventListener("focusin", ({ target }) => target.localName === "input" && (document.body.appendChild(document.createElement("iframe")).src = chrome.runtime.getURL("menu.html")))`,
  );
  own.chrome = own.openChrome({ extensions: [own.extensionDir, other] });
  await connected(own.client);
  const { open, type, click } = driver(own);
  const view = await open(FORM);
  assert.match(await type(view, "Name", "Ada"), /"Name" = "Ada"/);
  assert.equal(resultOf(await click(view, "Go")), "hit");
});

test("a popup is a page however it gets its content, and may close itself after a redirect", async (t) => {
  const { open, serve, click, steps } = await newDriver(t);
  const markup = "'<button onclick=textContent=7>Go</button>'";
  for (const start of [
    `window.open("").document.write(${markup})`,
    `window.open(URL.createObjectURL(new Blob([${markup}], { type: "text/html" })))`,
  ]) {
    const popup = await click(
      await open(`<button id="b">Open</button><script>on("#b", "click", () => ${start})</script>`),
      "Open",
    );
    assert.match(await click(popup, "Go"), /button "7"/);
    await steps({ action: "close_tab" });
  }
  const callback = serve(`<script>opener.postMessage("ok"); close()</script>`);
  const consent = serve(`<a href="${callback}">Allow</a>`, { origin: "https://other.test" });
  const profile = rig.web.serve("Ada");
  const view = await open(`<button onclick="window.open('${consent}')">Sign in</button>
    <script>onmessage = () => fetch("${profile}").then((reply) => reply.text()).then(report)</script>`);
  assert.equal(resultOf(await click(await click(view, "Sign in"), "Allow")), "Ada");
});
