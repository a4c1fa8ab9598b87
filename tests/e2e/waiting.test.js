// How long a read waits, and what it does to the user's browser meanwhile.

import assert from "node:assert/strict";
import { test } from "node:test";
import { sharedRig } from "./support/rig.js";
import { gate, until } from "./support/wait.js";
import { html } from "./support/web.js";

const rig = sharedRig();
const read = (url, args) => rig.client.ok("browser_read", { url, extract: "text", max_chars: 100_000, ...args });
const readPage = (body, args) => read(rig.web.page(body), args);
const PROSE = "<p>The river rose through the night, and by morning the lower fields were under water.</p>".repeat(15);
const hanging = () => rig.web.serve(() => new Promise(() => {}));
const numbers = (text, word) => [...text.matchAll(new RegExp(`${word} (\\d+)`, "g"))].map((match) => Number(match[1]));
const range = (length) => Array.from({ length }, (_, index) => index);

for (const [name, shell] of [
  ["an empty mount point", `<div id="root"></div>`],
  ["a loading notice", `${PROSE}<div id="root">Loading…</div>`],
  ["empty cards", `<h1>Shop</h1><div id="root"><div class="card"></div><div class="card"></div></div>`],
]) {
  test(`waits for content that replaces ${name} long after the load`, async () => {
    const result = await readPage(
      `${shell}<script>setTimeout(() => (root.textContent = "Late content"), 2500)</script>`,
    );
    assert.match(result.content, /Late content/);
    assert.deepEqual(result.warnings, []);
  });
}

test("waits for a slow request, and for the one that follows it", async () => {
  const slow = (body) => rig.web.serve((_, __, response) => void setTimeout(() => response.end(body), 1200));
  const script = `fetch("${slow(slow("Second reply"))}").then((r) => r.text()).then(fetch).then((r) => r.text()).then((t) => document.body.append(t))`;
  assert.match((await readPage(`${PROSE}<script>${script}</script>`)).content, /Second reply/);
});

test("follows a page that moves on by itself", async () => {
  const target = rig.web.page("Arrived");
  for (const body of [
    `<script>setTimeout(() => location.replace("${target}"), 300)</script>`,
    `Moved<meta http-equiv="refresh" content="0; ${target}">`,
  ]) {
    const result = await readPage(body);
    assert.deepEqual([result.final_url, result.content.endsWith("Arrived")], [target, true]);
  }
});

test("wakes a page that draws from animation frames", async () => {
  assert.match(
    (
      await readPage(
        `<h1>Feed</h1><ul id="feed"></ul><script>requestAnimationFrame(() => feed.append("Drawn"))</script>`,
      )
    ).content,
    /Drawn/,
  );
});

test("loads a lazy list to its end", async () => {
  const result = await readPage(`<ul id="list"></ul><div id="end" style="height:9px"></div><script>
    let count = 0;
    new IntersectionObserver(([entry]) => {
      for (let i = 0; entry.isIntersecting && i < 50 && count < 150; i++) list.appendChild(document.createElement("li")).textContent = "Item " + count++;
    }).observe(end);</script>`);
  assert.deepEqual(numbers(result.content, "Item"), range(150));
});

test("collects a virtual list once per row, and says that it reached the end", async () => {
  const result =
    await readPage(`<h1>Rows</h1><div id="pane" style="height:600px;overflow:auto"><div id="track" style="height:15000px;position:relative"></div></div><script>
    const rows = Array.from({ length: 22 }, () => track.appendChild(document.createElement("div")));
    (pane.onscroll = () => rows.forEach((row, i) => {
      const index = Math.min(478, Math.floor(pane.scrollTop / 30)) + i;
      row.style.cssText = "position:absolute;height:30px;top:" + index * 30 + "px";
      row.textContent = "Row " + index;
    }))();</script>`);
  assert.deepEqual(numbers(result.content, "Row"), range(500));
  assert.match(result.warnings.join(), /500 rows; its end was reached/);
});

