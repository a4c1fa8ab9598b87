// Finds the point at which a person's click would reach an element. Answers are `operate::actionable::Aim`.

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
  return document.getAnimations().some(({ playState, effect }) => {
    if (playState !== "running" || !(effect instanceof KeyframeEffect) || effect.pseudoElement) return false;
    const { endTime, localTime } = effect.getComputedTiming();
    const moves = effect.getKeyframes().some((frame) => Object.keys(frame).some((name) => !PAINT_ONLY.test(name)));
    return moves && Number(endTime) - Number(localTime) < 2500 && effect.target && encloses(effect.target, element);
  });
}

/** Resolves after the next frame is drawn. Chrome draws none for a frame that is out of view. @returns {Promise<void>} */
function nextFrame() {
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

/** Whether a click on `hit` operates `target`. @param {Element} target @param {Element | null} hit */
function reaches(target, hit) {
  if (!hit) return false;
  if (encloses(target, hit) || shadowOf(hit)?.contains(target)) return true;
  if (climb(target, (element) => is(element, "button,a[href],[role=button]")) === hit) return true;
  return climb(hit, (element) => element instanceof HTMLLabelElement && element.control === target) !== null;
}

/** The middle of each of an element's boxes within the viewport, then points near their edges. @param {Element} element */
function pointsOn(element) {
  const own = [...element.getClientRects()].filter(({ width, height }) => width * height > 1);
  const boxes = (own.length ? own : [...element.children].map(rectOf)).slice(0, 4);
  const spots = [
    [0.5, 0.5],
    [0.15, 0.5],
    [0.85, 0.5],
    [0.5, 0.15],
    [0.5, 0.85],
  ];
  return spots.flatMap(([across, down]) =>
    boxes.flatMap((box) => {
      const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
      const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
      return width > 0 && height > 0 ? [{ x: left + width * across, y: top + height * down }] : [];
    }),
  );
}

/** The outermost part of what lies at a point that does not also hold the target. @param {Element} target @param {Element} hit */
function coverOf(target, hit) {
  return climb(hit, (element) => encloses(parentOf(element) ?? target, target)) ?? hit;
}

/**
 * @param {number} key
 * @param {"click" | "focus" | "point"} purpose A field takes focus under its own placeholder, and anything can be pointed at.
 * @param {ScrollLogicalPosition | null} align Where to scroll it to. Without this it is scrolled only if it is out of reach.
 */
async function aim(key, purpose, align) {
  const element = elementOf(key);
  if (!element) return "gone";
  const isDrawn =
    element.checkVisibility({ visibilityProperty: true }) || getComputedStyle(element).display === "contents";
  if (!isDrawn) return "hidden";
  const control = element instanceof HTMLLabelElement ? (element.control ?? element) : element;
  if (
    purpose !== "point" &&
    climb(control, (part) => (part === control ? isDisabled(part) : is(part, "button:disabled")))
  )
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
    element.scrollIntoView({ block: align ?? "center", inline: align ?? "center", behavior: "instant" });
    await nextFrame();
  }
  const before = String(boxOf(rectOf(element)));
  await nextFrame();
  if (String(boxOf(rectOf(element))) !== before || isCarried(element)) return "moving";

  const points = pointsOn(element);
  const open = points.find(isOpen);
  if (open) return { at: open };
  const hit = points.length ? hitAt(points[0].x, points[0].y) : null;
  return hit ? { covered: labelOf(coverOf(element, hit)) } : "outside";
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
  elementOf(key)?.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
}

/**
 * Where to turn the wheel: the viewport's middle if something scrolls there, else the largest pane.
 * @param {boolean} sideways
 */
function wheelPoint(sideways) {
  /** @param {Element} element */
  const scrolls = (element) => {
    const room = sideways ? element.scrollWidth - element.clientWidth : element.scrollHeight - element.clientHeight;
    if (room < 2) return element instanceof HTMLIFrameElement;
    const overflow = getComputedStyle(element)[sideways ? "overflowX" : "overflowY"];
    return element === document.scrollingElement ? overflow !== "hidden" : /auto|scroll/.test(overflow);
  };
  const middle = { x: innerWidth / 2, y: innerHeight / 2 };
  if (climb(hitAt(middle.x, middle.y), scrolls)) return middle;
  const panes = deepElements(document)
    .filter(scrolls)
    .sort((a, b) => b.clientWidth * b.clientHeight - a.clientWidth * a.clientHeight);
  return panes.flatMap((pane) => pointsOn(pane).filter(({ x, y }) => encloses(pane, hitAt(x, y))))[0] ?? middle;
}
