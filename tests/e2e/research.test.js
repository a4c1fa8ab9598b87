import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import http from "node:http";
import net from "node:net";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { parseError } from "./support/client.js";
import { openPopup } from "./support/popup.js";
import { SHARED, connected, sharedRig } from "./support/rig.js";
import { TRANSPORTS, httpServer, overHttp, overStdio } from "./support/shell.js";
import { until } from "./support/wait.js";
import { html } from "./support/web.js";

const rig = sharedRig({
  hosts: ["www.google.com", "www.bing.com", "cn.bing.com", "api.exa.ai", "ydc-index.io"],
  env: { BROWSER_MCP_TOOLS: "research", BROWSER_MCP_SITE_PACE: "0.1" },
});
const EXAMPLES = join(SHARED, "contract/research-tools-examples.json");
const reply = (body, status = 200) => ({ status, body: JSON.stringify(body) });

let proxy;
/** The variables that send the relay's own requests to the rig's web. */
async function throughProxy(env) {
  proxy ??= await rig.web.listen(
    http.createServer().on("connect", (_, socket) => {
      const onward = net.connect(rig.web.httpsPort, "127.0.0.1", () => socket.write("HTTP/1.1 200 OK\r\n\r\n"));
      socket.on("error", () => {}).pipe(onward.on("error", () => {}));
      onward.pipe(socket);
    }),
  );
  return { env: { HTTPS_PROXY: `http://127.0.0.1:${proxy}`, SSL_CERT_FILE: rig.web.certificateFile, ...env } };
}

const text = async (client, name, args) => {
  const result = await client.call(name, args);
  assert.equal(result.structuredContent?.result, result.text);
  return result.text;
};

