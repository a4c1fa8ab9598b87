import assert from "node:assert/strict";
import { test } from "node:test";
import { HOSTS, XHS_API, douyinPost, xhsNote } from "./media/posts.js";
import { json, script } from "./sites/mock.js";
import { sharedRig } from "./support/rig.js";
import { until } from "./support/wait.js";

const rig = sharedRig({ hosts: HOSTS, env: { BROWSER_MCP_SITE_PACE: "0.1" } });

/** In the page: reports every click, and on a control's also tells the server and shows the new state after `delay`. */
function controls({ id, marks, delay, requests, looks }) {
  const draw = () => {
    for (const [mark, [selector, attribute, off, on]] of Object.entries(looks)) {
      document.querySelector(selector).setAttribute(attribute, marks[mark] === "odd" ? "odd" : marks[mark] ? on : off);
    }
  };
  draw();
  addEventListener("click", async ({ target, isTrusted }) => {
    const mark = (isTrusted && target.closest("[data-mark]")?.dataset.mark) || "stray";
    await fetch(`/click?post=${id}&mark=${mark}`);
    if (delay === null || mark === "stray") return;
    await new Promise((resolve) => setTimeout(resolve, delay));
    marks[mark] = !marks[mark];
    draw();
    await (await fetch(`${requests[mark]}?post=${id}&mark=${mark}&on=${marks[mark]}`, { method: "POST" })).text();
  });
}

const icon = (mark, own) => `<span class="${mark}-wrapper like-active" ${own ? `data-mark=${mark}` : ""}>
  <svg width=20 height=20><use href="#${mark}"/></svg>${mark}</span>`;

const SITES = {
  xhs: {
    serve: xhsNote,
    html: () =>
      `<p class=comment-item>${icon("like")}</p><p class=interact-container>${icon("like", true)}${icon("collect", true)}</p>`,
    requests: { like: `${XHS_API}/api/sns/web/v1/note/like`, collect: `${XHS_API}/api/sns/web/v1/note/collect` },
    looks: {
      like: ["[data-mark=like] use", "href", "#like", "#liked"],
      collect: ["[data-mark=collect] use", "href", "#collect", "#collected"],
    },
  },
  // Another video's player comes first. The post's own controls are hidden, and a bar stands for them.
  douyin: {
    serve: douyinPost,
    html: () => `<p data-e2e-vid=1><b data-e2e=video-player-digg data-e2e-state=video-player-no-digged>next</b></p>
      <p id=own hidden><b data-e2e=video-player-digg>like</b><b data-e2e=video-player-collect>collect</b></p>
      <div data-e2e=detail-video-info><p><b data-mark=like>like</b> <b>comment</b> <b data-mark=collect>collect</b>
      <b data-e2e=video-share-icon-container>share</b></p></div>`,
    requests: {
      like: "https://www.douyin.com/aweme/v1/web/commit/item/digg/",
      collect: "https://www.douyin.com/aweme/v1/web/aweme/collect/",
    },
    looks: {
      like: ["#own :first-child", "data-e2e-state", "video-player-no-digged", "video-player-is-digged"],
      collect: ["#own :last-child", "data-e2e-state", "video-player-no-collect", "video-player-is-collected"],
    },
  },
};

/** A post whose server keeps its `marks` and lists its `clicks`. With `delay` null, clicks do nothing. */
function post(site, { marks = {}, delay = 0, extra = "" } = {}) {
  const { serve, html, requests, looks } = SITES[site];
  const { id, url } = serve(rig.web, {
    body: (id) => html() + script(controls, { id, marks, delay, requests, looks }) + extra,
  });
  const clicks = [];
  rig.web.route(
    ({ searchParams }) => searchParams.get("post") === id,
    ({ pathname, searchParams }, { headers }) => {
      if (pathname === "/click") clicks.push(searchParams.get("mark"));
      else marks[searchParams.get("mark")] = searchParams.get("on") === "true";
      return json({ success: true, status_code: 0 }, { origin: headers.origin });
    },
  );
  return { id, url, marks, clicks };
}

for (const site of Object.keys(SITES)) {
  test(`${site}: clicks the post's own control once, and only if the state differs`, async () => {
    const { id, url, marks, clicks } = post(site, { marks: { collect: true } });
    const liked = await rig.client.ok(`${site}_like`, { url });
    const expected = {
      platform: site,
      post_id: id,
      action: "like",
      requested_state: true,
      active: true,
      changed: true,
    };
    assert.deepEqual(liked, { ...expected, url: liked.url });
    assert.equal((await rig.client.ok(`${site}_like`, { url: liked.url })).changed, false);
    assert.equal((await rig.client.ok(`${site}_collect`, { url, enabled: false })).active, false);
    assert.deepEqual([clicks, marks], [["like", "collect"], { like: true, collect: false }]);
  });

  test(`${site}: two clients at once toggle once, though the state follows 2 s late`, async () => {
    const { url, marks, clicks } = post(site, { delay: 2000 });
    const results = await Promise.all(
      [rig.client, await rig.relay()].map((client) => client.ok(`${site}_like`, { url })),
    );
    assert.deepEqual(results.map(({ changed }) => changed).sort(), [false, true]);
    assert.deepEqual([clicks, marks], [["like"], { like: true }]);
  });
}

test("an unknown state means no click, and a click without effect is not repeated", async () => {
  const [odd, dead] = [post("xhs", { marks: { like: "odd" } }), post("douyin", { delay: null })];
  const errors = await Promise.all([
    rig.client.fails("xhs_like", { url: odd.url }),
    rig.client.fails("douyin_like", { url: dead.url }),
  ]);
  assert.deepEqual(
    errors.map(({ kind }) => kind),
    ["site_changed", "no_effect"],
  );
  assert.deepEqual([odd.clicks, dead.clicks], [[], ["like"]]);
});

test("the click of a cancelled call is not repeated by the next call", async () => {
  const { url, clicks } = post("xhs", { delay: null });
  const call = rig.client.begin("xhs_like", { url });
  await until(() => clicks.length);
  call.cancel();
  assert.match((await rig.client.fails("xhs_like", { url })).message, /earlier click/);
  assert.deepEqual(clicks, ["like"]);
});

test("a layer that comes up as the pointer arrives gets no click", async () => {
  const layer = () =>
    addEventListener(
      "mousemove",
      () => document.body.insertAdjacentHTML("beforeend", '<div style="position: fixed; inset: 0">Follow</div>'),
      { once: true },
    );
  const { url, clicks } = post("xhs", { extra: script(layer) });
  assert.equal((await rig.client.fails("xhs_like", { url })).kind, "not_actionable");
  assert.deepEqual(clicks, []);
});
