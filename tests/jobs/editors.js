// Real editors and a terminal. Each page puts its editor's own value into its title.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { importMap, scripts, serveVendor, styles } from "../e2e/support/vendor.js";

const saved = (name) => readFileSync(join(import.meta.dirname, `../e2e/operate/pages/${name}.html`), "utf8");
const module = (
  packages,
  code,
) => `<!doctype html><meta charset="utf-8">${importMap(...packages)}<div id="box" style="width: 600px"></div>
  <script type="module">const tell = (text) => (document.title = encodeURIComponent(text)); ${code}; document.body.append("Ready")</script>`;

export const CODE = 'def pair(x):\n    if x:\n\n        return [x, "a"]\n    return None';
const PROSE = "Dear Ada,\n\nit is 2 < 3 & 新.\nBo";

/** The text to type, and the page. */
export const EDITORS = {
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

export const TERMINAL = saved("xterm");

export async function start({ web }) {
  serveVendor(web);
  const open = async (hands, page) => (await hands.open(web.serve(page)), hands.waitFor("Ready"));
  const title = (hands) => async () => {
    await hands.look(/./);
    return decodeURIComponent(/(?:Untrusted page "|Page Title: )([^"\n]*)/.exec(hands.view)[1]);
  };
  const write =
    ([text, page]) =>
    async (hands) => {
      await open(hands, page());
      await hands.rewrite(/^textbox|"Old"/, text);
      await hands.append(/^textbox|Bo"/, " # end");
      return [title(hands), `${text} # end`];
    };
  return {
    ...Object.fromEntries(
      Object.entries(EDITORS).map(([name, editor]) => [`replace and append in ${name}`, write(editor)]),
    ),
    async "run a command in xterm"(hands) {
      await open(hands, TERMINAL);
      await hands.type(/^textbox/, "ls -la", true);
      return [title(hands), "ran:ls -la"];
    },
  };
}
