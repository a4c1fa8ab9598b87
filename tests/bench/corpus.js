// Scores main-content extraction on three public benchmarks, through the real browser_read.
// The scorer of blocks was trained on these pages, so this only shows a regression.
// Usage: node tests/bench/corpus.js [SET...]

import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { parseError } from "../e2e/support/client.js";
import { Rig, SHARED } from "../e2e/support/rig.js";

const CORPUS = join(SHARED, "corpus");
const SETS = process.argv.length > 2 ? process.argv.slice(2) : ["articles", "mixed", "chinese"];
const READERS = 2;
/** The saved pages still name outside images, frames and style sheets. */
const OFFLINE = { "content-security-policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:" };

/** A page's whole text without the title and URL lines. An error counts as no text. */
async function read(rig, set, id) {
  const body = gunzipSync(readFileSync(join(CORPUS, set, "pages", `${id}.html.gz`)));
  const result = await rig.client.call("browser_read", { url: rig.web.serve({ headers: OFFLINE, body }) });
  if (result.isError) {
    console.log(`${id}: ${parseError(result.text).kind}`);
    return "";
  }
  let part = result.structuredContent;
  let text = part.content;
  while (part.next_offset !== null) {
    part = await rig.client.ok("browser_read_page", { snapshot_id: part.snapshot_id, offset: part.next_offset });
    text += part.content;
  }
  return text.replace(/^(# .*\n)?URL: .*\n/, "");
}

async function score(rig, set) {
  const truth = join(CORPUS, set, "truth.json");
  const ids = Object.keys(JSON.parse(readFileSync(truth, "utf8"))).values();
  const predictions = {};
  const reader = async () => {
    for (const id of ids) predictions[id] = await read(rig, set, id);
  };
  await Promise.all(Array.from({ length: READERS }, reader));
  const file = join(rig.dir, `${set}.json`);
  writeFileSync(file, JSON.stringify(predictions));
  execFileSync("python3", ["-B", join(CORPUS, "score.py"), truth, file], { stdio: "inherit" });
}

if (existsSync(CORPUS)) {
  const rig = new Rig();
  try {
    await rig.start();
    console.log("These pages were trained on. docs/extraction.md has the cross-validated figures.");
    for (const set of SETS) {
      console.log(`\n${set}`);
      await score(rig, set);
    }
  } finally {
    await rig.close();
  }
} else {
  console.log(`Skipped: there is no corpus at ${CORPUS}.`);
}
