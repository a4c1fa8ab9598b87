// Looks at a comment list for `comments/walk.rs`, which decides where to scroll and what to click.

/** A list that keeps moving is reported after this many frames all the same. */
var MAX_RESTLESS_FRAMES = 30;

/** Resolves once `measure` gives the same value in two frames in a row. @param {() => number} measure */
async function standstill(measure) {
  let last = NaN;
  for (let frames = 0; frames < MAX_RESTLESS_FRAMES; frames++) {
    await new Promise(requestAnimationFrame);
    const now = measure();
    if (now === last) return;
    last = now;
  }
}

/** @param {Element | undefined} element @returns {Element} */
function scrollerOf(element) {
  for (let box = element ?? null; box && box !== document.documentElement; box = box.parentElement) {
    if (box.scrollTop > 0) return box;
    const canScroll = box.scrollHeight > box.clientHeight + 1 && /auto|scroll/.test(getComputedStyle(box).overflowY);
    if (canScroll && box !== document.body) return box;
  }
  return document.scrollingElement ?? document.documentElement;
}

/**
 * The drawn matches of `selector`, also in the shadow trees of `hosts`.
 * @param {ParentNode | null} root @param {string} selector @param {string | null} hosts @returns {Element[]}
 */
function drawnMatches(root, selector, hosts) {
  return [...(root?.querySelectorAll(hosts ? `${selector}, ${hosts}` : selector) ?? [])].flatMap((element) => {
    if (!element.matches(selector)) return drawnMatches(shadowOf(element), selector, hosts);
    return element.checkVisibility({ visibilityProperty: true }) ? [element] : [];
  });
}

/** @param {Node} node @returns {string} */
function expanderLabel(node) {
  if (node instanceof Text) return node.data.trim();
  return node instanceof Element && node.localName !== "style"
    ? Array.from(childrenOf(node), expanderLabel).join("")
    : "";
}

/** @param {{list: string, expander: string, hosts: string | null}} controls */
async function surveyComments({ list, expander, hosts }) {
  // A video that plays to its end makes the page move on to the next post.
  for (const video of document.querySelectorAll("video")) video.pause();
  const findScroller = () => scrollerOf(drawnMatches(document, list, null).at(-1));
  await standstill(() => findScroller().scrollTop);
  const scroller = findScroller();
  const isPage = scroller === document.scrollingElement;
  if (!isPage) scroller.scrollIntoView({ block: "nearest", behavior: "instant" });
  return {
    has_list: drawnMatches(document, list, null).length > 0,
    point: (!isPage && visibleMiddle(scroller)) || { x: innerWidth / 2, y: innerHeight / 2 },
    above: scroller.scrollTop,
    view: Math.min(scroller.clientHeight, innerHeight),
    below: scroller.scrollHeight - scroller.clientHeight - scroller.scrollTop,
    expanders: drawnMatches(document, expander, hosts).map((found) => ({
      key: keyOf(found),
      label: expanderLabel(found),
    })),
  };
}

/** Where a click reaches the expander. A virtual list may have given its element to another row. @param {{key: number, label: string}} expander */
async function aimAtExpander({ key, label }) {
  const element = elementOf(key);
  if (!element) return null;
  element.scrollIntoView({ block: "center", behavior: "instant" });
  await standstill(() => element.getBoundingClientRect().top);
  const [point, root] = [visibleMiddle(element), element.getRootNode()];
  if (!point || !(root instanceof Document || root instanceof ShadowRoot)) return null;
  const hit = root.elementFromPoint(point.x, point.y);
  return element.contains(hit) && expanderLabel(element) === label ? point : null;
}
