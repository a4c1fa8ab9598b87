// Main content with a real layout: what a reader needs stays, and a large loss is told.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { sharedRig } from "./support/rig.js";

const rig = sharedRig();

const source = (name) => readFileSync(join(import.meta.dirname, `../cases/reading/${name}.html`), "utf8");
const serve = (body) => rig.web.serve({ headers: { "content-type": "text/html; charset=utf-8" }, body });

const CASES = {
  results: [Array.from({ length: 19 }, (_, index) => `/r/${index + 1})`)],
  "price-in-form": [["€249.00", "Only 3 left", "The harbour gauge"]],
  "related-work": [["## Related work", "estuary survey of 1998"], "Related posts"],
  "linked-list": [["Silt in the pipe", "Weed on the float", "Ice", "A stretched wire"]],
  "topic-as-class": [["18 months", "| berth_id | 30 days |"], "This site uses cookies"],
  paginator: [["?page=2)"]],
};

for (const [name, [parts, clutter]] of Object.entries(CASES)) {
  test(`keeps the content of ${name}.html`, async () => {
    const { content } = await rig.client.ok("browser_read", { url: serve(source(name)) });
    for (const part of parts) assert.ok(content.replaceAll("\\_", "_").includes(part), `no ${part} in:\n${content}`);
    if (clutter) assert.ok(!content.includes(clutter), content);
  });
}

test("says how much it left out, under which headings, and how to get it", async () => {
  const reply = "<li class=comment><b>Ada</b><p>I saw the same lag at our quay last winter, and it was silt there too.";
  const url = serve(`${source("linked-list")}<section id=comments><h2>Comments</h2><ol>${reply.repeat(12)}</ol>`);
  const { content, warnings } = await rig.client.ok("browser_read", { url });
  assert.doesNotMatch(content, /last winter/);
  assert.match(warnings.join(), /\d\d% of the visible text \(\d+ characters\).* "Comments" \(\d+\).*extract: "text"/);
  assert.match((await rig.client.ok("browser_read", { url, extract: "text" })).content, /last winter/);
});
