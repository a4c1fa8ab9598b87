// Tells the worker whether the document is still changing. The worker keeps the time, because a
// hidden page's timers are throttled.

/**
 * @type {{changes: number, changedAt: number, timers: number, frames: number, fence?: number, isPast: boolean,
 *   waiting: (() => void)[], observer: MutationObserver}}
 */
var activity = activity ?? {
  changes: 0,
  changedAt: performance.now(),
  /** The timers and animation frames that we took ourselves. */
  timers: 0,
  frames: 0,
  isPast: false,
  waiting: [],
  observer: new MutationObserver(() => {
    activity.changedAt = performance.now();
    countChange();
  }),
};

function countChange() {
  activity.changes++;
  activity.waiting.splice(0).forEach((wake) => wake());
}

/** @param {Node} root */
function observeChanges(root) {
  const attributeFilter = ["hidden", "aria-busy", "class"];
  activity.observer.observe(root, { subtree: true, childList: true, characterData: true, attributeFilter });
}

observeChanges(document);

/** @param {number} afterLoadMs The moment of which `is_past` tells, or 0 for none. */
function measureActivity(afterLoadMs) {
  const scripted = [...document.scripts].some((script) => /^(|module|.*script)$/i.test(script.type));
  if (scripted) deepRoots().forEach(observeChanges);
  // A hidden tab would never load these.
  for (const frame of document.querySelectorAll('iframe[loading="lazy" i]')) frame.setAttribute("loading", "eager");
  // Handles count up across the page's world and ours, so they show whether the page took any.
  const timers = setTimeout(() => {}) - ++activity.timers;
  const frames = requestAnimationFrame(() => {}) - ++activity.frames;
  if (afterLoadMs && timers > 0) activity.fence ??= setFence(afterLoadMs);
  return {
    changes: activity.changes,
    quiet_ms: Math.round(performance.now() - activity.changedAt),
    scripted,
    timers: Math.max(0, timers),
    frames: Math.max(0, frames),
    is_past: activity.isPast,
    has_worker: performance.getEntriesByType("navigation").some((entry) => Reflect.get(entry, "workerStart") > 0),
  };
}

/** Timers fire in order, however Chrome throttles them. So when ours has, the page's earlier ones have. @param {number} afterLoadMs */
function setFence(afterLoadMs) {
  const [timing] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  const pass = () => ((activity.isPast = true), countChange());
  activity.timers++;
  return setTimeout(pass, (timing?.loadEventEnd || performance.now()) + afterLoadMs - performance.now());
}

/** Resolves once there have been more changes than `known`. @param {number} known @returns {Promise<void> | void} */
function nextChange(known) {
  if (activity.changes <= known) return new Promise((resolve) => activity.waiting.push(resolve));
}

/** Resolves once the page has drawn a whole frame. @returns {Promise<void>} */
function twoFrames() {
  activity.frames += 2;
  return new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(() => resolve())));
}
