// Measures the order in which an element's children are drawn, where that is not the document's.

/** @param {ArrayLike<Node>} children @param {Row} row @param {CSSStyleDeclaration} style */
function inDrawnOrder(children, [, flags, , , box], style) {
  if (children.length < 2 || !(flags & (FLAG.BLOCK | FLAG.SPACED))) return children;
  const { display } = style;
  if (display.endsWith("table")) return sortedBy(Array.from(children), placeInTable);
  if (!/flex|grid/.test(display)) {
    if (flags & FLAG.POSITIONED && isPlacedList(children)) return byPlace(children, style);
    if (flags & FLAG.POSITIONED && children.length < 9) children = labelFirst(Array.from(children));
    return box && box[3] <= TALLEST_LINE ? floatsLast(children, style) : children;
  }
  const items = sortedBy(Array.from(children), (node) =>
    node instanceof Element ? Number(getComputedStyle(node).order) : 0,
  );
  if (display.includes("grid")) return byPlace(items, style);
  return style.flexDirection.endsWith("reverse") ? items.reverse() : items;
}

/** In a taller box, what floats stands beside many lines. */
var TALLEST_LINE = 70;

/** A table's head and foot may be written anywhere in it. @param {Node} part */
function placeInTable(part) {
  const display = part instanceof Element ? getComputedStyle(part).display : "";
  return (
    { "table-caption": -2, "table-column-group": -2, "table-header-group": -1, "table-footer-group": 1 }[display] ?? 0
  );
}

/** A label that floats in the top of its field is written after it. @param {Node[]} children */
function labelFirst(children) {
  const [field, label] = children.filter((node) => node instanceof Element);
  const floats =
    label instanceof HTMLLabelElement &&
    is(field, "input:not([type=checkbox],[type=radio]),textarea,select") &&
    getComputedStyle(label).position === "absolute";
  return floats ? [label, ...children.filter((node) => node !== label)] : children;
}

/** What floats to the end of a line is often written first. @param {ArrayLike<Node>} children @param {CSSStyleDeclaration} style */
function floatsLast(children, style) {
  const floats = (/** @type {Node | undefined} */ node) =>
    node instanceof Element && getComputedStyle(node).float === "right";
  const first = Array.prototype.find.call(children, (node) => node instanceof Element);
  if (!floats(first) || style.direction !== "ltr") return children;
  const nodes = Array.from(children);
  return [...nodes.filter((node) => !floats(node)), ...nodes.filter(floats).reverse()];
}

/** @template T @param {T[]} items @param {(item: T, at: number) => number} rank */
function sortedBy(items, rank) {
  const ranked = items.map((item, at) => ({ item, rank: rank(item, at) }));
  return ranked.sort((one, other) => one.rank - other.rank).map(({ item }) => item);
}

/** Data grids and virtual lists give each row or cell its place, and leave the elements in any order. @param {ArrayLike<Node>} children */
function isPlacedList(children) {
  const elements = Array.from(children).filter((node) => node instanceof Element);
  const isLike = (/** @type {Element} */ element) =>
    tagOf(element) === tagOf(elements[0]) && getComputedStyle(element).position === "absolute";
  return elements.length > 1 && elements.every(isLike);
}

/** Sorts boxes that stand in one column or in one row, and the short cells of a grid. Any others stay as they are. @param {ArrayLike<Node>} children @param {CSSStyleDeclaration} style */
function byPlace(children, style) {
  const nodes = Array.from(children);
  if (nodes.some((node) => node instanceof Text && node.data.trim())) return children;
  const elements = nodes.filter((node) => node instanceof Element);
  const boxes = elements.map(rectOf);
  const drawn = boxes.filter((box) => box.width || box.height);
  const share = (/** @type {"x" | "y"} */ axis) => drawn.every((box) => Math.abs(box[axis] - drawn[0][axis]) < 1);
  const isRow = share("y") && style.direction === "ltr" && !style.display.includes("grid");
  const axis = share("x") ? "y" : isRow ? "x" : undefined;
  if (!axis && style.display.includes("grid"))
    return style.gridAutoFlow === "row" && style.direction === "ltr" ? byRows(elements, boxes) : children;
  if (!axis || drawn.every((box, at) => !at || box[axis] >= drawn[at - 1][axis])) return children;
  return sortedBy(elements, (_, at) => boxes[at][axis]);
}

/** @param {Element[]} cells @param {DOMRect[]} boxes */
function byRows(cells, boxes) {
  if (boxes.some((box) => !box.height || box.height > TALLEST_LINE)) return cells;
  const order = sortedBy([...boxes.keys()], (at) => boxes[at].y);
  /** The first cell of each one's row. @type {number[]} */
  const heads = [];
  let head = order[0];
  for (const at of order) heads[at] = head = boxes[at].y < boxes[head].bottom - 1 ? head : at;
  order.sort((one, other) => boxes[heads[one]].y - boxes[heads[other]].y || boxes[one].x - boxes[other].x);
  return order.map((at) => cells[at]);
}
