// Scrolls lazy and virtual lists for a read.

/** The document's scroller and the panes that have something to scroll. */
function scrollers() {
  return [pageScroller(), ...scrollingPanes().filter((pane) => pane.scrollHeight > pane.clientHeight + 50)];
}

/** Returns whether anything moved. */
function scrollToEnd() {
  const moved = scrollers().filter((scroller) => {
    const before = scroller.scrollTop;
    scroller.scrollTo({ top: scroller.scrollHeight, behavior: "instant" });
    return scroller.scrollTop !== before;
  });
  return moved.length > 0;
}

/** The scroller of each list that was found. @type {Map<number, Element>} */
var listScrollers = listScrollers ?? new Map();

/** From the highest top to the lowest bottom. @param {Element[]} rows */
function spanOf(rows) {
  const boxes = rows.map(rectOf);
  return (
    boxes.reduce((low, box) => Math.max(low, box.bottom), -Infinity) -
    boxes.reduce((high, box) => Math.min(high, box.top), Infinity)
  );
}

/** The parent of rows that hold most of a scroller's text but span little of its height. */
function findVirtualList() {
  for (const scroller of scrollers().filter((scroller) => scroller.scrollHeight > scroller.clientHeight * 3)) {
    let list = scroller;
    for (const element of scroller.querySelectorAll(":has(> :nth-child(5)):not(head)")) {
      if (element.childElementCount > list.childElementCount) list = element;
    }
    const isRow = (/** @type {Element} */ row) => row.textContent?.trim() && row.checkVisibility();
    const isSparse = (/** @type {Element[]} */ rows) => spanOf(rows.filter(isRow)) * 3 <= scroller.scrollHeight;
    const rows = [...list.children];
    // Its ends give away an ordinary long list.
    if (!isSparse([...rows.slice(0, 3), ...rows.slice(-3)]) || !isSparse(rows) || rows.filter(isRow).length < 5)
      continue;
    const [inList, inAll] = [list, scroller].map((element) =>
      element instanceof HTMLElement ? element.innerText.length : 0,
    );
    if (inList * 2 < inAll) continue;
    listScrollers.set(keyOf(list), scroller);
    return keyOf(list);
  }
  return null;
}

/** Scrolls on by most of a view and lets the page draw. @param {number} key @param {boolean} first */
async function stepList(key, first) {
  const scroller = listScrollers.get(key) ?? document.documentElement;
  const before = scroller.scrollTop;
  scroller.scrollTo({ top: first ? 0 : before + scroller.clientHeight * 0.9, behavior: "instant" });
  await twoFrames();
  return { offset: scroller.scrollTop, at_end: !first && scroller.scrollTop === before };
}

/** Captures the page with a key on each control that may bring more rows. */
function recordRows() {
  for (const element of deepElements(document))
    if (/^(a|button)$/.test(tagOf(element)) || attributeOf(element, "role")) keyOf(element);
  return { capture: recordReading(), scripted: document.scripts.length > 0 };
}
