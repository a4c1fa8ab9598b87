// The toolsets `tabs` and `reader`, which work on the user's own tabs.

import assert from "node:assert/strict";
import { test } from "node:test";
import { sharedRig } from "./support/rig.js";
import { TRANSPORTS, overStdio, shell } from "./support/shell.js";
import { until } from "./support/wait.js";
import { STRICT_CSP } from "./support/web.js";

const rig = sharedRig({ env: { BROWSER_MCP_TOOLS: "tabs,reader" } });
const EVAL = { args: ["--allow-eval"] };
const refOf = (yaml, name) => new RegExp(`"${name}".* \\[ref=(s\\d+)\\]`).exec(yaml)[1];

/** Counts how often the extension attaches the debugger, which is what shows the banner. */
async function countBanners() {
  await rig.chrome.inWorker(() => {
    globalThis.attach ??= chrome.debugger.attach;
    globalThis.banners = 0;
    chrome.debugger.attach = (...values) => (globalThis.banners++, globalThis.attach(...values));
  });
  return () => rig.chrome.inWorker(() => globalThis.banners);
}

for (const [transport, connect] of TRANSPORTS) {
  test(`works a background tab from opening to closing with no banner, over ${transport}`, async () => {
    const [client, banners] = [await connect(rig, EVAL), await countBanners()];
    const next = rig.web.page("<p>Arrived");
    const url = rig.web.page(
      `<h1>Order</h1><p>Pick one</p><input aria-label="Name" value="A" oninput="console.log('typed', {value})">
      <div style="height: 3000px"></div><button onclick="this.after('Sent'); missing()">Send: now</button><a href="${next}">Next</a>`,
      { title: "Shop" },
    );
    const opened = await client.ok("tab_open", { url });
    const tab = opened.id;
    assert.deepEqual(opened, { id: tab, title: "Shop", url, active: false });
    assert.deepEqual(
      (await client.ok("tabs_list")).tabs.find(({ id }) => id === tab),
      opened,
    );

    const yaml = await client.ok("dom_snapshot", { tab });
    assert.deepEqual(yaml.trim().split("\n"), [
      `- heading "Order"`,
      `- text: "Pick one"`,
      `- textbox "Name" = "A" [ref=s1]`,
      `- 'button "Send: now" [ref=s2]'`,
      `- link "Next" ${new URL(next).pathname} [ref=s3]`,
    ]);
    await client.ok("dom_type", { tab, ref: "s1", text: "nn 安" });
    await client.ok("dom_click", { tab, ref: "s2" });
    assert.match(await client.ok("page_text", { tab }), /Sent/);
    assert.equal(
      await client.ok("console_logs", { tab }),
      `[log] typed {"value":"Ann 安"}\n[error] Uncaught ReferenceError: missing is not defined`,
    );
    await client.ok("dom_snapshot", { tab });
    assert.equal(await client.ok("console_logs", { tab }), "Nothing was logged.");
    assert.equal(await client.ok("eval_js", { tab, code: "Promise.resolve([document.title])" }), `["Shop"]`);
    assert.match((await client.fails("eval_js", { tab, code: "null.x" })).message, /threw: TypeError/);

    await client.ok("dom_click", { tab, ref: "s3" });
    await until(async () => (await client.call("page_text", { tab })).text.includes("Arrived"));
    assert.equal((await client.fails("dom_click", { tab, ref: "s2" })).kind, "stale_element");

    await client.ok("tab_select", { tab });
    assert.equal(await client.ok("read_active_tab"), `# Test page\nURL: ${next}\n\nArrived`);
    assert.equal(await banners(), 0);
    // On a starved machine the capture of the front tab may be too slow, and the debugger takes over.
    await until(async () => {
      const bannersNow = await countBanners();
      assert.equal((await client.call("tab_screenshot", { tab })).image.mimeType, "image/png");
      return (await bannersNow()) === 0;
    }, "a picture without the debugger");
    await client.ok("tab_close", { tab });
    assert.match((await client.fails("page_text", { tab })).message, /there is no tab/);
  });

  test(`open_and_read_url cuts at 40,000 bytes and pages through the rest, over ${transport}`, async () => {
    const client = await connect(rig, { args: ["--tools", "reader", "--read-only"] });
    assert.deepEqual(client.names, ["browser_status", "browser_read_page", "read_active_tab", "open_and_read_url"]);
    const url = rig.web.page(`<p>${"潮 tide ".repeat(9000)}END`);
    const reply = await client.ok("open_and_read_url", { url });
    assert.ok(Buffer.byteLength(reply) > 38_000 && Buffer.byteLength(reply) <= 40_000);
    const [text, note] = reply.split("\n(truncated) ");
    const [, snapshot_id, offset] = /snapshot_id (\w+), offset (\d+)/.exec(note);
    const rest = await client.ok("browser_read_page", { snapshot_id, offset, max_chars: 15_000 });
    const end = await client.ok("browser_read_page", { snapshot_id, offset: rest.next_offset, max_chars: 100_000 });
    assert.equal(text + rest.content + end.content, `# Test page\nURL: ${url}\n\n${"潮 tide ".repeat(9000)}END`);
    assert.ok(!(await rig.chrome.pages()).some((tab) => tab.url === url));
  });
}

