// browser_read gives just the part that was asked for.

import assert from "node:assert/strict";
import { test } from "node:test";
import { sharedRig } from "./support/rig.js";
import { scripts, serveVendor } from "./support/vendor.js";
import { html } from "./support/web.js";

const rig = sharedRig();
const read = (args) => rig.client.ok("browser_read", args);
const rowsOf = ({ content }) => content.trimEnd().split("\n").map(JSON.parse);
const range = (from, to) => Array.from({ length: to - from }, (_, index) => from + index);

const chapter = (number) =>
  `<section id="part-${number}"><h2>Chapter ${number}</h2>${`<p>潮 The keeper of chapter ${number} reads the gauge at noon, and writes what it says into the book of the harbour.</p>`.repeat(8)}
   ${number % 10 === 7 ? `<h3>Fees ${number}</h3><p>A berth costs <b>1&nbsp;250</b> KR in year ${number}.</p>` : ""}</section>`;
const manual = () =>
  rig.web.page(
    `<main><h1>Manual</h1>${range(1, 31).map(chapter).join("")}</main><footer>Call the pilot office</footer>`,
  );

test("find gives the passages under their headings, with offsets that lead into the page", async () => {
  const url = manual();
  const found = await read({ url, find: "1 250 kr" });
  assert.ok(found.complete && found.content.length < 700, found.content);
  assert.match(found.content, /Chapter 17 > Fees 17\n\n\[offset \d+\] A berth costs/);
  const offsets = [...found.content.matchAll(/\[offset (\d+)\]/g)].map(([, offset]) => Number(offset));
  assert.equal(offsets.length, 3);
  const rest = await rig.client.ok("browser_read_page", { snapshot_id: found.snapshot_id, offset: offsets[2] });
  assert.match(rest.content, /^A berth costs .* year 27\.[^]*harbour\.$/);
  assert.equal(rest.complete, true);
  assert.match((await read({ url, find: "PILOT office" })).content, /\] Call the pilot office/);
  assert.match((await read({ url, find: "lighthouse" })).content, /No passage matches/);
});

