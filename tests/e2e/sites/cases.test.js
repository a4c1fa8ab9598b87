// The sites' less common pages, their second ways to the same data, and their lists. The sites run side by side.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { json as jsonOf, text } from "node:stream/consumers";
import { describe, test } from "node:test";
import { proxyTo } from "../media/cdn.js";
import { HOSTS } from "../media/posts.js";
import { sharedRig } from "../support/rig.js";
import { endlessList, json, page, redirect, script } from "./mock.js";

const rig = sharedRig({
  hosts: [...HOSTS, "*.rednote.com", "*.rednotecdn.com", "*.youtube.com"],
  env: { BROWSER_MCP_SITE_PACE: "0.1" },
});
const ok = (tool, args) => rig.client.ok(tool, args);
const route = (match, reply) => rig.web.route(match, reply);
const input = (file) => readFileSync(new URL(`../../cases/sites/${file}`, import.meta.url), "utf8");
const requested = (part) => rig.web.requests.filter(({ url }) => url.includes(part)).map(({ url }) => new URL(url));

/** Asserts that a call collects all there is, and that each item's `member` is as expected. */
async function collects(tool, args, member, expected) {
  const { items, complete, warnings } = await ok(tool, args);
  assert.deepEqual([items.map((item) => item[member]), complete, warnings], [expected, true, []]);
}
const lists = (args, ids) => collects("site_list", args, "id", ids);

/** A page's script, which makes the `first` request at once and the `later` one when it is scrolled to its end. */
function feed({ first, later }) {
  const load = async ([url, body] = []) => url && (await fetch(url, body && { method: "POST", body })).text();
  load(first).then(() => endlessList(() => load(later).then(() => false)));
}

