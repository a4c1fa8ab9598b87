// Watches what one action does to a document, for `driver::effects`.

/**
 * @typedef {object} Watch
 * @property {AbortController} end
 * @property {Set<Animation>} earlier The animations that were running before.
 * @property {(Document | ShadowRoot)[]} roots Each lists only its own animations.
 * @property {number} framesAsked
 * @property {Messages} messages
 * @property {Submission} [submission] Its navigation begins only in a later task.
 * @property {{changes: number, scrolls: number, leaving: boolean, links: object[]}} seen
 */
/** An event from a shadow tree forgets its target. @typedef {{event: SubmitEvent, form: Element}} Submission */
/** @type {Watch | undefined} */
var watch;

/** A watch that the worker could not end, because it was stopped, ends by itself. */
var WATCH_LIMIT_MS = 45_000;

function beginWatch() {
  endWatch();
  const end = new AbortController();
  const signal = AbortSignal.any([end.signal, AbortSignal.timeout(WATCH_LIMIT_MS)]);
  /** @type {Watch["seen"]} */
  const seen = { changes: 0, scrolls: 0, leaving: false, links: [] };
  const [messages, roots] = [new Map(), deepRoots()];
  watch = {
    end,
    roots,
    earlier: new Set(roots.flatMap((root) => root.getAnimations())),
    framesAsked: framesAskedByPage(),
    messages,
    seen,
  };
  const changed = () => seen.changes++;
  const observer = new MutationObserver((changes) => (changed(), followChanges(messages, changes)));
  signal.addEventListener("abort", () => observer.disconnect());
  for (const root of roots) {
    observer.observe(root, { subtree: true, childList: true, characterData: true, attributes: true });
    for (const type of ["input", "change", "focusin", "selectionchange", "invalid"])
      root.addEventListener(type, changed, { signal, capture: true });
    root.addEventListener("scroll", () => (seen.scrolls++, changed()), { signal, capture: true });
    root.addEventListener("submit", noteSubmission, { signal, capture: true });
  }
  Reflect.get(window, "navigation")?.addEventListener(
    "navigate",
    (/** @type {any} */ event) => {
      seen.leaving ||= !event.destination.sameDocument;
    },
    { signal },
  );
  // Chrome's own menu, or a new foreground tab, would take the user's focus.
  addEventListener("contextmenu", (event) => event.preventDefault(), { signal });
  addEventListener("click", (event) => holdBackNewTab(event, seen.links), { signal });
}

/** Notes a link to a new tab for the worker to open, unless the page has handled the click. @param {MouseEvent} event @param {object[]} links */
function holdBackNewTab(event, links) {
  const link = event.composedPath().find((part) => part instanceof HTMLAnchorElement);
  const target = link?.target || baseTarget();
  if (event.defaultPrevented || !link || target.toLowerCase() !== "_blank") return;
  if (!link.href.startsWith("http") || link.hasAttribute("download") || link.relList.contains("opener")) return;
  event.preventDefault();
  const metas = [...document.querySelectorAll('meta[name="referrer" i]')].map((meta) => meta.getAttribute("content"));
  const policies = [...metas, link.referrerPolicy, link.relList.contains("noreferrer") ? "no-referrer" : ""];
  links.push({ url: link.href, from: location.href, policies: policies.filter(Boolean) });
}

/** What has happened since the watch began, once the page has drawn another frame. */
async function effectsSoFar() {
  const current = watch;
  if (!current) return null;
  const changes = current.seen.changes;
  await nextFrame();
  const asked = framesAskedByPage();
  const drawing = asked > current.framesAsked;
  current.framesAsked = asked;
  const animations = current.roots.flatMap((root) => root.getAnimations());
  const animating = animations.some((animation) => {
    const { endTime = 0 } = animation.effect?.getComputedTiming() ?? {};
    return !current.earlier.has(animation) && animation.playState === "running" && Number(endTime) <= 2000;
  });
  current.seen.leaving ||= Boolean(current.submission && leavesPage(current.submission));
  const moving = animating || current.seen.changes > changes;
  return { ...current.seen, messages: captureMessages(current.messages), moving, drawing };
}

/** @param {Event} event */
function noteSubmission(event) {
  if (watch && event instanceof SubmitEvent) watch.submission = { event, form: /** @type {Element} */ (event.target) };
}

/** The window that links and forms open in unless they name one. */
function baseTarget() {
  return document.querySelector("base[target]")?.getAttribute("target") ?? "";
}

/** Whether a form has been sent, and its answer will replace this document. @param {Submission} submission */
function leavesPage({ event: { isTrusted, defaultPrevented, submitter }, form }) {
  const stated = (/** @type {string} */ name) => submitter?.getAttribute(`form${name}`) || attributeOf(form, name);
  const isHere = /^(_self)?$/i.test(stated("target") || baseTarget());
  return isTrusted && !defaultPrevented && stated("method").toLowerCase() !== "dialog" && isHere;
}

function endWatch() {
  watch?.end.abort();
  watch = undefined;
}

/**
 * Removes other extensions' frames for a while, since Chrome lets no debugger into a tab that has one.
 * Attaching makes the field regain the focus, which would bring its menu back, so that goes unannounced.
 */
function removeForeignFrames() {
  const remove = () => {
    for (const element of deepElements(document)) {
      if (element instanceof HTMLIFrameElement && element.src.startsWith("chrome-extension:")) element.remove();
    }
  };
  const [observer, signal, field] = [new MutationObserver(remove), AbortSignal.timeout(10_000), document.activeElement];
  for (const root of deepRoots()) observer.observe(root, { subtree: true, childList: true });
  signal.addEventListener("abort", () => observer.disconnect());
  /** @param {Event} event */
  const silence = (event) => event.target === field && event.stopImmediatePropagation();
  for (const type of ["focus", "focusin"]) addEventListener(type, silence, { signal, capture: true });
  remove();
}
