// What every reply has in common: its size, and what it says about unknown arguments.

import assert from "node:assert/strict";
import { test } from "node:test";
import { sharedRig } from "./support/rig.js";
import { overStdio } from "./support/shell.js";

const rig = sharedRig();
const LIMIT = 40_000;
const PARAGRAPHS = Array.from(
  { length: 500 },
  (_, n) => `<p>第${n}段“${'潮汐"涨落"'.repeat(12)}”<a href="/${n}">链接</a>`,
);

/** A reply's text with all of its rest. Each part is measured, and checked against its schema by the SDK. */
async function whole(client, name, args) {
  const measured = async (name, args) => {
    const result = await client.call(name, args);
    assert.ok(!result.isError, result.text);
    assert.ok(Buffer.byteLength(result.text) <= LIMIT, `${name} gave ${Buffer.byteLength(result.text)} bytes`);
    return result;
  };
  const [start, note] = (await measured(name, args)).text.split("\n(truncated) ");
  let [, snapshot_id, offset] = /snapshot_id (\w+), offset (\d+)/.exec(note);
  let text = start;
  while (offset !== null) {
    const part = (await measured("browser_read_page", { snapshot_id, offset, max_chars: 100_000 })).structuredContent;
    [text, offset] = [text + part.content, part.next_offset];
  }
  return text;
}

test("a long Chinese page comes in replies under the limit, and none of it is lost", async () => {
  const client = await overStdio(rig, { args: ["--tools", "reader,tabs", "--allow-eval"] });
  const url = rig.web.page(PARAGRAPHS.join(""));
  const { id: tab } = await client.ok("tab_open", { url, active: true });
  for (const [name, args] of [
    ["open_and_read_url", { url }],
    ["read_active_tab", {}],
    ["page_text", { tab }],
    ["dom_snapshot", { tab }],
    ["eval_js", { tab, code: "document.body.innerText" }],
  ]) {
    const numbers = [...(await whole(client, name, args)).matchAll(/第(\d+)段/g)].map(([, n]) => Number(n));
    assert.deepEqual(numbers, [...PARAGRAPHS.keys()], name);
  }
  await client.ok("tab_close", { tab });
});

test("a near miss changes nothing on the page, and another unknown argument is named", async () => {
  const view = await rig.client.ok("browser_snapshot", { url: rig.web.page(`<input aria-label="Note" value="Tea">`) });
  const element_id = /\[(e\d+)\] textbox/.exec(view)[1];
  const typing = { element_id, text: "pot" };
  assert.match((await rig.client.fails("browser_type", { ...typing, append: true })).message, /`append`.*`clear`/);
  const steps = [
    { action: "type", ...typing },
    { action: "type", ...typing, sumbit: true },
  ];
  assert.match((await rig.client.fails("browser_steps", { steps })).message, /`steps\[1\]\.sumbit`/);
  const unchanged = await rig.client.ok("browser_snapshot", { colour: "red" });
  assert.match(unchanged, /"Tea"[^]*Unknown arguments were ignored: `colour`/);
  assert.match(await rig.client.ok("browser_type", { ...typing, slowly: true }), /"pot"[^]*`slowly`/);
});

test("a text that was cut inside an emoji gets a reply with the request's id", async () => {
  const { error } = await rig.client.begin("browser_type", { element_id: "e1", text: "Hi 😀".slice(0, -1) });
  assert.equal(error.code, -32602);
  assert.match(error.message, /cut inside an emoji/);
});
