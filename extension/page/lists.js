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

/** The highest top and the lowest bottom. @param {Element[]} rows */
function edgesOf(rows) {
  const boxes = rows.map(rectOf);
  return {
    top: boxes.reduce((high, box) => Math.min(high, box.top), Infinity),
    bottom: boxes.reduce((low, box) => Math.max(low, box.bottom), -Infinity),
  };
}

/** Whether rows span no more than a third of a long scroller. @param {Element} scroller @param {Element[]} rows */
function isSparse({ scrollHeight, clientHeight }, rows) {
  const { top, bottom } = edgesOf(rows);
  return scrollHeight > clientHeight * 3 && (bottom - top) * 3 <= scrollHeight;
}

/** Whether rows fill a pane's view, and blank room for another follows them. @param {Element} pane @param {Element[]} rows */
function endsInRoom(pane, rows) {
  const [last, view] = [rows[rows.length - 1], rectOf(pane)];
  if (pane === pageScroller() || !last) return false;
  const { bottom } = edgesOf(rows);
  const room = view.top + pane.scrollHeight - pane.scrollTop - bottom;
  if (bottom < view.bottom - rectOf(last).height || room < rectOf(last).height * 0.9) return false;
  const rest = new Range();
  rest.selectNodeContents(pane);
  rest.setStartAfter(last);
  return !rest.toString().trim();
}

/** A library with scroll bars of its own hides the overflow, and still scrolls the box. */
function longBoxes() {
  const isLong = (/** @type {Element} */ box) => box.clientHeight >= 50 && box.scrollHeight > box.clientHeight * 1.5;
  const isPane = (/** @type {Element} */ box) =>
    box !== pageScroller() && getComputedStyle(box).overflowY !== "visible";
  // Sizes are slow to get, so only the boxes around five or more siblings are asked.
  const [elements, around] = [deepElements(document), new Set()];
  for (const element of elements)
    if (builtIn(element, "childElementCount") >= 5) climb(element, (box) => around.has(box) || !around.add(box));
  return [pageScroller(), ...elements.filter((box) => around.has(box) && isLong(box) && isPane(box))];
}

/**
 * The parent of rows that hold most of a scroller's text but leave much of its height empty.
 * @param {boolean} [orLittle] Also where the room may be mere padding.
 */
function findVirtualList(orLittle) {
  for (const scroller of longBoxes()) {
    if (scroller === pageScroller() && scroller.scrollHeight <= scroller.clientHeight * 3) continue;
    let list = scroller;
    for (const element of scroller.querySelectorAll(":has(> :nth-child(5)):not(head)")) {
      const isLonger = element.childElementCount > list.childElementCount;
      if (isLonger && !is(element, "colgroup,tr,[role=row],[role=row] *")) list = element;
    }
    const isRow = (/** @type {Element} */ row) => row.textContent?.trim() && row.checkVisibility();
    const leavesRoom = (/** @type {Element[]} */ rows) =>
      isSparse(scroller, rows.filter(isRow)) || (orLittle && endsInRoom(scroller, rows.filter(isRow)));
    const rows = [...list.children];
    // Its ends give away an ordinary long list.
    if (!leavesRoom([...rows.slice(0, 3), ...rows.slice(-3)]) || !leavesRoom(rows) || rows.filter(isRow).length < 5)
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

/** Scrolls to an end or on by most of a view, and lets the page draw. @param {number} key @param {"top" | "on" | "end"} to */
async function stepList(key, to) {
  const scroller = listScrollers.get(key) ?? document.documentElement;
  const before = scroller.scrollTop;
  const top = { top: 0, on: before + scroller.clientHeight * 0.9, end: scroller.scrollHeight }[to];
  scroller.scrollTo({ top, behavior: "instant" });
  await twoFrames();
  const bottom = scroller === pageScroller() ? innerHeight : rectOf(scroller).bottom;
  return { offset: scroller.scrollTop, bottom, at_end: to === "on" && scroller.scrollTop === before };
}

/** Captures the page with a key on each control that may bring more rows. */
function recordRows() {
  for (const element of deepElements(document))
    if (is(element, "a,button,input,[role],[class*=next i]")) keyOf(element);
  return { capture: recordReading(), scripted: document.scripts.length > 0 };
}
