// The input is sent once, to the thing that was named, and the reply says what the page did.

import assert from "node:assert/strict";
import { join } from "node:path";
import { beforeEach, test } from "node:test";
import { driver, idOf, resultOf, titleOf } from "../support/pages.js";
import { ROOT, sharedRig } from "../support/rig.js";
import { serveFolder, serveVendor } from "../support/vendor.js";

const rig = sharedRig();
beforeEach(() => (serveVendor(rig.web), serveFolder(rig.web, "/saved/", join(import.meta.dirname, "pages"))));
const { call, click, type, fails, look, steps, serve, open } = driver(rig);
let visits = 0;
const saved = (name) => look({ url: `https://site.test/saved/${name}.html?visit=${++visits}`, screenshot: false });

for (const [page, name, title] of [
  ["switch", "Public profile", "on:public"],
  ["checkbox-link", "checkbox", "agreed:true"],
  ["checkbox-hidden", "Gift wrap", "chosen:true"],
  ["aria-roles", '"12"', "did:12"],
  ["aria-roles", "Garage", "did:Garage"],
]) {
  test(`${page}: a click on ${name} gives ${title}`, async () => {
    assert.equal(titleOf(await click(await saved(page), name)), title);
  });
}

for (const [page, name, text, submit, title] of [
  ["amount", "Amount", "1250", true, "paid:1,250"],
  ["autocomplete", "Town", "York", true, "picked:York"],
  ["scan-field", "Barcode", "40123455", false, "scanned:40123455"],
  ["tag-input", "Tags", "red,green,", false, "tags:red,green"],
  ["code-boxes", "Digit 1", "481516", false, "tries:481516"],
  ["rewritten-block", "Paragraph", "Rain at noon", false, "text:Rain at noon"],
  ["aria-roles", "Voucher", "A7", false, "did:A7"],
]) {
  test(`${page}: typing ${text} gives ${title}`, async () => {
    assert.equal(titleOf(await type(await saved(page), name, text, { submit })), title);
  });
}

test("Enter is not pressed on a number that a mask has changed", async () => {
  const error = await fails("type", { element_id: idOf(await saved("amount"), "Amount"), text: "12.50", submit: true });
  assert.match(`${error.kind} ${error.message}`, /^no_effect .*"1,250"; Enter was not pressed/);
  assert.equal(titleOf(await look()), "paid:");
});

test("a code is sent once, and a field that only throws text away is reported", async () => {
  const view = await type(await saved("code"), "Code", "123456", { submit: true });
  assert.match(view, /emptied the field\. Enter was not pressed[^]*Wrong code/);
  assert.equal(rig.web.requests.filter(({ url }) => url.includes("/try?")).length, 1);
  await open(`<input aria-label="Sink" oninput="value = ''">`);
  assert.equal((await fails("type", { name: "Sink", text: "lost" })).kind, "no_effect");
});

test("a code goes one digit into each box that takes one", async () => {
  await open(`<form id="f">${'<input maxlength="1" size="1">'.repeat(3).replace(">", ' aria-label="First">')}</form>
    <script>f.oninput = () => report([...f].map(({ value }) => value))</script>`);
  assert.equal(resultOf(await call("type", { name: "First", text: "907" })), "9,0,7");
});

test("hidden options are neither listed nor chosen", async () => {
  const view = await saved("hidden-option");
  assert.match(view, /options="Choose \| North yard"/);
  for (const value of ["Harbour", "Old mill"])
    assert.equal((await fails("select", { element_id: idOf(view, "Depot"), value })).kind, "invalid_argument");
  assert.equal(titleOf(await look()), "depot:");
});

test("a multiple select says that it is one, takes values, and names what it lost", async () => {
  assert.match(await saved("select-multiple"), /"Grains" = "Rye" multiple/);
  assert.equal(titleOf(await call("select", { name: "Grains", values: ["Barley", "Wheat"] })), "chosen:Barley,Wheat");
  assert.match(await call("select", { name: "Grains", value: "Oats" }), /unselected "Barley", "Wheat"/);
});

test("a click holds modifiers", async () => {
  const view = await click(await saved("click-modifiers"), "a.txt");
  assert.equal(titleOf(await click(view, "c.txt", { modifiers: ["Control"] })), "chosen:a.txt,c.txt");
  assert.equal((await fails("click", { name: "b.txt", modifiers: ["Hyper"] })).kind, "invalid_argument");
});

