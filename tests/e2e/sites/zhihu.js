import { capture, capturedJson, endlessList, json, page, redirect, script } from "./mock.js";

const DOCUMENTS = {
  "/question/35977425/answer/1957384674738435667": "answer-logged-in.html",
  "/p/52090691": "article-logged-in.html",
  "/question/1920832793790904215": "question-logged-out.html",
};

function searchPage() {
  const query = new URLSearchParams(location.search).get("q");
  let offset = 0;
  const load = async () => {
    const response = await fetch(
      `/api/v4/search_v3?t=general&q=${encodeURIComponent(query)}&offset=${offset}&limit=20`,
    );
    offset += 20;
    return !(await response.json()).paging.is_end;
  };
  load().then(() => endlessList(load));
}

/** The first page is the captured answer, and the second the captured article. */
function results(offset) {
  const body = capturedJson("zhihu", offset ? "search-people-article.json" : "search-answer.json");
  return json({ ...body, paging: { is_end: offset > 0 } });
}

export function zhihu() {
  let notificationRequests = 0;
  return {
    hosts: ["www.zhihu.com", "zhuanlan.zhihu.com"],
    answer({ url }, mode) {
      const path = url.pathname;
      if (path === "/account/unhuman") return page("<title>安全验证 - 知乎</title>");
      if (mode === "challenged") return redirect("https://www.zhihu.com/account/unhuman?type=unhuman");
      if (mode === "out") return page(capture("zhihu", "question-logged-out.html"));
      if (path === "/api/v4/search_v3") return results(Number(url.searchParams.get("offset")));
      if (path === "/api/v4/notifications/v2/recent") {
        const isTooEarly = mode === "refuses once" && notificationRequests++ === 0;
        if (isTooEarly) return json({ error: { code: 10003 } }, { status: 403 });
        return json(capture("zhihu", "notifications-recent.json"));
      }
      const html = capture("zhihu", DOCUMENTS[path] ?? "answer-logged-in.html");
      const loggedIn = html.replace('"currentUser":""', `"currentUser":"${"a".repeat(32)}"`);
      return page(loggedIn + (path === "/search" ? script(searchPage) : ""));
    },
  };
}
