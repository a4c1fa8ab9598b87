// What scrolls.

/** Whether the wheel can move an element's content. @param {Element} element @param {boolean} [sideways] */
function canScroll(element, sideways = false) {
  const room = sideways ? element.scrollWidth - element.clientWidth : element.scrollHeight - element.clientHeight;
  if (!(room >= 2)) return false;
  const axis = sideways ? "overflowX" : "overflowY";
  const [own, root] = [element, document.documentElement].map((box) => getComputedStyle(box)[axis]);
  if (element === pageScroller()) return own !== "hidden";
  // The body's overflow is the viewport's, unless the root has one of its own.
  return /auto|scroll/.test(own) && (element !== document.body || root !== "visible");
}

function pageScroller() {
  return document.scrollingElement ?? document.documentElement;
}

/** The element itself if it scrolls, else the nearest pane around it, else the page. @param {Element | null | undefined} element */
function scrollerAround(element) {
  return climb(element ?? null, (box) => box.scrollTop > 0 || canScroll(box)) ?? pageScroller();
}

/** The panes that have something to scroll, without the page itself. @param {boolean} [sideways] */
function scrollingPanes(sideways = false) {
  return deepElements(document).filter((element) => element !== pageScroller() && canScroll(element, sideways));
}

/** How far a box is scrolled, if it can be. @param {Element} element @returns {Record<string, unknown>} */
function scrollFacts({ scrollTop, scrollLeft, scrollHeight, scrollWidth, clientHeight, clientWidth }) {
  const [down, across] = [scrollHeight - clientHeight, scrollWidth - clientWidth];
  if (Math.max(down, across) < 8) return {};
  const position = down >= 8 ? `${Math.round(scrollTop)} of ${down}` : `${Math.round(scrollLeft)} of ${across} across`;
  return { ":scroll": position, ":scrolled": Math.round(scrollTop + scrollLeft) };
}