test("an icon that shrinks from under the pointer gets the click, and its row does not", async () => {
  await open(`<style>#icon { display: block; width: 80px; height: 80px; cursor: pointer } #row:hover #icon { width: 20px; height: 20px }</style>
    <div id="row" style="height: 80px"><span id="icon" title="Star"></span></div><script>on("#row", "click", ({ target }) => report(out.textContent.slice(8) + " " + target.id))</script>`);
  assert.equal(resultOf(await call("click", { name: "Star" })), "none icon");
});

test("a row lands where it is dragged, in lists that animate or want it held", async () => {
  for (const page of ["sortable-hold", "sortable", "sortable", "sortable", "sortable"]) {
    await saved(page);
    assert.equal(titleOf(await steps({ action: "drag", name: "Wash", to_name: "Fold" })), "Dry,Fold,Wash,Store", page);
  }
});

test("the reply holds what the page said: in a toast, a bubble, an alert out of view or a dialog", async () => {
  assert.match(await click(await saved("toast"), "Pay"), /The card was declined/);
  assert.match(await click(await saved("validation-bubble"), "Register"), /invalid.*"That nickname is reserved"/);
  await saved("aria-messages");
  assert.match(await call("click", { name: "Save" }), /Not saved: the name is in use/);
  assert.match(await call("click", { name: "Remove" }), /open dialog "Remove the shared folder"\n.*"Yes"/);
  const view =
    await open(`<button id="b">Go</button><p id="p"></p><div id="sr" role="status" style="position:absolute;left:-9999px"></div><script>
    on("#b", "click", () => { [p.textContent, sr.textContent] = ["Out of stock", "Unseen words"]; setTimeout(() => (p.textContent = ""), 1500) })</script>`);
  assert.match(await click(view, "Go"), /^Clicked e\d+\. The page also said: "Out of stock"\.\n/);
});

test("a reply does not come in the middle of a script's animation", async () => {
  for (const start of [
    "const timer = setInterval(() => step() || clearInterval(timer), 40)",
    "(function next() { step() && setTimeout(next, 40) })()",
  ]) {
    const view = await open(
      `<button id="b">Go</button><script>let at = 0; const step = () => (report(++at), at < 10); on("#b", "click", () => { ${start} })</script>`,
    );
    assert.equal(resultOf(await click(view, "Go")), "10", start);
  }
});

test("an animation in a shadow tree is waited for", async () => {
  const view =
    await open(`<button id="b">Go</button><div id="host"></div><script>const part = host.attachShadow({ mode: "open" }).appendChild(document.createElement("p"));
    on("#b", "click", () => part.animate({ opacity: 0 }, 1200).finished.then(() => report("faded")))</script>`);
  assert.equal(resultOf(await click(view, "Go")), "faded");
});

test("a snapshot shows placeholders, errors, ranges, labels of pictures and what is active", async () => {
  assert.match(await saved("placeholder"), /"Departure" placeholder="DD.MM.YYYY"/);
  assert.match(await saved("aria-roles"), /failed[^]*healthy[^]*37/);
  assert.match(
    await saved("aria-states"),
    /error="A postcode has five digits"\n.*"Write a reply"[^]*min="55" max="275"\n.*"Publish" disabled/,
  );
  assert.match(await call("press", { name: "Fruit", key: "ArrowDown" }), /option "Pear" active/);
});

test("find takes any kind of space, and the areas of an image map are links", async () => {
  serveFolder(rig.web, "/saved/", join(ROOT, "tests/cases/reading"));
  await saved("no-break-space");
  assert.match(await look({ find: "1 250 kr" }), /The fee is/);
  assert.match(await look({ find: "Pay now" }), /button/);
  const view = await saved("image-map");
  assert.match(view, /link "North basin" \/north/);
  assert.match(await click(view, "South basin"), /at https:\/\/site.test\/south/);
});