for (const [transport, connect] of TRANSPORTS) {
  test(`searches in Chrome, follows links and finds, over ${transport}`, async () => {
    let visits = 0;
    const url = rig.web.serve(() =>
      html(
        `<nav><a href="/home">Home</a></nav><h1>Tides ${++visits}</h1>
        <p>The <b>Moon</b> pulls the sea into two bulges, and the Earth turns beneath them, so most coasts see
        <a href="https://other.test/neap">neap tides</a>.<ul><li>H<sub>2</sub>O 【9†L1】</ul><pre>a = [b](c)</pre>`,
        "Tides",
      ),
    );
    rig.web.route("https://www.google.com/", html(`<form action="/search"><input name="q"></form>`));
    rig.web.route("https://www.google.com/search", ({ searchParams }) =>
      html(`<div id="rso"><div class="g"><a href="${url}"><h3>On ${searchParams.get("q")}</h3></a></div></div>`),
    );
    const client = await connect(rig);
    assert.deepEqual(client.names, ["browser_status", "search", "open", "find"]);
    assert.match(client.sdk.getInstructions(), /【6†L9-L11】[^]*sources=web$/);

    const results = await text(client, "search", { query: "tides" });
    assert.match(results, /^\[0\] tides\n[^]*\nL4: {3}\* 【0†On tides†site.test】$/);
    await client.ok("search", { query: "other" });
    assert.equal(await text(client, "open", { cursor: 0 }), results.replace("[0]", "[2]"));

    const page = await text(client, "open", { id: 0, cursor: 0 });
    assert.deepEqual(page.split("\n"), [
      `[3] Tides (${url})`,
      "**viewing lines [0 - 11] of 11**",
      "",
      "L0: ",
      `L1: URL: ${url}`,
      "L2: 【0†Home】",
      "L3: ",
      "L4: # Tides 1",
      "L5: ",
      "L6: The Moon pulls the sea into two bulges, and the Earth turns beneath them, so ",
      "L7: most coasts see 【1†neap tides†other.test】.",
      "L8: ",
      "L9:   * H_{2}O 〖9†L1〗",
      "L10: ",
      "L11:     a = [b](c)",
    ]);
    assert.match(await text(client, "find", { pattern: "SO most coasts see neap" }), /L0: # 【0†match at L6】/);
    assert.match(await text(client, "open", { id: 0, num_lines: 1 }), /^\[5\] Tides .*\n.*\[2 - 2\] of 11/);
    assert.match(await text(client, "open", { id: 0, cursor: 0 }), /# Tides 1/);
    assert.match(await text(client, "open", { id: url }), /# Tides 2/);
    assert.match(await text(client, "open", { cursor: 3 }), /# Tides 1/);
    assert.match(await text(client, "open", { view_source: true }), /<h1>Tides/);

    for (const [name, args, message] of [
      ["open", { cursor: 99 }, "Cursor `99` is out of range. Available cursor indices: [0 - 9]."],
      ["open", { id: 99 }, "Invalid link id `99`."],
      ["open", { cursor: 3, loc: 12 }, "Invalid location parameter: `12`. Cannot exceed page maximum of 11."],
      ["open", { id: 1, cursor: 3 }, "Error fetching URL `https://other.test/neap`: https://other.test/neap answered"],
      ["find", { pattern: "x", cursor: 4 }, "Cannot run `find` on a find results page"],
    ]) {
      assert.equal((await client.fails(name, args)).message.slice(0, message.length), message);
    }
    assert.match(await text(client, "open", {}), /^\[10\] /);
  });
}

test("each HTTP client has a history of its own", async () => {
  const server = await httpServer(rig);
  const [first, second] = [await overHttp(rig, server), await overHttp(rig, server)];
  await first.ok("open", { id: rig.web.page("<p>Mine") });
  assert.equal((await second.fails("open")).message, "No pages to access!");
});

test("turns to Bing when Google is out of reach", async () => {
  rig.web.route("https://www.bing.com/", html(`<form action="/search"><input name="q" id="sb_form_q"></form>`));
  const hit = `<li class="b_algo"><h2><a href="https://site.test/b">By Bing</a></h2></li>`;
  rig.web.route(/bing.com\/search/, html(`<ol id="b_results">${hit}</ol>`));
  const client = await overStdio(rig, { env: { BROWSER_MCP_DENY_HOSTS: "google.com" } });
  assert.match(await text(client, "search", { query: "tides" }), /【0†By Bing†site.test】/);
});

test("turns to the next engine when one answers another query, and warns if it was the user's choice", async () => {
  const query = "best water temperature for sencha";
  const unrelated = [1, 2, 3, 4, 5].map(
    (n) => `<div class="g"><a href="https://site.test/${n}"><h3>Billing ${n}</h3></a></div>`,
  );
  rig.web.route("https://www.google.com/search", html(`<div id="rso">${unrelated.join("")}</div>`));
  const hit = `<li class="b_algo"><h2><a href="https://site.test/b">Water temperature for sencha</a></h2></li>`;
  rig.web.route(/bing.com\/search/, html(`<ol id="b_results">${hit}</ol>`));
  assert.match(await text(rig.client, "search", { query }), /L2: # Search Results[^]*【0†Water temperature/);
  const client = await overStdio(rig, { env: { BROWSER_BACKEND: "google" } });
  assert.match(await text(client, "search", { query }), /L2: \[Google seems to have answered another[^]*【0†Billing 1/);
});

test("Pause ends a search at an API, and the cursors outlast the worker", async () => {
  let closed;
  rig.web.route("https://api.exa.ai/search", (_, __, response) => void (closed = once(response, "close")));
  const client = await rig.relay(await throughProxy({ BROWSER_BACKEND: "exa", EXA_API_KEY: "key" }));
  await client.ok("open", { id: rig.web.page("<p>Kept") });
  const [call, popup] = [client.begin("search", { query: "q" }), await openPopup(rig)];
  await until(() => Boolean(closed));
  await popup.pause(true);
  assert.equal(parseError((await call).result.content[0].text).kind, "paused");
  await closed;
  await popup.pause(false);

  await rig.chrome.stopWorker();
  await connected(client);
  assert.match(await text(client, "open", { cursor: 0 }), /^\[1\] [^]*L2: Kept/);
});

test("asks You.com as its API documents, and keeps odd results as text", async () => {
  const asked = [];
  rig.web.route("https://ydc-index.io/v1/search", async (_, request) => {
    asked.push([request.method, request.headers["x-api-key"], await json(request)]);
    const web = [
      { url: "https://a.test/it's", title: "<b>A】", snippets: ["One.", "Two."] },
      { url: "https://b.test" },
    ];
    const news = ["n", "m"].map((name) => ({ url: `https://${name}.test/`, title: "N", description: "News." }));
    return reply({ results: { web, news } });
  });
  const client = await overStdio(rig, await throughProxy({ BROWSER_BACKEND: "youcom", YDC_API_KEY: "key-1" }));
  assert.deepEqual((await text(client, "search", { query: "q", topn: 3 })).split("\n").slice(7), [
    "L4:   * 【0†<b>A〗†a.test】 One. Two.",
    "L5:   * 【1†Untitled†b.test】",
    "L6:   * 【2†N†n.test】 News.",
  ]);
  assert.deepEqual(asked, [["POST", "key-1", { query: "q", count: 3 }]]);
});

test("names a missing key, a refused key and an unknown backend", async () => {
  rig.web.route("https://api.exa.ai/search", (_, { headers }) => reply({ error: `Bad ${headers["x-api-key"]}` }, 401));
  for (const [env, cause, hint] of [
    [{ BROWSER_BACKEND: "Exa" }, "Exa API key not provided", /EXA_API_KEY/],
    [{ BROWSER_BACKEND: "exa", EXA_API_KEY: "s3cret" }, `Exa error 401: {"error":"Bad [masked]"}`, /EXA_API_KEY/],
  ]) {
    const error = await (await overStdio(rig, await throughProxy(env))).fails("search", { query: "q" });
    assert.equal(error.message, `Error during search for \`q\`: ${cause}`);
    assert.match(error.hint, hint);
  }
  const misspelt = rig.spawn({ env: { BROWSER_BACKEND: "lycos" } });
  await misspelt.exited;
  assert.match(misspelt.stderr, /BROWSER_BACKEND is "lycos"[^]*youcom/);
});

test(
  "gives the recorded output of the original, with Exa",
  { skip: !existsSync(EXAMPLES) && "no ../shared" },
  async () => {
    const { pages, runs } = JSON.parse(readFileSync(EXAMPLES));
    const results = Object.entries(pages).map(([url, { title, html: body }]) => {
      rig.web.route(url, `<title>${title}</title>${body}`);
      return { url, title, summary: `A page about ${title.toLowerCase()}.` };
    });
    rig.web.route("https://api.exa.ai/search", async (_, request) => {
      assert.deepEqual(await json(request), { query: "tides", numResults: 10, contents: { summary: true } });
      return reply({ results });
    });
    const client = await overStdio(rig, await throughProxy({ BROWSER_BACKEND: "exa", EXA_API_KEY: "key" }));
    // Call 4 shows a table in our own layout, call 6 has a corrected message, and later calls show defects.
    for (const [index, { tool, arguments: args, text: recorded }] of runs.exa.slice(0, 18).entries()) {
      const result = await client.call(tool, { ...args, topn: undefined });
      const ours = result.isError ? /: (.*)/.exec(result.text)[1] : result.text;
      if (index !== 4 && index !== 6) assert.equal(ours, recorded, `call ${index}`);
    }
  },
);
