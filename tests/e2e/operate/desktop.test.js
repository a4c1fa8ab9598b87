// On a real screen with a window manager: the user is not disturbed.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { driver, idOf, resultOf } from "../support/pages.js";
import { Rig } from "../support/rig.js";
import { until } from "../support/wait.js";

const rig = new Rig();
const { open, serve, click, type, call, fails, look, steps } = driver(rig);
const FORM = `<input aria-label="Name"><button id="b">Go</button><div style="height:3000px"></div><script>let n = 0; on("#b", "click", () => report(++n))</script>`;
let env, editor, userWindow;
/** Each change of the focused window, as the window manager announces it. */
let focusChanges = "";

function xdotool(...args) {
  try {
    return execFileSync("xdotool", args, { env, encoding: "utf8", stdio: ["ignore", "pipe", "ignore"] }).trim();
  } catch {
    return "";
  }
}
const windowNamed = (name) => until(() => xdotool("search", "--onlyvisible", "--name", name).split("\n")[0], name);
const focus = (window) => until(() => (xdotool("windowactivate", window), xdotool("getactivewindow") === window));
const activeTabs = () =>
  rig.chrome.inWorker(async () => (await chrome.tabs.query({ active: true })).map(({ title }) => title).sort());

function startProgram(program, args) {
  const child = spawn(program, args, { env, stdio: ["ignore", "pipe", "ignore"] });
  rig.onClose(() => child.kill());
  return child;
}

before(async () => {
  const [number] = await once(
    startProgram("Xvfb", ["-displayfd", "1", "-screen", "0", "1400x1000x24", "-nolisten", "tcp", "-noreset"]).stdout,
    "data",
  );
  env = { PATH: process.env.PATH, HOME: rig.dir, DISPLAY: `:${String(number).trim()}` };
  startProgram("openbox", []);
  await until(() => xdotool("get_num_desktops"));
  await rig.start({ env });
  await rig.chrome.inWorker((url) => chrome.tabs.update({ url }), rig.web.page("Mail", { title: "Inbox" }));
  userWindow = await windowNamed("Inbox");
  startProgram("xmessage", ["-title", "Editor", "-geometry", "1400x1000+0+0", "The user types here"]);
  editor = await windowNamed("Editor");
  startProgram("xprop", ["-root", "-spy", "_NET_ACTIVE_WINDOW"]).stdout.on("data", (chunk) => (focusChanges += chunk));
});
after(() => rig.close());

async function work() {
  assert.match((await rig.client.ok("browser_read", { url: serve("Article") })).content, /Article/);
  const view = await open(
    `<a target="_blank" href="${serve(FORM)}">New tab</a><button onclick="report(confirm('Sure?'))">Ask</button>`,
  );
  await click(view, "Ask");
  assert.equal(resultOf(await call("dialog", { action: "accept" })), "true");
  const form = await click(view, "New tab");
  await type(form, "Name", "Ada");
  await steps({ action: "right_click", element_id: idOf(form, "Go") });
  const result = await rig.client.call("browser_click", { element_id: idOf(form, "Go") });
  assert.deepEqual([resultOf(result.text), result.content[0].type], ["1", "image"]);
  assert.match(await call("scroll"), /600 px above/);
  await steps({ action: "close_tab" });
}

for (const [where, window] of [
  ["another program, which covers Chrome", () => editor],
  ["their own Chrome window", () => userWindow],
]) {
  test(`the focus never leaves ${where}, and no active tab changes`, async () => {
    await focus(window());
    await until(() => focusChanges.trim().endsWith(Number(window()).toString(16)));
    focusChanges = "";
    await work();
    assert.deepEqual(
      [focusChanges, xdotool("getactivewindow"), await activeTabs()],
      ["", window(), ["Inbox", "browser-mcp"]],
    );
  });

  test(`a script's popup gives the focus back to ${where}`, async () => {
    await focus(window());
    for (const features of ["", "width=400,height=400"]) {
      const popup = await click(
        await open(`<button onclick="window.open('${serve(FORM)}', '_blank', '${features}')">Open</button>`),
        "Open",
      );
      await until(() => xdotool("getactivewindow") === window(), "the focus to come back");
      assert.equal(resultOf(await click(popup, "Go")), "1");
      assert.equal(xdotool("getactivewindow"), window());
      await steps({ action: "close_tab" });
    }
    assert.deepEqual(await activeTabs(), ["Inbox", "browser-mcp"]);
  });
}

