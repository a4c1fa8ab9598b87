// Ids, dialogs and stuck pages under load and restarts.

import assert from "node:assert/strict";
import { test } from "node:test";
import { driver, idOf, resultOf } from "../support/pages.js";
import { connected, sharedRig } from "../support/rig.js";

const rig = sharedRig({}, { profile: "kept" });
const { call, click, fails, look, open, serve, steps } = driver(rig);
const button = (name, handler = `report("${name}")`) =>
  `<button id="b">${name}</button><script>on("#b", "click", () => { ${handler} })</script>`;

test("the fourth of 25,000 buttons is clicked, little is stored, and ids outlive the worker", async () => {
  const buttons = Array.from(
    { length: 25_000 },
    (_, n) => `<div><button>Row ${n} ${"x".repeat(75)}</button></div>`,
  ).join("");
  const view = await look({
    url: serve(
      `${buttons}<script>on(document, "click", ({ target }) => report(target.textContent.slice(0, 5)))</script>`,
    ),
    part: 1,
    screenshot: false,
  });
  for (let part = 2; part <= 12; part++) await look({ part });
  assert.equal(resultOf(await click(view, '"Row 3 ', { screenshot: false })), "Row 3");
  assert.ok((await rig.chrome.inWorker(() => chrome.storage.session.getBytesInUse())) < 250_000);
  const small = await steps({ action: "close_tab" }, { action: "new_tab", url: serve(button("Keep")) });
  await rig.chrome.stopWorker();
  await connected(rig.client);
  assert.equal(idOf(await look(), "Keep"), idOf(small, "Keep"));
});

test("a dialog is answered after the worker has restarted under it", async () => {
  await click(await open(button("Ask", 'report(confirm("Really?"))')), "Ask");
  await rig.chrome.stopWorker();
  await connected(rig.client);
  assert.match(await look(), /confirm dialog is open: "Really\?"/);
  assert.equal(resultOf(await call("dialog", { action: "accept" })), "true");
  assert.match(await call("click", { name: "Ask" }), /confirm dialog is open/);
  await call("dialog", { action: "dismiss" });
});

test("a page whose script never ends is loaded afresh at the same address", async () => {
  const url = serve(button("Hang", "for (;;);"));
  const error = await fails("click", { element_id: idOf(await look({ url }), "Hang") });
  assert.deepEqual([error.kind, /Open the address again/.test(error.hint)], ["timeout", true]);
  assert.match(await look({ url }), /loaded afresh[^]*button "Hang"/);
});

test("a dialog on a new page comes with no picture of the old one", async () => {
  await open("First");
  const { content } = await rig.client.call("browser_snapshot", {
    url: serve("<script>alert(1)</script>", { origin: "https://other.test" }),
  });
  assert.deepEqual(
    content.map(({ type }) => type),
    ["text"],
  );
  await call("dialog", { action: "accept" });
});

test("an id is given to no other element after Chrome or the server has restarted", async () => {
  const old = idOf(await open(button("Keep")), "Keep");
  await rig.chrome.close();
  rig.chrome = rig.openChrome({ profile: "kept" });
  await connected(rig.client);
  for (const page of [driver(rig), driver(rig, { client: await rig.relay() })]) {
    await page.open(button("Delete all"));
    assert.equal((await page.fails("click", { element_id: old })).kind, "stale_element");
    assert.equal(resultOf(await page.look()), "none");
  }
});
