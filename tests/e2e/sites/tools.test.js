// Every site tool, against its mock: logged in, logged out and challenged.

import assert from "node:assert/strict";
import { before, describe, test } from "node:test";
import { sharedRig } from "../support/rig.js";
import { until } from "../support/wait.js";
import * as bilibili from "./bilibili.js";
import * as douyin from "./douyin.js";
import { skip } from "./mock.js";
import * as reddit from "./reddit.js";
import { RIG_OPTIONS, mocks, serveMocks } from "./rig.js";
import * as x from "./x.js";
import * as xhs from "./xhs.js";

const rig = sharedRig(RIG_OPTIONS);
const ok = (tool, args) => rig.client.ok(tool, args);
const keyword = "茶 & milk";

const requestsTo = (site) => rig.web.requests.filter(({ url }) => mocks[site].hosts.includes(new URL(url).host));
const loadsOf = (site) => requestsTo(site).filter(({ headers }) => headers["sec-fetch-dest"] === "document").length;
const tabsOf = async (site) =>
  (await rig.chrome.pages()).filter(({ url }) => mocks[site].hosts.includes(new URL(url).host));
const distinct = (items, field) => new Set(items.map((item) => item[field])).size;

/** Does what the user is asked to do after a challenge. */
async function closeLeftTab(site) {
  const [tab, ...others] = await tabsOf(site);
  assert.deepEqual(others, []);
  await rig.chrome.send("Target.closeTarget", { targetId: tab.targetId });
  await until(async () => (await tabsOf(site)).length === 0);
}

/** `tools` maps each tool to its arguments and a check of its result. `more` adds further tests. */
function site(id, loginUrl, tools, more = () => {}) {
  const inMode = (mode, name, work) => test(name, () => ((mocks[id].mode = mode), work()));
  const status = () => ok("site_login_status", { platform: id });
  describe(id, { concurrency: 1 }, () => {
    for (const [tool, [args, check]] of Object.entries(tools)) {
      inMode("in", `${tool} reads its page`, async () => check(await ok(tool, args)));
    }
    if (loginUrl) {
      inMode("in", "the login is seen", async () => assert.equal((await status()).state, "logged_in"));
      inMode("out", "logged out, each tool stops at once and names the login page", async () => {
        for (const [tool, [args]] of Object.entries(tools)) {
          const loads = loadsOf(id);
          const { kind, hint } = await rig.client.fails(tool, args);
          assert.deepEqual([kind, hint.includes(loginUrl)], ["login_required", true], tool);
          // X redirects to its login page, and Xiaohongshu has a second host.
          assert.equal(loadsOf(id) - loads, ["x", "xhs"].includes(id) ? 2 : 1);
        }
        const { state, login_url } = await status();
        assert.deepEqual([state, login_url, await tabsOf(id)], ["logged_out", loginUrl, []]);
      });
    }
    more(inMode);
    inMode("challenged", "a challenge leaves its tab, and pauses the site until that is closed", async () => {
      for (const [tool, [args]] of Object.entries(tools)) {
        const { kind, message } = await rig.client.fails(tool, args);
        assert.deepEqual([kind, message.includes("paused")], ["challenge", false], tool);
        const loads = loadsOf(id);
        assert.match((await rig.client.fails(tool, args)).message, /paused/);
        assert.equal(loadsOf(id), loads);
        await closeLeftTab(id);
      }
    });
  });
}

