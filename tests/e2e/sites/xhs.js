import { capture, capturedJson, endlessList, json, page, redirect, script } from "./mock.js";

const SITE = "https://www.xiaohongshu.com";
const API = "https://edith.xiaohongshu.com";
export const NOTE = "6455109d00000000270293b5";
export const TOKEN = "AB-mock_token=";
export const USER = "641b36b7859283461653d51c";

/** The application: it wraps its state in Vue refs, and searches in place when its box is used. */
function application(api) {
  const { user } = window.__INITIAL_STATE__;
  for (const name of ["loggedIn", "userInfo", "notes", "noteQueries"])
    user[name] = {
      __v_isRef: true,
      _value: user[name],
      get value() {
        return this._value;
      },
    };
  let body;
  const load = async () => {
    const request = { method: "POST", body: JSON.stringify({ ...body, page: ++body.page }) };
    return (await (await fetch(`${api}/api/sns/web/v1/search/notes`, request)).json()).data.has_more;
  };
  const search = async (keyword) => {
    body = { keyword, page: 0, page_size: 20, sort: "general" };
    await load();
    endlessList(load);
  };
  document.querySelector("#search-input").addEventListener("keydown", ({ key, target, isTrusted }) => {
    if (key !== "Enter" || !isTrusted) return;
    history.pushState(null, "", `/search_result?keyword=${encodeURIComponent(target.value)}`);
    search(target.value);
  });
  document.querySelector("div.filter").addEventListener(
    "mouseenter",
    ({ target }) => {
      target.insertAdjacentHTML("beforeend", "<div class=filter-panel><div class=tags>最新</div></div>");
      target.querySelector(".tags").addEventListener("click", () => {
        body = { ...body, page: 0, sort: "time_descending" };
        load();
      });
    },
    { once: true },
  );
  if (location.pathname === "/search_result") search(new URLSearchParams(location.search).get("keyword"));
  if (location.pathname.startsWith("/user/profile/")) {
    const next = `${api}/api/sns/web/v1/user_posted?cursor=first&user_id=${location.pathname.slice(14)}`;
    endlessList(async () => (await (await fetch(next)).json()).data.has_more);
  }
}

/** The captured results. Each page and order marks the ids with its own last digits. */
function results({ page, sort }) {
  const body = capturedJson("xhs", "search-notes.json");
  if (page > 1 || sort !== "general") {
    for (const item of body.data.items) item.id = `${item.id.slice(0, -2)}${sort === "general" ? "a" : "b"}${page}`;
  }
  body.data.has_more = page < 3;
  return body;
}

/** The captured profile, with the ids that a logged-in visitor would get. */
function profile() {
  const { user } = capturedJson("xhs", "profile-state-logged-out.json");
  user.notes[0].forEach((note, index) => (note.id = note.noteCard.noteId = NOTE.slice(0, -1) + index));
  Object.assign(user.noteQueries[0], { hasMore: true, cursor: "first" });
  return { userPageData: user.userPageData, notes: user.notes, noteQueries: user.noteQueries };
}

export function xhs() {
  return {
    hosts: ["www.xiaohongshu.com", "edith.xiaohongshu.com", "xhslink.com", "www.rednote.com"],
    answer({ url, body }, mode) {
      const path = url.pathname;
      if (url.host === "xhslink.com") return redirect(`${SITE}/discovery/item/${NOTE}?xsec_token=${TOKEN}`);
      if (path === "/website-login/captcha") return page("<title>安全验证</title>");
      if (path === "/404") return page("当前笔记暂时无法浏览");
      if (mode === "challenged") return redirect(`${SITE}/website-login/captcha?verifyType=102`);
      if (mode === "out") return page(capture("xhs", "note-live-photos-logged-out.html"));
      if (path.endsWith("/search/notes")) return json(results(JSON.parse(body)), { origin: SITE });
      if (path.endsWith("/user_posted")) {
        const [{ id, xsec_token, note_card }] = capturedJson("xhs", "search-notes.json").data.items;
        const data = { notes: [{ note_id: id, xsec_token, ...note_card }], cursor: "last", has_more: false };
        return json({ code: 0, success: true, data }, { origin: SITE });
      }
      if (path.endsWith(NOTE)) {
        const hasToken = url.searchParams.get("xsec_token") === TOKEN;
        return hasToken ? page(capture("xhs", "note-video-logged-in.html")) : redirect("/404?error_code=300031");
      }
      const user = { loggedIn: true, userInfo: capturedJson("xhs", "note-live-state.json").user.userInfo._value };
      const state = { user: path.startsWith("/user/profile/") ? { ...user, ...profile() } : user };
      const scripts = `<script>window.__INITIAL_STATE__=${JSON.stringify(state)}</script>${script(application, API)}`;
      return page(capture("xhs", "search-page-logged-in.html") + scripts, { connect: API });
    },
  };
}
