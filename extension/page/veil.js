// Finds a layer over the whole page, and measures what lies under it and what on it.

/** A modal dialog, or a layer over the whole page, that takes the clicks meant for what is under it. */
function findVeil() {
  /** @param {Element} element */
  const isVeil = (element) => {
    const { width, height } = rectOf(element);
    if (is(element, ":modal")) return true;
    if (width <= innerWidth * 0.9 || height <= innerHeight * 0.9) return false;
    // A backdrop behind the content shows at the page's margins.
    if (climb(element, (layer) => heightOf(layer) < 0)) return false;
    // An application that does not scroll needs no fixed layer: an empty, tinted box does the same.
    const { position, backgroundColor } = getComputedStyle(element);
    const isShade = is(element, "div:empty") && Boolean(channelsOf(backgroundColor)?.[3]);
    return (
      position === "fixed" ||
      (position === "absolute" && isShade && height >= document.documentElement.scrollHeight * 0.9)
    );
  };
  return climb(hitAt(4, innerHeight / 2), isVeil) ?? climb(hitAt(innerWidth - 24, innerHeight - 24), isVeil);
}

/**
 * Whether an element is under the veil. Only one that is drawn as a layer of its own can rise above it.
 * @param {Element} element @param {CSSStyleDeclaration} style @param {Element} veil @param {boolean} inherited
 */
function isUnder(element, style, veil, inherited) {
  if (element === veil || encloses(element, veil)) return element !== veil;
  if (!inherited || (style.position === "static" && !isStack(style))) return inherited;
  const { x, y, width, height } = rectOf(element);
  const hit = hitAt(x + width / 2, y + height / 2);
  if (encloses(element, hit)) return false;
  // Its middle may be out of view, or under something else.
  if (is(veil, ":modal") || (hit === veil && width > 0 && height > 0)) return true;
  const [own, veils] = [layerOf(element, veil), layerOf(veil, element)];
  const lead = heightOf(own) - heightOf(veils);
  const order = Node.prototype.compareDocumentPosition.call(own, veils);
  return lead ? lead < 0 : Boolean(order & (Node.DOCUMENT_POSITION_FOLLOWING | Node.DOCUMENT_POSITION_DISCONNECTED));
}

/** What stands for an element when it is stacked against another. @param {Element} element @param {Element} other */
function layerOf(element, other) {
  let layer = element;
  for (let up = parentOf(element); up && !encloses(up, other); up = parentOf(up))
    if (isStack(getComputedStyle(up))) layer = up;
  return layer;
}