test("items under one listener, resize handles, colours and a textarea's overflow can be used", async () => {
  const view =
    await open(`<ul id="l"><li>Oslo<li>Lima</ul><div id="edge" style="cursor:col-resize;width:4px;height:40px"></div>
    <button style="background:#d00;width:20px;height:20px"></button><textarea aria-label="Log">${"line\n".repeat(200)}</textarea><script>
    on("#l", "click", ({ target }) => report(target.textContent)); on("#edge", "mousedown", () => on(document, "mouseup", ({ x }) => report(x)))</script>`);
  assert.match(view, /button guess="red #dd0000"/);
  assert.equal(resultOf(await click(view, "Lima")), "Lima");
  assert.equal(
    resultOf(await steps({ action: "drag", element_id: idOf(view, "resizer"), to_x: 300, to_y: 100 })),
    "300",
  );
  assert.match(await call("scroll", { name: "Log", amount: 100 }), /length="1000" scrolled="100 of/);
  const whole = (await look({ element_id: idOf(view, "Log") })).split("\n").slice(1);
  assert.equal(whole.map((line) => JSON.parse(line)).join(""), "line\n".repeat(200));
});

test("a step selects a passage, typing with no target replaces it, and a step sets the viewport", async () => {
  await open(
    `<div id="e" contenteditable>Rain <b>at</b> noon, then sun</div><script>on("#e", "input", () => report(e.textContent)); onresize = () => report(innerWidth + "x" + innerHeight)</script>`,
  );
  assert.equal((await fails("type", { text: "x" })).kind, "not_actionable");
  assert.equal((await fails("steps", { steps: [{ action: "select_text", text: "n" }] })).kind, "ambiguous");
  const view = await steps({ action: "select_text", text: "at noon" }, { action: "type", text: "today" });
  assert.equal(resultOf(view), "Rain today, then sun");
  assert.equal(resultOf(await steps({ action: "resize", width: 390, height: 700 })), "390x700");
  await steps({ action: "close_tab" });
});

test("by name, a form and its confirmation are one call; an exact name wins and twins are listed", async () => {
  const next =
    serve(`<button id="b">Confirm</button><button>Confirm later</button><script>on("#b", "click", () => report(location.search))</script>
    <ul><li>Ada <button>Delete</button><li>Bo <button>Delete</button></ul><a href="/x">Confirm order</a>`);
  await open(
    `<a href="/mail">Email</a><form action="${next}"><label>Email: <input name="mail"></label><button>Send</button></form>`,
  );
  const view = await steps(
    { action: "type", name: "Email", text: "a" },
    { action: "click", name: "Send", role: "button" },
    { action: "click", name: "Confirm" },
  );
  assert.equal(resultOf(view), "?mail=a");
  const twins = await fails("click", { name: "Delete" });
  assert.match(`${twins.kind} ${twins.message}`, /^ambiguous .*\[e\d+\].*Ada.*\[e\d+\].*Bo/);
  assert.match(
    (await fails("click", { name: "Delete", role: "link" })).message,
    /no link named "Delete", only .*button/,
  );
});

test("a failed batch shows the page, and what is plainly wrong stops it before its first step", async () => {
  const view = await saved("failed-steps");
  const [next, confirm] = ["Next", "Confirm"].map((name) => ({ action: "click", element_id: idOf(view, name) }));
  for (const wrong of [
    { action: "press", key: "Contrl+Enter" },
    { action: "press", key: "Control+V" },
    { action: "open", url: "file:///notes.txt" },
    { action: "click", element_id: "e9999999" },
    { action: "click", name: "Next", modifiers: ["Contrl"] },
  ])
    assert.match((await fails("steps", { steps: [next, wrong] })).message, /^step 2 of 2.*No step was run/);
  assert.match(
    (await fails("steps", { steps: [next, confirm] })).message,
    /^step 2 of 2.*That room is taken.*\[e\d+\] button "Choose another room"/,
  );
});

test("an address that is open says that it was not loaded again, and one with a space is opened whole", async () => {
  const url = "https://site.test/saved/same-address.html";
  await look({ url });
  assert.match(await look({ url }), /not loaded again[^]*"loads:1"/);
  assert.match(await look({ url: `${url}?q=red shoes` }), /\?q=red%20shoes/);
  assert.match(await look({ url: `${url}?colour=dark red` }), /without "red"/);
});

test("a page that learns of text from a released key hears of every text", async () => {
  const view = await open(`<textarea aria-label="Note"></textarea><input aria-label="Town"><script>
    on(document, "keyup", ({ target }) => report(target.value))</script>`);
  for (const [field, text] of [
    ["Note", "[1, 2]"],
    ["Town", "東京"],
    ["Town", "Rome!"],
  ])
    assert.equal(resultOf(await type(view, field, text)), text);
});

test("a button that changes its name under the pointer is clicked", async () => {
  const view = await open(
    `<button style="width:99px" onmouseenter="textContent = 'Unfollow'" onclick="report('left')">Following</button>`,
  );
  assert.equal(resultOf(await click(view, "Following")), "left");
});
