import assert from "node:assert/strict";
import { test } from "node:test";
import { openPopup } from "./support/popup.js";
import { connected, sharedRig } from "./support/rig.js";
import { until } from "./support/wait.js";

const rig = sharedRig({ env: { BROWSER_MCP_TOOLS: "core,tabs" } });
const LOGIN = `<form onsubmit="event.preventDefault(); this.outerHTML = '<p>Welcome   BACK'"><input name="user"><input type="password"><button>Sign in</button></form>`;
const message = "Please <b>log in</b>";

const targetAt = async (end) =>
  (await rig.chrome.send("Target.getTargets")).targetInfos.find(({ url }) => url.endsWith(end));
const frontTabs = () =>
  rig.chrome.inWorker(async () => (await chrome.tabs.query({ active: true })).map(({ url }) => url));
const press = (label) =>
  [...document.querySelectorAll("button")].find((button) => button.textContent === label).click();

/** Starts to ask, and resolves once the user can see the request. */
async function ask(args) {
  const call = rig.client.begin("browser_ask_user", { message, ...args });
  const card = await until(() => targetAt("popup/ask.html"));
  const shown = await until(() => rig.chrome.evaluate(card, () => document.querySelector("section")?.innerText));
  const answer = async (label) => {
    await rig.chrome.evaluate(card, press, label).catch(() => {});
    await until(async () => !(await targetAt("popup/ask.html")));
  };
  return { call, shown, answer, text: async () => (await call).result.content.at(-1).text };
}

test("a login wall names the tool, whose tab no tool sees until the user presses Done", async () => {
  const url = rig.web.page(LOGIN);
  const walled = rig.web.serve({ status: 302, headers: { location: url } });
  assert.match((await rig.client.fails("browser_read", { url: walled })).hint, /browser_ask_user/);

  const { call, shown, answer } = await ask({ url });
  assert.match(shown, /^test-client asks for your turn on site\.test\s+Please <b>log in<\/b>/);
  assert.ok((await frontTabs()).includes(url));
  const tab = await rig.chrome.inWorker(async (url) => (await chrome.tabs.query({ url }))[0].id, url);
  const isDebugged = (tabId) =>
    chrome.debugger.sendCommand({ tabId }, "Page.enable").then(
      () => true,
      () => false,
    );
  assert.equal(await rig.chrome.inWorker(isDebugged, tab), false);

  call.cancel();
  await rig.chrome.stopWorker();
  await connected(rig.client);
  assert.equal((await rig.client.fails("browser_snapshot")).kind, "user_has_tab");
  const other = await rig.relay();
  assert.ok(!(await other.ok("tabs_list")).tabs.some(({ id }) => id === tab));
  await other.fails("browser_steps", { steps: [{ action: "switch_tab", tab_id: tab }] });

  await rig.chrome.evaluate(await targetAt(url), press, "Sign in");
  await answer("Done");
  await until(async () => !(await frontTabs()).includes(url));
  assert.match(await rig.client.ok("browser_ask_user", { message, url }), /^The user pressed Done\.[^]*Welcome BACK/);
  assert.equal(rig.web.requests.filter((request) => request.url === url).length, 2);
});

test("ends when the text appears, and does not ask if it is there already", async () => {
  const url = rig.web.page(LOGIN);
  const { text } = await ask({ url, until_text: "welcome back" });
  await rig.chrome.evaluate(await targetAt(url), press, "Sign in");
  assert.match(await text(), /^"welcome back" has appeared\.[^]*Welcome BACK/);
  await until(async () => !(await targetAt("popup/ask.html")));
  assert.match(await rig.client.ok("browser_ask_user", { message, until_text: "Welcome" }), /^The user was not asked/);
});

test("the user can cancel in the toolbar popup or close the tab, and a page can do neither", async () => {
  const url = rig.web.page(LOGIN);
  const first = await ask({ url });
  await rig.chrome.inWorker(async (url) => {
    const [{ id: tab }] = await chrome.tabs.query({ url });
    const func = (tab) => chrome.runtime.sendMessage({ requests: true, answer: { tab, done: true } }).catch(() => {});
    await chrome.scripting.executeScript({ target: { tabId: tab }, func, args: [tab] });
  }, url);
  const popup = await openPopup(rig);
  await until(() => popup.run(() => Boolean(document.querySelector("section"))));
  await popup.run(press, "Cancel");
  assert.match(await first.text(), /^The user pressed Cancel/);
  await until(async () => !(await targetAt("popup/ask.html")));

  const second = await ask({});
  await rig.chrome.send("Target.closeTarget", await targetAt(url));
  assert.match(await second.text(), /the user closed the tab\nkind: tab_closed/);
});

test("replies within a client's minute, and a repeated call goes on waiting in the user's own tab", async () => {
  const url = rig.web.page(LOGIN);
  const tab_id = await rig.chrome.inWorker(async (url) => (await chrome.tabs.create({ url, active: false })).id, url);
  await until(() => rig.chrome.inWorker(async (id) => (await chrome.tabs.get(id)).status === "complete", tab_id));
  const began = Date.now();
  const { text, answer } = await ask({ tab_id });
  assert.match(await text(), /still waiting/);
  assert.ok(Date.now() - began < 60_000);
  assert.ok((await frontTabs()).includes(url));
  const again = rig.client.ok("browser_ask_user", { message, tab_id });
  await answer("Done");
  assert.match(await again, /^The user pressed Done\.[^]*button "Sign in"/);
  assert.equal(rig.web.requests.filter((request) => request.url === url).length, 1);
});
