// Records each labelled page once with the real recorder, for train.py.
// Usage: node scripts/content/capture.js FOLDER [GIT_DIR_OF_WCXB]

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { Chrome } from "../../tests/e2e/support/chrome.js";

const ROOT = join(import.meta.dirname, "../..");
const CORPUS = join(ROOT, "../shared/corpus");
const [FOLDER, WCXB] = process.argv.slice(2);
const HEADERS = {
  "content-type": "text/html; charset=utf-8",
  "content-security-policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:",
};
const RECORDER = [
  "chrome.dom = { openOrClosedShadowRoot: (element) => element.shadowRoot };",
  ..."keys recorder order paint covers wording icons stars generated secret document tree"
    .split(" ")
    .map((name) => readFileSync(join(ROOT, `extension/page/${name}.js`), "utf8")),
].join("\n");

/** @typedef {{ name: string, load: () => { html: string, url: string, text: string, type: string } }} Labelled */

/** @param {string} set @returns {Labelled[]} */
function storedPages(set) {
  return Object.entries(JSON.parse(readFileSync(join(CORPUS, set, "truth.json"), "utf8"))).map(([id, label]) => ({
    name: `${set}-${id}`,
    load: () => ({ ...label, html: gunzipSync(readFileSync(join(CORPUS, set, "pages", `${id}.html.gz`))).toString() }),
  }));
}

/** The pages of WCXB that are set aside for training, without what would run or load. @returns {Labelled[]} */
function listedPages() {
  const show = (path) => execFileSync("git", ["-C", WCXB, "show", `HEAD:${path}`], { maxBuffer: 1 << 26 });
  const active = /<script\b(?![^>]*ld\+json)[^]*?<\/script\s*>|<link\b[^>]*>|<meta\b[^>]*http-equiv[^>]*>/gi;
  const lines = readFileSync(join(CORPUS, "more-mixed.txt"), "utf8").trim().split("\n");
  return lines.map((line) => {
    const [split, id] = line.split("/");
    const load = () => {
      const { url, ground_truth, _internal } = JSON.parse(show(`${split}/ground-truth/${id}.json`));
      const html = gunzipSync(show(`${split}/html/${id}.html.gz`)).toString();
      return {
        url,
        text: ground_truth?.main_content,
        type: _internal?.page_type?.primary,
        html: html.replace(active, ""),
      };
    };
    return { name: `more-${split}${id}`, load };
  });
}

let served = "";
const server = createServer((_, response) => response.writeHead(200, HEADERS).end(served)).listen(0, "127.0.0.1");
await once(server, "listening");
const scratch = mkdtempSync(join(tmpdir(), "capture-"));
const chrome = new Chrome({
  profile: join(scratch, "profile"),
  extensions: "",
  flags: [
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-features=BackForwardCache,RenderDocument",
  ],
});
mkdirSync(FOLDER, { recursive: true });
const pages = [...["articles", "mixed", "chinese"].flatMap(storedPages), ...(WCXB ? listedPages() : [])];
try {
  const { targetId } = await chrome.send("Target.createTarget", { url: "about:blank", background: true });
  await chrome.attached({ targetId }, async (send) => {
    for (const { name, load } of pages.filter(({ name }) => !existsSync(join(FOLDER, `${name}.label`)))) {
      try {
        const { html, ...label } = load();
        if (!label.text || !label.url) throw new Error("no label");
        served = html;
        await send("Page.navigate", { url: `http://127.0.0.1:${server.address().port}/${name}` });
        const { result, exceptionDetails } = await send("Runtime.evaluate", {
          expression: `${RECORDER}
            new Promise((parsed) => document.readyState === "loading" ? document.addEventListener("readystatechange", parsed) : parsed())
              .then(() => [recordReading(), noscriptMarkup(2e6)])`,
          returnByValue: true,
          awaitPromise: true,
        });
        if (exceptionDetails) throw new Error(exceptionDetails.exception?.description);
        writeFileSync(join(FOLDER, `${name}.capture`), result.value[0]);
        writeFileSync(join(FOLDER, `${name}.noscript`), result.value[1]);
        writeFileSync(join(FOLDER, `${name}.label`), JSON.stringify(label));
      } catch (error) {
        console.log(`${name}: ${error.message}`);
      }
    }
  });
} finally {
  await chrome.close();
  server.close();
  rmSync(scratch, { recursive: true, force: true });
}
