// Walks the composed tree once and writes the flat capture that `dom.rs` reads.
// Page scripts declare with `var`, because two calls may inject them into one document.

/** The bits of `dom::flag`. */
var FLAG = { TEXT: 1, BLOCK: 2, PRESERVES_SPACE: 4, UNSEEN: 8, PINNED: 16 };

/** Past these a capture stops and is marked as truncated. */
var MAX_NODES = 600_000;
var MAX_CHARS = 8_000_000;
/** Deeper nodes become siblings, so that Rust can recurse. */
var MAX_DEPTH = 200;

/** Lasting handles for elements. Nothing is written to the DOM. */
var keys = keys ?? {
  /** @type {WeakMap<Element, number>} */
  byElement: new WeakMap(),
  /** @type {WeakRef<Element>[]} */
  elements: [],
};

/** @param {Element} element */
function keyOf(element) {
  let key = keys.byElement.get(element);
  if (!key) keys.byElement.set(element, (key = keys.elements.push(new WeakRef(element))));
  return key;
}

/** The element behind a key, while it is in the document. @param {number} key */
function elementOf(key) {
  const element = keys.elements[key - 1]?.deref();
  return element?.isConnected ? element : undefined;
}

/** An open or closed shadow root. @param {Element} element */
function shadowOf(element) {
  return element.shadowRoot ?? (element instanceof HTMLElement ? chrome.dom.openOrClosedShadowRoot(element) : null);
}

/** The children as they are drawn: a shadow tree, or what a slot shows. @param {Element} element @returns {ArrayLike<Node>} */
function childrenOf(element) {
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  return assigned.length ? assigned : (shadowOf(element) ?? element).childNodes;
}

/**
 * Appends the subtree of `root` to `rows`.
 * @param {Row[]} rows
 * @param {Element} root
 * @param {(element: Element, parent: number) => Row | undefined} describe
 *   An element's row, or nothing to leave its subtree out.
 * @returns {boolean} Whether a limit cut the walk short.
 */
function walk(rows, root, describe) {
  /** @type {[Node, number, number][]} */
  const stack = [[root, 0, 0]];
  let chars = 0;
  for (let next; (next = stack.pop()); ) {
    if (rows.length >= MAX_NODES || chars >= MAX_CHARS) return true;
    const [node, parent, depth] = next;
    if (node instanceof Text) {
      const text = node.data.slice(0, MAX_CHARS - chars);
      chars += text.length;
      rows.push([parent, FLAG.TEXT, text.toWellFormed()]);
    } else if (node instanceof Element) {
      const row = describe(node, parent);
      if (!row) continue;
      const id = rows.push(row) - 1;
      const children = drawnChildren(node);
      for (let i = children.length; i--; ) stack.push([children[i], depth < MAX_DEPTH ? id : parent, depth + 1]);
    }
  }
  return chars >= MAX_CHARS;
}

/** Leaves out fallback content and what a closed `details` folds away. @param {Element} element @returns {ArrayLike<Node>} */
function drawnChildren(element) {
  if (/^(iframe|textarea|video|audio|object|select)$/.test(element.localName)) return [];
  if (element instanceof HTMLDetailsElement && !element.open) return element.querySelectorAll(":scope > summary");
  return childrenOf(element);
}

/** The attributes that Rust may need. A field's value is never among them. @param {Element} element */
function attributesOf(element) {
  /** @type {[string, string][]} */
  const pairs = [];
  for (const name of element.getAttributeNames()) {
    if (name === "style" || name === "value" || name === "d" || name === "srcdoc") continue;
    const value = element.getAttribute(name) ?? "";
    if (value.length <= 4096) pairs.push([name, value.toWellFormed()]);
  }
  return pairs;
}

/** The flags that follow from how an element is drawn. @param {CSSStyleDeclaration} style */
function styleFlags(style) {
  return (
    (/^(inline|contents|ruby)/.test(style.display) ? 0 : FLAG.BLOCK) |
    (style.getPropertyValue("white-space-collapse") === "collapse" ? 0 : FLAG.PRESERVES_SPACE) |
    (style.visibility === "visible" ? 0 : FLAG.UNSEEN) |
    (/^(fixed|sticky)/.test(style.position) ? FLAG.PINNED : 0)
  );
}

/** @param {DOMRect} rect @returns {Box} */
function boxOf({ x, y, width, height }) {
  return [Math.round(x * 10) / 10, Math.round(y * 10) / 10, Math.round(width * 10) / 10, Math.round(height * 10) / 10];
}

/** @param {Row[]} nodes @param {boolean} truncated */
function captureOf(nodes, truncated) {
  const title = document.title.toWellFormed();
  return JSON.stringify({ url: location.href, base: document.baseURI, title, viewport: [innerWidth, innerHeight], truncated, nodes });
}

/** Captures what a reader can see, in the whole document or below one element. @param {number} [key] */
function recordReading(key) {
  /** @type {Row[]} */
  const rows = [];
  const root = (key && elementOf(key)) || document.documentElement;
  const truncated = walk(rows, root, (element, parent) => {
    const style = getComputedStyle(element);
    if (style.display === "none" && element !== root) return undefined;
    const box = boxOf(element.getBoundingClientRect());
    return [parent, styleFlags(style), element.localName, attributesOf(element), box, keys.byElement.get(element) ?? 0];
  });
  return captureOf(rows, truncated);
}
