// Serves the mocks in a rig's web, under their real host names.

import { text } from "node:stream/consumers";
import { bilibili } from "./bilibili.js";
import { douyin } from "./douyin.js";
import { bing, google, sogou } from "./engines.js";
import { reddit } from "./reddit.js";
import { x } from "./x.js";
import { xhs } from "./xhs.js";
import { youtube } from "./youtube.js";
import { zhihu } from "./zhihu.js";

/** Each mock by its site's id. A test may set a mock's `mode`. */
export const mocks = Object.fromEntries(
  [zhihu, bilibili, xhs, douyin, x, reddit, google, bing, sogou, youtube].map((make) => [
    make.name,
    { ...make(), mode: "in" },
  ]),
);

export const RIG_OPTIONS = {
  hosts: Object.values(mocks).flatMap((mock) => mock.hosts),
  env: { BROWSER_MCP_SITE_PACE: "0.1" },
};

export function serveMocks(web) {
  for (const mock of Object.values(mocks)) {
    web.route(
      (url) => mock.hosts.includes(url.host) && url.pathname !== "/favicon.ico",
      async (url, request) => mock.answer({ url, headers: request.headers, body: await text(request) }, mock.mode),
    );
  }
}
