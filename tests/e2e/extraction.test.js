// What extraction can only know from a real browser: styles, layout, shadow trees and printed PDFs.

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { SHARED, sharedRig } from "./support/rig.js";
import { until } from "./support/wait.js";
import { html } from "./support/web.js";

const rig = sharedRig();

async function readUrl(url, mode = "readability") {
  const { content } = await rig.client.ok("browser_read", { url, extract: mode });
  return content.replace(/^(# .*\n)?URL: .*\n/, "").trim();
}
const read = (body, mode) => readUrl(rig.web.page(body), mode);

const HIDING_STYLES = [
  "display:none",
  "visibility:hidden",
  "visibility:collapse",
  "opacity:0",
  "opacity:0.01",
  "filter:opacity(0)",
  "opacity:0;transition:opacity 1s;position:absolute",
  "font-size:0",
  "color:transparent",
  "color:#fff",
  "color:#fefefe",
  "color:#123;background:#123",
  "color:oklch(0.5 0.1 200);background:oklch(0.5 0.1 200)",
  "color:oklch(0.5 0.1 200 / 0)",
  "position:absolute;left:-9999px",
  "position:absolute;top:-9999px",
  "position:absolute;left:9999px",
  "position:fixed;top:100vh",
  "margin-left:-9999px;width:100px",
  "transform:translateX(-200vw)",
  "transform:scale(0)",
  "text-indent:-9999px",
  "position:absolute;clip:rect(0,0,0,0)",
  "clip-path:inset(50%)",
  "width:1px;height:1px;overflow:hidden",
  "max-height:0;overflow:hidden",
  "content-visibility:hidden",
];

test("leaves out text that the user cannot see, in both modes", async () => {
  const hidden = HIDING_STYLES.map((style) => `<div style="${style}">${style} <b>nested</b></div>`).join("");
  const page = `<p>First</p>${hidden}<div hidden>attribute</div><noscript>noscript</noscript><canvas>fallback</canvas>
    <template>template</template><dialog>closed</dialog><svg><title>tip</title><defs><text>unused</text></defs></svg>
    <details><summary>Last</summary>folded</details>`;
  for (const mode of ["readability", "text"]) assert.equal(await read(page, mode), "First\n\nLast");
});

test("keeps text that only looks hidden", async () => {
  const cases = [
    `<div style="visibility:hidden"><p style="visibility:visible">@</p></div>`,
    `<div style="font-size:0"><p style="font-size:16px">@</p></div>`,
    `<div style="display:contents">@</div>`,
    `<p style="opacity:0;transition:opacity 1s">@</p>`,
    `<p style="opacity:0;transform:translateY(20px)">@</p>`,
    `<p style="color:transparent;background:linear-gradient(red,blue);background-clip:text">@</p>`,
    `<div style="background:#000"><p style="color:#fff">@</p></div>`,
    `<div style="position:relative"><div style="position:absolute;inset:0;background:#000"></div>
      <p style="position:relative;color:#fff">@</p></div>`,
    `<div style="height:0;overflow:hidden"><p style="position:fixed;top:0">@</p></div>`,
    `<div id="pane" style="height:50px;overflow:auto"><p>@</p><div style="height:9000px"></div></div>
      <script>pane.scrollTop = 5000</script>`,
    `<div style="height:50px;overflow:auto"><p style="margin-top:9000px">@</p></div>`,
    `<section style="margin-top:9000px;content-visibility:auto;overflow:hidden"><p>@</p></section>`,
  ];
  const text = await read(cases.map((source, index) => source.replace("@", `case${index}`)).join(""), "text");
  assert.deepEqual(
    text.split(/\s+/),
    cases.map((_, index) => `case${index}`),
  );
});

test("reads open and closed shadow trees in the order in which they are drawn", async () => {
  const page = `<x-card><template shadowrootmode="closed">one <slot name="a"></slot> three <slot></slot></template>
    <span>four</span><span slot="a">two</span><span slot="none">unslotted</span></x-card>
    <div><template shadowrootmode="open"><slot>five</slot></template></div>`;
  assert.equal(await read(page, "text"), "one two three four\nfive");
});

test("is not misled by fields that are named after DOM properties", async () => {
  const names = `childNodes firstChild nextSibling localName shadowRoot getAttribute getAttributeNames
    getBoundingClientRect previousElementSibling firstElementChild`.split(/\s+/);
  const fields = names.map((name) => `<input type="hidden" name="${name}">`).join("");
  assert.equal(
    await read(`<form class="a">${fields}inside<p style="color:#fff">no</p></form>after`),
    "inside\n\nafter",
  );
});

test("gives what fields show, but no secret", async () => {
  const page = `<p>Size <select><option>S<option selected>M</select> for <input value="Ada"></p>
    <textarea>old</textarea><script>document.querySelector("textarea").value = "new"</script>
    <input type="password" value="s3cret"><input name="password" value="s3cret">
    <input autocomplete="cc-number" value="s3cret"><input type="hidden" value="s3cret">`;
  assert.equal(await read(page, "text"), "Size M for Ada\n\nnew");
});

test("writes Markdown from computed layout", async () => {
  const page = `<h2>Set-up</h2><div style="display:flex;gap:8px"><span>Price</span><span>$5</span></div>
    <p><span style="margin-right:8px">red</span><span>blue</span> un<b>break</b>able</p>
    <pre class="language-py"><span style="display:block">if a:</span><span style="display:block">    b()</span></pre>
    <p>So <span class="katex"><span style="position:absolute;clip:rect(1px,1px,1px,1px)"><math><semantics><mi>x</mi>
    <annotation encoding="application/x-tex">x^2</annotation></semantics></math></span><span>x2</span></span></p>
    <table><tr><th>Key<th>Value<tr><td>a<td><a href="/b%20c">d</a></table>`;
  const markdown = [
    "## Set-up",
    "Price $5",
    "red blue un**break**able",
    "```py\nif a:\n    b()\n```",
    "So $x^2$",
    "| Key | Value |\n| --- | --- |\n| a | [d](https://site.test/b%20c) |",
  ];
  assert.equal(await read(page), markdown.join("\n\n"));
});

test("reads a very deep tree, and keeps its hidden text hidden", async () => {
  assert.equal(await read(`${"<div>".repeat(400)}deep<p style="opacity:0">hidden</p>`), "deep");
});

test("reads a PDF that Chromium printed", async () => {
  const text = "An efficient office, with kerning in AVAST.";
  const url = rig.web.serve(html(`<p>${text}</p>`));
  const tab = await rig.chrome.send("Target.createTarget", { url });
  await until(() => rig.chrome.evaluate(tab, () => document.querySelector("p")?.innerText).catch(() => {}), "the page");
  const { data } = await rig.chrome.attached(tab, (send) => send("Page.printToPDF"));
  await rig.chrome.send("Target.closeTarget", tab);
  const pdf = rig.web.serve({ headers: { "content-type": "application/pdf" }, body: Buffer.from(data, "base64") });
  assert.equal(await readUrl(pdf), text);
});

const CAPTURES = join(SHARED, "sites");
test("names real challenge pages", { skip: !existsSync(CAPTURES) && `no captures at ${CAPTURES}` }, async () => {
  const headers = { "content-security-policy": "default-src 'none'; style-src 'unsafe-inline'" };
  const files = ["bing/captures/challenge-en.html", "bing/captures/challenge-zh.html", "google/captures/sorry.html"];
  for (const file of files) {
    const url = rig.web.serve({ headers, body: readFileSync(join(CAPTURES, file)) });
    assert.equal((await rig.client.fails("browser_read", { url })).kind, "challenge", file);
  }
});

test("gives a page's noscript version only where it stays blank, and says so", async () => {
  const noscript = `<noscript><nav>Menu</nav><h2>Thread</h2><p>${"A long reply. ".repeat(60)}</p></noscript>`;
  const { content, warnings } = await rig.client.ok("browser_read", { url: rig.web.page(noscript) });
  assert.match(content, /\n\n## Thread\n\n(A long reply. ?){60}$/);
  assert.match(warnings.join(), /noscript version/);
  assert.doesNotMatch(await read(noscript + "Shown words. ".repeat(9)), /reply/);
  const url = rig.web.page("<noscript>You need to enable JavaScript.</noscript>");
  assert.equal((await rig.client.fails("browser_read", { url })).kind, "no_content");
});
