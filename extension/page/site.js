// What site adapters ask of a page, as `sites/chrome.rs` calls it.

/** @param {number} limit */
function siteDocument(limit) {
  observeChanges(document);
  return { url: location.href, html: pageHtml(limit).toWellFormed(), changes: activity.changes };
}

/** @param {string} url @param {number} limit */
async function siteGet(url, limit) {
  if (new URL(url).origin !== location.origin) throw new Error("the address is of another origin");
  const response = await fetch(url, { redirect: "manual", signal: AbortSignal.timeout(10_000) });
  const body = (await response.text()).slice(0, limit);
  return { status: response.status, body, is_redirect: response.type === "opaqueredirect" };
}

/**
 * A point at which input reaches the target, or null.
 * @param {{selector: string, text: string | null, nth: number}} target
 * @param {boolean} isWheel The wheel also reaches an element through what lies on it.
 */
function siteAim({ selector, text, nth }, isWheel) {
  if (selector === ":root") return { x: innerWidth / 2, y: innerHeight / 2 };
  const element = [...document.querySelectorAll(selector)]
    .filter((found) => text === null || found.textContent?.trim() === text)
    .filter((found) => found.checkVisibility({ visibilityProperty: true }))[nth];
  if (!element) return null;
  const reachable = () => {
    const point = visibleMiddle(element);
    return point && (isWheel || element.contains(document.elementFromPoint(point.x, point.y))) ? point : null;
  };
  if (!reachable()) element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
  return reachable();
}

/** The middle of the part of `element` that is in the viewport. @param {Element} element */
function visibleMiddle(element) {
  for (const box of element.getClientRects()) {
    const [left, right] = [Math.max(box.left, 0), Math.min(box.right, innerWidth)];
    const [top, bottom] = [Math.max(box.top, 0), Math.min(box.bottom, innerHeight)];
    if (left < right && top < bottom) return { x: (left + right) / 2, y: (top + bottom) / 2 };
  }
  return null;
}
