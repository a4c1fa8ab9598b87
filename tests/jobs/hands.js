// What a job can do, for each server. A target is found in the text of the server's replies and
// nowhere else: no selector, no script and no picture.

import assert from "node:assert/strict";
import { until } from "../e2e/support/wait.js";

/** How long a target may take to appear, during which the page is looked at again. */
const LOOK_MS = 15_000;

/**
 * A target is a pattern for `role "name"`, which is how both servers begin an element's line, and
 * the rest of that line. A string stands for an exact name. `{ last: target }` takes the last match.
 */
function pick(elements, target) {
  if (target.last) return pick(elements.toReversed(), target.last);
  const matches = ({ line }) => (target.test ? target.test(line) : line.includes(` "${target}"`));
  const found = elements.filter(matches);
  return (found.find(({ isText }) => !isText) ?? found[0])?.id;
}

class Hands {
  /** The latest reply. */
  view = "";
  /** Every call so far, as `{name, args, ms, text}`. */
  calls = [];

  constructor(client) {
    this.client = client;
  }

  async call(name, args) {
    const began = performance.now();
    const { isError, text } = await this.client.call(`browser_${name}`, args);
    this.calls.push({ name, args, ms: Math.round(performance.now() - began), text });
    assert.ok(!isError, text);
    return (this.view = text);
  }

  /** The page of the job before may ask whether to leave. */
  async open(url) {
    if ((await this.go(url)).includes("beforeunload")) await this.accept();
  }

  async find(target) {
    const known = () => pick(this.elements(), target);
    const id = known() ?? (await until(async () => (await this.look(target), known()), "", LOOK_MS).catch(() => {}));
    assert.ok(id, `No element is ${target.last ?? target} in:\n${this.view}`);
    return id;
  }
}

/** browser-mcp */
export class OurHands extends Hands {
  elements() {
    const lines = [...this.view.matchAll(/^\[(e\d+)\] (.*)/gm)];
    return lines.map(([, id, line]) => ({ id, line, isText: line.startsWith("text ") }));
  }

  /** The whole page, and else the text that has the name. */
  async look(target) {
    await this.call("snapshot", { part: 1 });
    const name = target.last ?? target;
    if (typeof name === "string" && !pick(this.elements(), target)) await this.call("snapshot", { find: name });
  }

  step = (action, more) => this.call("steps", { steps: [{ action, ...more }] });
  go = (url) => this.call("snapshot", { url });
  waitFor = (text) => this.step("wait_for", { text, timeout_ms: 30_000 });
  click = async (target) => this.call("click", { element_id: await this.find(target) });
  doubleClick = async (target) => this.step("double_click", { element_id: await this.find(target) });
  rightClick = async (target) => this.step("right_click", { element_id: await this.find(target) });
  drag = async (from, to) => this.step("drag", { element_id: await this.find(from), to: await this.find(to) });
  type = async (target, text, submit) => this.call("type", { element_id: await this.find(target), text, submit });
  rewrite = (target, text) => this.type(target, text);
  append = async (target, text) => this.call("type", { element_id: await this.find(target), text, clear: false });
  press = (key) => this.call("press", { key });
  select = async (target, ...values) => this.call("select", { element_id: await this.find(target), values });
  upload = async (target, path) => this.call("upload", { element_id: await this.find(target), paths: [path] });
  accept = () => this.call("dialog", { action: "accept" });
}

/** Playwright MCP, whose replies to actions hold no page, so that each target costs a snapshot. */
export class PlaywrightHands extends Hands {
  /** An element is also known by its text, placeholder or choice, which follow its colon or lie below it. */
  elements() {
    const [elements, parents] = [[], []];
    for (const [, indent, entry] of this.view.matchAll(/^( *)- '?(.*)/gm)) {
      const id = (parents[indent.length] = /\[ref=(\w+)\]/.exec(entry)?.[1] ?? parents[indent.length - 2]);
      const [, role, text] = /^(\w+)(?: \[[^\]]*\])*: "?(.*?)"?$/.exec(entry) ?? [];
      const isText = /^(text|generic|paragraph|cell|row|heading|listitem)\b/.test(entry);
      const [, value] = /^(?:text: |\/placeholder: |option (?=.*\[selected))"?([^"]*)/.exec(entry) ?? [];
      if (value && id && elements.at(-1)?.id === id) elements.at(-1).line += ` "${value}"`;
      const isReachable = /\[ref=|^text/.test(entry);
      if (id && isReachable) elements.push({ id, line: role ? `${role} "${text}"` : entry, isText, entry });
    }
    return elements;
  }

  look = () => this.call("snapshot");
  go = (url) => this.call("navigate", { url });
  /** It waits only for the first match, which may be hidden. */
  waitFor = (text) =>
    until(() => this.call("wait_for", { text }).catch(async () => (await this.look()).includes(text)), text);

  click = async (target, more) => this.call("click", { target: await this.find(target), ...more });
  doubleClick = (target) => this.click(target, { doubleClick: true });
  rightClick = (target) => this.click(target, { button: "right" });
  drag = async (from, to) => this.call("drag", { startTarget: await this.find(from), endTarget: await this.find(to) });
  type = async (target, text, submit) => this.call("type", { target: await this.find(target), text, submit });
  press = (key) => this.call("press_key", { key });
  select = async (target, ...values) => this.call("select_option", { target: await this.find(target), values });
  accept = () => this.call("handle_dialog", { accept: true });

  /** Its plain typing suits only plain fields, so an editor is clicked and its caret placed by a key. */
  async enter(target, key) {
    // An editor's input may lie under its drawing, where it can be focused and not clicked.
    const id = await this.find(target);
    await this.call("click", { target: id }).catch(() => this.call("type", { target: id, text: "", slowly: true }));
    await this.press(key);
    await this.look();
    return this.elements().findLast(({ entry }) => /^(?!iframe).*\[active\]/.test(entry))?.id ?? id;
  }

  /** An editor whose input cannot be filled gets keys. */
  async rewrite(target, text) {
    const typing = { target: await this.enter(target, "Control+a"), text };
    await this.call("type", typing).catch(() => this.call("type", { ...typing, slowly: true }));
  }

  async append(target, text) {
    await this.call("type", { target: await this.enter(target, "Control+End"), text, slowly: true });
  }

  async upload(target, path) {
    await this.click(target);
    await this.call("file_upload", { paths: [path] });
  }
}
