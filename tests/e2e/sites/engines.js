// The three search engines. The second page of each is another capture.

import { capture, capturedJson, page, redirect } from "./mock.js";

const home = (action, field) => page(`<form action="${action}"><input ${field}></form>`);

export function google() {
  return {
    hosts: ["www.google.com"],
    answer({ url, headers }, mode) {
      const query = url.searchParams;
      if (url.pathname === "/") return home("/search", "name=q");
      if (url.pathname === "/sorry/index") return page(capture("google", "sorry.html"), { status: 429 });
      if (url.pathname === "/goto")
        return redirect(capturedJson("google", "derived-goto-targets.json")[query.get("url")]);
      const isDirect = !headers.referer;
      if (mode === "challenged" || (mode === "challenges direct visits" && isDirect)) return redirect("/sorry/index");
      if (query.get("q") === "nothing") return page(capture("google", "no-results.html"));
      return page(capture("google", query.has("start") ? "results-with-ad-2024-03.html" : "derived-goto.html"));
    },
  };
}

export function bing() {
  return {
    hosts: ["www.bing.com", "cn.bing.com"],
    answer({ url }, mode) {
      if (url.pathname === "/") return home("/search", "name=q id=sb_form_q");
      if (mode === "challenged") return page(capture("bing", "challenge-en.html"));
      if (url.searchParams.has("first")) return page(capture("bing", "results-zh-2026-05.html"));
      return page(capture("bing", "results-wrapped-2026-04.html"));
    },
  };
}

export function sogou() {
  return {
    hosts: ["www.sogou.com"],
    answer({ url }, mode) {
      if (url.pathname === "/") return home("/web", "name=query");
      if (url.pathname === "/antispider/") return page("<title>搜狗搜索验证</title><img id=seccodeImage>请输入验证码");
      if (mode === "challenged") return redirect("/antispider/?antip=web_hd");
      if (url.pathname === "/link") {
        const target = `https://example.com/${url.searchParams.get("url")}`;
        return page(`<script>window.location.replace("${target}")</script>
          <noscript><META http-equiv="refresh" content="0;URL='${target}'"></noscript>`);
      }
      return page(
        capture("sogou", url.searchParams.has("page") ? "results-with-ads-2021.html" : "results-2023-11.html"),
      );
    },
  };
}
