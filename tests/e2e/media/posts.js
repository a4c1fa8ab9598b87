// Bare post pages of a logged-in user, to which a test adds controls, comments or media.
// Each function serves a new post and returns its `id` and `url`.

import { json, page, script } from "../sites/mock.js";

export const XHS_API = "https://edith.xiaohongshu.com";
export const BILIBILI_API = "https://api.bilibili.com";
export const HOSTS = [
  "*.xiaohongshu.com",
  "*.douyin.com",
  "*.bilibili.com",
  "*.zhihu.com",
  "*.reddit.com",
  "x.com",
  "*.xhscdn.com",
  "*.douyinvod.com",
  "*.douyinpic.com",
  "*.bilivideo.com",
];

let posts = 0;
export const newId = (length) => "7" + String(++posts).padStart(length - 1, "0");

const assign = (globals) => script((values) => Object.assign(window, values), globals);

export function serve(web, id, url, markup, connect) {
  web.route(url.split("?")[0], () => page(`<!doctype html><title>Post</title><body>${markup()}`, { connect }));
  return { id, url };
}

/** `note` and `body` are functions of the id, called at each load. */
export function xhsNote(web, { note = () => ({}), body = () => "" }) {
  const id = newId(24);
  const state = () => ({
    user: { loggedIn: true },
    note: { noteDetailMap: { [id]: { note: { noteId: id, ...note(id) } } } },
  });
  const url = `https://www.xiaohongshu.com/explore/${id}?xsec_token=token`;
  return serve(web, id, url, () => assign({ __INITIAL_STATE__: state() }) + body(id), XHS_API);
}

export function douyinPost(web, { post = () => ({}), body = () => "" }) {
  const id = newId(19);
  const detail = `https://www.douyin.com/aweme/v1/web/aweme/detail/?aweme_id=${id}`;
  web.route(
    (url) => url.href === detail,
    () => json({ status_code: 0, aweme_detail: { aweme_id: id, ...post(id) } }),
  );
  const login = encodeURIComponent(JSON.stringify({ app: { user: { isLogin: true } } }));
  const start = `<script id="RENDER_DATA" type="application/json">${login}</script>${script(async (url) => (await fetch(url)).text(), detail)}`;
  return serve(web, id, `https://www.douyin.com/video/${id}`, () => start + body(id));
}

/** The video has two parts, whose cids are 111 and 222. `streams` gives a part's by its number. */
export function bilibiliVideo(web, { title = "Video", streams = () => ({}), body = () => "" }) {
  const aid = newId(10);
  const id = `BV${aid}`;
  const videoData = { bvid: id, aid: Number(aid), title, pages: [{ cid: 111 }, { cid: 222 }] };
  const url = `https://www.bilibili.com/video/${id}/`;
  web.route(url, ({ searchParams }) => {
    const globals = { __INITIAL_STATE__: { videoData }, __playinfo__: { data: streams(searchParams.get("p") ?? "1") } };
    return page(`<!doctype html><body>${assign(globals)}${body(aid)}`, { connect: BILIBILI_API });
  });
  return { id, url };
}
