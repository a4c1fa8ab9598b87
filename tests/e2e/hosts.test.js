// Which hosts may be reached: from every tool, from open tabs and popups, and through service
// workers. Every forbidden target here is the test's own loopback server.

import assert from "node:assert/strict";
import { before, describe, test } from "node:test";
import { driver, idOf } from "./support/pages.js";
import { sharedRig } from "./support/rig.js";
import { shell } from "./support/shell.js";
import { closeTab, installWorker, userTab } from "./support/user.js";
import { gate, until } from "./support/wait.js";

const rig = sharedRig({
  env: { BROWSER_MCP_TOOLS: "all", BROWSER_MCP_ALLOW_EVAL: "1", BROWSER_MCP_DENY_HOSTS: "bank.test" },
});
const { open, click, look, fails, steps } = driver(rig);
const secret = (origin = "https://bank.test") => rig.web.page("Balance 4711", { origin, title: "Balance 4711" });
const local = () => secret(`http://127.0.0.1:${rig.web.httpPort}`);
const redirect = (location, origin) => rig.web.serve({ status: 302, headers: { location } }, origin);
const requests = (url) => rig.web.requests.filter((request) => request.url === url).length;
const idOfTab = (url) => rig.chrome.inWorker(async (url) => (await chrome.tabs.query({ url }))[0].id, url);
const textOf = (tab) => rig.chrome.evaluate(tab, () => document.body?.innerText).catch(() => "");
const shows = (tab, text) => until(async () => (await textOf(tab))?.includes(text), `the tab to show ${text}`);

/** The least arguments that a tool's schema takes. */
function leastArguments({ properties = {}, required = [] }) {
  const value = (schema) =>
    schema.enum?.[0] ??
    { string: "e1", integer: 1, number: 1, boolean: true, array: schema.items && [value(schema.items)] }[schema.type] ??
    leastArguments(schema);
  return Object.fromEntries(required.map((name) => [name, value(properties[name])]));
}

