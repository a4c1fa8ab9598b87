// What reads leave behind in Chrome: tabs and memory.

import assert from "node:assert/strict";
import { test } from "node:test";
import { workerMemoryOf } from "../bench/support/memory.js";
import { sharedRig } from "./support/rig.js";
import { printedPdf } from "./support/user.js";
import { until } from "./support/wait.js";

const rig = sharedRig();
const read = (url) => rig.client.ok("browser_read", { url });
/** All tabs but the one that Chrome started with. */
const tabs = () => rig.chrome.inWorker(async () => (await chrome.tabs.query({})).slice(1));
const readyTab = () =>
  until(async () => {
    const [first, second] = await tabs();
    return !second && first?.url === "about:blank" && first.id;
  });

test("the next read finds a fresh, guarded tab, which goes when reads stop", async () => {
  const mark = `<script>document.write(name || sessionStorage.mark || "Fresh"); name = sessionStorage.mark = "Used"</script>`;
  await read(rig.web.page(mark));
  await until(async () => (await tabs()).length === 0);
  await read(rig.web.page(mark));
  const ready = await readyTab();
  let loading;
  const redirect = rig.web.serve(async () => {
    loading = await tabs();
    return { status: 302, headers: { location: "http://printer.local/" } };
  });
  assert.equal((await rig.client.fails("browser_read", { url: redirect })).kind, "url_refused");
  assert.deepEqual(
    loading.map(({ id }) => id),
    [ready],
  );
  assert.ok(!rig.web.requests.some(({ url }) => url.includes("printer.local")));
  for (let round = 0; round < 2; round++) {
    assert.match((await read(rig.web.page(mark))).content, /Fresh$/);
    await readyTab();
  }
  await until(async () => (await tabs()).length === 0);
});

test("a ready tab that the user sends somewhere is left to them", async () => {
  await read(rig.web.page("First"));
  await read(rig.web.page("Second"));
  const [id, url] = [await readyTab(), rig.web.page("Mine")];
  await rig.chrome.inWorker((id, url) => chrome.tabs.update(id, { url }), id, url);
  await until(async () => !(await rig.chrome.inWorker(() => chrome.storage.session.get("owners"))).owners.includes(id));
  await read(rig.web.page("Third"));
  assert.equal((await tabs()).find((tab) => tab.id === id).url, url);
});

test("a tab that a stopped worker was just opening is closed by the next worker", async () => {
  const client = await rig.relay();
  await client.ok("browser_read", { url: rig.web.page("Connected") });
  await rig.chrome.inWorker(() => {
    const create = chrome.tabs.create;
    chrome.tabs.create = (options) => create(options).then(({ id }) => new Promise(() => (globalThis.stray = id)));
  });
  const failing = client.fails("browser_read", { url: rig.web.page("Never read") });
  const stray = await until(() => rig.chrome.inWorker(() => globalThis.stray));
  await rig.chrome.stopWorker();
  await failing;
  await client.ok("browser_read", { url: rig.web.page("Back") });
  await until(async () => (await tabs()).every(({ id }) => id !== stray));
});

test("a client past its limit of tabs is refused a new one, and another client is not", async (t) => {
  const [client, url] = [await rig.relay(), rig.web.page("<button>Go</button>")];
  t.after(() => client.close());
  const open = (count) => ({ steps: Array(count).fill({ action: "new_tab", url }), screenshot: false });
  for (const count of [12, 12]) assert.ok(!(await client.call("browser_steps", open(count))).isError);
  assert.match((await client.call("browser_steps", open(1))).text, /24 tabs open, and the limit is 24/);
  assert.match((await read(url)).content, /Go/);
});

test("a large PDF leaves no memory in the worker", async () => {
  const small = await printedPdf(rig, "Annual report");
  const trailer = small.subarray(small.lastIndexOf("startxref"));
  const body = Buffer.concat([small, Buffer.alloc(45 << 20, "% padding\n"), trailer]);
  const { content } = await read(rig.web.serve({ headers: { "content-type": "application/pdf" }, body }));
  assert.match(content, /Annual report/);
  const used = await workerMemoryOf(rig.chrome);
  assert.ok(used < 32, `${used} MiB`);
  await until(async () => (await rig.chrome.targets("worker")).length === 0);
});
