// The hit test: where a person's click would reach an element, and whether a press did. For `driver::actionable`.

/** How many animation frames we have asked for. @type {number} */
var ownFrames = ownFrames ?? 0;

/** @param {() => void} work */
function askForFrame(work) {
  ownFrames++;
  return requestAnimationFrame(work);
}

/** Handles count up across the page's world and ours, so the rest are the page's. */
function framesAskedByPage() {
  return askForFrame(() => {}) - ownFrames;
}

/** The animated properties that move nothing. */
var PAINT_ONLY =
  /^(offset|computedOffset|easing|composite|opacity|visibility|filter|background.*|.*[cC]olor|.*Shadow)$/;

/** Whether an animation that will end is moving an element. Two frames may show it in one place. @param {Element} element */
function isCarried(element) {
  // A document does not list the animations in its shadow trees.
  const animations = [];
  for (let part = /** @type {Element | null} */ (element); part; part = parentOf(part))
    animations.push(...Element.prototype.getAnimations.call(part));
  return animations.some(({ playState, effect }) => {
    if (playState !== "running" || !(effect instanceof KeyframeEffect) || effect.pseudoElement) return false;
    const { endTime, localTime } = effect.getComputedTiming();
    const moves = effect.getKeyframes().some((frame) => Object.keys(frame).some((name) => !PAINT_ONLY.test(name)));
    return moves && Number(endTime) - Number(localTime) < 2500;
  });
}

/** Resolves after the next frame is drawn. Chrome draws none for a frame that is out of view. @returns {Promise<void>} */
function nextFrame() {
  // A hidden tab draws none either, and slows its timers.
  if (document.hidden) return Promise.resolve();
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, 150);
    askForFrame(() => resolve(clearTimeout(timer)));
  });
}

/** How an error names an element. @param {Element} element */
function labelOf(element) {
  const id = attributeOf(element, "id");
  const text = attributeOf(element, "aria-label") || (element instanceof HTMLElement ? element.innerText : "");
  const words = text.trim().replace(/\s+/g, " ").slice(0, 80);
  return `<${tagOf(element)}${id && "#" + id.slice(0, 40)}>${words && " " + JSON.stringify(words)}`;
}

/** The key of the `nth` drawn match that shows `text`. @param {string} selector @param {string | null} text @param {number} nth */
function locate(selector, text, nth) {
  const element = [...document.querySelectorAll(selector)]
    .filter((found) => text === null || lettersOf(found) === text.replace(/\s/g, ""))
    .filter((found) => found.checkVisibility({ visibilityProperty: true }))[nth];
  return element ? keyOf(element) : null;
}

/** @param {number} key */
function lettersShown(key) {
  const element = elementOf(key);
  return element ? lettersOf(element) : null;
}

/** Where an element lies among its siblings and in the viewport. @param {number} key */
function placeOf(key) {
  const element = elementOf(key);
  return element ? [[...(parentOf(element)?.children ?? [])].indexOf(element), ...boxOf(rectOf(element))] : null;
}

/** Whether a click on `hit` operates `target`. @param {Element} target @param {Element | null} hit */
function reaches(target, hit) {
  if (!hit) return false;
  if (encloses(target, hit) || shadowOf(hit)?.contains(target)) return true;
  if (climb(target, (element) => is(element, "button,a[href],[role=button]")) === hit) return true;
  return climb(hit, (element) => element instanceof HTMLLabelElement && element.control === target) !== null;
}

/** What takes a click for itself, even inside another control. */
var TAKES_CLICKS =
  "a[href],button,input,select,textarea,summary,[onclick],[role=button],[role=link],[role=checkbox],[role=switch],[role=radio],[role=option],[role=tab],[role=treeitem],[role^=menuitem]";

/** The other control inside the target that `hit` belongs to, such as a link in a label. @param {Element} target @param {Element | null} hit */
function rivalAt(target, hit) {
  const holder = climb(hit, (part) => part === target || (part instanceof HTMLLabelElement && part.control === target));
  const inner = climb(hit, (part) => part === holder || is(part, TAKES_CLICKS) || listening.has(part));
  if (!holder || !inner || inner === holder || inner === target || inner === fieldIn(target)) return null;
  // A menu item's own link reads as the item does.
  return holder instanceof HTMLLabelElement && is(inner, "a[href]")
    ? inner
    : lettersOf(inner) === lettersOf(holder)
      ? null
      : inner;
}

