import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { before, test } from "node:test";
import { sharedRig } from "./support/rig.js";
import { TRANSPORTS, overStdio } from "./support/shell.js";
import { until } from "./support/wait.js";
import { html } from "./support/web.js";

const rig = sharedRig({ env: { BROWSER_MCP_TOOLS: "fetch" } });
const CHALLENGE = `<h1>Verify you are human</h1><div class="cf-turnstile"></div><script>onclick = () => fetch("/solved")</script>`;
const challenge = () => rig.web.page(CHALLENGE, { title: "Just a moment...", status: 403 });

for (const [transport, connect] of TRANSPORTS) {
  test(`browser_fetch returns or saves a page, and never a cookie, over ${transport}`, async () => {
    const client = await connect(rig);
    const words = "潮水 rises. ".repeat(3000).trim();
    const url = rig.web.page(`<p>${words}`, { title: "Tides", headers: { "set-cookie": "sid=s3cret" } });
    const page = await client.ok("browser_fetch", { url });
    assert.deepEqual([page.url, page.status, page.blocked, page.title], [url, 200, false, "Tides"]);
    assert.ok(words.startsWith(page.text) && page.html.includes("<p>潮水"));
    assert.match(page.warnings[0], /first 24000 of 41999 bytes/);
    const [, snapshot_id, offset] = /snapshot_id (\w+), offset (\d+)/.exec(page.warnings[0]);
    const rest = await client.ok("browser_read_page", { snapshot_id, offset: Number(offset), max_chars: 100_000 });
    assert.equal(page.text + rest.content, words);
    assert.doesNotMatch(JSON.stringify(page), /s3cret/);

    const paths = { save_text_to: `~/${transport}/page.txt`, save_html_to: `~/${transport}/page.html` };
    const saved = await client.ok("browser_fetch", { url, ...paths });
    assert.equal(readFileSync(saved.text_path, "utf8"), words);
    assert.match(readFileSync(saved.html_path, "utf8"), /<\/html>$/);
    const again = await client.ok("browser_fetch", { url, ...paths });
    assert.deepEqual([again.text_path, again.text], [join(rig.dir, transport, "page_2.txt"), undefined]);
  });
}

test("browser_fetch saves only to a plain, visible file", async () => {
  const url = rig.web.page("<p>Words");
  for (const [save_text_to, kind] of [
    ["page.txt", "invalid_argument"],
    ["~/.profile", "file_refused"],
    ["~/a/../.config/a.txt", "file_refused"],
    ["~/run.sh", "file_refused"],
  ]) {
    assert.equal((await rig.client.fails("browser_fetch", { url, save_text_to })).kind, kind);
  }
  assert.ok(!existsSync(join(rig.dir, ".profile")));
});

test("browser_fetch tries a passing fault three times, and heeds Retry-After", async () => {
  const failing = (...replies) => {
    const times = [];
    const url = rig.web.serve(() => replies[times.push(Date.now()) - 1] ?? replies.at(-1));
    return { url, times };
  };
  const busy = (status, wait) => ({ status, body: html("Busy"), headers: wait && { "retry-after": wait } });
  const recovers = failing(busy(429, "2"), { status: 503 }, html("Here"));
  const cases = [
    [failing(busy(500)), "server_error", 3],
    [failing(busy(429, new Date(Date.now() + 3600_000).toUTCString())), "rate_limit", 1],
    [failing(busy(403)), "auth_or_bot_wall", 1],
    [failing(busy(404)), "http", 1],
    [{ url: "http://refusing.test/", times: [] }, "network_error", 0],
  ];
  const [page, ...errors] = await Promise.all([
    rig.client.ok("browser_fetch", { url: recovers.url }),
    ...cases.map(([{ url }]) => rig.client.fails("browser_fetch", { url })),
  ]);
  assert.equal(page.text, "Here");
  assert.ok(recovers.times[1] - recovers.times[0] >= 2000);
  assert.deepEqual(
    errors.map(({ kind }, index) => [kind, cases[index][0].times.length]),
    cases.map(([, ...expected]) => expected),
  );
});