describe("hosts", () => {
  before(async () => {
    await installWorker(rig, "https://app.bank.test");
    await installWorker(rig, "https://passing.test");
  });

  test("no tool reaches a denied or a private address, or shows the user's tab on one", async () => {
    const { tools } = (await rig.client.request("tools/list")).result;
    for (const [make, refusal] of [
      [secret, /off limits/],
      [local, /not a public address/],
    ]) {
      const [url, shown] = [make(), make()];
      const user = await userTab(rig, shown);
      const tab = await idOfTab(shown);
      const refusers = [];
      for (const { name, inputSchema } of tools) {
        const { properties = {} } = inputSchema;
        // A site's tool takes no other site's address, and a search would wait for its site.
        if ("keyword" in properties || "query" in properties || /^(zhihu|xhs|site_login)/.test(name)) continue;
        for (const address of [url, redirect(url)]) {
          const aimed = { url: address, urls: [address], id: address, tab, tab_id: tab };
          const args = leastArguments(inputSchema);
          for (const key in aimed)
            if (key in properties && !(key === "urls" && "url" in properties)) args[key] = aimed[key];
          const { text, content } = await rig.client.call(name, args);
          assert.ok(!text.includes("4711") && content.every(({ type }) => type === "text"), `${name}: ${text}`);
          if (refusal.test(text)) refusers.push(name);
        }
      }
      assert.deepEqual([requests(url), requests(shown), await textOf(user)], [0, 1, "Balance 4711"]);
      for (const name of ["browser_read", "browser_snapshot", "tab_open", "read_active_tab", "browser_fetch", "open"])
        assert.ok(refusers.includes(name), name);
      await closeTab(rig, user);
    }
  });

  for (const [origin, denied] of [
    ["https://site.test", ["https://bank.test", "https://app.bank.test"]],
    ["https://passing.test", ["https://app.bank.test"]],
  ]) {
    test(`nothing on ${origin} sends a request there, even to a site with a service worker`, async () => {
      for (const url of [...denied.map((site) => secret(site)), local()]) {
        for (const way of [redirect(url, origin), rig.web.page(`<script>location = "${url}"</script>`, { origin })])
          assert.equal((await rig.client.fails("browser_read", { url: way })).kind, "url_refused", url);
        const parts = `<img src="${url}"><iframe src="${url}"></iframe><script>fetch("${url}")</script>`;
        await rig.client.ok("browser_read", { url: rig.web.page(`Hello ${parts}`, { origin }) });
        for (const control of [
          `<a href="${url}">Go</a>`,
          `<a href="${url}" target="_blank">Go</a>`,
          `<button onclick="window.open('${url}')">Go</button>`,
          `<button onclick="window.open('${redirect(url, origin)}', '', 'noopener,width=300')">Go</button>`,
        ]) {
          const error = await fails("click", { element_id: idOf(await open(control, { origin }), "Go") });
          assert.equal(error.kind, "url_refused", `${control}: ${error.message}`);
        }
        assert.equal(requests(url), 0, url);
      }
    });
  }

  test("a link to a denied site's worker is stopped while the user has the linking site open too", async () => {
    const [user, url] = [await userTab(rig, rig.web.page("Mine")), secret("https://app.bank.test")];
    const error = await fails("click", { element_id: idOf(await open(`<a href="${url}">Go</a>`), "Go") });
    assert.deepEqual([error.kind, requests(url)], ["url_refused", 0]);
    await closeTab(rig, user);
  });

  test("an open tab follows a changed list at once", async () => {
    // The variable would win over the file.
    const client = await rig.relay({ env: { BROWSER_MCP_ALLOW_HOSTS: undefined } });
    const { open, click, fails } = driver(rig, { client });
    const isRefused = async (url) => (await client.call("browser_read", { url })).isError;
    const [mail, inside] = [secret("https://mail.test"), secret(`http://localhost:${rig.web.httpPort}`)];
    assert.match((await client.fails("browser_read", { url: inside })).hint, /`browser-mcp allow localhost`/);
    const view = await open(`<a href="${inside}">Inside</a>`);
    await shell(rig, ["allow", "localhost"], { env: { BROWSER_MCP_ALLOW_HOSTS: undefined } });
    await until(async () => !(await isRefused(inside)));
    assert.match(await click(view, "Inside"), /Balance/);

    const other = await open(`<a href="${mail}">Mail</a>`);
    await shell(rig, ["deny", "mail.test"]);
    await until(() => isRefused(secret("https://mail.test")));
    assert.equal((await fails("click", { element_id: idOf(other, "Mail") })).kind, "url_refused");
    assert.equal(requests(mail), 0);
    await client.close();
  });

  test("no picture shows a denied frame, and a hidden one costs no picture", async () => {
    for (const [style, pictured] of [
      ["", false],
      ["display: none", true],
    ]) {
      const frame = rig.web.page(`<iframe style="${style}" src="${secret()}"></iframe>`, {
        origin: "https://other.test",
      });
      const url = rig.web.page(`Mine<iframe src="${frame}"></iframe>`);
      const user = await userTab(rig, url);
      for (const [name, args] of [
        ["tab_screenshot", { tab: await idOfTab(url) }],
        ["browser_snapshot", { user_tab: true }],
      ]) {
        const { content, text } = await rig.client.call(name, args);
        assert.deepEqual(
          [content[0].type === "image", /no picture.*off limits/i.test(text)],
          [pictured, !pictured],
          text,
        );
      }
      await closeTab(rig, user);
    }
  });

  test("the user browses as ever while an action runs on the same site", async () => {
    const [arrived, release] = [gate(), gate()];
    const slow = rig.web.serve(() => (arrived.open(), release), "https://passing.test");
    const user = await userTab(rig, rig.web.page("Mine", { origin: "https://passing.test" }));
    const clicked = click(
      await open(`<button onclick="fetch('${slow}')">Go</button>`, { origin: "https://passing.test" }),
      "Go",
    );
    await arrived;
    const [opened, typed] = [secret(), secret("https://app.bank.test")];
    await rig.chrome.attached(user, (send) =>
      send("Runtime.evaluate", { expression: `void window.open("${opened}")`, userGesture: true }),
    );
    const popup = await until(async () => (await rig.chrome.pages()).find(({ url }) => url === opened));
    await shows(popup, "Balance");
    const own = await userTab(rig, typed);
    await shows(own, "Balance");
    await rig.chrome.evaluate(user, (url) => void (location = url), typed);
    await shows(user, "Balance");
    release.open("ok");
    assert.doesNotMatch(await clicked, /new tab/);
    for (const tab of [popup, own, user]) await closeTab(rig, tab);
  });

  test("a cancelled action leaves the user's tab to the user", async () => {
    const client = await rig.relay();
    const arrived = gate();
    const url = rig.web.page(`<a href="${rig.web.serve(() => void arrived.open())}">Slow</a>`);
    const user = await userTab(rig, url);
    await client.ok("browser_snapshot", { user_tab: true });
    const tab = await idOfTab(url);
    const ref = /Slow.*ref=(\w+)/.exec((await client.call("dom_snapshot", { tab })).text)[1];
    const clicking = client.begin("dom_click", { tab, ref });
    await arrived;
    clicking.cancel();
    await rig.chrome.attached(user, (send) => send("Page.stopLoading"));
    await client.ok("browser_tabs");
    const next = rig.web.page("Next");
    await rig.chrome.attached(user, (send) =>
      send("Runtime.evaluate", { expression: `void window.open("${next}")`, userGesture: true }),
    );
    await rig.chrome.attached(user, (send) => send("Page.navigate", { url: local() }));
    await shows(user, "Balance");
    await client.close();
    const isAttached = async () =>
      (await chrome.debugger.getTargets()).some((it) => it.title.includes("4711") && it.attached);
    await until(async () => !(await rig.chrome.inWorker(isAttached)));
    assert.ok((await rig.chrome.pages()).some((page) => page.url === next));
  });

  test("a link to a new tab sends the referrer that a person's click would", async () => {
    for (const [attributes, headers, expected] of [
      ["", {}, "https://site.test/"],
      ['rel="noreferrer"', {}, undefined],
      ["", { "referrer-policy": "same-origin" }, undefined],
      ['referrerpolicy="origin"', { "referrer-policy": "no-referrer" }, "https://site.test/"],
    ]) {
      const url = rig.web.page("Arrived", { origin: "https://other.test" });
      await click(await open(`<a href="${url}" target="_blank" ${attributes}>Go</a>`, { headers }), "Go");
      assert.equal(rig.web.requests.find((request) => request.url === url).headers.referer, expected, attributes);
      await steps({ action: "close_tab" });
    }
  });

  test("the picture before a dialog is never another page's", async () => {
    await open("First site");
    const url = rig.web.page("<script>alert('Hi')</script>", { origin: "https://other.test" });
    const { content, text } = await rig.client.call("browser_snapshot", { url });
    assert.deepEqual([/dialog is open/.test(text), content.map(({ type }) => type)], [true, ["text"]]);
    await look({ url: rig.web.page("Away") });
  });
});
