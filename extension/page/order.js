// Measures the order in which an element's children are drawn, where that is not the document's.

/** @param {ArrayLike<Node>} children @param {number} flags @param {CSSStyleDeclaration} style */
function inDrawnOrder(children, flags, style) {
  if (children.length < 2 || !(flags & (FLAG.BLOCK | FLAG.SPACED))) return children;
  const { display } = style;
  if (!/flex|grid/.test(display))
    return flags & FLAG.POSITIONED && isPlacedList(children) ? byPlace(children, style) : children;
  const items = sortedBy(Array.from(children), (node) =>
    node instanceof Element ? Number(getComputedStyle(node).order) : 0,
  );
  if (display.includes("grid")) return byPlace(items, style);
  return style.flexDirection.endsWith("reverse") ? items.reverse() : items;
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

/** Sorts boxes that stand in one column or in one row. Any others stay as they are. @param {ArrayLike<Node>} children @param {CSSStyleDeclaration} style */
function byPlace(children, style) {
  const nodes = Array.from(children);
  if (nodes.some((node) => node instanceof Text && node.data.trim())) return children;
  const elements = nodes.filter((node) => node instanceof Element);
  const boxes = elements.map(rectOf);
  const drawn = boxes.filter((box) => box.width || box.height);
  const share = (/** @type {"x" | "y"} */ axis) => drawn.every((box) => Math.abs(box[axis] - drawn[0][axis]) < 1);
  const isRow = share("y") && style.direction === "ltr" && !style.display.includes("grid");
  const axis = share("x") ? "y" : isRow ? "x" : undefined;
  if (!axis || drawn.every((box, at) => !at || box[axis] >= drawn[at - 1][axis])) return children;
  return sortedBy(elements, (_, at) => boxes[at][axis]);
}