test("browser_fetch reports a bot check as blocked, and leaves it open for the user", async () => {
  const [url, client] = [challenge(), await overStdio(rig)];
  const page = await client.ok("browser_fetch", { url });
  assert.deepEqual([page.blocked, page.text], [true, undefined]);
  assert.ok((await rig.chrome.pages()).some((tab) => tab.url === url));
});

const FORM = `<input aria-label="Port"><button onclick="result.textContent = event.isTrusted && 'Tide at ' + this.previousSibling.value"
  onmouseenter="result.textContent = 'Hovered'">Look up</button><p id="result"></p><div style="height: 3000px"></div>`;
const idOf = (text, name) => new RegExp(`\\[(e\\d+)\\] \\w+ "${name}"`).exec(text)[1];

for (const [transport, connect] of TRANSPORTS) {
  test(`browser_action takes each kind of step with trusted input, over ${transport}`, async () => {
    const [client, url] = [await connect(rig), rig.web.page(FORM)];
    const act = (action, args) => client.ok("browser_action", { action, ...args });
    assert.equal((await client.fails("browser_action", { action: "screenshot" })).kind, "no_page");
    const page = await act("goto", { url });
    assert.match(await act("move", { element_id: idOf(page, "Look up") }), /Hovered/);
    await act("click", { x: 40, y: 18 });
    await act("type", { text: "Brests" });
    await act("key", { key: "Backspace" });
    assert.match(await act("click", { element_id: idOf(page, "Look up") }), /Tide at Brest"/);
    assert.match(await act("scroll", { amount: 500 }), /500 px above/);
    assert.equal((await client.call("browser_action", { action: "screenshot" })).image.mimeType, "image/jpeg");
    await act("stop");
    assert.ok(!(await rig.chrome.pages()).some((tab) => tab.url === url));

    const fetched = await client.call("browser_fetch", { url, include_screenshot: true });
    assert.deepEqual([fetched.image.mimeType, JSON.parse(fetched.text).text], ["image/jpeg", "Look up"]);
  });

  test(`browser_agent looks and acts until the model is done, over ${transport}`, async () => {
    const { env, requests } = scriptedModel(
      (page) => `Sure.\n\`\`\`json\n{"action": "type", "element_id": "${idOf(page, "Port")}", "text": "Brest"}\n\`\`\``,
      () => `{"action": "goto", "url": "https://elsewhere.test/"}`,
      (page) => JSON.stringify({ action: "click", element_id: idOf(page, "Look up") }),
      (page) => JSON.stringify({ action: "done", answer: /"(Tide at \w+)"/.exec(page)[1] }),
    );
    const client = await connect(rig, { env });
    const report = await client.ok("browser_agent", { url: rig.web.page(FORM), goal: "Find the tide" });
    assert.deepEqual([report.outcome, report.answer], ["done", "Tide at Brest"]);
    assert.deepEqual(
      report.steps.map((step) => step.ok),
      [true, false, true],
    );
    const { model, messages, authorization } = requests.at(-1);
    assert.deepEqual([model, authorization], ["seer", "Bearer key"]);
    assert.match(messages[1].content[0].image_url.url, /^data:image\/jpeg;base64,\/9j\//);
    assert.match(messages[1].content[1].text, /^Goal: Find the tide[^]*`action` must be one of/);
  });
}

/**
 * An OpenAI-compatible endpoint that answers with each function in turn, and then repeats the last. A function gives
 * the message's content, or a reply with a `status`.
 */
function scriptedModel(...script) {
  const [requests, base] = [[], `${rig.web.serve("", `http://127.0.0.1:${rig.web.httpPort}`)}/v1`];
  rig.web.route(`${base}/chat/completions`, async ({ search }, request) => {
    const body = { ...(await json(request)), authorization: request.headers.authorization, search };
    const content = await (script[requests.push(body) - 1] ?? script.at(-1))(
      body.messages[1].content.at(-1).text,
      body,
    );
    if (!content || content.status) return content ?? { status: 500, body: "Down" };
    return JSON.stringify({ choices: [{ message: { content } }] });
  });
  return { requests, env: { BROWSER_MCP_MODEL_URL: base, BROWSER_MCP_MODEL: "seer", BROWSER_MCP_MODEL_KEY: "key" } };
}

const DONE = `{"action": "done", "answer": "High tide"}`;

test("browser_agent works with endpoints that are only nearly OpenAI's", async () => {
  const isStrict = ({ strict, schema }) =>
    strict && !schema.additionalProperties && `${schema.required}` === `${Object.keys(schema.properties)}`;
  const endpoints = [
    [(_, body) => (isStrict(body.response_format.json_schema) ? DONE : { status: 400, body: "Not strict" })],
    [(_, body) => (body.max_completion_tokens ? { status: 422, body: "Extra" } : [{ type: "text", text: DONE }])],
    [(_, body) => (body.response_format ? { status: 400, body: "No schemas here" } : DONE)],
    [() => ({ status: 429, headers: { "retry-after": "1" }, body: "Slow down" }), () => DONE],
  ];
  const task = { url: rig.web.page(FORM), goal: "Find the tide" };
  const runs = endpoints.map(async (script) => {
    const { env, requests } = scriptedModel(...script);
    const client = await overStdio(rig, {
      env: { ...env, BROWSER_MCP_MODEL_URL: `${env.BROWSER_MCP_MODEL_URL}?api-version=1` },
    });
    return [(await client.ok("browser_agent", task)).answer, requests.length, requests[0].search];
  });
  assert.deepEqual(
    await Promise.all(runs),
    [1, 2, 3, 2].map((count) => ["High tide", count, "?api-version=1"]),
  );
});

test("browser_agent ends at its limits, and still returns its steps", async () => {
  const task = { url: rig.web.page(FORM), goal: "Wander" };
  assert.match((await rig.client.fails("browser_agent", task)).message, /BROWSER_MCP_MODEL_URL/);
  const scroll = () => `{"action": "scroll"}`;
  for (const [script, max_steps, outcome, steps] of [
    [[scroll], 2, "out_of_steps", 2],
    [[() => "I cannot."], 9, "failed", 3],
    [[scroll, () => null], 9, "failed", 1],
  ]) {
    const client = await overStdio(rig, scriptedModel(...script));
    const report = await client.ok("browser_agent", { ...task, max_steps });
    assert.deepEqual([report.outcome, report.steps.length, report.answer], [outcome, steps, null]);
  }
});

test("neither a step nor the model touches a bot check", async () => {
  const { env, requests } = scriptedModel(() => `{"action": "click", "x": 30, "y": 90}`);
  const client = await overStdio(rig, { env });
  const report = await client.ok("browser_agent", { url: challenge(), goal: "Get in" });
  assert.deepEqual([report.outcome, report.blocked, requests], ["blocked", true, []]);
  assert.equal((await client.ok("browser_action", { action: "click", x: 30, y: 90 })).blocked, true);
  assert.ok(!rig.web.requests.some(({ url }) => url.endsWith("/solved")));
});

/** A run whose model answers its second request only when told to. It waits beside the other tests. */
const slowRun = new Promise((resolve) => {
  before(async () => {
    let answer;
    const slowAnswer = new Promise((resolve) => (answer = resolve));
    const click = (page) => JSON.stringify({ action: "click", element_id: idOf(page, "Look up") });
    await until(() => rig.chrome);
    const { env, requests } = scriptedModel(click, () => slowAnswer);
    const [client, task] = [await rig.relay({ env }), { url: rig.web.page(FORM), goal: "Find the tide" }];
    const reply = client.ok("browser_agent", task);
    reply.catch(() => {});
    resolve({ client, task, requests, answer, reply });
  });
});

test("browser_agent replies before a client gives up, and the same call goes on with the run", async () => {
  const { client, task, requests, answer, reply } = await slowRun;
  const first = await reply;
  assert.deepEqual([first.outcome, first.steps.length], ["out_of_time", 1]);
  assert.match(first.detail, /same url and goal/);

  answer(DONE);
  const second = await client.ok("browser_agent", task);
  assert.deepEqual([second.answer, second.steps, requests.length], ["High tide", first.steps, 2]);
  assert.equal(rig.web.requests.filter(({ url }) => url === task.url).length, 1);
});
