// Time and text for everyday calls, with all servers interleaved on the same pages.
// Usage: node tests/bench/calls.js [PEER...]

import assert from "node:assert/strict";
import { setTimeout as pause } from "node:timers/promises";
import { rows } from "../e2e/support/large.js";
import { Rig } from "../e2e/support/rig.js";
import { memoryOf, workerMemoryOf } from "./support/memory.js";
import { chosenPeers } from "./support/peers.js";
import { Results, rounds } from "./support/results.js";

const rig = new Rig();
await rig.startWeb();
const results = new Results();
const repeat = (length, each) => Array.from({ length }, (_, index) => each(index)).join("");

const links = (count) => repeat(count, (n) => `<a href="/section/${n}">Section ${n}</a> `);
const paragraph = (n) =>
  `<p>${`In part ${n} the river rose through the night, and the fields were under water. `.repeat(6)}</p>`;
const article = rig.web.page(
  `<nav>${links(30)}</nav><article><h1>Flood</h1>${repeat(16, paragraph)}</article><footer>${links(30)}</footer>`,
);

const FIELDS = ["First name", "Last name", "Email", "Phone", "Street", "Town", "Postcode", "Company"];
const form = rig.web.page(`<h1>Checkout</h1><nav>${links(5)}</nav><p>Enter the address for delivery.</p>
  ${FIELDS.map((name) => `<div><label>${name} <input></label></div>`).join("")}
  <label><input type="checkbox"> Gift wrap</label> <select aria-label="Speed"><option>Standard<option>Express</select>
  <button id="add">Add</button> <button>Save</button> <button>Cancel</button><h2 id="count">Items: 0</h2>
  <script>let items = 0; add.onclick = () => (count.textContent = "Items: " + ++items)</script>`);

const large = rig.web.page(rows(4000));

const peers = [];
for (const [name, peer] of chosenPeers()) {
  const client = await rig.relay({
    ...peer.start(rig),
    ...(name.endsWith("lean") && { env: { BROWSER_MCP_EXTENSION_DIR: `${rig.extensionDir}-lean` } }),
  });
  const chrome = await peer.connect?.(rig, client);
  const call = async (tool, args) => {
    const result = await client.call(tool, args);
    assert.ok(!result.isError, `${name}: ${result.text}`);
    return result.text;
  };
  const verbs = Object.entries(peer).map(([verb, run]) => [
    verb,
    typeof run === "function" ? (...args) => run(call, ...args) : run,
  ]);
  peers.push({ ...Object.fromEntries(verbs), name, client, chrome, call });
}
const timed = peers.filter(({ name }) => !name.endsWith("lean"));

/** Lets the previous call's browser go quiet. The Python tool also needs 600 ms between pictures. */
async function measure(title, peer, work) {
  await pause(650);
  return results.time(`${title}, ms`, peer.name, work);
}
const withPicture = async (peer, text) => (await peer.picture?.(), text);
const addBytes = (title, peer, text) => results.add(`${title}, bytes`, peer.name, Buffer.byteLength(text));

for (const [peer] of rounds(timed))
  assert.match(await measure("Read an article", peer, () => peer.read(article)), /In part 15/);

for (const peer of timed) peer.view = await peer.open(form);
for (const [peer, round] of rounds(timed, 22)) {
  peer.view = await measure("Click, then see text and picture", peer, async () => {
    const reply = await peer.click(peer.view, "Add");
    return withPicture(peer, peer.showsResult ? reply : await peer.snapshot());
  });
  assert.ok(peer.view.includes(`Items: ${round + 1}`), peer.name);
}

for (const peer of peers) {
  let view = await peer.open(`${form}?fresh`);
  let spent = view;
  addBytes("Text of a small form's snapshot", peer, peer.showsResult ? view : await peer.snapshot());
  const steps = [
    ...FIELDS.map((name) => () => peer.type(view, name, `My ${name}`)),
    ...["Gift wrap", "Add"].map((name) => () => peer.click(view, name)),
  ];
  for (const step of steps) {
    const reply = await step();
    const seen = peer.showsResult ? reply : reply + (await peer.snapshot());
    if (!peer.name.endsWith("lean")) view = seen;
    spent += seen;
  }
  assert.ok(spent.includes("My Company") && spent.includes("Items: 1"), peer.name);
  addBytes("Text over a ten-step form task", peer, spent);
}

for (const peer of timed) await peer.open(large);
const structured = await rig.relay({ env: { BROWSER_MCP_STRUCTURED: "1" } });
if (timed[0].name === "browser-mcp") await structured.ok("browser_snapshot", { url: large });
for (const [peer] of rounds(timed)) {
  assert.match(await measure("Default snapshot of 20,000 elements", peer, peer.snapshot), /Buy 3/);
  if (peer.name !== "browser-mcp") continue;
  await measure("The same with the structured state", peer, () => structured.ok("browser_snapshot"));
}
// These come last, since their garbage would slow the snapshots above.
for (const [peer] of rounds(timed.filter(({ name }) => name === "browser-mcp"))) {
  await measure("The same page in all its parts", peer, async () => {
    for (let part = 1, count = 1; part <= count; part++) {
      count = Number(/of (\d+)\.$/.exec(await peer.call("browser_snapshot", { part, screenshot: false }))[1]);
    }
  });
}

for (const { name, client, chrome } of timed) {
  results.add("Server memory after the run, MiB", name, memoryOf(client.process.pid));
  if (name === "browser-mcp") results.add("Worker memory after the run, MiB", name, await workerMemoryOf(chrome));
}
results.print();
await rig.close();
