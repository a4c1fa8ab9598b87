// The site tools give the same on a site that has a service worker.

import assert from "node:assert/strict";
import { test } from "node:test";
import { sharedRig } from "../support/rig.js";
import { installWorker } from "../support/user.js";
import { skip } from "./mock.js";
import { RIG_OPTIONS, mocks, serveMocks } from "./rig.js";

const rig = sharedRig(RIG_OPTIONS);
const keyword = "tea";
const CALLS = {
  "www.xiaohongshu.com": ["xhs_search", { keyword }],
  "www.zhihu.com": ["zhihu_invitations", { day: "2025-12-05" }],
  "www.douyin.com": ["douyin_search", { keyword }],
  "x.com": ["x_search", { keyword }],
  "www.reddit.com": ["reddit_search", { keyword }],
};

test("observed replies, own requests and statuses reach the adapters through a worker", { skip }, async () => {
  serveMocks(rig.web);
  const itemsOfAll = () =>
    Promise.all(Object.values(CALLS).map(async ([tool, args]) => (await rig.client.ok(tool, args)).items));
  const plain = await itemsOfAll();
  assert.ok(plain.every((items) => items.length > 0));
  for (const host in CALLS) await installWorker(rig, `https://${host}`);
  assert.deepEqual(await itemsOfAll(), plain);

  mocks.zhihu.mode = "out";
  assert.equal((await rig.client.fails(...CALLS["www.zhihu.com"])).kind, "login_required");
  rig.web.route((url) => url.host === "www.reddit.com" && url.pathname.includes("search"), {
    status: 429,
    body: "Wait",
  });
  assert.equal((await rig.client.fails(...CALLS["www.reddit.com"])).kind, "rate_limited");
});