/** What is drawn for an element: an area's picture, an editor for its hidden input, or else itself. @param {Element} element */
function bodyOf(element) {
  return (element instanceof HTMLAreaElement ? pictureOf(element) : surfaceOf(element)) ?? element;
}

/** The middle of each of an element's boxes within the viewport, then points nearer their edges. @param {Element} element */
function pointsOn(element) {
  const drawn = element instanceof HTMLAreaElement ? [areaBox(element)] : [...element.getClientRects()];
  const own = drawn.filter(({ width, height }) => width * height > 1);
  const boxes = (own.length ? own : [...element.children].map(rectOf)).slice(0, 4);
  /** Shares of the box. 0 and 1 stand for a few pixels inside its edge. */
  const spots = [
    [0.5, 0.5],
    [0.15, 0.5],
    [0.85, 0.5],
    [0.5, 0.15],
    [0.5, 0.85],
    [0, 0.5],
    [0.5, 0],
    [0.15, 0],
    [1, 0.5],
    [0.5, 1],
  ];
  /** @param {number} length @param {number} share */
  const along = (length, share) => {
    const margin = Math.min(6, length / 4);
    return Math.min(Math.max(length * share, margin), length - margin);
  };
  return spots.flatMap(([across, down]) =>
    boxes.flatMap((box) => {
      const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
      const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
      return width > 0 && height > 0 ? [{ x: left + along(width, across), y: top + along(height, down) }] : [];
    }),
  );
}

/** The outermost part of what lies at a point that does not also hold the target. @param {Element} target @param {Element} hit */
function coverOf(target, hit) {
  return climb(hit, (element) => encloses(parentOf(element) ?? target, target)) ?? hit;
}

/**
 * The latest aim. `alone` says that its point lay on no other control inside the element.
 * @type {{element: Element, point: {x: number, y: number}, box: DOMRect, alone: boolean, drawn: Promise<void>, press?: string, guard?: AbortController} | undefined}
 */
var aimed;

/**
 * @param {number} key
 * @param {"click" | "focus" | "point"} purpose A field takes focus under its own placeholder, and anything can be pointed at.
 * @param {ScrollLogicalPosition | null} align Where to scroll it to. Without this it is scrolled only if it is out of reach.
 */
async function aim(key, purpose, align) {
  aimed?.guard?.abort();
  const named = elementOf(key);
  if (!named) return "gone";
  const body = bodyOf(named);
  const element = named instanceof HTMLAreaElement ? named : body;
  if (!body.checkVisibility({ visibilityProperty: true }) && getComputedStyle(body).display !== "contents")
    return "hidden";
  const control = fieldIn(element);
  if (purpose !== "point" && (isDisabled(control) || climb(control, (part) => is(part, "button:disabled"))))
    return "disabled";

  /** @param {{x: number, y: number}} point */
  const isOpen = ({ x, y }) => {
    const hit = hitAt(x, y);
    if (reaches(element, hit)) return true;
    if (!hit || purpose === "click" || encloses(hit, element)) return false;
    return !climb(
      hit,
      (part) => !encloses(part, element) && (is(part, ":modal") || getComputedStyle(part).position === "fixed"),
    );
  };
  if (align || !pointsOn(element).some(isOpen)) {
    body.scrollIntoView({ block: align ?? "center", inline: align ?? "center", behavior: "instant" });
    await nextFrame();
    await nextFrame();
  }
  if (isCarried(body)) return "moving";

  const points = pointsOn(element);
  const free = points.find(
    (point) => isOpen(point) && (purpose !== "click" || !rivalAt(element, hitAt(point.x, point.y))),
  );
  // Where other controls fill the element, a person's click reaches them too. Only a label would not pass it on.
  const point = free ?? (control === element ? points.find(isOpen) : undefined);
  if (point) {
    aimed = { element, point, box: rectOf(body), alone: Boolean(free), drawn: nextFrame() };
    return { at: point };
  }
  const hit = points.length ? hitAt(points[0].x, points[0].y) : null;
  return hit ? { covered: labelOf(rivalAt(element, hit) ?? coverOf(element, hit)) } : "outside";
}

