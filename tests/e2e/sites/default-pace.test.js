// The sites' current pages, transcripts, lists and budgets, with no setting changed. The sites run side by side.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { describe, test } from "node:test";
import { HOSTS } from "../media/posts.js";
import * as threads from "../media/threads.js";
import { connected, sharedRig } from "../support/rig.js";
import { installWorker } from "../support/user.js";
import { until } from "../support/wait.js";
import { endlessList, json, page, redirect, script } from "./mock.js";
import { VIDEO, youtube } from "./youtube.js";

const rig = sharedRig({
  hosts: [...HOSTS, "*.rednote.com", "*.youtube.com", "*.google.com", "*.bing.com", "*.hdslb.com"],
});
const ok = (tool, args) => rig.client.ok(tool, args);
const input = (file) => readFileSync(new URL(`../../cases/sites/${file}`, import.meta.url), "utf8");
function serve(url, file) {
  const reply = (file.endsWith(".json") ? json : page)(input(file));
  // Some inputs never read the body that they fetch, and Chrome then loads none that is marked no-store.
  rig.web.route(url, { ...reply, headers: { ...reply.headers, "cache-control": "no-cache" } });
}
const texts = ({ items }) => items.map((item) => item.text);

describe("at the default pace", { concurrency: 3 }, () => {
  test("X's new client is read from its served document, also through a service worker", async () => {
    const url = "https://x.com/tea_desk/status/2125529928299446272";
    serve(url, "x-web-post.html");
    serve("https://x.com/search", "x-web-search.html");
    const post = await ok("x_post", { url });
    assert.deepEqual(
      [post.likes_count, post.text.endsWith("https://example.com/water"), post.warnings],
      [1141, true, []],
    );
    await installWorker(rig, "https://x.com");
    const replies = await ok("site_comments", { url });
    assert.deepEqual([replies.items.map((item) => item.depth), replies.complete], [[0, 1], true]);
    assert.deepEqual((await ok("x_search", { keyword: "tea" })).items[1].links, ["https://example.com/list"]);
  });

  test("Xiaohongshu is searched in the box that is shown, and each reply of comments fits", async () => {
    serve("https://www.xiaohongshu.com/explore", "xhs-explore.html");
    serve("https://www.xiaohongshu.com/api/sns/web/v2/search/notes", "xhs-search.json");
    assert.equal((await ok("xhs_search", { keyword: "冷泡茶" })).items[0].title, "冷泡茶");
    assert.ok(!rig.web.requests.some(({ url }) => url.includes("/search_result")));

    await installWorker(rig, "https://www.xiaohongshu.com");
    const post = threads.xhs(rig.web, { replies: Array(200).fill(0), size: 50 });
    for (const comment of post.all) comment.text = comment.text.padEnd(60, "茶");
    const results = [];
    do
      results.push(
        await ok("xhs_comments", { url: post.url, time_budget_seconds: 5, session_id: results.at(-1)?.session_id }),
      );
    while (results.at(-1).session_id);
    assert.deepEqual(results.flatMap(texts), texts({ items: post.all }));
    assert.ok(results.every((result) => result.fetched > 0 && Buffer.byteLength(JSON.stringify(result)) < 40_000));
    assert.deepEqual(
      results.map((result) => result.complete),
      results.map((result) => !result.session_id),
    );
  });

  test("YouTube is searched, and gives a transcript through its player, and comments", async () => {
    const mock = youtube();
    rig.web.route(/^https:\/\/www\.youtube\.com/, async (url, request) =>
      mock.answer({ url, body: await text(request) }),
    );
    assert.deepEqual(
      (await ok("youtube_search", { keyword: "tea" })).items.map((item) => item.video_id),
      [VIDEO, "tea_desk-02"],
    );
    const first = await ok("site_transcript", { url: `youtu.be/${VIDEO}`, language: "de", max_chars: 14 });
    const rest = await ok("site_read_page", { snapshot_id: first.snapshot_id, offset: first.next_offset });
    assert.deepEqual(
      [first.content + rest.content, rest.title],
      ["[0:00] de 0.\n\n[1:05] de 65.\n\n[1:02:03] de 3723.", "Tea"],
    );
    const { items, complete } = await ok("site_comments", { url: VIDEO });
    assert.deepEqual([items.map((item) => item.depth), complete], [[0, 1], true]);
  });

  test("a Bilibili transcript comes from other hosts, on an event's page too", async () => {
    const origin = "https://www.bilibili.com";
    rig.web.route(`${origin}/video/BV1Te4y1a7Fe/`, redirect("/festival/tea2026?bvid=BV1Te4y1a7Fe"));
    serve(`${origin}/festival/tea2026`, "bilibili-festival.html");
    const subtitles = [{ lan: "ai-zh", subtitle_url: "//aisubtitle.hdslb.com/track?auth_key=1" }];
    rig.web.route(
      "https://api.bilibili.com/x/v2/dm/view",
      json({ code: 0, data: { subtitle: { subtitles } } }, { origin }),
    );
    const body = JSON.stringify({ body: [{ from: 1.5, content: "春茶" }] });
    rig.web.route("https://aisubtitle.hdslb.com/track", { headers: { "access-control-allow-origin": "*" }, body });
    const { author, content, machine_made } = await ok("site_transcript", { url: "BV1Te4y1a7Fe" });
    assert.deepEqual([author, content, machine_made], ["茶山", "[0:01] 春茶", true]);
  });

  test("a Douyin image post's tab is clicked, and an author's list is scrolled to its end", async () => {
    const api = "https://www.douyin.com/aweme/v1/web";
    serve("https://www.douyin.com/note/7600000000000000001", "douyin-note.html");
    serve(`${api}/aweme/detail/`, "douyin-detail.json");
    serve(`${api}/comment/list/`, "douyin-comments.json");
    const comments = await ok("douyin_comments", { url: "https://www.douyin.com/note/7600000000000000001" });
    assert.deepEqual([texts(comments), comments.complete], [["学会了", ""], true]);

    const profile = () => {
      let cursor = 0;
      const load = async () =>
        (await (await fetch(`/aweme/v1/web/aweme/post/?max_cursor=${cursor++}`)).json()).has_more;
      load().then(() => endlessList(load));
    };
    const login = input("douyin-note.html").match(/<script id.*/)[0];
    rig.web.route("https://www.douyin.com/user/MS4", page(`<!doctype html><body>${login}${script(profile)}`));
    const ids = ["7600000000000000001", "7600000000000000002", "7600000000000000003"];
    rig.web.route(`${api}/aweme/post/`, ({ searchParams }) => {
      const next = Number(searchParams.get("max_cursor")) + 1;
      const aweme_list = ids.slice(0, next).map((aweme_id) => ({ aweme_id }));
      return json({ status_code: 0, aweme_list, max_cursor: next, has_more: next < ids.length });
    });
    const { items, complete } = await ok("site_list", { url: "douyin.com/user/MS4" });
    assert.deepEqual([items.map((item) => item.id), complete], [ids, true]);
  });

  test("a collapsed Reddit comment is opened for its replies", async () => {
    serve("https://www.reddit.com/r/tea/comments/1tea001/", "reddit-collapsed.html");
    serve("https://www.reddit.com/svc/shreddit/more-comments/tea/t3_1tea001", "reddit-more.html");
    const result = await ok("site_comments", { url: "https://www.reddit.com/r/tea/comments/1tea001/" });
    assert.deepEqual([result.fetched, result.complete, result.warnings], [3, true, []]);
  });

  test("Google is asked where a token leads, and a page that is not understood comes with the error", async () => {
    serve("https://www.google.com/search", "google-opaque.html");
    rig.web.route("https://www.google.com/url", redirect("https://one.example/brew"));
    assert.equal((await ok("google_search", { keyword: "sencha" })).items[0].url, "https://one.example/brew");

    rig.web.route(
      "https://www.google.com/search",
      page("<title>New</title><h1>Results</h1><p>Sencha is a green tea.</p>"),
    );
    const { kind, message } = await rig.client.fails("google_search", { keyword: "sencha" });
    assert.deepEqual([kind, message.includes("Sencha is a green tea.")], ["site_changed", true]);
  });
});

test("a budget is shared by clients, shown in the popup, and outlives Chrome", async () => {
  serve("https://www.bing.com/search", "bing-unrelated.html");
  const thrifty = await rig.relay({ env: { BROWSER_MCP_SITE_BUDGET: "Bing=1/50" } });
  assert.equal((await ok("bing_search", { keyword: "best water for sencha" })).off_topic, true);
  await rig.chrome.close();
  rig.chrome = rig.openChrome({ profile: "profile-0" });
  await connected(thrifty);
  const { kind, message } = await thrifty.fails("bing_search", { keyword: "tea" });
  assert.deepEqual([kind, /1 page loads an hour on Bing .* refills in/.test(message)], ["rate_limited", true]);
  const url = (await rig.chrome.worker()).url.replace("worker.js", "popup/popup.html");
  const popup = await rig.chrome.send("Target.createTarget", { url });
  const shown = () => rig.chrome.evaluate(popup, () => document.body?.innerText);
  await until(async () => /Bing\s+1 of 1 an hour, 1 of 50 a day/.test(await shown()), "the budget in the popup");
});