test("a popup is pictured and takes input, and one that closes itself gives back its opener", async () => {
  for (const name of ["popup.html", "popup-window.html"])
    rig.web.route(`https://site.test/${name}`, readFileSync(new URL(`pages/${name}`, import.meta.url)));
  const view = await look({ url: "https://site.test/popup.html" });
  const { content, text } = await rig.client.call("browser_click", { element_id: idOf(view, "Sign in") });
  assert.equal(content[0].type, "image");
  assert.match(await type(text, "Account", "team42", { screenshot: false }), /"account:team42"/);
  await steps({ action: "close_tab" });
  const popup = await click(view, "Sign in", { screenshot: false });
  assert.match(await click(popup, "guest", { screenshot: false }), /popup closed[^]*"signed in:guest"/);
  assert.match(await click(view, "Use the last account"), /popup closed[^]*"signed in:known"/);
});

for (const [where, window] of [
  ["another program", () => editor],
  ["their own Chrome window", () => userWindow],
]) {
  test(`the user's turn takes the focus from ${where}, and Done gives it back`, async () => {
    await open(FORM, { title: "Sign in" });
    await focus(window());
    const hasFocus = () => rig.chrome.inWorker(async () => (await chrome.windows.getLastFocused()).focused);
    await until(async () => (await hasFocus()) === (window() === userWindow), "Chrome to learn of the focus");
    const asked = rig.client.ok("browser_ask_user", { message: "Please sign in" });
    const card = await until(async () =>
      (await rig.chrome.targets("page")).find(({ url }) => url.endsWith("/ask.html")),
    );
    await windowNamed("Sign in");
    await until(() => xdotool("getactivewindow") !== window(), "the focus to come to the page");
    const done = await until(() =>
      rig.chrome.evaluate(card, () => {
        const box = [...document.querySelectorAll("button")]
          .find((it) => it.textContent === "Done")
          ?.getBoundingClientRect();
        return box && [screenX + box.x + box.width / 2, screenY + outerHeight - innerHeight + box.y + box.height / 2];
      }),
    );
    // A click after the card has gone would give the focus to the window under it.
    const isGone = async () => !(await rig.chrome.targets("page")).some(({ targetId }) => targetId === card.targetId);
    const press = () => void xdotool("mousemove", ...done.map((at) => String(Math.round(at))), "click", "1");
    await until(async () => (await isGone()) || press());
    const reply = await asked;
    assert.match(reply, /^The user pressed Done\.[^]*button "Go"/);
    await until(() => xdotool("getactivewindow") === window(), "the focus to come back");
    assert.deepEqual(await activeTabs(), ["Inbox", "browser-mcp"]);
    assert.equal(resultOf(await click(reply, "Go")), "1");
  });
}

test("everything works with all of Chrome minimised", async () => {
  await rig.chrome.inWorker(async () =>
    Promise.all((await chrome.windows.getAll()).map(({ id }) => chrome.windows.update(id, { state: "minimized" }))),
  );
  await focus(editor);
  await until(() => !xdotool("search", "--onlyvisible", "--name", "Chromium"));
  await work();
  assert.equal(xdotool("getactivewindow"), editor);
});

test("Cancel on the debugger's banner ends the call, and the next one says so and recovers", async () => {
  await open(FORM);
  await focus(userWindow);
  const waiting = fails("steps", { steps: [{ action: "wait_for", text: "Never", timeout_ms: 30_000 }] });
  await until(() => rig.chrome.inWorker(() => globalThis.wasm_bindgen?.panelState?.().includes("running") ?? true));
  let ended;
  waiting.then(() => (ended = true));
  await until(() => ended || void xdotool("mousemove", "--window", userWindow, "1255", "112", "click", "1"));
  assert.equal((await waiting).kind, "debugger_detached");
  assert.match(await look(), /had cancelled Chrome's debugging banner[^]*button "Go"/);
});

test("where Chrome says that it runs on macOS, our window starts minimised and works", async () => {
  await rig.client.close();
  const windows = () => rig.chrome.inWorker(async () => (await chrome.windows.getAll()).map(({ state }) => state));
  await until(async () => (await windows()).length === 1);
  await rig.chrome.inWorker(() => void (chrome.runtime.getPlatformInfo = async () => ({ os: "mac" })));
  rig.client = await rig.relay();
  await work();
  assert.equal((await windows()).at(-1), "minimized");
});