test("a pane that only adds to its rows when it is scrolled is no virtual list", async () => {
  const result =
    await readPage(`<div id="pane" style="height:300px;overflow:auto"><div id="track" style="height:3000px">
    ${range(6)
      .map((row) => `<p id="">Row ${row}</p>`)
      .join("")}</div></div>
    <script>pane.onscroll = () => ((pane.onscroll = null), track.append("Row 6"))</script>`);
  assert.deepEqual(numbers(result.content, "Row"), range(7));
  assert.deepEqual(result.warnings, []);
});

test("a page that never finishes loading gives what it has", async () => {
  const streaming = rig.web.serve(
    (_, __, response) => void response.writeHead(200, { "content-type": "text/html" }).write(html(PROSE)),
  );
  for (const result of await Promise.all([readPage(`${PROSE}<img src="${hanging()}">`), read(streaming)])) {
    assert.match(result.content, /The river rose/);
    assert.equal(result.load_timed_out, true);
    assert.match(result.warnings.join(), /did not finish loading/);
  }
});

test("a page that polls, changes or loads for ever is returned, with a note if it looks unfinished", async () => {
  const [poller, ticker, loader] = await Promise.all([
    readPage(`${PROSE}<script>(async () => { for (;;) await fetch("${rig.web.serve("ok")}") })()</script>`),
    readPage(
      `${PROSE}<b id="clock"></b><script>const c = new MessageChannel(); (c.port1.onmessage = () => { clock.textContent = Date.now(); setTimeout(() => c.port2.postMessage(0), 20) })()</script>`,
    ),
    readPage(`<p>Loading…</p><script>setInterval(() => {}, 100)</script>`),
  ]);
  for (const result of [poller, ticker]) assert.match(result.content, /The river rose/);
  assert.match(loader.warnings.join(), /had not settled/);
});

test("wait_ms waits at least that long", async () => {
  assert.match(
    (
      await readPage(`${PROSE}<script>setTimeout(() => document.body.append("Appendix"), 1000)</script>`, {
        wait_ms: 3000,
      })
    ).content,
    /Appendix/,
  );
});

test("what a timer adds soon after the load of a long page is there", async () => {
  const late = `setTimeout(() => document.body.append("Postscript"), 750)`;
  const results = await Promise.all(
    [late, `onload = () => ${late}`].map((script) => readPage(`${PROSE.repeat(5)}<script>${script}</script>`)),
  );
  for (const { content, warnings } of results) assert.deepEqual([/Postscript/.test(content), warnings], [true, []]);
});

test("frames past the limit are counted", async () => {
  const frames = range(120).map((n) => `<iframe width=40 height=40 srcdoc="Frame ${n}"></iframe>`);
  const { content, warnings } = await readPage(PROSE + frames.join(""));
  assert.deepEqual(numbers(content, "Frame"), range(100));
  assert.match(warnings.join(), /20 frames were left out, past the limit of 100/);
});

test("a frozen tab of the user's is woken and read", async (t) => {
  const client = await rig.relay({ env: { BROWSER_MCP_TOOLS: "tabs" } });
  const url = rig.web.page(PROSE);
  const tab = await rig.chrome.inWorker(async (url) => (await chrome.tabs.create({ url, active: false })).id, url);
  t.after(() => rig.chrome.inWorker((tab) => chrome.tabs.remove(tab), tab));
  await until(() => rig.chrome.inWorker(async (tab) => (await chrome.tabs.get(tab)).status === "complete", tab));
  const target = (await rig.chrome.pages()).find((page) => page.url === url);
  await rig.chrome.attached(target, (send) => send("Page.setWebLifecycleState", { state: "frozen" }));
  assert.match((await client.call("page_text", { tab })).text, /The river rose/);
});

test("a burst of reads queues behind sixteen tabs, and leaves room for another client", async () => {
  const release = gate();
  let arrived = 0;
  const reads = range(20).map((n) =>
    read(rig.web.serve(() => (arrived++, release.then(() => html(`Host ${n}`))), `https://h${n}.test`)),
  );
  await until(() => arrived === 16);
  assert.match((await (await rig.relay()).ok("browser_read", { url: rig.web.page(PROSE) })).content, /The river/);
  assert.equal(arrived, 16);
  release.open();
  assert.deepEqual(
    (await Promise.all(reads)).map(({ content }) => numbers(content, "Host")[0]),
    range(20),
  );
});

