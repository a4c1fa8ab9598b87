// What is remembered of a document's elements from one call to the next.
// Page scripts declare with `var`, because two calls may inject them into one document.

/**
 * Lasting handles for elements. Nothing is written to the DOM.
 * @type {{byElement: WeakMap<Element, number>, elements: WeakRef<Element>[]}}
 */
var keys = keys ?? { byElement: new WeakMap(), elements: [] };

/** @param {Element} element */
function keyOf(element) {
  let key = keys.byElement.get(element);
  if (!key) keys.byElement.set(element, (key = keys.elements.push(new WeakRef(element))));
  return key;
}

/** The element behind a key, while it is in the document. @param {number} key */
function elementOf(key) {
  const element = keys.elements[key - 1]?.deref();
  return element && builtIn(element, "isConnected") ? element : undefined;
}

/** The elements that the debugger found mouse listeners on. @type {WeakSet<Element>} */
var listening = listening ?? new WeakSet();

/** The debugger calls this. Returns which of the nodes belong to this document. @param {...Node} nodes */
function claimListeners(...nodes) {
  return nodes.map((node) => node.ownerDocument === document && Boolean(listening.add(/** @type {Element} */ (node))));
}
