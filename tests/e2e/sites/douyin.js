import { capture, capturedJson, endlessList, json, page, redirect, script } from "./mock.js";

export const VIDEO = "7581293824027435899";

function application() {
  const [, kind, name] = location.pathname.split("/");
  const get = (path) => fetch(`/aweme/v1/web/${path}`).then((response) => response.text());
  if (kind === "video") get(`aweme/detail/?aweme_id=${name}`);
  if (kind === "search") {
    const more = () => get(`general/search/single/?keyword=${name}&offset=10`).then(() => false);
    get(`general/search/stream/?keyword=${name}`).then(() => endlessList(more));
  }
}

/** No capture shows a logged-in page, so this is the logged-out one with its two signs changed. */
function loggedIn(html) {
  return html.replaceAll("isLogin%22%3Afalse", "isLogin%22%3Atrue").replace(">登录<", "><");
}

export function douyin() {
  return {
    hosts: ["www.douyin.com", "v.douyin.com"],
    answer({ url }, mode) {
      const path = url.pathname;
      const html = capture("douyin", "video-page-logged-out.html");
      if (url.host === "v.douyin.com") return redirect(`https://www.douyin.com/video/${VIDEO}?previous_page=app`);
      if (mode === "challenged") return page("<title>验证码中间页</title>");
      if (mode === "out") return page(html);
      if (path.endsWith("/aweme/detail/")) return json(capture("douyin", "aweme-detail.json"));
      if (path.endsWith("/search/stream/")) return json(capture("douyin", "search-stream.bin"));
      if (path.endsWith("/search/single/")) {
        const post = capturedJson("douyin", "aweme-detail.json").aweme_detail;
        return json({ status_code: 0, data: [{ type: 1, aweme_info: post }], has_more: 0, cursor: 20 });
      }
      return page(loggedIn(html) + script(application));
    },
  };
}
