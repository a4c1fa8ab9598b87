// Thirty everyday tasks on which other browser tools differ. Each is done by element id, and the
// page's own report decides.

import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { idOf, onBothKindsOfPage, resultOf } from "../support/pages.js";
import { ROOT, sharedRig } from "../support/rig.js";

const rig = sharedRig({ env: { BROWSER_MCP_UPLOAD_DIRS: "~/uploads" } });
const library = (path) =>
  `<script src="${rig.web.serve({ headers: { "content-type": "text/javascript" }, body: readFileSync(join(ROOT, "node_modules", path)) })}"></script>`;
const BUTTON = `<button id="b">Save</button><script>on("#b", "click", () => report("saved"))</script>`;
const OTHER = { origin: "https://other.test" };
const frame = (url) =>
  `<div style="margin:150px 0 0 230px"><iframe style="border:12px solid;padding:9px" src="${url}"></iframe></div>`;
const shadow = (mode) => `<div id="host"></div><script>
  const inner = host.attachShadow({ mode: "${mode}" }).appendChild(document.createElement("button"));
  inner.textContent = "Save";
  on(inner, "click", () => report("saved"));</script>`;

onBothKindsOfPage(rig, ({ open, serve, click, type, call, fails, look, steps, meddle }) => {
  const clicks = (name, body, options) =>
    test(name, async () => assert.equal(resultOf(await click(await open(body(), options), '"Save"')), "saved"));

  clicks("1. click a plain button", () => BUTTON);
  clicks("2. the same on a plain http site", () => BUTTON, { origin: "http://plain.test" });
  clicks("3. click in a same-origin iframe", () => frame(serve(BUTTON)));
  clicks("4. click in a cross-origin iframe", () => frame(serve(BUTTON, OTHER)));

  test("5. type in a cross-origin iframe", async () => {
    const view = await open(
      frame(
        serve(
          `<label>Card holder <input id="i"></label><script>on("#i", "input", () => report(i.value))</script>`,
          OTHER,
        ),
      ),
    );
    assert.equal(resultOf(await type(view, "Card holder", "Ada L")), "Ada L");
  });

  clicks("6. open shadow DOM", () => shadow("open"));
  clicks("7. closed shadow DOM", () => shadow("closed"));

  test("8. accept a confirm", async () => {
    const view = await open(
      `<button id="b">Delete</button><script>on("#b", "click", () => report(confirm("Really?")))</script>`,
    );
    assert.match(await click(view, "Delete"), /A confirm dialog is open: "Really\?"/);
    assert.equal(resultOf(await call("dialog", { action: "accept" })), "true");
  });

  test("9. answer a prompt", async () => {
    const view = await open(
      `<button id="b">Rename</button><script>on("#b", "click", () => report(prompt("Name?", "old")))</script>`,
    );
    assert.match(await click(view, "Rename"), /prompt dialog is open: "Name\?" \(preset "old"\)/);
    assert.equal(resultOf(await call("dialog", { action: "accept", prompt_text: "新" })), "新");
  });

  test("10. work in a target=_blank tab", async () => {
    const view = await click(await open(`<a target="_blank" href="${serve(BUTTON, OTHER)}">Details</a>`), "Details");
    assert.match(view, /A new tab \d+ opened/);
    assert.equal(resultOf(await click(view, '"Save"')), "saved");
    assert.match(await steps({ action: "close_tab" }), /link "Details"/);
  });

  test("11. CSS hover menu under a link", async () => {
    const view = await open(
      `<style>li ul { display: none } li:hover ul { display: block }</style><ul><li><a href="/away">Account</a><ul><li>${BUTTON}</ul></ul>`,
    );
    assert.ok(!view.includes("Save"));
    assert.equal(
      resultOf(await click(await steps({ action: "hover", element_id: idOf(view, "Account") }), '"Save"')),
      "saved",
    );
  });

  test("12. controlled React 18 input", async () => {
    const view =
      await open(`<div id="app"></div>${library("react/umd/react.production.min.js")}${library("react-dom/umd/react-dom.production.min.js")}<script>
      const h = React.createElement;
      function Form() {
        const [[name, setName], [day, setDay]] = [React.useState("old"), React.useState("")];
        return [
          h("input", { "aria-label": "Name", value: name, onChange: (event) => setName(event.target.value) }),
          h("input", { "aria-label": "Day", type: "date", value: day, onChange: (event) => setDay(event.target.value) }),
          h("button", { disabled: name === "old", onClick: () => report(name + " " + day) }, "Send"),
          h("div", { onClick: () => report("div") }, "More"),
        ];
      }
      ReactDOM.createRoot(app).render(h(Form));</script>`);
    assert.match(view, /button "Send" disabled/);
    await type(view, '"Name"', "张三 😀");
    await type(view, '"Day"', "2026-02-03");
    assert.equal(resultOf(await click(view, "Send")), "张三 😀 2026-02-03");
    assert.equal(resultOf(await click(view, "More")), "div");
  });

  test("13. input type=email", async () => {
    const view = await open(
      `<input id="i" type="email" aria-label="Email" value="a@old.test"><script>on("#i", "input", () => report(i.value))</script>`,
    );
    await type(view, "Email", "b@new");
    assert.equal(resultOf(await type(view, "Email", ".test", { clear: false })), "b@new.test");
  });

  test("14. replace contenteditable text", async () => {
    const view = await open(
      `<div id="e" contenteditable aria-label="Note"><p>Old <b>text</b></p><p>More</p></div><script>on("#e", "input", () => report(e.textContent))</script>`,
    );
    assert.equal(resultOf(await type(view, "Note", "New text")), "New text");
  });

  test("15. replace text in Quill 2", async () => {
    const view =
      await open(`<div id="e"><p>Old text</p><p>More</p></div><script>trustedTypes.createPolicy("default", { createHTML: (html) => html })</script>
      ${library("quill/dist/quill.js")}<script>const quill = new Quill("#e"); quill.on("text-change", () => report(JSON.stringify(quill.getText())))</script>`);
    assert.equal(resultOf(await type(view, "textbox", "新 text\nline two")), JSON.stringify("新 text\nline two\n"));
    assert.equal(resultOf(await type(view, "textbox", "!", { clear: false })), JSON.stringify("新 text\nline two!\n"));
  });

  test("16. Backspace deletes a character", async () => {
    await type(
      await open(`<input id="i" aria-label="Word"><script>on("#i", "input", () => report(i.value))</script>`),
      "Word",
      "abc",
    );
    assert.equal(resultOf(await call("press", { key: "Backspace" })), "ab");
  });

  test("17. Enter in a form's textarea", async () => {
    const view =
      await open(`<form id="f"><textarea id="t" aria-label="Message"></textarea><button>Send</button></form><script>
      on("#t", "input", () => report(JSON.stringify(t.value))); f.onsubmit = () => (report("submitted"), false)</script>`);
    await type(view, "Message", "Hi");
    assert.equal(resultOf(await call("press", { key: "Enter", element_id: idOf(view, "Message") })), '"Hi\\n"');
  });

  test("18. native select", async () => {
    const view = await open(
      `<select id="s" aria-label="Size"><option value="s">Small<option value="l">Large</select><script>s.onchange = () => report(s.value)</script>`,
    );
    assert.match(view, /combobox "Size" = "Small" options="Small \| Large"/);
    assert.equal(resultOf(await call("select", { element_id: idOf(view, "Size"), value: "Large" })), "l");
  });

  test("19. custom dropdown", async () => {
    const view = await open(`<div id="c" role="combobox" aria-label="City" aria-expanded="false">Choose</div>
      <ul id="l" role="listbox" hidden><li role="option">Oslo<li role="option">Lima</ul><script>
      on("#c", "mousedown", () => setTimeout(() => (l.hidden = false), 150)); on("#l", "click", (event) => report(event.target.textContent))</script>`);
    assert.equal(resultOf(await click(await click(view, "City"), 'option "Lima"')), "Lima");
  });

  test("20. upload through a hidden file input", async () => {
    mkdirSync(join(rig.dir, "uploads"), { recursive: true });
    writeFileSync(join(rig.dir, "uploads/cv.txt"), "My CV");
    const view = await open(`<button id="b">Attach</button><input id="i" type="file" hidden><script>
      on("#b", "click", () => i.click()); i.onchange = async () => report([i.files[0].name, i.files[0].type, await i.files[0].text()])</script>`);
    await call("upload", { element_id: idOf(view, "Attach"), paths: [join(rig.dir, "uploads/cv.txt")] });
    assert.equal(resultOf(await steps({ action: "wait_for", text: "My CV" })), "cv.txt,text/plain,My CV");
  });

  const drag = async (view) =>
    resultOf(
      await steps({ action: "drag", element_id: idOf(view, "Card"), to: idOf(await look({ find: "done" }), "Done") }),
    );

  test("21. HTML drag and drop", async () => {
    const view =
      await open(`<div id="c" draggable="true">Card</div><div id="z" style="margin-top:200px;height:80px">Done</div><script>
      on("#c", "dragstart", (event) => event.dataTransfer.setData("text/plain", "card"));
      on("#z", "dragover", (event) => event.preventDefault());
      on("#z", "drop", (event) => report("dropped " + event.dataTransfer.getData("text/plain")))</script>`);
    assert.equal(await drag(view), "dropped card");
  });

  test("22. pointer drag that needs two moves", async () => {
    const view =
      await open(`<div id="c" style="user-select:none">Card</div><div id="z" style="margin-top:200px;height:80px">Done</div><script>
      let moves = -1, over;
      on("#c", "pointerdown", () => (moves = 0));
      on(document, "pointermove", (event) => moves >= 0 && event.buttons === 1 && ++moves > 1 && (over = event.target.id));
      on(document, "pointerup", () => report("dropped on " + over))</script>`);
    assert.equal(await drag(view), "dropped on z");
  });

  test("23. button deep in an inner scroll pane", async () => {
    assert.ok(
      !(
        await open(`<div style="height:200px;overflow:auto"><div style="height:3000px">Terms</div>${BUTTON}</div>`)
      ).includes("Save"),
    );
    assert.equal(resultOf(await click(await look({ find: "save" }), '"Save"')), "saved");
  });

  test("24. row 108 of a virtual list", async () => {
    const first =
      await open(`<div id="pane" style="height:300px;width:300px;overflow:auto"><div id="track" style="height:15000px;position:relative"></div></div><script>
      const rows = Array.from({ length: 11 }, () => track.appendChild(document.createElement("button")));
      on("#track", "click", (event) => report(event.target.textContent));
      (pane.onscroll = () => rows.forEach((row, i) => {
        const index = Math.floor(pane.scrollTop / 30) + i;
        row.style.cssText = "position:absolute;height:30px;top:" + index * 30 + "px";
        row.textContent = "Row " + index;
      }))();</script>`);
    const view = await call("scroll", { element_id: idOf(first, "pane"), amount: 3150 });
    assert.equal((await fails("click", { element_id: idOf(first, '"Row 3"') })).kind, "stale_element");
    assert.equal(resultOf(await click(view, '"Row 108"')), "Row 108");
  });

  test("25. refuse a covered button", async () => {
    const view =
      await open(`${BUTTON}<div id="cookies" style="position:fixed;inset:0 0 auto;height:200px;background:#eee"><p>We use cookies</p></div>
      <script>on("#cookies", "click", () => report("cover"))</script>`);
    const error = await fails("click", { element_id: idOf(view, '"Save"') });
    assert.deepEqual([error.kind, /covered by <div#cookies> "We use cookies"/.test(error.message)], ["covered", true]);
    assert.equal(resultOf(await look()), "none");
  });

  test("26. button moves after the snapshot", async () => {
    const view = await open(
      `<p id="row"><button>Keep</button><button>Delete</button></p><script>on("#row", "click", (event) => report(event.target.textContent))</script>`,
    );
    await meddle(() => document.getElementById("row").append(document.querySelector("button")));
    assert.equal(resultOf(await click(view, "Keep")), "Keep");
  });

  test("27. content renders 2.5 s after the load", async () => {
    await open(
      `<h1>Orders</h1><div id="late" hidden>${BUTTON}</div><script>setTimeout(() => (late.hidden = false), 2500)</script>`,
    );
    assert.equal(resultOf(await click(await steps({ action: "wait_for", text: "save" }), '"Save"')), "saved");
  });

  const listener = (style) =>
    `<main id="m"><p>Intro</p><div id="d" style="${style}">Save</div></main><script>on("#m", "click", () => {}); on("#d", "click", () => report("saved"))</script>`;
  clicks("28. div with only a click listener", () => listener(""));
  clicks("29. the same with cursor: pointer", () => listener("cursor:pointer"));

  test("30. a typed password stays out of snapshots", async () => {
    const view = await open(`<label>Key <input id="i" type="password"></label><button id="b">Show</button><script>
      on("#i", "input", () => (i.setAttribute("value", i.value), report(i.value.length))); on("#b", "click", () => (i.type = "text"))</script>`);
    const views = [await type(view, '"Key"', "hunter2!"), await click(view, "Show"), await look({ part: 1 })];
    assert.deepEqual([resultOf(views[0]), /textbox "Key" password filled/.test(views[0])], ["8", true]);
    assert.ok(!views.join().includes("hunter2"));
  });
});
