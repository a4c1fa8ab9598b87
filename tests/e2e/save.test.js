import assert from "node:assert/strict";
import { createHash, randomBytes } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import { sharedRig } from "./support/rig.js";
import { html } from "./support/web.js";

const rig = sharedRig();

async function save(args) {
  const saved = await rig.client.ok("browser_save", { output_dir: "~/saved", ...args });
  const content = readFileSync(saved.path);
  assert.deepEqual([saved.bytes, saved.sha256], [content.length, createHash("sha256").update(content).digest("hex")]);
  return { ...saved, content, name: basename(saved.path) };
}

test("saves a page as Markdown under a harmless name, and replaces a file only when asked", async () => {
  const url = rig.web.page("<p>The <b>tide</b> turns.", { title: "../AGENTS" });
  const first = await save({ url });
  assert.deepEqual(
    [first.name, `${first.content}`],
    ["saved_AGENTS.md", `# ../AGENTS\nURL: ${url}\n\nThe **tide** turns.\n`],
  );
  assert.equal((await save({ url })).name, "saved_AGENTS_2.md");
  assert.equal((await save({ url, overwrite: true })).path, first.path);
});

test("saves the rows of several pages as a CSV in which no cell is a formula", async () => {
  const table = (...rows) =>
    `<table><tr><th>Name<th>Change${rows.map((row) => `<tr><td>${row.join("<td>")}`).join("")}</table>`;
  const next = rig.web.page(table(['5" pot, red', "+3%"], ["@cmd", "0"]));
  const url = rig.web.page(`${table(["=1+1", "-12.5"], ["绿茶", "7"])}<a rel="next" href="${next}">Next</a>`);
  assert.equal(
    `${(await save({ url, format: "csv", max_pages: 2 })).content}`,
    `\ufeffName,Change\r\n'=1+1,-12.5\r\n绿茶,7\r\n"5"" pot, red",+3%\r\n'@cmd,0\r\n`,
  );
  assert.match((await save({ url, format: "csv" })).warnings[0], /More rows are left/);
});

test("draws the whole of the current tab, with the pictures that wait to be scrolled to", async () => {
  const picture = rig.web.serve({
    headers: { "content-type": "image/svg+xml" },
    body: `<svg xmlns="http://www.w3.org/2000/svg"/>`,
  });
  const url = rig.web.page(
    `<body style="margin: 0"><div style="height: 9000px">Top</div><img loading="lazy" src="${picture}" width="9" height="9">`,
  );
  await rig.client.ok("browser_snapshot", { url });
  const png = (await save({ format: "png" })).content;
  assert.ok(png.readUInt32BE(20) > 9000 && rig.web.requests.some((request) => request.url === picture));
  assert.match(`${(await save({ format: "pdf" })).content}`, /^%PDF-[^]*%%EOF\s*$/);
  assert.match(`${(await save({ url, format: "pdf" })).content}`, /^%PDF-[^]*%%EOF\s*$/);
  assert.equal((await save({ url, format: "png" })).content.readUInt32BE(20), png.readUInt32BE(20));
});

test("saves an address's own bytes with the user's login, from a link that works once", async () => {
  await rig.client.ok("browser_read", {
    url: rig.web.page("<p>Hello", { headers: { "set-cookie": "sid=mine; path=/" } }),
  });
  const body = Buffer.concat([Buffer.from("PK\x03\x04"), randomBytes(300_000)]);
  const headers = {
    "content-type": "application/zip",
    "content-disposition": `attachment; filename="../my report.zip"`,
  };
  let uses = 0;
  const url = rig.web.serve((_, request) =>
    request.headers.cookie === "sid=mine" && !uses++ ? { headers, body } : { status: 410, body: html("Gone") },
  );
  const saved = await save({ url, format: "file" });
  assert.deepEqual([saved.name, saved.content.equals(body)], ["my report.zip", true]);
  assert.equal((await rig.client.fails("browser_save", { url, format: "file" })).kind, "http");

  for (const [type, text] of [
    ["application/json", `{"tea": "茶"}`],
    ["text/csv", "\ufeffa,b\r\n"],
    ["application/pdf", "%PDF-1.7\r\n\0"],
    ["text/html", "<!doctype html><p>As <B>sent"],
  ]) {
    const url = rig.web.serve({ headers: { "content-type": type }, body: text });
    assert.equal(`${(await save({ url, format: type.endsWith("pdf") ? "pdf" : "file" })).content}`, text);
  }
});

test("saves no wall and no error page", async () => {
  const login = rig.web.page(`<form><input name="user"><input type="password"><button>Sign in</button></form>`);
  const walled = rig.web.serve({ status: 302, headers: { location: login } });
  for (const [url, format, kind] of [
    [walled, "file", "login_required"],
    [rig.web.page("<p>Not here", { status: 404 }), "pdf", "http"],
    [rig.web.page("<p>No table"), "csv", "no_content"],
  ]) {
    assert.equal((await rig.client.fails("browser_save", { url, format, output_dir: "~/never" })).kind, kind);
  }
  assert.ok(!existsSync(join(rig.dir, "never")));
});