test("an open event stream is not waited for", async () => {
  let ticks = 0;
  const events = rig.web.serve((_, __, response) => {
    response.writeHead(200, { "content-type": "text/event-stream" }).write(":\n\n");
    const timer = setInterval(() => response.write(`data: Tick ${++ticks}\n\n`), 5000);
    response.on("close", () => clearInterval(timer));
  });
  const script = `new EventSource("${events}").onmessage = ({ data }) => document.body.append(data)`;
  const { content, warnings } = await readPage(`${PROSE}<script>${script}</script>`);
  assert.deepEqual([/The river rose/.test(content), /Tick/.test(content), warnings], [true, false, []]);
});

test("a dialog on load does not block a read", async () => {
  assert.match(
    (await readPage(`<script>alert("Hi"); document.write("Answer: " + confirm("Sure?"))</script>`, { wait_ms: 0 }))
      .content,
    /Answer: false/,
  );
});

test("eight reads run at once, in inactive tabs and with no debugger", async () => {
  const release = gate();
  let arrived = 0;
  const reads = range(8).map((n) =>
    read(rig.web.serve(() => (arrived++, release.then(() => html(`${PROSE}Host ${n}`))), `https://h${n}.test`)),
  );
  await until(() => arrived === 8);
  const [active, attached] = await rig.chrome.inWorker(async () => [
    (await chrome.tabs.query({ active: true })).map((tab) => tab.url),
    (await chrome.debugger.getTargets()).filter((target) => target.attached && target.type === "page"),
  ]);
  assert.deepEqual([active, attached], [["about:blank"], []]);
  release.open();
  assert.deepEqual(
    (await Promise.all(reads)).map(({ content }) => numbers(content, "Host")[0]),
    range(8),
  );
  await until(async () => (await rig.chrome.pages()).length === 0);
});

test("a stuck page does not stall another call", async () => {
  const stuck = rig.client.begin("browser_read", {
    url: rig.web.page("<script>for (;;);</script>", { origin: "https://stuck.test" }),
  });
  await until(async () => (await rig.chrome.pages()).length === 1);
  assert.match((await readPage(PROSE)).content, /The river rose/);
  stuck.cancel();
  await until(async () => (await rig.chrome.pages()).length === 0);
});

test("a long call sends rising progress, and cancelling it closes its tab and sends no reply", async () => {
  const call = rig.client.begin("browser_read", { url: hanging() }, { progressToken: "t" });
  const progress = () =>
    rig.client.messages.filter(({ method }) => method === "notifications/progress").map(({ params }) => params);
  await until(() => progress().length >= 2 && progress().at(-1).message === "Loading site.test");
  assert.ok(progress()[1].progress > progress()[0].progress && progress()[0].progressToken === "t");
  await until(async () => (await rig.chrome.targets("page")).length === 2);
  call.cancel();
  await until(async () => (await rig.chrome.targets("page")).length === 1);
  await rig.client.ok("browser_status");
  assert.ok(!rig.client.messages.some(({ id }) => id === call.id));
});

test("closing the tab during a read ends the call with the reason", async () => {
  const url = rig.web.page(PROSE);
  const failure = rig.client.fails("browser_read", { url, wait_ms: 30_000 });
  const tab = await until(async () => (await rig.chrome.pages()).find((page) => page.url === url));
  await rig.chrome.send("Target.closeTarget", tab);
  assert.equal((await failure).kind, "tab_closed");
});

test("a tab that crashes during a read ends the call with the reason, and is closed", async () => {
  const url = rig.web.page("Loading…<script>setInterval(() => {}, 50)</script>");
  const failing = rig.client.fails("browser_read", { url });
  const tab = await until(async () =>
    (await rig.chrome.pages()).find((page) => page.url === url && page.title === "Test page"),
  );
  rig.chrome.attached(tab, (send) => send("Page.crash")).catch(() => {});
  assert.match((await failing).message, /crashed/);
  await until(async () => (await rig.chrome.pages()).length === 0);
});
