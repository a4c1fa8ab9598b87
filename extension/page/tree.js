// Ways through the tree as it is drawn, across slots and shadow roots.

/** The parent as it is drawn. @param {Element} element @returns {Element | null} */
function parentOf(element) {
  const parent = builtIn(element, "assignedSlot") ?? builtIn(element, "parentNode");
  return parent instanceof ShadowRoot ? parent.host : parent instanceof Element ? parent : null;
}

/** The element itself or the nearest ancestor that passes. @param {Element | null} element @param {(element: Element) => unknown} test */
function climb(element, test) {
  while (element && !test(element)) element = parentOf(element);
  return element;
}

/** @param {Element} outer @param {Element | null} inner */
function encloses(outer, inner) {
  return climb(inner, (element) => element === outer) !== null;
}

/** @param {Element} element @param {string} selector */
function is(element, selector) {
  return Element.prototype.matches.call(element, selector);
}

/** What a click at this point would land on. @param {number} x @param {number} y */
function hitAt(x, y) {
  let hit = document.elementFromPoint(x, y);
  for (let inner; hit && (inner = shadowOf(hit)?.elementFromPoint(x, y)) && inner !== hit && encloses(hit, inner);)
    hit = inner;
  return hit;
}

function focusedElement() {
  let element = document.activeElement;
  for (let inner; element && (inner = shadowOf(element)?.activeElement);) element = inner;
  return element;
}

/** The text below a node, without white space. @param {Node} node @returns {string} */
function lettersOf(node) {
  if (node instanceof Text) return node.data.replace(/\s/g, "");
  const hasText = node instanceof Element && !/^(style|script)$/.test(tagOf(node));
  return hasText ? Array.from(childrenOf(node), lettersOf).join("") : "";
}

/** A group that is disabled disables its controls. @param {Element} element */
function isDisabled(element) {
  return is(
    element,
    ":disabled,[aria-disabled=true],[aria-disabled=true] :is(button,input,select,textarea,a,[tabindex])",
  );
}
