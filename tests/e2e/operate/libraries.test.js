// Real editors, a terminal and widget kits, driven through the text of replies and judged by their own data.

import assert from "node:assert/strict";
import { beforeEach, test } from "node:test";
import { CODE, EDITORS, TERMINAL } from "../../jobs/editors.js";
import { ANT, BOOTSTRAP, MUI, SHOELACE } from "../../jobs/kits.js";
import { driver, idOf, resultOf, titleOf } from "../support/pages.js";
import { sharedRig } from "../support/rig.js";
import { serveVendor } from "../support/vendor.js";

const rig = sharedRig();
beforeEach(() => serveVendor(rig.web));
const { call, type, look, steps, open, meddle } = driver(rig);
async function ready(body) {
  await look({ url: rig.web.serve(body), screenshot: false });
  return steps({ action: "wait_for", text: "Ready", timeout_ms: 30_000 });
}

const LONG = Array.from({ length: 400 }, (_, n) => `line_${n} = (${n})`).join("\n");

for (const [name, [text, page]] of Object.entries(EDITORS)) {
  test(`${name} takes text exactly, appends at its end, and gives its whole value`, async () => {
    const view = await ready(page());
    const held = async () => decodeURIComponent(await meddle(() => document.title));
    const value = async () =>
      (await look({ element_id: idOf(view, "textbox") }))
        .split("\n")
        .slice(1)
        .map((line) => JSON.parse(line))
        .join("");
    assert.match(await type(view, "textbox", text), /^Typed into e\d+\.\n/);
    assert.deepEqual([await held(), await value()], [text, text]);
    await type(view, "textbox", "\nend", { clear: false });
    await call("type", { text: "!" });
    assert.equal(await held(), `${text}\nend!`);
    if (text !== CODE) return;
    await type(view, "textbox", LONG);
    await call("press", { key: "Control+Home" });
    await type(view, "textbox", "\nlast", { clear: false });
    assert.equal(await value(), `${LONG}\nlast`);
    await type(view, "textbox", "");
    assert.equal(await held(), "");
  });
}

test("xterm runs a command", async () => {
  const view = await type(await ready(TERMINAL), "textbox", "ls -la", { submit: true });
  assert.equal(titleOf(view), "ran:ls -la");
  assert.match(view, /"\$ ls -la"/);
});

const click = (name, role) => ({ action: "click", name, role });
const write = (name, text) => ({ action: "type", name, text });

test("MUI: a field, a select, an autocomplete, a switch and a dialog", async () => {
  await open(MUI);
  const view = await steps(
    write("Name", "Ada"),
    click("Size"),
    click("L"),
    write("Town", "Os"),
    click("Oslo"),
    click("Gift"),
    click("Order"),
  );
  assert.match(view, /open dialog "Place it\?"/);
  assert.equal(resultOf(await steps(click("Yes"))), "L,Ada,Oslo,true");
});

test("Ant Design: a searching select, a multiple one, a date, a checkbox and a message", async () => {
  await open(ANT);
  await steps(write("Town", "Os"), click("Oslo"), click("Tags"), click("Red"), click("Blue"), {
    action: "press",
    key: "Escape",
  });
  const view = await steps({ ...write("Day", "2026-03-04"), submit: true }, click("Gift"), click("Send"));
  assert.equal(resultOf(view), "Oslo,Red,Blue,4.3.,true");
  assert.match(view, /Stored/);
});

test("Bootstrap and Select2: a floating label, a searching select, a menu and a modal", async () => {
  const view = await open(BOOTSTRAP);
  assert.match(view, /\] combobox "Country" = "Chile" collapsed\n/);
  const asked = await steps(
    write("Mail", "ada"),
    click("Country"),
    write(undefined, "Pe"),
    click("Peru"),
    click("More"),
    click("Archive"),
  );
  assert.match(asked, /open dialog "Archive it\?"/);
  assert.equal(resultOf(await steps(click("Yes"))), "ada,Peru");
});

test("Shoelace: fields in shadow trees, and a dialog", async () => {
  await open(SHOELACE);
  const view = await steps(
    { action: "wait_for", text: "Name" },
    write("Name", "Ada"),
    click("Size"),
    click("Large"),
    click("Gift"),
    click("Order"),
  );
  assert.match(view, /open dialog "Place it\?"/);
  const done = await steps(click("Yes"));
  assert.equal(resultOf(done), "Ada,l,true", done);
});
