import { capture, json, page, redirect, script } from "./mock.js";

export const POST = "1649000000001290798";
/** This post is drawn, but the response does not hold it. */
export const DRAWN_POST = "1981398750557065646";

const SIDE_BAR = `<a data-testid="AppTabBar_Profile_Link" href="/lin">Profile</a>
  <button data-testid="SideNav_AccountSwitcher_Button">@lin</button>`;

/** The document is an empty shell until the response has arrived. */
function application(operation, markup) {
  const request = new XMLHttpRequest();
  request.open("GET", `/i/api/graphql/Qx1/${operation}?variables=%7B%7D`);
  request.onload = () => (document.querySelector("main").innerHTML = markup);
  request.send();
}

export function x() {
  return {
    hosts: ["x.com"],
    answer({ url }, mode) {
      const path = url.pathname;
      if (path === "/account/access") return page("<title>Your account has been locked</title>");
      if (path === "/i/flow/login") return page("<title>Log in to X</title>");
      if (mode !== "in") return redirect(mode === "out" ? "/i/flow/login" : "/account/access");
      if (path.endsWith("/SearchTimeline")) return json(capture("x", "search-timeline-2026-08.json"));
      if (path.endsWith("/TweetDetail")) return json(capture("x", "tweet-detail-2026-08.json"));
      const operation = path === "/search" ? "SearchTimeline" : "TweetDetail";
      const start = path === "/home" ? "" : script(application, operation, capture("x", "post-fragment.html"));
      return page(`<!doctype html><title>X</title>${SIDE_BAR}<main data-testid="primaryColumn"></main>${start}`);
    },
  };
}
