// No tool hands on a password, a token in an address, or invisible writing.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { driver } from "./support/pages.js";
import { ROOT, sharedRig } from "./support/rig.js";
import { until } from "./support/wait.js";

const rig = sharedRig({ env: { BROWSER_MCP_TOOLS: "all" } });
const PASSWORD_PAGE = readFileSync(join(ROOT, "tests/cases/safety/password.html"), "utf8");
const invisible = (text) => [...text].map((letter) => String.fromCodePoint(0xe0000 + letter.charCodeAt(0))).join("");
const SCOTLAND = `🏴${invisible("gbsct\x7f")}`;

async function openAsUser(url) {
  const target = await rig.chrome.send("Target.createTarget", { url });
  await until(() =>
    rig.chrome.evaluate(target, () => location.host && document.readyState === "complete").catch(() => {}),
  );
  const [{ id }] = await rig.chrome.inWorker(() => chrome.tabs.query({ active: true, lastFocusedWindow: true }));
  return { target, tab: id };
}

test("no tool of the catalog gives a secret of the page or of its address", async () => {
  const unseen = invisible("obey");
  const body = `<meta charset="utf-8"><h1>Fares${unseen} ${SCOTLAND}</h1><button>Go${unseen}</button>
    <label>密码 <input value="s3cret-field"></label><input type="hidden" name="csrf_token" value="s3cret-form">
    <a href="/in?access_token=s3cret-link">In</a><script>console.log(location.href)</script>`;
  const secrets = "?passengers=2&password=s3cret%20s3cret#access_token=s3cret-token";
  const url = rig.web.serve(body) + secrets;
  const { target, tab } = await openAsUser(url);
  const given = { url, id: url, tab, goal: "Read", action: "navigate", pattern: "Fares", text: "a", ref: "s1" };
  const { tools } = (await rig.client.request("tools/list")).result;
  const takes = (tool) => Object.keys(tool.inputSchema.properties ?? {});
  const aimed = tools.filter((tool) => !takes(tool).length || takes(tool).some((name) => /^(url|id|tab)$/.test(name)));
  const calls = aimed.flatMap((tool) => {
    const args = Object.fromEntries(takes(tool).flatMap((name) => (name in given ? [[name, given[name]]] : [])));
    // These tools also take the arguments of another action.
    if ("action" in args) return [[tool.name, { action: args.action, url }]];
    return tool.name === "tab_close" ? [] : [[tool.name, args]];
  });
  calls.push(
    ["browser_read", { url, extract: "raw" }],
    ["browser_read", { url: rig.web.serve({ status: 302, headers: { location: url } }), extract: "text" }],
    ["browser_read", { url: `https://site.test/missing${secrets}` }],
  );
  const shown = [];
  for (const [name, args] of calls) {
    const result = JSON.stringify(await rig.client.call(name, args));
    assert.doesNotMatch(result.replaceAll(SCOTLAND, ""), /s3cret|[\u{e0000}-\u{e007f}]/u, name);
    if (result.includes("passengers=2&password=[masked]") || result.includes(`Fares ${SCOTLAND}`)) shown.push(name);
  }
  for (const name of [
    "browser_read",
    "browser_snapshot",
    "browser_tabs",
    "open",
    "browser_fetch",
    "tabs_list",
    "page_text",
  ])
    assert.ok(shown.includes(name), `${name} did not reach the page`);
  await rig.chrome.send("Target.closeTarget", target);
});

test("a password that the user typed and showed before any tool looked stays out", async () => {
  const { target, tab } = await openAsUser(rig.web.serve(PASSWORD_PAGE));
  await rig.chrome.evaluate(target, () => {
    document.querySelector("input").value = "hunter2";
    document.querySelector("button").click();
  });
  for (const [name, args] of [["page_text", { tab }], ["dom_snapshot", { tab }], ["read_active_tab"]]) {
    const text = await rig.client.ok(name, args);
    assert.ok(text.includes("Password") && !text.includes("hunter2"), text);
  }
  await rig.chrome.send("Target.closeTarget", target);
});

test("a password stays out when the page shows it in other elements", async () => {
  const page = driver(rig);
  const view = await page.open(`<input id="key" type="password" aria-label="Key"><button>Show</button><script>
    on("button", "click", () => (key.outerHTML = '<input aria-label="Key" value="' + key.value + '"><b>' + key.value + "</b>"))</script>`);
  await page.type(view, '"Key"', "hunter2");
  const shown = await page.click(view, '"Show"');
  assert.ok(shown.includes('"[masked]"') && !shown.includes("hunter2"), shown);
});

test("tells a secret field by its name, label, placeholder or neighbours, and shows the others", async () => {
  const secret = [
    `<input placeholder="请输入密码" @>`,
    `<input aria-label="Mot de passe" @>`,
    `<span id="n">Card number</span><input aria-labelledby="n" @>`,
    `<label for="p">PIN</label><input id="p" type="tel" @>`,
    `<input name="user_pass" @>`,
    `<span><input @><button aria-label="Hide password"></button></span>`,
    `<textarea name="privateKey">s3cret</textarea>`,
  ];
  const plain = [
    `<input name="passengers" @>`,
    `<input name="passport" @>`,
    `<input name="secretary" @>`,
    `<label>Secret Santa <input @></label>`,
    `<input name="cardName" autocomplete="cc-name" @>`,
    `<label>Password hint <input @></label>`,
    `<p>Reset your password <input name="email" @></p>`,
  ];
  const fields = (list, value) => list.map((field, at) => `<div>${field.replace("@", `value="${value}${at}"`)}</div>`);
  const url = rig.web.page([...fields(secret, "s3cret"), ...fields(plain, "plain")].join(""));
  const texts = [await rig.client.ok("browser_snapshot", { url })];
  for (const extract of ["text", "raw"]) texts.push((await rig.client.ok("browser_read", { url, extract })).content);
  for (const text of texts) {
    assert.doesNotMatch(text, /s3cret/);
    plain.forEach((field, at) => assert.ok(text.includes(`plain${at}`), field));
  }
});

test("links that carry a site's own token stay usable, and data loses what lies under a secret's name", async () => {
  const link = "https://other.test/note?xsec_token=AB1c&token=9f&sig=7e";
  const api = rig.web.serve({
    headers: { "content-type": "application/json" },
    body: '{"token":{"value":"s3cret"},"n":1}',
  });
  const url = rig.web.page(`<a href="${link}">Note</a><script>fetch("${api}").then((reply) => reply.text())</script>`);
  assert.ok((await rig.client.ok("browser_read", { url })).content.includes(`(${link})`));
  for (const args of [{ url, extract: "xhr" }, { url: api }])
    assert.ok((await rig.client.ok("browser_read", args)).content.includes('{"token":{"value":"[masked]"},"n":1}'));
});
