import { capture, capturedJson, json, page, redirect, script } from "./mock.js";

export const VIDEO = "BV18nxfzPESy";

/** As on the real pages, the data is left only in the live objects. */
function removeScripts(results) {
  if (results) window.__pinia = { searchTypeResponse: { searchTypeResponse: results } };
  for (const element of document.querySelectorAll("script")) element.remove();
}

function view(bvid) {
  const body = capturedJson("bilibili", "view.json");
  return { ...body, data: { ...body.data, bvid } };
}

export function bilibili() {
  let searches = 0;
  return {
    hosts: ["www.bilibili.com", "search.bilibili.com", "api.bilibili.com", "b23.tv"],
    answer({ url, headers }, mode) {
      const options = { origin: headers.origin, connect: "https://api.bilibili.com" };
      if (url.host === "b23.tv") return redirect(`https://www.bilibili.com/video/${VIDEO}/?share_source=copy`);
      if (mode === "challenged") return page(script(() => (window._riskdata_ = { v_voucher: "voucher_1" })));
      if (url.pathname.endsWith("/search/type")) return json(capture("bilibili", "search-type.json"), options);
      if (url.pathname.endsWith("/view")) return json(view(url.searchParams.get("bvid")), options);
      if (url.host === "search.bilibili.com") {
        if (mode === "refuses once" && searches++ === 0)
          return page("<title>出错啦!</title>", { ...options, status: 412 });
        return page(script(removeScripts, capturedJson("bilibili", "search-type.json").data), options);
      }
      const file = url.pathname.includes(VIDEO) ? "video-page-logged-out.html" : "video-page-missing.html";
      return page(capture("bilibili", file) + script(removeScripts), options);
    },
  };
}