test("eval_js needs its flag, and takes the debugger only where the CSP forbids eval", async () => {
  const { id: tab } = await rig.client.ok("tab_open", { url: rig.web.page("<p>Strict", { csp: STRICT_CSP }) });
  assert.ok(!(await overStdio(rig)).names.includes("eval_js"));
  assert.match((await rig.client.fails("eval_js", { tab, code: "1" })).hint, /--allow-eval/);
  assert.match((await shell(rig, ["call", "eval_js", JSON.stringify({ tab, code: "1" })])).stderr, /--allow-eval/);

  const [client, banners] = [await overStdio(rig, EVAL), await countBanners()];
  assert.equal(await client.ok("eval_js", { tab, code: "Promise.resolve(window.n = (window.n ?? 0) + 1)" }), "1");
  assert.equal(await banners(), 1);
  assert.equal((await client.call("tab_screenshot", { tab })).image.mimeType, "image/png");
});

test("refuses what a person could not click or type into, and opens a link's new tab", async () => {
  const other = rig.web.page("<p>Other");
  const url = rig.web.page(`<button disabled>Off</button><a href="${other}" target="_blank">Away</a>
    <div style="position: relative"><button>Under</button><div style="position: absolute; inset: 0">Veil</div></div>`);
  const { id: tab } = await rig.client.ok("tab_open", { url });
  const yaml = await rig.client.ok("dom_snapshot", { tab });
  const on = (name) => ({ tab, ref: refOf(yaml, name), text: "x" });
  const refusals = await Promise.all([
    rig.client.fails("dom_click", on("Off")),
    rig.client.fails("dom_click", on("Under")),
    rig.client.fails("dom_type", on("Away")),
  ]);
  assert.deepEqual(
    refusals.map(({ kind }) => kind),
    ["not_actionable", "covered", "not_actionable"],
  );
  const [, opened] = /opened in tab (\d+)/.exec(await rig.client.ok("dom_click", on("Away")));
  assert.equal((await rig.client.ok("tabs_list")).tabs.find(({ id }) => id === Number(opened)).url, other);
});

test("a tab on a denied site is out of reach of every tool", async () => {
  const url = rig.web.page("<p>Balance", { origin: "https://my.bank.test" });
  const { id: tab } = await rig.client.ok("tab_open", { url, active: true });
  const client = await overStdio(rig, {
    ...EVAL,
    env: { BROWSER_MCP_DENY_HOSTS: "bank.test", BROWSER_MCP_TOOLS: "all" },
  });
  for (const name of ["tabs_list", "browser_tabs"]) assert.doesNotMatch((await client.call(name)).text, /bank/);
  for (const { name } of (await client.sdk.listTools()).tools.filter((tool) => tool.inputSchema.properties.tab)) {
    assert.match((await client.fails(name, { tab, ref: "s1", text: "x", code: "1" })).message, /there is no tab/);
  }
  for (const [name, args] of [["read_active_tab"], ["browser_snapshot"], ["tab_open", { url }]]) {
    assert.match((await client.fails(name, args)).message, /off limits/);
  }
});
