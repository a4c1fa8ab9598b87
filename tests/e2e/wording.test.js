// What a page says by layout, styles and pictures reads the same in Markdown, text and snapshots.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import katex from "katex";
import { driver } from "./support/pages.js";
import { ROOT, sharedRig } from "./support/rig.js";
import { serveFolder } from "./support/vendor.js";

const rig = sharedRig();

/** Serves a page that loads libraries from `/node_modules`. */
function withLibraries(body) {
  serveFolder(rig.web, "/node_modules/", join(ROOT, "node_modules"));
  return rig.web.page(body);
}

const source = (name) => readFileSync(join(ROOT, "tests/cases/reading", `${name}.html`), "utf8");
const serve = (...names) => rig.web.serve(names.map((name) => `<div>${source(name)}</div><hr>`).join(""));
const read = async (url, extract) => (await rig.client.ok("browser_read", { url, extract })).content;

/** A snapshot of the whole page, with its lines of text unquoted. */
async function snapshot(url) {
  const view = await rig.client.ok("browser_snapshot", { url, part: 1, screenshot: false });
  return view.replace(/^".*"$/gm, JSON.parse);
}

function assertHolds(text, parts) {
  for (const part of parts) assert.ok(text.includes(part), `${part} is not in:\n${text}`);
}

async function assertAllHold(url, parts) {
  for (const text of [await read(url), await read(url, "text"), await snapshot(url)]) {
    assertHolds(text, parts);
    assert.doesNotMatch(text, /unseen/i);
  }
}

const CODE = "def depth(tide):\n    if tide.high:\n        return 6\n    return 2";

test("raised digits, formulas, struck prices, list labels and ruby keep their meaning", () =>
  assertAllHold(serve("raised-digits", "mathml", "struck-price", "list-labels", "ruby"), [
    ...["$12^99", "1987[", "10^6", "1101_2", "$\\frac{1}{2}$", "$\\sqrt{49}$", "$2^5$", "~~€80~~ €70", "~~€35~~ €29"],
    ...["b. Boats", "7. Check the lines.", "5. Ending", "東京(とうきょう)"],
  ]));

test("generated text and icons say their words", async () => {
  const url = serve("generated-text", "icon-text", "icon-cells");
  await assertAllHold(url, ["North basin (sold out)", "£40", "Guests rate it 4 out of 5 stars this year."]);
  const rows = ["Shore power", "Winter storage", "Crane"].map((row) => `${row} | No | Yes`);
  for (const text of [await read(url), await snapshot(url)]) assertHolds(text, rows);
});

test("code keeps its lines, its indentation and a diff's signs", async () => {
  const url = rig.web.serve(
    ["code-lines", "code-table", "code-pre", "diff"].map((name) => `<p>${name}</p>${source(name)}`).join(""),
  );
  for (const text of [await read(url), await read(url, "text"), await snapshot(url)]) {
    assert.equal(text.split(CODE).length, 4, text);
    assertHolds(text, ["\n harbour:\n-    limit: 10\n+    limit: 25\n     open: true"]);
  }
});

test("a read gives listed options, map areas, lazy pictures and videos, and names what is collapsed", async () => {
  const url = serve("select-multiple", "image-map", "lazy-image", "video", "details");
  const { content, warnings } = await rig.client.ok("browser_read", { url });
  assertHolds(content, [
    "[x] Water, [ ] Diesel, [x] Power, [ ] Laundry",
    "[North basin](https://site.test/north) [South basin](https://site.test/south)",
    "![The new quay](https://site.test/quay-800.jpg)",
    "[Video](https://site.test/clearing.mp4)",
  ]);
  assert.match(warnings.join(), /2 parts are collapsed/);
});

test("a noscript version loses only what it hides", async () => {
  const content = await read(rig.web.serve(source("noscript")));
  assert.ok(content.includes("# [Why does the gauge lag?](") && !content.includes("Unseen"), content);
});

test("counters, measured prices and text on a shape are read, and hidden generated text is not", () =>
  assertAllHold(
    rig.web.page(`<style>
      .clauses { counter-reset: clause; list-style: none } .clauses li { counter-increment: clause }
      .clauses li::before { content: counters(clause, ".") " " }
      .tip::after { content: "unseen"; opacity: 0 } .pale::before { content: "unseen"; color: white }
      .far::after { content: "unseen"; position: absolute; left: -9999px }</style>
      <ol class="clauses"><li>Fees<ol class="clauses"><li>Rent<li>Power</ol><li class="tip pale far">Dogs</ol>
      <ol reversed><li>Silver<li hidden>Unseen<li>Gold</ol>
      <div style="display:flex;align-items:start"><span>$</span><b style="font:28px serif">12</b><span style="font-size:13px">99</span></div>
      <p><span style="font-size:28px">€7</span><span style="position:relative;top:-.7em;font-size:13px">50</span>
      <p>Room 12<span style="margin-left:5px">3</span> or 1<span>23</span></p>
      <svg width="200" height="40" fill="white"><rect width="99" height="40" fill="navy"/>
      <text x="9" y="20">Depth</text><text x="110" y="20">Unseen</text></svg>`),
    ["1.2 Power", "2 Dogs", "2. Silver\n1. Gold", "^99", "€7^50", "Room 12 3 or 123", "Depth"],
  ));

