// Tells the worker whether the document is still changing. The worker keeps the time, because a
// hidden page's timers are throttled.

/** @type {{changes: number, changedAt: number, probes: number, waiting: (() => void)[], observer: MutationObserver}} */
var activity = activity ?? {
  changes: 0,
  changedAt: performance.now(),
  /** The timers and animation frames that we took ourselves. */
  probes: 0,
  waiting: [],
  observer: new MutationObserver(() => {
    activity.changes++;
    activity.changedAt = performance.now();
    activity.waiting.splice(0).forEach((wake) => wake());
  }),
};

/** @param {Node} root */
function observeChanges(root) {
  const attributeFilter = ["hidden", "aria-busy", "class"];
  activity.observer.observe(root, { subtree: true, childList: true, characterData: true, attributeFilter });
}

observeChanges(document);

function pulse() {
  const scripted = [...document.scripts].some((script) => /^(|module|.*script)$/i.test(script.type));
  if (scripted) deepRoots().forEach(observeChanges);
  // A hidden tab would never load these.
  for (const frame of document.querySelectorAll('iframe[loading="lazy" i]')) frame.setAttribute("loading", "eager");
  // Handles count up across the page's world and ours, so they show whether the page took any.
  const timer = setTimeout(() => {});
  const frame = requestAnimationFrame(() => {});
  const scheduled = Math.max(timer, frame) > ++activity.probes;
  return {
    changes: activity.changes,
    quiet_ms: Math.round(performance.now() - activity.changedAt),
    scripted,
    scheduled,
  };
}

/** Resolves once there have been more changes than `known`. @param {number} known @returns {Promise<void> | void} */
function nextChange(known) {
  if (activity.changes <= known) return new Promise((resolve) => activity.waiting.push(resolve));
}
