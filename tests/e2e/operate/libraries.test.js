// Real editors, a terminal and widget kits, driven through the text of replies and judged by their own data.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, test } from "node:test";
import { driver, idOf, resultOf, titleOf } from "../support/pages.js";
import { sharedRig } from "../support/rig.js";
import { importMap, scripts, serveVendor, styles } from "../support/vendor.js";

const rig = sharedRig();
beforeEach(() => serveVendor(rig.web));
const { call, type, look, steps, open, meddle } = driver(rig);
const saved = (name) => readFileSync(join(import.meta.dirname, `pages/${name}.html`), "utf8");
async function ready(body) {
  await look({ url: rig.web.serve(body), screenshot: false });
  return steps({ action: "wait_for", text: "Ready", timeout_ms: 30_000 });
}
const module = (
  packages,
  code,
) => `<!doctype html><meta charset="utf-8">${importMap(...packages)}<div id="box" style="width: 600px"></div>
  <script type="module">const tell = (text) => (document.title = encodeURIComponent(text)); ${code}; document.body.append("Ready")</script>`;

const CODE = 'def pair(x):\n    if x:\n\n        return [x, "a"]\n    return None';
const PROSE = "Dear Ada,\n\nit is 2 < 3 & 新.\nBo";
const LONG = Array.from({ length: 400 }, (_, n) => `line_${n} = (${n})`).join("\n");
const EDITORS = {
  Monaco: [CODE, () => saved("monaco")],
  "CodeMirror 5": [CODE, () => saved("codemirror5")],
  Ace: [CODE, () => saved("ace")],
  "CodeMirror 6": [
    CODE,
    () =>
      module(
        ["@codemirror/view", "@codemirror/commands"],
        `
    import { EditorView, keymap } from "@codemirror/view"; import { defaultKeymap } from "@codemirror/commands";
    new EditorView({ parent: box, doc: "old = 1", extensions: [keymap.of(defaultKeymap), EditorView.theme({ "&": { height: "200px" } }),
      EditorView.updateListener.of(({ state }) => tell(state.doc.toString()))] })`,
      ),
  ],
  ProseMirror: [
    PROSE,
    () =>
      module(
        ["prosemirror-view", "prosemirror-schema-basic", "prosemirror-keymap", "prosemirror-commands"],
        `
    import { EditorView } from "prosemirror-view"; import { EditorState } from "prosemirror-state"; import { schema } from "prosemirror-schema-basic";
    import { keymap } from "prosemirror-keymap"; import { baseKeymap } from "prosemirror-commands";
    const doc = schema.node("doc", null, [schema.node("paragraph", null, [schema.text("Old")])]);
    const view = new EditorView(box, { state: EditorState.create({ doc, plugins: [keymap(baseKeymap)] }), attributes: { style: "white-space: pre-wrap" }, dispatchTransaction(change) {
      view.updateState(view.state.apply(change)); tell(view.state.doc.children.map((block) => block.textContent).join("\\n")) } })`,
      ),
  ],
  Lexical: [
    PROSE,
    () =>
      module(
        ["lexical", "@lexical/rich-text"],
        `
    import { createEditor, $getRoot, $createParagraphNode, $createTextNode } from "lexical"; import { registerRichText } from "@lexical/rich-text";
    const editor = createEditor({ onError: (error) => tell(error.message) }); box.contentEditable = true; editor.setRootElement(box); registerRichText(editor);
    editor.update(() => $getRoot().append($createParagraphNode().append($createTextNode("Old"))));
    editor.registerUpdateListener(({ editorState }) => editorState.read(() => tell($getRoot().getChildren().map((block) => block.getTextContent()).join("\\n"))))`,
      ),
  ],
  Quill: [
    PROSE,
    () => `<!doctype html><meta charset="utf-8">${styles("quill/dist/quill.core.css")}<div id="box"><p>Old</p></div>${scripts("quill/dist/quill.js")}<p>Ready</p><script>
    const quill = new Quill("#box"); quill.on("text-change", () => (document.title = encodeURIComponent(quill.getText().slice(0, -1))))</script>`,
  ],
  "a designMode frame": [
    PROSE,
    () => `<!doctype html><meta charset="utf-8"><iframe id="frame" srcdoc="<p>Old</p>"></iframe><script>frame.onload = () => {
    const page = frame.contentDocument; page.designMode = "on"; document.body.append("Ready");
    page.oninput = () => (document.title = encodeURIComponent([...page.body.children].map((block) => block.textContent).join("\\n"))) }</script>`,
  ],
};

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
  const view = await type(await ready(saved("xterm")), "textbox", "ls -la", { submit: true });
  assert.equal(titleOf(view), "ran:ls -la");
  assert.match(view, /"\$ ls -la"/);
});

