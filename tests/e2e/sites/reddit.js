import { capture, endlessList, page, script } from "./mock.js";

export const POST = "/r/aivideos/comments/1ooeuoq/which_one_is_ai/";
const PAGE_SIZE = 7;

/** Keeps the first results, and brings the others back as the page is scrolled. */
function loadOnScroll(size) {
  const later = [
    ...document.querySelectorAll("[data-testid=search-sdui-post], :has(> [data-testid=search-crosspost-unit])"),
  ].slice(size);
  const partial = document.querySelector('faceplate-partial[src^="/svc/shreddit/search"]');
  for (const result of later) result.remove();
  endlessList(() => {
    partial.before(...later.splice(0, size));
    if (later.length === 0) partial.remove();
    return later.length > 0;
  });
}

export function reddit() {
  return {
    hosts: ["www.reddit.com"],
    answer({ url }, mode) {
      const results = capture("reddit", "search-2025-07.html");
      if (mode === "challenged") return page("<title>Reddit</title><h1>Prove your humanity</h1>");
      if (mode === "out") return page(results);
      if (!url.pathname.startsWith("/search")) return page(capture("reddit", "post-2025-11.html"));
      const loggedIn = results.replace("<shreddit-app", '<shreddit-app user-logged-in="true"');
      return page(loggedIn + script(loadOnScroll, PAGE_SIZE));
    },
  };
}