describe("sites", { concurrency: 3 }, () => {
  describe("Xiaohongshu", { concurrency: 1 }, () => {
    const [USER, NOTE, LATER] = ["5f0000000000000000000001", "6900000000000000000000aa", "6900000000000000000000bb"];
    const note = (host) => `https://www.${host}.com/explore/${NOTE}`;

    function serveProfile(origin) {
      const notes = [[{ id: NOTE, xsecToken: "t", noteCard: { type: "video" } }], []];
      const noteQueries = [{ hasMore: true, cursor: "c" }, { hasMore: true }];
      const user = { loggedIn: true, userInfo: { userId: USER }, notes, noteQueries };
      const state = `<!doctype html><body><script>window.__INITIAL_STATE__=${JSON.stringify({ user })}</script>`;
      const ask = (path, cursor) => [`/api/sns/web/${path}?user_id=${USER}&cursor=${cursor}`];
      const saved = { first: ask("v2/note/collect/page", ""), later: ask("v2/note/collect/page", "c") };
      route(`${origin}/explore`, page(state));
      route(`${origin}/user/profile/${USER}`, ({ searchParams }) =>
        page(state + script(feed, searchParams.get("tab") === "fav" ? saved : { later: ask("v1/user_posted", "c") })),
      );
      const answer = (note_id, has_more) =>
        json({ code: 0, data: { notes: [{ note_id, xsec_token: "u" }], cursor: "c", has_more } });
      route(`${origin}/api/sns/web/v1/user_posted`, answer(LATER, false));
      route(`${origin}/api/sns/web/v2/note/collect/page`, ({ searchParams }) =>
        searchParams.get("cursor") ? answer(NOTE, false) : answer(LATER, true),
      );
    }

    test("an author's notes and the saved ones are scrolled to their end", async () => {
      serveProfile("https://www.xiaohongshu.com");
      await lists({ url: `xiaohongshu.com/user/profile/${USER}` }, [NOTE, LATER]);
      await lists({ platform: "xhs", list: "saved" }, [LATER, NOTE]);
    });

    test("a note is read and saved on whichever host has the login", async () => {
      const picture = Buffer.from("RIFF\0\0\0\0WEBP of cold tea");
      route(note("xiaohongshu"), redirect(`${note("rednote")}?xsec_token=t`));
      route(note("rednote"), page(input("rednote-note.html")));
      route(/^https:\/\/sns-web-i10\.rednotecdn\.com\//, { headers: { "content-type": "image/webp" }, body: picture });
      const client = await rig.relay({ env: await proxyTo(rig.web) });
      const { items } = await client.ok("xhs_download", { url: `${note("xiaohongshu")}?xsec_token=t` });
      assert.deepEqual(
        items.map(({ path }) => readFileSync(path)),
        [picture],
      );

      route(note("xiaohongshu"), page(input("xhs-logged-out.html")));
      const hostsOf = async (call) => {
        const before = requested(`/explore/${NOTE}`).length;
        await call();
        return requested(`/explore/${NOTE}`)
          .slice(before)
          .map(({ host }) => host);
      };
      const read = (host) => async () =>
        assert.equal((await ok("xhs_note", { url: `${note(host)}?xsec_token=t` })).title, "冷泡茶");
      const save = async () => {
        const args = { url: `${note("xiaohongshu")}?xsec_token=t`, output_dir: `${rig.dir}/second-host` };
        assert.deepEqual(readFileSync((await client.ok("xhs_download", args)).items[0].path), picture);
      };
      assert.deepEqual(await hostsOf(read("rednote")), ["www.rednote.com"]);
      assert.deepEqual(await hostsOf(save), ["www.xiaohongshu.com", "www.rednote.com"]);
      assert.deepEqual(await hostsOf(read("xiaohongshu")), ["www.rednote.com"]);

      route(note("rednote"), page(input("xhs-logged-out.html")));
      route(note("xiaohongshu"), page(input("rednote-note.html")));
      assert.deepEqual(await hostsOf(read("xiaohongshu")), ["www.rednote.com", "www.xiaohongshu.com"]);
    });
  });

  describe("YouTube", { concurrency: 1 }, () => {
    const API = "https://www.youtube.com/youtubei/v1";
    /** The site answers only requests that its own page has made. */
    const forPage = (answer) => async (_, request) =>
      request.headers["x-page"] ? json(answer(await jsonOf(request))) : json({}, { status: 403 });

    /** The player brings no track. Comments come as the page is scrolled, and replies at a click. */
    function application(globals) {
      Object.assign(window, globals, { ytcfg: { data_: { INNERTUBE_CONTEXT: { client: { clientName: "WEB" } } } } });
      Object.assign(document.querySelector("#movie_player"), { loadModule() {}, setOption() {} });
      const ask = async (path, body) =>
        (
          await fetch(`/youtubei/v1/${path}`, {
            method: "POST",
            headers: { "x-page": "1" },
            body: JSON.stringify(body),
          })
        ).text();
      document.querySelector("button").onclick = () => ask("get_transcript", {});
      const tokens = ["top", "second"];
      endlessList(async () => {
        await ask("next", { continuation: tokens.shift() });
        if (tokens.length === 0) return false;
        const button = document.querySelector("#comments").appendChild(document.createElement("button"));
        button.textContent = "1 reply";
        button.onclick = () => ask("next", { continuation: "replies" }).then(() => button.remove());
        return true;
      });
    }

    function watch(videoId, ytInitialData) {
      const captionTracks = [{ languageCode: "en", baseUrl: `/api/timedtext?v=${videoId}&exp=xpe&lang=en` }];
      const captions = { playerCaptionsTracklistRenderer: { captionTracks } };
      const ytInitialPlayerResponse = { videoDetails: { videoId, title: "Tea" }, captions };
      const section = "ytd-video-description-transcript-section-renderer";
      const markup = `<!doctype html><div id="movie_player"></div><${section} hidden><button>Show transcript</button></${section}>
        <div id="comments">Comments</div>`;
      const url = `https://www.youtube.com/watch?v=${videoId}`;
      route(({ href }) => href === url, page(markup + script(application, { ytInitialPlayerResponse, ytInitialData })));
      return url;
    }

    test("the transcript panel is asked for when the player brings no track", async () => {
      const url = watch("tea_desk-01", {
        videoDescriptionTranscriptSectionRenderer: { globalConfiguration: { params: "p" } },
      });
      const segment = { transcriptSegmentViewModel: { timestamp: "1:02:03", simpleText: "Late" } };
      route(`${API}/get_panel`, async (_, request) => json((await jsonOf(request)).params === "p" ? [segment] : {}));
      assert.equal((await ok("site_transcript", { url })).content, "[1:02:03] Late");
    });

    test("the older transcript panel is opened by its button", async () => {
      const segment = { transcriptSegmentRenderer: { startMs: "65000", snippet: { runs: [{ text: "Pour" }] } } };
      route(
        `${API}/get_transcript`,
        forPage(() => [segment]),
      );
      assert.equal((await ok("site_transcript", { url: watch("tea_desk-02", {}) })).content, "[1:05] Pour");
    });

    test("comments come by scrolling and clicking when plain requests are refused", async () => {
      const more = (token) => ({ continuationItemRenderer: { continuationCommand: { token } } });
      const section = { itemSectionRenderer: { targetId: "comments-section", contents: [more("top")] } };
      const answer = ({ continuation }) => {
        const [commentKey, isFirst] = [{ top: "a", second: "b", replies: "a.1" }[continuation], continuation === "top"];
        const viewReplies = { buttonRenderer: { text: { simpleText: "1 reply" } } };
        const replies = isFirst ? { commentRepliesRenderer: { contents: [more("replies")], viewReplies } } : undefined;
        const thread = { commentThreadRenderer: { commentViewModel: { commentViewModel: { commentKey } }, replies } };
        const continuationItems = isFirst ? [thread, more("second")] : [thread];
        const payload = { commentEntityPayload: { properties: { commentId: commentKey } } };
        return {
          onResponseReceivedEndpoints: [
            { appendContinuationItemsAction: { targetId: "comments-section", continuationItems } },
          ],
          frameworkUpdates: { entityBatchUpdate: { mutations: [{ entityKey: commentKey, payload }] } },
        };
      };
      route(`${API}/next`, forPage(answer));
      const url = watch("tea_desk-03", { contents: { twoColumnWatchNextResults: { results: [section] } } });
      const { items, complete } = await ok("site_comments", { url });
      assert.deepEqual([items.map((item) => item.comment_id).sort(), complete], [["a", "a.1", "b"], true]);
    });
  });

  describe("Zhihu", { concurrency: 1 }, () => {
    const SITE = "https://www.zhihu.com";
    const last = (data) => json({ data, paging: { is_end: true } });
    const answer = (id) => ({ id, type: "answer", content: `<p>答 ${id}</p>`, question: { id: 1 } });

    test("comments that the first order leaves out come from the second", async () => {
      const all = Array.from({ length: 230 }, (_, index) => ({ id: `${index + 1}`, content: "好" }));
      route(`${SITE}/question/1/answer/2`, page(input("zhihu-answer.html")));
      route(`${SITE}/api/v4/comment_v5/answers/2/root_comment`, ({ searchParams }) => {
        const listed = searchParams.get("order_by") === "ts" ? all.toReversed() : all.slice(0, 200);
        const end = Number(searchParams.get("offset")) + 20;
        return json({
          data: listed.slice(end - 20, end),
          paging: { is_end: end >= listed.length, next: `?offset=${end}` },
        });
      });
      const results = [];
      do
        results.push(
          await ok("site_comments", { url: `${SITE}/question/1/answer/2`, session_id: results.at(-1)?.session_id }),
        );
      while (results.at(-1).session_id);
      const ids = results.flatMap(({ items }) => items.map((item) => item.comment_id));
      assert.deepEqual([ids.sort((a, b) => a - b), results.at(-1).complete], [all.map(({ id }) => id), true]);
    });

    test("a question's answers come by request, or else by scrolling", async () => {
      const [big, next] = ["1957384674738435667", "/api/v4/questions/1/feeds?cursor=c1"];
      const initialState = {
        currentUser: "me",
        question: { answers: { 1: { ids: [{ target: 11 }], next } } },
        entities: { questions: { 1: { answerCount: 2 } }, answers: { 11: answer(11) } },
      };
      const data = `<script id="js-initialData" type="text/json">${JSON.stringify({ initialState })}</script>`;
      route(
        `${SITE}/question/1`,
        page(`<!doctype html><meta charset="utf-8"><body>${data}${script(feed, { later: [next] })}`),
      );
      route(
        `${SITE}/api/v4/questions/1/feeds`,
        last([{ target_type: "advert" }, { target_type: "answer", target: answer(big) }]),
      );
      for (const reply of [last([answer(11), answer(big)]), json({ error: { code: 10003 } }, { status: 403 })]) {
        route(`${SITE}/api/v4/questions/1/answers`, reply);
        await collects("site_list", { url: "zhihu.com/question/1" }, "text", ["答 11", `答 ${big}`]);
      }
    });

    test("an author, the saved items and the hot questions are listed", async () => {
      for (const path of ["/", "/people/lin"]) route(SITE + path, page(input("zhihu-answer.html")));
      route(`${SITE}/api/v4/members/lin/answers`, last([answer(2)]));
      route(`${SITE}/api/v4/members/lin/articles`, last([{ id: 3 }]));
      route(`${SITE}/api/v4/me`, json({ url_token: "lin" }));
      route(`${SITE}/api/v4/people/lin/collections`, last([{ id: 5 }]));
      route(`${SITE}/api/v4/collections/5/items`, last([{ content: answer(8) }]));
      route(`${SITE}/api/v3/feed/topstory/hot-lists/total`, json('{"data":[{"target":{"id":1957384674738435667}}]}'));
      await lists({ url: "zhihu.com/people/lin" }, ["2", "3"]);
      await lists({ platform: "zhihu", list: "saved" }, ["8"]);
      await lists({ platform: "zhihu", list: "hot" }, ["1957384674738435667"]);
    });
  });

  describe("X", { concurrency: 1 }, () => {
    const API = "https://x.com/i/api/graphql/Qx1";
    const shell = (requests) =>
      page(`<!doctype html><a data-testid="AppTabBar_Profile_Link" href="/lin">Profile</a>${script(feed, requests)}`);

    test("a post has its article, poll or card", async () => {
      const read = (file, id) => {
        route(`${API}/TweetDetail`, json(input(file)));
        route(`https://x.com/i/status/${id}`, shell({ first: [`${API}/TweetDetail`] }));
        return ok("x_post", { url: id });
      };
      const article = await read("x-article.json", "2074000000000000001");
      assert.match(article.text, /^# How to store tea\n[^]*- Use an opaque tin\.[^]*Green tea keeps for one year\./);
      assert.deepEqual(article.media_urls, ["https://pbs.twimg.com/media/tin.jpg"]);
      assert.deepEqual((await read("x-poll.json", "2074000000000000002")).poll.choices, [
        { label: "Assam", votes: 812 },
        { label: "Sencha", votes: 364 },
      ]);
      assert.equal((await read("x-card.json", "2074000000000000003")).card.title, "Frost cuts the spring harvest");
    });

    test("an author's posts and the bookmarks are scrolled to their end", async () => {
      const entry = (id) => ({
        entryId: `tweet-${id}`,
        content: { itemContent: { tweet_results: { result: { rest_id: id, legacy: { full_text: "Tea" } } } } },
      });
      const cursor = { entryId: "cursor-bottom-1", content: { cursorType: "Bottom", value: "c" } };
      for (const [path, operation, args] of [
        ["lin", "UserTweets", { url: "twitter.com/lin" }],
        ["i/history", "Bookmarks", { platform: "x", list: "saved" }],
      ]) {
        const ask = (variables) => [`${API}/${operation}?variables=${JSON.stringify(variables)}`];
        route(`https://x.com/${path}`, shell({ first: ask({}), later: ask({ cursor: "c" }) }));
        route(`${API}/${operation}`, ({ search }) => {
          const instructions = search.includes("cursor")
            ? [{ entries: [entry("2"), cursor] }, { type: "TimelineTerminateTimeline", direction: "Bottom" }]
            : [{ entries: [entry("1"), cursor] }];
          return json({ data: { timeline: { instructions } } });
        });
        await lists(args, ["1", "2"]);
      }
    });
  });

  describe("Bilibili", { concurrency: 1 }, () => {
    const connect = "https://api.bilibili.com";
    const bvid = (end) => `BV1Te4y1a${end}`;
    const api = (path, answer) =>
      route(connect + path, ({ searchParams }, { headers }) =>
        json({ code: 0, data: answer(Object.fromEntries(searchParams)) }, { origin: headers.origin }),
      );

    test("a video is read from an event's page", async () => {
      route(`https://www.bilibili.com/video/${bvid("7Fe")}/`, redirect(`/festival/tea2026?bvid=${bvid("7Fe")}`));
      route("https://www.bilibili.com/festival/tea2026", page(input("bilibili-festival.html")));
      const video = await ok("bilibili_video", { url: bvid("7Fe") });
      assert.deepEqual(
        [video.title, video.author, video.views, video.likes, video.cid, video.cover_url],
        ["春茶开采", "茶山", 5210, 88, 9001, "https://i0.hdslb.com/bfs/archive/tea.jpg"],
      );
      assert.match(video.warnings.join(), /danmaku/);
    });

    test("an author's pages are turned", async () => {
      const pager = (address) => {
        const load = async (number) => (await fetch(`${address}?mid=7&ps=1&pn=${number}`)).text();
        document.querySelector("#next").onclick = () => load(2);
        load(1);
      };
      const markup = `<!doctype html><button>关注</button><button id="next">下一页</button>`;
      route(
        "https://space.bilibili.com/7/upload/video",
        page(markup + script(pager, `${connect}/x/space/wbi/arc/search`), { connect }),
      );
      api("/x/space/wbi/arc/search", ({ pn }) => ({
        list: { vlist: [{ bvid: bvid(`7F${pn}`) }] },
        page: { count: 2 },
      }));
      await lists({ url: "space.bilibili.com/7" }, ["7F1", "7F2"].map(bvid));
    });

    test("a folder, all folders and the popular videos are asked for", async () => {
      for (const url of ["https://www.bilibili.com/", "https://space.bilibili.com/7/favlist"])
        route(url, page("<!doctype html><p>哔哩哔哩", { connect }));
      api("/x/web-interface/nav", () => ({ isLogin: true, mid: 7 }));
      api("/x/v3/fav/folder/created/list-all", () => ({ list: [{ id: 11 }, { id: 12 }] }));
      api("/x/v3/fav/resource/list", ({ media_id, pn }) => ({
        medias: [{ bvid: bvid(media_id + pn) }],
        has_more: pn === "1",
      }));
      api("/x/web-interface/popular", ({ pn }) => ({ list: [{ bvid: bvid(`99${pn}`) }], no_more: pn === "2" }));
      await lists({ url: "space.bilibili.com/7/favlist?fid=12" }, ["121", "122"].map(bvid));
      const { items, complete } = await ok("site_list", { platform: "bilibili", list: "saved" });
      assert.deepEqual([items.map(({ id }) => id).sort(), complete], [["111", "112", "121", "122"].map(bvid), true]);
      await lists({ platform: "bilibili", list: "hot" }, ["991", "992"].map(bvid));
    });
  });

  describe("Reddit", { concurrency: 1 }, () => {
    const SITE = "https://www.reddit.com";

    test("a deep thread is followed to its own page", async () => {
      const url = `${SITE}/r/tea/comments/1tea001/`;
      route(url, page(input("reddit-deep.html")));
      route(`${url}comment/b/`, page(input("reddit-deep.html").replace(/<a class.*<\/a>/, input("reddit-more.html"))));
      await collects("site_comments", { url }, "text", ["Use a microwave.", "Please do not."]);
    });

    test("an author's posts and the popular ones are scrolled to their end", async () => {
      const post = (id) => `<shreddit-post id="t3_${id}" post-title="Tea"></shreddit-post>`;
      for (const [path, more, args] of [
        ["/user/lin/submitted/", "/svc/shreddit/profiles/profile_posts-more-posts/new/", { url: "reddit.com/u/lin" }],
        ["/r/popular/", "/svc/shreddit/feeds/popular-feed", { platform: "reddit", list: "hot" }],
      ]) {
        const later = `${more}?after=c%3D`;
        const markup = `<!doctype html><shreddit-app user-logged-in="true"><shreddit-feed>${post("a")}
          <faceplate-partial slot="load-after" src="${later}"></faceplate-partial></shreddit-feed></shreddit-app>`;
        route(SITE + path, page(markup + script(feed, { later: [later] })));
        route(SITE + more, post("b"));
        await lists(args, ["a", "b"]);
      }
    });
  });

  describe("Douyin", { concurrency: 1 }, () => {
    const SITE = "https://www.douyin.com";

    test("comments are read from the document that embeds them", async () => {
      const url = `${SITE}/note/7600000000000000001`;
      route(url, page(input("douyin-note-embedded.html")));
      await collects("douyin_comments", { url }, "text", ["学会了", "水温多少？"]);
    });

    test("the saved posts and the hot searches are listed", async () => {
      const home = `<!doctype html><body>${input("douyin-note.html").match(/<script id.*/)[0]}`;
      const saved = `${SITE}/aweme/v1/web/aweme/listcollection/`;
      route(
        `${SITE}/user/self`,
        page(home + script(feed, { first: [saved, "count=10&cursor=0"], later: [saved, "count=10&cursor=9"] })),
      );
      route(saved, async (_, request) => {
        const isFirst = (await text(request)).endsWith("cursor=0");
        return json({
          status_code: 0,
          has_more: Number(isFirst),
          cursor: 9,
          aweme_list: [{ aweme_id: isFirst ? "1" : "2" }],
        });
      });
      await lists({ platform: "douyin", list: "saved" }, ["1", "2"]);

      route(`${SITE}/`, page(home));
      route(`${SITE}/aweme/v1/web/hot/search/list/`, json({ data: { word_list: [{ word: "茶", hot_value: 7 }] } }));
      await collects("site_list", { platform: "douyin", list: "hot" }, "title", ["茶"]);
    });
  });
});
