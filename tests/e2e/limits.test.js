// What the user can keep tools from doing: the choice of toolsets, --read-only and denied sites.

import assert from "node:assert/strict";
import { test } from "node:test";
import { connected, sharedRig } from "./support/rig.js";
import { overStdio, shell } from "./support/shell.js";
import { until } from "./support/wait.js";

const rig = sharedRig();
const reached = (host) => rig.web.requests.some(({ url }) => new URL(url).hostname.endsWith(host));

test("--tools wins over the variable, and a tool that is not offered cannot be called", async () => {
  const client = await overStdio(rig, { args: ["--tools", "Reddit"], env: { BROWSER_MCP_TOOLS: "core" } });
  assert.ok(client.names.includes("reddit_search") && !client.names.includes("x_search"));
  for (const name of ["browser_read", "load_page"]) {
    assert.match((await client.call(name, { url: "https://site.test/" })).text, /^Unknown tool/);
  }
  const usual = (await overStdio(rig)).names;
  assert.ok(["search", "tabs_list", "browser_fetch", "read_active_tab"].every((name) => !usual.includes(name)));
  assert.match((await shell(rig, ["--tools", "taps"])).stderr, /expected a comma-separated list from: all/);
});

test("--read-only removes every tool that acts or writes, and refuses it when called", async () => {
  const listed = async (...flags) =>
    JSON.parse((await shell(rig, ["tools", "--json", "--tools", "all", "--allow-eval", ...flags])).stdout);
  const all = await listed();
  assert.deepEqual(
    await listed("--read-only"),
    all.filter((tool) => tool.annotations.readOnlyHint),
  );
  const client = await overStdio(rig, { args: ["--tools", "all", "--read-only"] });
  for (const { name } of all.filter((tool) => !tool.annotations.readOnlyHint)) {
    assert.match((await client.fails(name)).message, /read-only/);
  }
  const fetched = await shell(rig, ["--read-only", "call", "browser_fetch", `{"url": "https://site.test/"}`]);
  assert.match(fetched.stderr, /read-only/);
  // `call` hands this one to the extension unchecked.
  assert.match((await shell(rig, ["--read-only", "call", "tab_close", `{"tab": 1}`])).stderr, /read-only/);
});

test("a denied site is never requested: directly, by a redirect or as a frame", async () => {
  const env = { BROWSER_MCP_DENY_HOSTS: "https://www.Bank.test/login", BROWSER_MCP_TOOLS: "all" };
  const client = await overStdio(rig, { env });
  const redirect = rig.web.serve({ status: 302, headers: { location: "https://my.bank.test/" } });
  for (const url of ["https://bank.test/", "http://MY.bank.test./a", redirect]) {
    for (const name of ["browser_read", "open_and_read_url", "browser_fetch", "open"]) {
      assert.match((await client.fails(name, { url, id: url })).message, /bank.test off limits/);
    }
  }
  await client.ok("browser_read", { url: rig.web.page(`<p>Outer<iframe src="https://bank.test/"></iframe>`) });
  assert.ok(!reached("bank.test"));
  await client.ok("browser_read", { url: rig.web.page("<p>Another site", { origin: "https://riverbank.test" }) });
});

test("the popup's list binds every relay, and outlasts the worker", async () => {
  const url = (await rig.chrome.worker()).url.replace("worker.js", "popup/popup.html");
  const popup = await rig.chrome.send("Target.createTarget", { url });
  const inPopup = (...args) => rig.chrome.evaluate(popup, ...args);
  await until(() => inPopup(() => document.getElementById("profile")?.textContent));
  const save = async (list) => {
    await inPopup((value) => {
      Object.assign(document.getElementById("denied"), { value }).dispatchEvent(new Event("input"));
      document.getElementById("deny").click();
    }, list);
    return until(() => inPopup(() => document.getElementById("denial").value.replace("Not saved yet.", "")));
  };
  const page = { url: rig.web.page("<p>Mail", { origin: "https://mail.test" }) };
  assert.equal(await save("mail.test\nother.test"), "Saved.");
  assert.equal(await save("a*b"), "Not saved: a*b is not a host name.");
  assert.match((await rig.client.fails("browser_read", page)).message, /off limits/);

  await rig.chrome.stopWorker();
  const later = await rig.relay();
  await connected(later);
  assert.match((await later.fails("browser_read", page)).message, /off limits/);
  assert.ok(!reached("mail.test"));
  assert.equal(await save(""), "Saved.");
  await later.ok("browser_read", page);
});
