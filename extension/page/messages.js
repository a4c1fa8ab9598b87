// Keeps what a page says while an action runs, since a toast may be gone before the reply.

/** @typedef {Map<Element, {text: string, since: number, capture?: string}>} Messages */

var ANNOUNCERS = "[role=alert],[role=status],[aria-live=polite],[aria-live=assertive]";
/** No more changed elements than this are followed, and none with more text. */
var MOST_FOLLOWED = 60;
var LONGEST_MESSAGE = 600;
/** What goes sooner was not there to be read. */
var READABLE_MS = 200;

/** Follows the elements that changed. @param {Messages} messages @param {MutationRecord[]} changes */
function followChanges(messages, changes) {
  for (const { target, addedNodes } of changes.slice(0, 200)) {
    for (const node of addedNodes.length ? [...addedNodes].slice(0, 10) : [target]) {
      const element = node instanceof Element ? node : node.parentElement;
      if (!element || is(element, ":read-write,script,style")) continue;
      const announcer = Element.prototype.closest.call(element, ANNOUNCERS);
      const followed = announcer ?? element;
      if (!messages.has(followed) && messages.size < MOST_FOLLOWED * (announcer ? 2 : 1))
        messages.set(followed, { text: "", since: 0 });
    }
  }
}

/** The text of an element that a person could read now. An announcement counts out of view too. @param {Element} element */
function messageIn(element) {
  if (
    builtIn(element, "childElementCount") > 10 ||
    !Element.prototype.checkVisibility.call(element, { opacityProperty: true, visibilityProperty: true })
  )
    return "";
  const { top, bottom, right } = rectOf(element);
  const [text, inView] = [builtIn(element, "textContent")?.trim() ?? "", bottom > 0 && top < innerHeight];
  if (
    text.length > LONGEST_MESSAGE ||
    right + scrollX <= 0 ||
    bottom + scrollY <= 0 ||
    !(inView || is(element, ANNOUNCERS))
  )
    return "";
  const squeezes = (/** @type {Element} */ box) =>
    Math.min(rectOf(box).width, rectOf(box).height) <= 1 && getComputedStyle(box).overflow !== "visible";
  return climb(element, (box) => box !== document.body && box !== document.documentElement && squeezes(box))
    ? ""
    : text;
}

/** The captures of the announcements, and of what has come and gone. @param {Messages} messages */
function captureMessages(messages) {
  /** @type {string[]} */
  const captures = [];
  const now = performance.now();
  for (const [element, message] of messages) {
    const [text, announces] = [messageIn(element), is(element, ANNOUNCERS)];
    if (text !== message.text) Object.assign(message, { text, since: now });
    if (text && (announces || now - message.since >= READABLE_MS)) message.capture = recordReading(keyOf(element));
    if (message.capture && (announces || now - message.since < READABLE_MS || !text)) captures.push(message.capture);
  }
  return captures.slice(-10);
}