const react = (
  kit,
  code,
) => `<div id="app"></div>${scripts("react/umd/react.production.min.js", "react-dom/umd/react-dom.production.min.js", ...kit)}
  <script>const h = React.createElement; ${code}; ReactDOM.createRoot(app).render(h(App))</script>`;
const click = (name, role) => ({ action: "click", name, role });
const write = (name, text) => ({ action: "type", name, text });

test("MUI: a field, a select, an autocomplete, a switch and a dialog", async () => {
  await open(
    react(
      ["@mui/material/umd/material-ui.production.min.js"],
      `const M = MaterialUI; function App() {
    const [form, setForm] = React.useState({ size: "" }), set = (change) => setForm({ ...form, ...change }), [asks, ask] = React.useState(false);
    return [
      h(M.TextField, { label: "Name", onChange: ({ target }) => set({ name: target.value }) }),
      h(M.TextField, { label: "Size", select: true, value: form.size, sx: { width: 120 }, onChange: ({ target }) => set({ size: target.value }) }, ["S", "L"].map((value) => h(M.MenuItem, { value }, value))),
      h(M.Autocomplete, { options: ["Lima", "Oslo"], onChange: (_, town) => set({ town }), renderInput: (props) => h(M.TextField, { ...props, label: "Town" }) }),
      h(M.FormControlLabel, { label: "Gift", control: h(M.Switch, { onChange: (_, gift) => set({ gift }) }) }),
      h(M.Button, { onClick: () => ask(true) }, "Order"),
      h(M.Dialog, { open: asks }, h(M.DialogTitle, null, "Place it?"), h(M.Button, { onClick: () => (ask(false), report(Object.values(form))) }, "Yes")),
    ] }`,
    ),
  );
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
  await open(
    react(
      ["dayjs/dayjs.min.js", "antd/dist/antd.min.js"],
      `const { Form, Select, DatePicker, Checkbox, Button, message } = antd;
    const options = (...all) => all.map((value) => ({ value, label: value }));
    const App = () => h(Form, { onFinish: ({ town, tags, day, gift }) => (report([town, tags, day.format("D.M."), gift]), message.success("Stored", 1)) },
      h(Form.Item, { label: "Town", name: "town" }, h(Select, { showSearch: true, options: options("Lima", "Oslo") })),
      h(Form.Item, { label: "Tags", name: "tags" }, h(Select, { mode: "multiple", options: options("Red", "Blue") })),
      h(Form.Item, { label: "Day", name: "day" }, h(DatePicker)),
      h(Form.Item, { name: "gift", valuePropName: "checked" }, h(Checkbox, null, "Gift")), h(Button, { htmlType: "submit" }, "Send"))`,
    ),
  );
  await steps(write("Town", "Os"), click("Oslo"), click("Tags"), click("Red"), click("Blue"), {
    action: "press",
    key: "Escape",
  });
  const view = await steps({ ...write("Day", "2026-03-04"), submit: true }, click("Gift"), click("Send"));
  assert.equal(resultOf(view), "Oslo,Red,Blue,4.3.,true");
  assert.match(view, /Stored/);
});

test("Bootstrap and Select2: a floating label, a searching select, a menu and a modal", async () => {
  const view =
    await open(`${styles("bootstrap/dist/css/bootstrap.min.css")}${styles("select2/dist/css/select2.min.css")}
    <div class="form-floating"><input class="form-control" id="mail" placeholder="a@b.example"><label for="mail">Mail</label></div>
    <label for="land">Country</label> <select id="land" style="width: 200px"><option>Chile<option>Norway<option>Peru</select>
    <div class="dropdown"><button class="btn" data-bs-toggle="dropdown">More</button><div class="dropdown-menu"><a class="dropdown-item" href="#" data-bs-toggle="modal" data-bs-target="#ask">Archive</a></div></div>
    <div class="modal fade" id="ask" tabindex="-1"><div class="modal-dialog"><div class="modal-content"><h5>Archive it?</h5><button data-bs-dismiss="modal" onclick="report([mail.value, land.value])">Yes</button></div></div></div>
    ${scripts("bootstrap/dist/js/bootstrap.bundle.min.js", "jquery/dist/jquery.min.js", "select2/dist/js/select2.min.js")}<script>jQuery("#land").select2()</script>`);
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
  await open(`${styles("@shoelace-style/shoelace/cdn/themes/light.css")}<script type="module" src="/vendor/@shoelace-style/shoelace/cdn/shoelace.js"></script>
    <sl-input id="who" label="Name"></sl-input><sl-select id="fit" label="Size"><sl-option value="s">Small</sl-option><sl-option value="l">Large</sl-option></sl-select>
    <sl-switch id="gift">Gift</sl-switch><sl-button onclick="ask.show()">Order</sl-button>
    <sl-dialog id="ask" label="Place it?"><sl-button onclick="report([who.value, fit.value, gift.checked]); ask.hide()">Yes</sl-button></sl-dialog>`);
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
