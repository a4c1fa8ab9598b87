import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { HOSTS } from "./media/posts.js";
import * as mocks from "./media/threads.js";
import { json } from "./sites/mock.js";
import { connected, sharedRig } from "./support/rig.js";
import { gate, until } from "./support/wait.js";

const rig = sharedRig({ hosts: HOSTS, env: { BROWSER_MCP_SITE_PACE: "0.1" } });

/** `roots` top-level comments, of which every `gap`th has `count` replies. */
const shape = (roots, gap, count, size) => ({
  replies: Array.from({ length: roots }, (_, root) => (root % gap === 1 ? count : 0)),
  size,
});

/** Calls until the session ends, and returns every result. */
async function collect(tool, args, client = rig.client) {
  const results = [await client.ok(tool, args)];
  while (results.at(-1).session_id) {
    assert.deepEqual(results.at(-1).warnings, []);
    const { url, time_budget_seconds } = args;
    results.push(await client.ok(tool, { url, time_budget_seconds, session_id: results.at(-1).session_id }));
  }
  return results;
}

function assertExactlyOnce(items, { all }) {
  const lines = items.map((item) => [item.comment_id, item.root_comment_id, item.parent_comment_id, item.text].join());
  assert.deepEqual(lines.sort(), all.map(({ id, root, parent, text }) => [id, root, parent, text].join()).sort());
  assert.ok(items.every((item, place) => item.index === place + 1));
}

const itemsOf = (results) => results.flatMap((result) => result.items);

/** Holds back the `number`th top-level page until the gate that is returned opens. */
function holdPage(post, number) {
  const [asked, held] = [gate(), gate()];
  const earlier = post.intercept;
  post.intercept = (url) => (url.href === post.requests[""][number] ? (asked.open(), held) : earlier(url));
  return Object.assign(held, { asked });
}

/** Begins a session that stops at a held page. The loop allows for a machine that is slow to get there. */
async function suspendAt(held, tool, url, client = rig.client) {
  let isThere = false;
  held.asked.then(() => (isThere = true));
  const results = [];
  do {
    results.push(await client.ok(tool, { url, time_budget_seconds: 5, session_id: results.at(-1)?.session_id }));
  } while (!isThere);
  return results;
}

test("collects 5,000 comments from a virtual list in a minimised window, once each, over several calls", async () => {
  const post = mocks.xhs(rig.web, shape(2000, 40, 60, 40));
  const [tab] = await rig.chrome.targets("page");
  const { windowId } = await rig.chrome.send("Browser.getWindowForTarget", { targetId: tab.targetId });
  await rig.chrome.send("Browser.setWindowBounds", { windowId, bounds: { windowState: "minimized" } });

  const results = await collect("xhs_comments", { url: post.url, max_comments: 5000, time_budget_seconds: 5 });
  assert.equal(post.all.length, 5000);
  assertExactlyOnce(itemsOf(results), post);
  assert.ok(results.length >= 3 && results.slice(0, -1).every((result) => result.budget_exhausted && !result.complete));
  const { note_id, total, collected_total, complete, limit_reached, warnings } = results.at(-1);
  assert.deepEqual(
    [note_id, total, collected_total, complete, limit_reached, warnings],
    [post.id, 5000, 5000, true, false, []],
  );
  assert.deepEqual(itemsOf(results)[2], {
    index: 3,
    comment_id: "7000000000000001002",
    root_comment_id: "7000000000000001001",
    parent_comment_id: "7000000000000001001",
    depth: 1,
    user_id: "u",
    author: "作者",
    text: "评论 1.1",
    published_at: "2025-12-08",
    published_at_ms: 1765157528000,
    ip_location: "上海",
    likes: "1.2万",
    likes_count: 12000,
    reply_count: 0,
    reply_to: "对方",
  });
  assert.deepEqual(await rig.chrome.inWorker(async () => (await chrome.windows.getAll()).map(({ state }) => state)), [
    "minimized",
  ]);
  assert.deepEqual(await rig.chrome.pages(), []);
});

for (const [site, tool, likes, depth, ip_location] of [
  ["douyin", "douyin_comments", 7, 1, ""],
  ["bilibili", "site_comments", "7", 1, "上海"],
  ["zhihu", "site_comments", "7", 1, "上海"],
  ["reddit", "site_comments", "-3", 15, ""],
  ["x", "site_comments", "7", 15, ""],
]) {
  test(`collects several pages with their replies from ${site}`, async () => {
    const post = mocks[site](rig.web, shape(35, 12, 15));
    const results = await collect(tool, { url: `看看这个 ${post.url} ，复制打开` });
    assertExactlyOnce(itemsOf(results), post);
    const last = results.at(-1);
    assert.deepEqual([last.post_id ?? last.aweme_id, last.complete, last.warnings], [post.id, true, []]);
    const deepest = itemsOf(results).find((item) => item.text === "评论 1.15");
    assert.deepEqual(
      [deepest.likes, deepest.depth, deepest.ip_location, deepest.published_at_ms],
      [likes, depth, ip_location, 1765157528000],
    );
    assert.ok(!rig.web.requests.some(({ url }) => url.endsWith("/follow")));
  });
}

