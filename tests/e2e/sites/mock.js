// What the site mocks share. A mock is `{hosts, answer(request, mode)}`, where the mode is "in",
// "out", "challenged" or one of its own. Mocks are built from real captures, which are not part of this repository.

import { existsSync, readFileSync } from "node:fs";

const CAPTURES = new URL("../../../../shared/sites/", import.meta.url);

/** The `skip` option of a test that needs the captures. */
export const skip = !existsSync(CAPTURES) && `${CAPTURES.pathname} is absent`;

export const capture = (site, file) => readFileSync(new URL(`${site}/captures/${file}`, CAPTURES), "utf8");
export const capturedJson = (site, file) => JSON.parse(capture(site, file));

const NONCE = "mock";

/** A page under a strict CSP: only its own scripts run, and neither eval nor wasm does. */
export function page(html, { status = 200, connect = "" } = {}) {
  const policy = `default-src 'none'; script-src 'nonce-${NONCE}'; style-src 'unsafe-inline'; connect-src 'self' ${connect}`;
  return {
    status,
    headers: { "content-type": "text/html; charset=utf-8", "content-security-policy": policy },
    body: html.replaceAll("<script", `<script nonce="${NONCE}"`),
  };
}

/** An API response, which `origin` may read if it is another host. */
export function json(body, { status = 200, origin } = {}) {
  const cors = origin && { "access-control-allow-origin": origin, "access-control-allow-credentials": "true" };
  return {
    status,
    headers: { "content-type": "application/json; charset=utf-8", ...cors },
    body: typeof body === "string" ? body : JSON.stringify(body),
  };
}

export const redirect = (location) => ({ status: 302, headers: { location }, body: "" });

/** A script element that runs `main` in the page, where it may call `endlessList`. */
export function script(main, ...values) {
  const list = JSON.stringify(values).replaceAll("<", "\\u003c");
  return `<script>{ ${endlessList}; (${main})(...${list}); }</script>`;
}

/**
 * Calls `loadMore` each time the end of the page comes into view, until it returns false. Like the
 * real lists, this never fires in a tab that Chrome takes as hidden.
 */
export function endlessList(loadMore) {
  const end = document.body.appendChild(document.createElement("div"));
  const grow = () => end.before(Object.assign(document.createElement("div"), { style: "height: 3000px" }));
  end.style.height = "10px";
  grow();
  const observer = new IntersectionObserver(async (entries) => {
    if (!entries.at(-1).isIntersecting) return;
    grow();
    if (!(await loadMore())) observer.disconnect();
  });
  observer.observe(end);
}
