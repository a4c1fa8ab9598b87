// Measures a list that is being collected.

/**
 * The drawn matches of `selector`, also in the shadow trees of `hosts`.
 * @param {ParentNode | null} root @param {string | null} selector @param {string | null} hosts @returns {Element[]}
 */
function drawnMatches(root, selector, hosts) {
  if (!root || !selector) return [];
  return [...root.querySelectorAll(hosts ? `${selector}, ${hosts}` : selector)].flatMap((element) => {
    if (!element.matches(selector)) return drawnMatches(shadowOf(element), selector, hosts);
    return element.checkVisibility({ visibilityProperty: true }) ? [element] : [];
  });
}

/**
 * How far a list is scrolled once it stands still, and its drawn parts.
 * @param {string | null} list @param {string | null} parts @param {string | null} hosts
 */
async function surveyList(list, parts, hosts) {
  for (const video of document.querySelectorAll("video")) video.pause();
  const findScroller = () => scrollerAround(drawnMatches(document, list, null).at(-1));
  // A list that keeps moving is reported after 30 frames all the same.
  for (let frames = 0, last = NaN; frames < 30; frames++) {
    await new Promise(requestAnimationFrame);
    if (last === (last = findScroller().scrollTop)) break;
  }
  const scroller = findScroller();
  return {
    has_list: drawnMatches(document, list, null).length > 0,
    pane: scroller === pageScroller() ? null : keyOf(scroller),
    above: scroller.scrollTop,
    view: Math.min(scroller.clientHeight, innerHeight),
    below: scroller.scrollHeight - scroller.clientHeight - scroller.scrollTop,
    parts: drawnMatches(document, parts, hosts).map((part) => ({ key: keyOf(part), label: lettersOf(part) })),
  };
}