test("generated text is found on a large page, whose style sheets say where it may be", async () => {
  const url = rig.web.page(`<style>@media screen { p > .fee:before { content: "£" } }
    h2 { counter-increment: part } h2::before { content: counter(part, upper-roman) ". " }</style>
    <h2>Berths</h2><p><span class="fee">40</span></p>${"<span></span>".repeat(3000)}<h2>Fuel</h2>
    <div><template shadowrootmode="open"><style>b::after { content: " (sold out)" }</style><b>Diesel</b></template></div>`);
  assertHolds(await read(url, "text"), ["I. Berths", "£40", "II. Fuel", "Diesel (sold out)"]);
});

test("a control's name has the same wording, and it can still be clicked", async () => {
  const page = driver(rig);
  const view = await page.open(`<style>button::before { content: "Pay " } button::after { content: " now" }</style>
    <button onclick="report('paid')"><del>8</del> 7<sup>50</sup></button>`);
  assert.match(await page.click(view, '"Pay ~~8~~ 7^50 now"'), /Result: paid/);
});

test("what stands beside a control or blurs it does not change its name before the click", async () => {
  const page = driver(rig);
  const star = (colour, at) => `<span style="color:${colour};cursor:pointer" onclick="report('star ${at}')">★</span>`;
  const view = await page.open(`<p>${["orange", "orange", "#ddd"].map(star).join("")}
    <p><button>S</button><button style="text-decoration:line-through" onclick="report('size')">L</button>
    <div style="filter:blur(6px)"><button onclick="report('shown')">Reveal</button></div>`);
  const lastStar = [...view.matchAll(/\[(e\d+)\].*★/g)][2][1];
  assert.match(await page.call("click", { element_id: lastStar }), /Result: star 2/);
  assert.match(await page.click(view, '"~~L~~"'), /Result: size/);
  assert.match(await page.click(view, '"Reveal"'), /Result: shown/);
});

test("reads the formulas of MathJax and KaTeX from their drawings alone", async () => {
  const formulas = [String.raw`\frac{1}{2}+2^5+\sqrt{49}`, String.raw`x_{12}^{34}+\sqrt[3]{y}+\hat{v}`];
  const expected = formulas.map((formula) => `$${formula}$`);
  for (const output of ["chtml", "svg"]) {
    const body = `<script>MathJax = { options: { menuOptions: { settings: { assistiveMml: false } } } }</script>
      <script src="/node_modules/mathjax/es5/tex-${output}.js"></script><p>\\(${formulas.join("\\) \\(")}\\)
      \\[\\sum_{i=1}^n\\]`;
    assertHolds(await read(withLibraries(body)), [...expected, "$$∑_{i=1}^n$$"]);
  }
  const drawn = formulas.map((formula) => katex.renderToString(formula, { output: "html" })).join(" ");
  const stated = katex.renderToString(String.raw`\pi r^2`);
  const url = withLibraries(`<link rel="stylesheet" href="/node_modules/katex/dist/katex.css"><p>${drawn} ${stated}`);
  await assertAllHold(url, [...expected, String.raw`$\pi r^2$`]);
});

test("reads Prism's code without its line numbers", () => {
  const files = ["prism", "components/prism-python", "plugins/line-numbers/prism-line-numbers"];
  const body = `<link rel="stylesheet" href="/node_modules/prismjs/${files[2]}.css">
    <pre class="line-numbers"><code class="language-python">${CODE}</code></pre>
    ${files.map((file) => `<script src="/node_modules/prismjs/${file}.js"></script>`).join("")}<p>End`;
  return assertAllHold(withLibraries(body), [CODE]);
});

test("the icon fonts of Material, Bootstrap and Font Awesome give ratings, ticks and no stray words", async () => {
  const sheets = [
    "material-icons/iconfont/filled",
    "bootstrap-icons/font/bootstrap-icons",
    "font-awesome/css/font-awesome",
  ];
  const material = (...names) => names.map((name) => `<span class="material-icons">${name}</span>`).join("");
  const named = (set, ...names) => names.map((name) => `<i class="${set} ${set}-${name}"></i>`).join("");
  const url =
    withLibraries(`${sheets.map((sheet) => `<link rel="stylesheet" href="/node_modules/${sheet}.css">`).join("")}
    <p>Quay ${material("star", "star", "star_half", "star_border", "star_border")}
    <p>Slip ${named("bi", "star-fill", "star-fill", "star-fill", "star-half", "star")}
    <p>Dock ${named("fa", "star", "star-o", "star-o", "star-o", "star-o")}
    <p>${material("check")}Water<p>${named("bi", "x-lg")} Pets<p>${named("fa", "calendar-check-o")} Tides
    <p>${material("warning")}Ice<p><button onclick="this.after('Opened')">${material("shopping_cart")}Basket</button>`);
  await assertAllHold(url, [
    "Quay 2.5/5 ★",
    "Slip 3.5/5 ★",
    "Dock 1/5 ★",
    "✓ Water",
    "✗ Pets",
    "\nTides",
    ":warning: Ice",
  ]);
  assert.doesNotMatch(await read(url), /shopping/);
  const page = driver(rig);
  assert.match(await page.click(await page.look(), 'button "Basket"'), /Opened/);
});