/** The events of a press, in their order. */
var PRESS_EVENTS = ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "auxclick", "dblclick", "contextmenu"];

/**
 * Tests the latest aim again, now that the pointer is there. For a press, it is tested a third time
 * on the real event, which is swallowed if the page has shifted under it.
 * @param {boolean} presses
 */
async function confirmAim(presses) {
  const latest = aimed;
  await latest?.drawn;
  if (!latest || !builtIn(latest.element, "isConnected")) return "gone";
  const { element, point, box, alone } = latest;
  /** @param {Element | null} hit */
  const lands = (hit) => reaches(element, hit) && !(alone && rivalAt(element, hit));
  const now = rectOf(bodyOf(element));
  const shift = Math.hypot(
    now.x + now.width / 2 - box.x - box.width / 2,
    now.y + now.height / 2 - box.y - box.height / 2,
  );
  if (shift > 2) return "moving";
  if (!presses) return { at: point };
  const hit = hitAt(point.x, point.y);
  if (!lands(hit)) return hit && !encloses(hit, element) ? { covered: labelOf(coverOf(element, hit)) } : "moving";

  const guard = (latest.guard = new AbortController());
  const signal = AbortSignal.any([guard.signal, AbortSignal.timeout(15_000)]);
  latest.press = "unseen";
  /** @param {Event} event */
  const check = (event) => {
    if (!event.isTrusted || !(event instanceof MouseEvent)) return;
    if (latest.press === "unseen") {
      // The event's own target counts, since a style for `:active` may have changed the page since Chrome chose it.
      const [target, under] = [/** @type {Element} */ (event.composedPath()[0]), hitAt(event.clientX, event.clientY)];
      latest.press = lands(shadowOf(target) && encloses(target, under) ? under : target) ? "landed" : "swallowed";
    }
    if (latest.press === "landed") return guard.abort();
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  for (const type of PRESS_EVENTS) addEventListener(type, check, { signal, capture: true });
  return { at: point };
}

/** What became of the guarded press. */
function pressOutcome() {
  aimed?.guard?.abort();
  return aimed?.press ?? null;
}

/** Takes a point inside a frame to this document's viewport. @param {number} key @param {{x: number, y: number}} point */
async function project(key, point) {
  const frame = elementOf(key);
  if (!(frame instanceof HTMLElement)) return "gone";
  // The frame's own process asks for scrolling, and Chrome routes clicks by the last drawn frame.
  const before = String(boxOf(rectOf(frame)));
  await nextFrame();
  await nextFrame();
  const [box, style] = [rectOf(frame), getComputedStyle(frame)];
  if (String(boxOf(box)) !== before) return "moving";
  const x = box.x + (frame.clientLeft + parseFloat(style.paddingLeft) + point.x) * (box.width / frame.offsetWidth);
  const y = box.y + (frame.clientTop + parseFloat(style.paddingTop) + point.y) * (box.height / frame.offsetHeight);
  const hit = hitAt(x, y);
  return hit === frame ? { at: { x, y } } : hit ? { covered: labelOf(coverOf(frame, hit)) } : "outside";
}

/** @param {number} key */
function centre(key) {
  const element = elementOf(key);
  if (element) bodyOf(element).scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
}

/**
 * Where to turn the wheel: the viewport's middle if something scrolls there, else the largest pane.
 * @param {boolean} sideways
 */
function wheelPoint(sideways) {
  const middle = { x: innerWidth / 2, y: innerHeight / 2 };
  if (climb(hitAt(middle.x, middle.y), (box) => box instanceof HTMLIFrameElement || canScroll(box, sideways)))
    return middle;
  const panes = [...scrollingPanes(sideways), ...document.querySelectorAll("iframe")];
  panes.sort((a, b) => b.clientWidth * b.clientHeight - a.clientWidth * a.clientHeight);
  return panes.flatMap((pane) => pointsOn(pane).filter(({ x, y }) => encloses(pane, hitAt(x, y))))[0] ?? middle;
}
