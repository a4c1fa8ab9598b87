import assert from "node:assert/strict";
import { test } from "node:test";
import { SHAPES, largePage } from "./support/large.js";
import { driver } from "./support/pages.js";
import { sharedRig } from "./support/rig.js";

const rig = sharedRig();
const page = driver(rig);

/** How each page's text ends, or the limit that its warning names. */
const ENDS = {
  "200,000 elements": /Buy 39999$/,
  "50 MB of text": /limit of 4000000 characters/,
  "5,000 levels": /Level 4999$/,
  "100 frames": /Frame 99\.$/,
  "endless mutation": /0\.\d+$/,
};

for (const shape of SHAPES) {
  test(`${shape}: the page is read to its end or to a stated limit, and can be operated`, async () => {
    const url = largePage(rig.web, shape, 10);
    const { content, snapshot_id, total_chars, warnings } = await rig.client.ok("browser_read", {
      url,
      extract: "text",
    });
    assert.match(content, /First words/);
    const end = await rig.client.ok("browser_read_page", { snapshot_id, offset: total_chars - 20 });
    assert.match([...warnings, end.content.trim()].join("\n"), ENDS[shape]);
    assert.match(await page.click(await page.call("snapshot", { url }), '"Go"'), /"Went/);
  });
}
