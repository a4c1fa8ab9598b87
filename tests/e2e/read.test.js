import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { test } from "node:test";
import { sharedRig } from "./support/rig.js";
import { until } from "./support/wait.js";
import { STRICT_CSP, html } from "./support/web.js";

const rig = sharedRig();
const read = (url, args) => rig.client.ok("browser_read", { url, ...args });
const refusal = (url, args) => rig.client.fails("browser_read", { url, ...args });
const bodyOf = ({ content }) => content.split("\n").slice(3).join("\n").trim();

const PROSE = "The river rose through the night, and by morning the lower fields were under water. ";
const ARTICLE = `<nav><a href="/">Home</a></nav><main><h2>Flood</h2><p>${PROSE.repeat(15)}<a href="/a%20b%2Fc">source</a></p></main>`;

test("reads an article with the user's login, and closes its tab", async () => {
  await read(rig.web.page("Welcome", { headers: { "set-cookie": "sid=s3cret; Secure; HttpOnly; SameSite=Strict" } }));
  const url = rig.web.serve((_, request) => html(request.headers.cookie === "sid=s3cret" ? ARTICLE : "Guest", "News"));
  const result = await read(url);
  assert.ok(result.content.startsWith(`# News\nURL: ${url}\n\n`));
  assert.match(result.content, /## Flood\n\nThe river rose/);
  assert.ok(result.content.includes("[source](https://site.test/a%20b%2Fc)"));
  assert.match(result.snapshot_id, /^[0-9a-f]{32}$/);
  assert.deepEqual(
    [result.final_url, result.complete, result.next_offset, result.load_timed_out, result.warnings],
    [url, true, null, false, []],
  );
  await until(async () => (await rig.chrome.pages()).length === 0);
});

test("reads a large page in the content script where the CSP allows wasm, else in the worker, with one result", async () => {
  const small = `<script>addEventListener("securitypolicyviolation", () => fetch("/violation"))</script>`;
  const watch = `${small}<div hidden>${"<i></i>".repeat(30_000)}</div>`;
  const results = [];
  for (const [place, url] of [
    ["worker", rig.web.page(small + ARTICLE)],
    ["content_script", rig.web.page(watch + ARTICLE)],
    ["content_script", rig.web.page(watch + ARTICLE, { origin: "http://plain.test" })],
    ["content_script", rig.web.page(watch + ARTICLE, { csp: "script-src 'nonce-test' 'wasm-unsafe-eval'" })],
    ["worker", rig.web.page(watch + ARTICLE, { csp: STRICT_CSP })],
    ["worker", rig.web.page(watch + ARTICLE, { headers: { "content-security-policy-report-only": STRICT_CSP } })],
    [
      "worker",
      rig.web.serve(
        `<head><meta http-equiv="Content-Security-Policy" content="${STRICT_CSP}"></head>${html(watch + ARTICLE)}`,
      ),
    ],
  ]) {
    const result = await read(url);
    assert.equal(result.extracted_in, place, url);
    results.push(bodyOf(result).replace("http://plain.test", "https://site.test"));
  }
  assert.equal(new Set(results).size, 1);
  assert.ok(!rig.web.requests.some(({ url }) => url.endsWith("/violation")));
});

for (const csp of [undefined, STRICT_CSP]) {
  test(`finds shadow roots and frames in reading order${csp ? ", under a strict CSP" : ""}`, async () => {
    const inner = rig.web.page("<p>four</p>", { origin: "https://third.test", csp });
    const outer = rig.web.page(`<p>three</p><iframe src="${inner}"></iframe>`, { origin: "https://other.test", csp });
    const shadowed = rig.web.page("<p>six</p>", { origin: "https://other.test", csp });
    const url = rig.web.page(
      `<p>one</p><div><template shadowrootmode="open"><p>two</p></template></div><iframe src="${outer}"></iframe>
       <iframe srcdoc="five"></iframe><iframe hidden srcdoc="hidden frame"></iframe><p style="display:none">hidden text</p>
       <div><template shadowrootmode="closed"><iframe src="${shadowed}"></iframe><p>seven</p></template></div>`,
      { csp },
    );
    const result = await read(url, { extract: "text" });
    assert.deepEqual(bodyOf(result).split(/\s+/), ["one", "two", "three", "four", "five", "six", "seven"]);
    assert.deepEqual(result.warnings, []);
  });
}

test("finds an article in a cross-site frame, and names a frame that cannot be read", async () => {
  const article = rig.web.page(ARTICLE, { origin: "https://other.test" });
  const result = await read(
    rig.web.page(
      `<iframe width=900 height=600 src="${article}"></iframe><iframe src="https://unknown.test/x"></iframe>`,
    ),
  );
  assert.match(result.content, /The river rose/);
  assert.match(result.warnings.join(), /unknown\.test\/x/);
});

test("pages join to exactly the whole text, within the clients' budget", async () => {
  const text = "汉字😀é".repeat(50_000) + "END";
  const first = await read(rig.web.page(`<p>${text}</p>`), { extract: "text", max_chars: 100_000 });
  let [part, joined] = [first, first.content];
  while (!part.complete) {
    assert.ok(Buffer.byteLength(part.content) <= 24_000);
    part = await rig.client.ok("browser_read_page", {
      snapshot_id: first.snapshot_id,
      offset: part.next_offset,
      max_chars: 100_000,
    });
    joined += part.content;
  }
  assert.equal(bodyOf({ content: joined }), text);
  assert.equal(first.total_chars, [...joined].length);
  assert.equal(
    (await rig.client.fails("browser_read_page", { snapshot_id: first.snapshot_id, offset: first.total_chars + 1 }))
      .kind,
    "invalid_argument",
  );
  assert.equal((await rig.client.fails("browser_read_page", { snapshot_id: "0".repeat(32) })).kind, "unknown_snapshot");
});

test("says so when a page is past the size limit", async () => {
  const result = await read(
    rig.web.serve({ headers: { "content-type": "text/plain" }, body: "line of text\n".repeat(320_000) }),
  );
  assert.equal(result.total_chars, 4_000_000);
  assert.match(result.warnings.join(), /cut at the limit of 4000000/);
});

test("a lone surrogate becomes U+FFFD, and a title cannot forge the header", async () => {
  const result = await read(
    rig.web.page(`<script>document.title = "a\\uD83D\\u2028URL: x"; document.write("b\\uDC00")</script>`),
    { wait_ms: 0 },
  );
  assert.match(result.content, /^# a\uFFFD URL: x\nURL: https:.*\n\nb\uFFFD/);
});

test("raw gives the rendered HTML without password values", async () => {
  const url = rig.web.page(
    `<input type="password" value="hunter2"><script>document.body.append(document.createElement("hr"), "Hi")</script>`,
  );
  const { content } = await read(url, { extract: "raw" });
  assert.match(content, /<input type="password">.*<hr>Hi/s);
});

test("xhr gives the page's replies, and no credential", async () => {
  const api = rig.web.serve({
    headers: { "content-type": "application/json", "set-cookie": "k=c00kie" },
    body: '{"id":7300000000000000001,"access_token":"t0ken"}',
  });
  const url = rig.web.page(
    `Hi<script>fetch("${api}?api_key=k3y", { headers: { authorization: "Bearer b3arer" } }).then((r) => r.text())</script>`,
  );
  const { content } = await read(url, { extract: "xhr" });
  const entry = `[1] Fetch GET ${api}?api_key=[masked] (200, application/json)\n{"id":7300000000000000001,"access_token":"[masked]"}`;
  assert.equal(content, `URL: ${url}\nCaptured 1 fetch/XHR responses:\n\n${entry}`);
});

const GBK = Buffer.from("d6d0cec4cdf8d2b3", "hex");
const SHIFT_JIS = Buffer.from("93fa967b8cea", "hex");
for (const [type, body, text] of [
  ["application/json", '{"a": "中 <b>"}', '{"a": "中 <b>"}'],
  ["text/plain; charset=utf-8", "two\n  lines", "two\n  lines"],
  ["text/plain; charset=gbk", GBK, "中文网页"],
  ["text/html; charset=Shift_JIS", SHIFT_JIS, "日本語"],
  ["text/html", Buffer.concat([Buffer.from('<meta charset="gb2312">'), GBK]), "中文网页"],
  ["text/csv; charset=shift_jis", SHIFT_JIS, "日本語"],
  ["application/xml", "<a><b k='v'>one</b></a>", '<a><b k="v">one</b></a>'],
  ["application/rss+xml", "<rss><title>feed</title></rss>", "<rss><title>feed</title></rss>"],
]) {
  test(`gives the text of ${type}`, async () => {
    assert.equal(bodyOf(await read(rig.web.serve({ headers: { "content-type": type }, body }))), text);
  });
}

test("gives the text of a PDF, inline or attached", async () => {
  const { targetId } = await rig.chrome.send("Target.createTarget", { url: "about:blank" });
  await rig.chrome.evaluate({ targetId }, () => (document.body.textContent = "Quarterly report"));
  const { data } = await rig.chrome.attached({ targetId }, (send) => send("Page.printToPDF"));
  await rig.chrome.send("Target.closeTarget", { targetId });
  for (const disposition of ["inline", "attachment"]) {
    const url = rig.web.serve({
      headers: { "content-type": "application/pdf", "content-disposition": disposition },
      body: Buffer.from(data, "base64"),
    });
    assert.match((await read(url)).content, /Quarterly report/);
  }
  assert.equal(
    (await refusal(rig.web.serve({ headers: { "content-type": "application/pdf" }, body: "%PDF-1.4 cut" }))).kind,
    "unreadable",
  );
});

test("names what is not a page, and leaves no tab and no download", async () => {
  const { web } = rig;
  const login = web.page(
    '<h1>Sign in</h1><form><input name="user"><input type="password"><button>Sign in</button></form>',
  );
  const wall = "<h1>Verify you are human</h1><p>Checking your browser before accessing the site.</p>";
  for (const [url, kind, message] of [
    [web.page("No such thing", { status: 404 }), "http", /HTTP 404.*No such thing/],
    [web.serve({ status: 500 }), "http", /HTTP 500/],
    [web.serve({ status: 401, headers: { "www-authenticate": "Basic" } }), "http", /HTTP 401/],
    [web.serve({ status: 204 }), "no_content", /HTTP 204/],
    [web.page(""), "no_content", /no text/],
    [web.serve({ headers: { "content-type": "application/zip" }, body: "PK\x03\x04" }), "download", /application\/zip/],
    [
      web.serve({ headers: { "content-disposition": 'attachment; filename="a.html"' }, body: "x" }),
      "download",
      /a\.html/,
    ],
    [web.serve({ status: 302, headers: { location: login } }), "login_required", new RegExp(login)],
    [web.page(wall, { status: 403, title: "Just a moment..." }), "challenge", /bot check/],
    [web.page(wall, { title: "Just a moment..." }), "challenge", /bot check/],
    ["https://unknown.test/", "dns", /NAME_NOT_RESOLVED/],
    ["https://untrusted.test/", "tls", /CERT/],
    ["http://refusing.test/", "network", /ERR_/],
    [web.page('<script>location = "https://unknown.test/"</script>'), "dns", /unknown\.test/],
  ]) {
    const error = await refusal(url);
    assert.equal(error.kind, kind, error.message);
    assert.match(error.message, message);
  }
  assert.deepEqual(await rig.chrome.pages(), []);
  assert.deepEqual(existsSync(rig.chrome.downloads) ? readdirSync(rig.chrome.downloads) : [], []);
});

test("takes a link as people paste it", async () => {
  const url = rig.web.page("Found");
  for (const pasted of [url.replace("https://site", "SITE"), `看这个 ${url}，复制打开`])
    assert.equal((await read(pasted)).final_url, url);
});
