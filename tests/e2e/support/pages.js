// Helpers for tests of the page tools.

import assert from "node:assert/strict";
import { describe } from "node:test";
import { STRICT_CSP } from "./web.js";

/** Pages call `report(text)`, which shows as `Result: text`. `on` hears trusted events only. */
const PRELUDE = `<p id="out">Result: none</p><script>
  const $ = (selector) => document.querySelector(selector);
  const report = (text) => void (out.textContent = "Result: " + text);
  const on = (target, type, handler) => (typeof target === "string" ? $(target) : target).addEventListener(type, (event) => event.isTrusted && handler(event));
</script>`;

/** The id on the one line of a view that holds `text`. */
export function idOf(view, text) {
  const lines = view.split("\n").filter((line) => /^(\+ )?\[e\d+\]/.test(line) && line.includes(text));
  assert.equal(lines.length, 1, `Expected one element with ${text} in:\n${view}`);
  return /e\d+/.exec(lines[0])[0];
}

/** What the last page in a view has reported. */
export function resultOf(view) {
  const line = view.split("\n").findLast((line) => line.startsWith('"Result: ') && line !== '"Result: none"');
  return line ? JSON.parse(line).slice("Result: ".length) : "none";
}

/** Drives pages through one client. Each method resolves with the text of the new view. */
export function driver(rig, { csp, client } = {}) {
  const call = async (name, args) => {
    const result = await (client ?? rig.client).call(`browser_${name}`, args);
    assert.ok(!result.isError, result.text);
    return result.text;
  };
  const serve = (body, options) => rig.web.page(PRELUDE + body, { csp, ...options });
  return {
    call,
    serve,
    fails: (name, args) => (client ?? rig.client).fails(`browser_${name}`, args),
    open: (body, options) => call("snapshot", { url: serve(body, options) }),
    look: (args) => call("snapshot", args),
    click: (view, text, more) => call("click", { element_id: idOf(view, text), ...more }),
    type: (view, field, text, more) => call("type", { element_id: idOf(view, field), text, ...more }),
    steps: (...steps) => call("steps", { steps }),
    /** Runs a function in the one page that is open, behind the tools' back. */
    meddle: async (func, ...args) => rig.chrome.evaluate((await rig.chrome.pages())[0], func, ...args),
  };
}

/** Defines the same tests for plain pages and for pages under a strict CSP. */
export function onBothKindsOfPage(rig, define) {
  describe("plain", () => define(driver(rig)));
  describe("strict CSP", () => define(driver(rig, { csp: STRICT_CSP })));
}

/** The title in a view's header, where a test page keeps its state. */
export const titleOf = (view) => JSON.parse(/Untrusted page ("(?:[^"\\]|\\.)*")/.exec(view)[1]);