describe("sites", { skip, concurrency: 3 }, () => {
  before(() => serveMocks(rig.web));

  const note = `https://www.xiaohongshu.com/explore/${xhs.NOTE}`;
  site(
    "xhs",
    "https://www.xiaohongshu.com/explore",
    {
      xhs_search: [
        { keyword, page: 2, sort: "time_descending" },
        ({ items, has_more }) => {
          assert.deepEqual([items.length, items[0].index, items[1].likes_count, has_more], [20, 21, 3703, true]);
          assert.ok(items.every((item) => item.note_id.endsWith("b2") && item.url.includes("xsec_token=AB")));
          assert.ok(!requestsTo("xhs").some(({ url }) => url.includes("/search_result")), "it used the search box");
        },
      ],
      xhs_note: [
        { url: `${note}?xsec_token=${xhs.TOKEN}` },
        (result) => assert.deepEqual([result.author, result.likes, result.likes_count], ["用户02", "2.3万", 23000]),
      ],
      xhs_user_notes: [
        {},
        ({ user_id, items, complete, pages_fetched }) =>
          assert.deepEqual([user_id, items.length, complete, pages_fetched], [xhs.USER, 10, true, 2]),
      ],
    },
    (inMode) => {
      inMode("in", "share text opens, and a stale token is named as a cause", async () => {
        assert.equal((await ok("xhs_note", { url: "看看 http://xhslink.com/a/Xy1，复制" })).note_id, xhs.NOTE);
        const { kind, message } = await rig.client.fails("xhs_note", { url: `${note}?xsec_token=old` });
        assert.deepEqual([kind, message.includes("xsec_token")], ["not_found", true]);
      });
    },
  );

  site(
    "zhihu",
    "https://www.zhihu.com/signin",
    {
      zhihu_search: [
        { keyword },
        ({ items, has_more }) =>
          assert.deepEqual([items.map((item) => item.kind), has_more], [["answer", "article"], false]),
      ],
      zhihu_content: [
        { url: "https://zhuanlan.zhihu.com/p/52090691", max_chars: 500 },
        async ({ snapshot_id, next_offset, content, title }) => {
          const rest = await ok("site_read_page", { snapshot_id, offset: next_offset, max_chars: 100_000 });
          assert.deepEqual([rest.title, rest.kind, rest.complete], [title, "article", true]);
          assert.equal((content + rest.content).match(/!\[/g).length, 25);
          assert.equal((await rig.client.fails("browser_read_page", { snapshot_id })).kind, "unknown_snapshot");
        },
      ],
      zhihu_invitations: [
        { day: "2025-12-05" },
        ({ items, complete }) => assert.deepEqual([items.length, complete], [5, true]),
      ],
    },
    (inMode) => {
      inMode("refuses once", "a brief refusal is tried again", async () => {
        assert.equal((await ok("zhihu_invitations", { day: "2025-12-08" })).items.length, 1);
      });
      inMode("in", "browser_read names the better tool", async () => {
        const { warnings } = await ok("browser_read", { url: "https://zhuanlan.zhihu.com/p/52090691" });
        assert.match(warnings.join(), /zhihu_content/);
      });
    },
  );

  site(
    "douyin",
    "https://www.douyin.com/",
    {
      douyin_search: [
        { keyword },
        ({ items, has_more }) =>
          assert.deepEqual([items.length, items[9].aweme_id, has_more], [10, douyin.VIDEO, false]),
      ],
      douyin_video: [
        { url: douyin.VIDEO },
        ({ likes, media_urls }) => assert.deepEqual([likes, media_urls.length], [974, 3]),
      ],
    },
    (inMode) => {
      inMode("in", "share text opens", async () => {
        const url = "8.23 复制打开抖音，看看【作品】 https://v.douyin.com/a_B-1/ 12/08 Q@K.Wm JVl:/";
        assert.equal((await ok("douyin_video", { url })).aweme_id, douyin.VIDEO);
      });
    },
  );

  site(
    "x",
    "https://x.com/i/flow/login",
    {
      x_search: [
        { keyword },
        ({ items }) => assert.deepEqual([items.length, items[0].post_id], [10, "2074000000002201483"]),
      ],
      x_post: [{ url: `twitter.com/a/status/${x.POST}?s=20` }, ({ views_count }) => assert.equal(views_count, 979440)],
    },
    (inMode) => {
      inMode("in", "a post that the response lacks is read from the page", async () => {
        assert.equal((await ok("x_post", { url: x.DRAWN_POST })).likes, "553");
      });
    },
  );

  site("reddit", "https://www.reddit.com/login/", {
    reddit_search: [
      { keyword, limit: 20 },
      ({ items }) => assert.deepEqual([distinct(items, "post_id"), items[2].score], [20, 36]),
    ],
    reddit_post: [
      { url: `old.reddit.com${reddit.POST}` },
      ({ score, comments }) => assert.deepEqual([score, comments.length, comments[0].comment_id], [860, 20, "nn3jhgn"]),
    ],
  });

  site(
    "bilibili",
    null,
    {
      bilibili_search: [
        { keyword },
        ({ items, total_pages }) => assert.deepEqual([items.length, total_pages], [42, 24]),
      ],
      bilibili_video: [
        { url: bilibili.VIDEO },
        ({ aid, tags }) => assert.deepEqual([aid, tags.length], [115336951107332, 5]),
      ],
    },
    (inMode) => {
      inMode("refuses once", "a brief refusal is loaded again", async () => {
        assert.equal((await ok("bilibili_search", { keyword })).total, 1000);
      });
      inMode("in", "a short link opens, and a missing video is named", async () => {
        assert.equal((await ok("bilibili_video", { url: "【标题】 https://b23.tv/Ab1" })).bvid, bilibili.VIDEO);
        assert.equal((await rig.client.fails("bilibili_video", { url: "av1" })).kind, "not_found");
      });
    },
  );

  const engine = (keyword, count, first) => [
    { keyword, limit: count },
    ({ items, warnings }) => {
      assert.deepEqual([distinct(items, "url"), items[0].url, warnings], [count, first, []]);
      assert.ok(!items.some(({ url }) => /\/(goto|ck\/a|link)\?/.test(url)));
    },
  ];
  const bananas = "https://www.reddit.com/r/answers/comments/1b6hkf3/why_are_bananas_yellow/";
  site("google", null, { google_search: engine("why are bananas yellow & sweet", 12, bananas) }, (inMode) => {
    inMode("in", "no results is an empty list, and no target of a link is loaded", async () => {
      assert.deepEqual((await ok("google_search", { keyword: "nothing" })).items, []);
      assert.ok(!rig.web.requests.some(({ url }) => url.includes("scienceabc.com/")));
    });
    inMode("challenges direct visits", "after a challenge, the search box is used", async () => {
      assert.equal((await rig.client.fails("google_search", { keyword })).kind, "challenge");
      await closeLeftTab("google");
      assert.equal((await ok("google_search", { keyword, limit: 1 })).items[0].url, bananas);
      assert.ok(
        requestsTo("google").some(
          ({ url, headers }) => headers.referer && new URL(url).searchParams.get("q") === keyword,
        ),
      );
    });
  });
  site("bing", null, { bing_search: engine("javascript tutorial", 20, "https://www.w3schools.com/Js/") });
  site("sogou", null, {
    sogou_search: engine("周杰伦", 15, "http://baike.sogou.com/v4853409.htm?fromTitle=%E5%91%A8%E6%9D%B0%E4%BC%A6"),
  });
});