test("stops at max_comments, and knows a post without comments", async () => {
  const cut = (await collect("xhs_comments", { url: mocks.xhs(rig.web, shape(40, 5, 0)).url, max_comments: 15 })).at(
    -1,
  );
  assert.deepEqual([cut.collected_total, cut.limit_reached, cut.complete], [15, true, false]);
  const [none] = await collect("xhs_comments", { url: mocks.xhs(rig.web, shape(0)).url });
  assert.deepEqual([none.items, none.complete], [[], true]);
});

test("loses and repeats nothing across a cancelled call and a restart of the worker", async () => {
  const post = mocks.xhs(rig.web, shape(200, 70, 5, 40));
  const [first, second] = [holdPage(post, 1), holdPage(post, 3)];
  const results = await suspendAt(first, "xhs_comments", post.url);
  const resume = { url: post.url, session_id: results[0].session_id };

  const cancelled = rig.client.begin("xhs_comments", { ...resume, time_budget_seconds: 170 });
  first.open();
  await second.asked;
  assert.match((await rig.client.fails("xhs_comments", resume)).message, /another call/);
  cancelled.cancel();
  await rig.client.ok("browser_status");

  // This page reaches the tab while no worker listens.
  await rig.chrome.stopWorker();
  second.open();
  await connected(rig.client);
  results.push(...(await collect("xhs_comments", resume)));
  assertExactlyOnce(itemsOf(results), post);
  assert.equal(results.at(-1).complete, true);
});

test("a session belongs to one relay and one post, and ends when idle", async () => {
  const post = mocks.xhs(rig.web, shape(120, 5, 0, 40));
  const [held, last] = [holdPage(post, 1), holdPage(post, 2)];
  const other = await rig.relay();
  const [[{ session_id }]] = await Promise.all([
    suspendAt(held, "xhs_comments", post.url),
    suspendAt(held, "xhs_comments", post.url, other),
  ]);
  const resume = { url: post.url, session_id };
  assert.equal((await other.fails("xhs_comments", resume)).kind, "unknown_session");
  const elsewhere = await rig.client.fails("xhs_comments", { url: mocks.xhs(rig.web, shape(0)).url, session_id });
  assert.match(elsewhere.message, /another post/);

  await other.close();
  await until(async () => (await rig.chrome.pages()).length === 1, "the other relay's tab to close");
  held.open();
  assert.equal((await rig.client.ok("xhs_comments", { ...resume, time_budget_seconds: 5 })).session_id, session_id);

  await rig.chrome.inWorker(() => {
    const now = Date.now;
    Date.now = () => now() + 5 * 60_000 + 1000;
  });
  await until(async () => (await rig.chrome.pages()).length === 0, "the idle tab to close");
  assert.match((await rig.client.fails("xhs_comments", resume)).message, /ended after 5 idle minutes/);
  last.open();
});

test("writes the comments to a new file in place of the reply", async () => {
  const post = mocks.zhihu(rig.web, shape(25, 12, 4));
  let refusals = 1;
  post.intercept = () => (refusals-- > 0 ? json({ error: { code: 10003 } }, { status: 403 }) : undefined);
  const results = await collect("site_comments", { url: post.url, output_file: "~/out/评论.jsonl" });
  const path = join(rig.dir, "out/评论.jsonl");
  assertExactlyOnce(readFileSync(path, "utf8").trimEnd().split("\n").map(JSON.parse), post);
  assert.deepEqual([itemsOf(results), results.at(-1).output_file], [[], path]);
  assert.equal((await rig.client.fails("site_comments", { url: post.url, output_file: path })).kind, "file_refused");
  const readOnly = await rig.relay({ args: ["--read-only"] });
  assert.match((await readOnly.fails("site_comments", { url: post.url, output_file: "~/new" })).message, /read-only/);
});

test("says so when a page is missing or none is understood", async () => {
  const post = mocks.zhihu(rig.web, shape(25, 12, 0));
  post.intercept = (url) => (url.href === post.requests[""][1] ? json({ results: [] }) : undefined);
  const last = (await collect("site_comments", { url: post.url })).at(-1);
  assert.deepEqual([last.collected_total, last.complete, last.limit_reached], [10, false, false]);
  assert.match(last.warnings.join(), /root_comment answered HTTP 200/);
  post.intercept = () => json({ results: [] });
  assert.equal((await rig.client.fails("site_comments", { url: post.url })).kind, "site_changed");
  assert.equal((await rig.client.fails("site_comments", { url: "https://site.test/post" })).kind, "invalid_argument");
});

test("a challenge returns what was gathered, and the session goes on once the user has answered it", async () => {
  const post = mocks.xhs(rig.web, shape(120, 5, 0, 40));
  const challenge = json({}, { status: 461, origin: "https://www.xiaohongshu.com" });
  post.intercept = (url) => (url.href === post.requests[""][2] ? challenge : undefined);
  const stopped = await rig.client.ok("xhs_comments", { url: post.url, time_budget_seconds: 170 });
  assert.deepEqual([stopped.fetched, stopped.complete, stopped.stopped_by], [80, false, "challenge"]);
  const resume = { url: post.url, session_id: stopped.session_id };
  assert.equal((await rig.client.fails("xhs_comments", resume)).kind, "challenge");

  post.intercept = () => {};
  const [{ targetId }] = await rig.chrome.pages();
  await rig.chrome.send("Target.closeTarget", { targetId });
  await until(async () => (await rig.chrome.pages()).length === 0);
  assertExactlyOnce(itemsOf([stopped, ...(await collect("xhs_comments", resume))]), post);
});
