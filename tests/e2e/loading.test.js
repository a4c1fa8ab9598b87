// Statuses, files, waiting and broken connections, on a plain site and on sites with a service worker.

import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { before, describe, test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { driver, resultOf } from "./support/pages.js";
import { sharedRig } from "./support/rig.js";
import { closeTab, installWorker, printedPdf, userTab } from "./support/user.js";
import { gate, until } from "./support/wait.js";

const rig = sharedRig({ env: { BROWSER_MCP_TOOLS: "all" } });
const read = (url, args) => rig.client.ok("browser_read", { url, ...args });
const refusal = (url) => rig.client.fails("browser_read", { url });
const saved = () => (existsSync(rig.chrome.downloads) ? readdirSync(rig.chrome.downloads) : []);
const nothingSaved = () => until(() => saved().length === 0, "an empty download folder", 5_000);
const { open, click, look, fails } = driver(rig);

const PROSE = "<p>The river rose through the night, and by morning the lower fields were under water.".repeat(80);
const BINARY = Buffer.from([0x50, 0x4b, 3, 4, 0, 0, 1, 2, 0xff]);
/** Answers from its store, and else stores what the network says. It has two addresses of its own. */
const STORING = `onfetch = (event) => event.respondWith((async ({ request }) => {
  const headers = { "content-type": "text/html" };
  if (request.url.includes("/own/slow")) return new Promise((done) => setTimeout(done, 1500, new Response("made up")));
  if (request.url.includes("/own/")) return new Response("<p>Only here", { headers, status: +request.url.slice(-3) });
  const cache = await caches.open("all");
  const response = (await cache.match(request)) ?? (await fetch(request));
  cache.put(request, response.clone()).catch(() => {});
  return response;
})(event))`;

describe("loading", () => {
  let pdf;
  before(async () => {
    pdf = await printedPdf(rig, "Quarterly report");
    await installWorker(rig, "https://passing.test");
    await installWorker(rig, "https://storing.test", STORING);
    await installWorker(rig, "https://copying.test", "onfetch = (e) => e.respondWith(fetch(e.request.url))");
  });

  for (const origin of ["https://site.test", "https://passing.test"]) {
    const file = (type, body, disposition = "inline") =>
      rig.web.serve({ headers: { "content-type": type, "content-disposition": disposition }, body }, origin);
    const slow = (body) => rig.web.serve(() => pause(1_500, body), origin);
    const broken = (type, ms, headers = { "content-length": 20_000 }) =>
      rig.web.serve((_url, _request, response) => {
        response.writeHead(200, { "content-type": type, ...headers });
        response.write(PROSE, () => setTimeout(() => response.destroy(), ms));
      }, origin);

    describe(origin, () => {
      test("a read waits for a slow request, and xhr shows its reply", async () => {
        const fill = `fetch("${slow("The last part")}").then((r) => r.text()).then((text) => document.body.append(text))`;
        const url = rig.web.page(`${PROSE}<script>${fill}</script>`, { origin });
        for (const { content } of await Promise.all([read(url, { extract: "text" }), read(url, { extract: "xhr" })]))
          assert.match(content, /The last part/);
      });

      test("a click waits for a slow request", async () => {
        const check = `fetch('${slow("Berth 7")}').then((r) => r.text()).then(report)`;
        const view = await open(`<button onclick="${check}">Check</button>`, { origin });
        assert.equal(resultOf(await click(view, "Check")), "Berth 7");
      });

      test("an error status is no content", async () => {
        for (const [url, message] of [
          [rig.web.page("No such thing", { origin, status: 404 }), /HTTP 404.*No such thing/],
          [rig.web.serve({ status: 500 }, origin), /HTTP 500/],
          [rig.web.serve({ status: 302, headers: { location: rig.web.page("Gone", { origin, status: 410 }) } }), /410/],
        ]) {
          const error = await refusal(url);
          assert.equal(error.kind, "http", error.message);
          assert.match(error.message, message);
        }
        assert.match(await open("No such thing", { origin, status: 404 }), /HTTP 404/);
      });

      test("files give their text from one request, under any label", async () => {
        for (const [url, text] of [
          [file("application/pdf", pdf), "Quarterly report"],
          [file("application/octet-stream", pdf, "attachment; filename*=UTF-8''%E6%8A%A5.pdf"), "Quarterly report"],
          [file("application/x-download", pdf), "Quarterly report"],
          [file("text/csv", "a,b\r\n1,é", "attachment"), "a,b\r\n1,é"],
          [file("text/csv", Buffer.from("\ufeffa,中", "utf16le")), "a,中"],
          [file("application/jsonl", '{"a":1}\n{"a":2}'), '{"a":1}\n{"a":2}'],
          [file("text/plain", "Spelt so", "attachement"), "Spelt so"],
        ]) {
          assert.ok((await read(url)).content.includes(text), text);
          assert.equal(rig.web.requests.filter((request) => request.url === url).length, 1);
        }
        assert.match((await read(file("text/plain", pdf))).content, /Quarterly report/);
        assert.deepEqual(saved(), []);
      });

      test("read-only tools make Chrome save nothing", async () => {
        const zip = file("application/zip", BINARY);
        const untyped = rig.web.serve((_url, _request, response) => void response.end(BINARY), origin);
        for (const url of [zip, untyped, file("text/plain", BINARY)])
          assert.equal((await refusal(url)).kind, "download");
        assert.equal((await fails("snapshot", { url: zip })).kind, "download");
        const link = (href) =>
          `Object.assign(document.createElement("a"), { href: ${href}, download: "a.txt" }).click()`;
        const blob = link("URL.createObjectURL(new Blob(['x']))");
        for (const start of [blob, link("'data:text/plain,x'"), link(`"${zip}"`)]) {
          const url = rig.web.page(`Thanks<script>${start}</script>`, { origin });
          assert.match((await read(url)).content, /Thanks/);
          assert.match(await look({ url }), /Thanks/);
        }
        await read(rig.web.page(`Thanks<iframe src="${zip}"></iframe>`, { origin }));
        await read(rig.web.page(`Thanks<script>setTimeout(() => ${blob}, 300)</script>`, { origin }), { wait_ms: 500 });
        await nothingSaved();
      });

      test("a page that breaks off is never passed off as whole", async () => {
        const urls = [0, 600].flatMap((ms) => [
          broken("text/html", ms),
          broken("text/plain", ms),
          broken("application/json", ms, {}),
          broken("text/csv", ms),
        ]);
        for (const { kind, message } of await Promise.all(urls.map(refusal))) assert.equal(kind, "network", message);
        for (const name of ["browser_snapshot", "open_and_read_url", "open", "tab_open"]) {
          for (const url of [urls[0], urls[4]]) {
            const { text } = await rig.client.call(name, name === "open" ? { id: url } : { url });
            assert.match(text, /broke off|did not load/, name);
          }
        }
      });

      test("tab_open shows a PDF or a picture as such", async () => {
        const png = Buffer.from("R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw==", "base64");
        for (const [type, body] of Object.entries({ "application/pdf": pdf, "image/gif": png })) {
          const { id, url } = await rig.client.ok("tab_open", { url: file(type, body) });
          const tab = (await rig.chrome.pages()).find((page) => page.url === url);
          assert.equal(await rig.chrome.evaluate(tab, () => document.contentType), type);
          await rig.client.ok("tab_close", { tab: id });
        }
      });
    });
  }

  test("a page that only the worker has is read, with its own status and its slow replies", async () => {
    assert.match((await read("https://storing.test/own/200")).content, /Only here/);
    assert.match((await refusal("https://storing.test/own/404")).message, /HTTP 404.*Only here/);
    const button = `<button onclick="fetch('/own/slow').then((r) => r.text()).then(report)">Check</button>`;
    assert.equal(resultOf(await click(await open(button, { origin: "https://storing.test" }), "Check")), "made up");
  });

  test("a worker that stores or copies requests gives files too, and keeps none in our form", async () => {
    for (const origin of ["https://storing.test", "https://copying.test"]) {
      const url = rig.web.serve({ headers: { "content-type": "application/pdf" }, body: pdf }, origin);
      assert.match((await read(url)).content, /Quarterly report/);
      const tab = await userTab(rig, url);
      assert.equal(await rig.chrome.evaluate(tab, () => document.contentType), "application/pdf");
      await closeTab(rig, tab);
      assert.match((await read(url)).content, /Quarterly report/);
      const csv = rig.web.serve({ headers: { "content-type": "text/csv" }, body: "a,b" }, origin);
      assert.match((await read(csv)).content, /a,b/);
    }
    await nothingSaved();
  });

  test("the user's own download goes through while a read of that site runs", async () => {
    const tab = await userTab(rig, rig.web.page("Mine"));
    // In a page's first half second, a download from its site would count as that page's.
    const [arrived, release] = [gate(), gate()];
    const later = `onload = () => setTimeout(() => fetch("${rig.web.serve(() => (arrived.open(), release))}"), 1_500)`;
    const reading = read(rig.web.page(`Theirs<script>${later}</script>`), { wait_ms: 4_000 });
    await arrived;
    await rig.chrome.evaluate(tab, () => {
      const href = URL.createObjectURL(new Blob(["x"]));
      Object.assign(document.createElement("a"), { href, download: "mine.txt" }).click();
    });
    await until(() => saved().includes("mine.txt"));
    release.open("ok");
    await reading;
  });
});