test("a section, a fragment and the outline of a long page", async () => {
  const url = manual();
  for (const section of ["chapter 7", "#part-7"]) {
    const { content, complete } = await read({ url, section });
    assert.match(content, /\n\n## Chapter 7\n[^]*### Fees 7\n\nA berth .* year 7\.$/);
    assert.ok(complete && !content.includes("Chapter 6"));
  }
  assert.match((await rig.client.fails("browser_read", { url, section: "Fees" })).hint, /Chapter 27 > Fees 27/);

  const first = await read({ url: `${url}#part-12` });
  assert.match(first.content, /^## Chapter 12\n/);
  assert.match(first.warnings.join(), /starts at the anchor #part-12/);
  const { heading, offset } = first.outline.at(-1);
  const later = await rig.client.ok("browser_read_page", { snapshot_id: first.snapshot_id, offset });
  assert.ok(later.content.startsWith(`${heading}\n`), later.content);
  assert.equal(later.outline, undefined);
  assert.equal((await read({ url: rig.web.page("<h2>Short</h2><p>Text") })).outline, undefined);
});

test("without a url it reads the current tab as it stands", async () => {
  assert.equal((await rig.client.fails("browser_read", {})).kind, "no_page");
  const url = rig.web.page(`<button onclick="this.after('The berth is booked.')">Book</button>`);
  const [, element_id] = /\[(\w+)\] button "Book"/.exec(await rig.client.ok("browser_snapshot", { url }));
  await rig.client.ok("browser_click", { element_id });
  const page = await read({ extract: "text" });
  assert.match(page.content, /The berth is booked/);
  assert.deepEqual([page.url, rig.web.requests.filter((request) => request.url === url).length], [url, 1]);
});

const row = (number) => `<tr><td><a href="/boat/${number}">Boat ${number}</a><td>${number % 2 ? "" : "free"}`;

test("rows follow a pager's links without duplicates, and say when more is left", async () => {
  const url = rig.web.serve(({ searchParams }) => {
    const page = Number(searchParams.get("page") ?? 1);
    return html(`<h2>Staff</h2><table><tr><th>Name<th>Post<tr><td>Ada<td>Pilot</table>
      <h2>Boats</h2><table><tr><th>Boat<th>Berth${range(page * 3, page * 3 + 4)
        .map(row)
        .join("")}</table>
      ${page < 3 ? `<a href="?page=${page + 1}">Next ›</a>` : ""}`);
  });
  const two = await read({ url, extract: "rows", max_pages: 2 });
  assert.deepEqual(rowsOf(two)[0], { Boat: "Boat 3", Boat_url: "https://site.test/boat/3", Berth: "" });
  assert.equal(rowsOf(two).length, 7);
  assert.match(two.warnings.join(), /More rows are left.*\?page=3/);
  const all = await read({ url, extract: "rows", max_pages: 9, section: "boats" });
  assert.deepEqual(
    [rowsOf(all).map(({ Boat }) => Boat), all.warnings],
    [range(3, 13).map((number) => `Boat ${number}`), []],
  );
  assert.deepEqual(rowsOf(await read({ url, extract: "rows", section: "Staff" })), [{ Name: "Ada", Post: "Pilot" }]);
});

const cards = (control) => {
  const api = rig.web.serve(({ searchParams }) => {
    const from = Number(searchParams.get("from"));
    const card = (number) => `<div class="card" style="height:300px"><h3>Tea ${number}</h3>
      ${number % 3 ? `<span class="price">€${number}</span>` : ""}<button onclick="fetch('/buy')">Next</button></div>`;
    return range(from, Math.min(from + 4, 12))
      .map(card)
      .join("");
  });
  return rig.web.page(`<div id="list"></div><script>
    const more = async () => {
      list.insertAdjacentHTML("beforeend", await (await fetch("${api}?from=" + list.children.length)).text());
      if (list.children.length === 12) end.remove();
    };
    more();</script>${control}`);
};

test("rows press only the list's own Load more, and follow an endless scroll", async () => {
  const endless = `<div id="end">.</div><script>onscroll = () => innerHeight + scrollY > document.body.offsetHeight - 9 && window.end && more()</script>`;
  for (const control of [`<button id="end" onclick="more()">Load more</button>`, endless]) {
    const url = cards(control);
    const all = await read({ url, extract: "rows", max_pages: 9 });
    const teas = range(0, 12).map((number) => ({ title: `Tea ${number}`, price: number % 3 ? `€${number}` : "" }));
    assert.deepEqual([rowsOf(all), all.warnings], [teas, []]);
    const one = await read({ url, extract: "rows" });
    assert.deepEqual(rowsOf(one), teas.slice(0, 4));
    assert.match(one.warnings.join(), /More rows are left/);
  }
  assert.ok(!rig.web.requests.some((request) => request.url.endsWith("/buy")));
});

test("a page that fails keeps the rows before it, and long rows come in whole lines", async () => {
  const next = rig.web.page("Slow down", { status: 429 });
  const url = rig.web.page(
    `<table><tr><th>Boat<th>Berth${range(0, 300).map(row).join("")}</table><a href="${next}">Next</a>`,
  );
  const part = await read({ url, extract: "rows", max_pages: 2 });
  assert.ok(!part.complete && rowsOf(part).length > 100);
  assert.match(part.warnings.join(), /after these 300 .*HTTP 429/);
  assert.equal(
    (await rig.client.fails("browser_read", { url: rig.web.page("<p>Prose"), extract: "rows" })).kind,
    "no_content",
  );
});

test("AG Grid gives the cells that it draws in later frames, and each of its rows once", async () => {
  serveVendor(rig.web);
  const grid = (count) =>
    rig.web.page(`<p>${"The fleet lies in the north basin. ".repeat(150)}</p><div id="fleet" style="height:300px"></div>
      ${scripts("ag-grid-community/dist/ag-grid-community.min.js")}<script>agGrid.createGrid(fleet, {
        columnDefs: [{ field: "name", pinned: "left" }, { field: "paid" }, { field: "fee" }],
        rowData: Array.from({ length: ${count} }, (_, n) => ({ name: "Boat " + n, paid: n % 2 === 0, fee: 100 + n })) })</script>`);
  const expected = (count) =>
    range(0, count).map((n) => ({ Name: `Boat ${n}`, Paid: n % 2 ? "[ ]" : "[x]", Fee: `${100 + n}` }));
  assert.match((await read({ url: grid(3) })).content, /\| Boat 0 \| \[x\] \| 100 \|\n\| Boat 1 \| \[ \] \| 101 \|/);
  assert.deepEqual(rowsOf(await read({ url: grid(3), extract: "rows" })), expected(3));
  assert.deepEqual(rowsOf(await read({ url: grid(40), extract: "rows", max_pages: 1 })), expected(40));
  assert.match((await read({ url: grid(40) })).content, /Boat 39 \| \[ \] \| 139/);
  await rig.client.ok("browser_snapshot", { url: grid(200) });
  assert.match((await read({ extract: "rows" })).warnings.join(), /draws only the rows in view/);
  const url = grid(40);
  await rig.client.ok("browser_snapshot", { url });
  const tab = (await rig.chrome.pages()).find((page) => page.url === url);
  await rig.chrome.evaluate(tab, () => {
    const pane = [...document.querySelectorAll("#fleet div")].find(
      (box) => box.scrollHeight > box.clientHeight * 3 && box.clientWidth > 200,
    );
    pane.scrollTop = 900;
    return new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)));
  });
  assert.deepEqual(rowsOf(await read({ extract: "rows", max_pages: 1 })), expected(40));
});

test("a list that only ends in padding keeps its links", async () => {
  const items = range(0, 12).map((n) => `<div><a href="/boat/${n}">Boat ${n}</a></div>`);
  const url = rig.web
    .page(`<div style="height:100px;overflow:auto"><div style="padding-bottom:90px">${items.join("")}</div></div>
    <script>document.title = "Fleet"</script>`);
  const { content, warnings } = await read({ url });
  assert.match(content, /\[Boat 11\]\(.*\/boat\/11\)/);
  assert.deepEqual(warnings, []);
});

test("the rows of a table whose prices keep changing come once", async () => {
  const url = rig.web.page(`<table><tr><th>Fuel<th>Price<tr><td>Diesel<td id="price">0<tr><td>Petrol<td>7</table>
    <script>setInterval(() => price.textContent++, 400)</script>`);
  const rows = rowsOf(await read({ url, extract: "rows", max_pages: 3 }));
  assert.deepEqual(
    rows.map((row) => row.Fuel),
    ["Diesel", "Petrol"],
  );
});
