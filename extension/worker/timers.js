// The one thing that a content script cannot see: the timers and requests that an action starts.

/**
 * Runs among the page's scripts. "begin" wraps the timers, `fetch` and `send` for one action, "end"
 * puts them back, and every step says how long until the timers that it caused have fired.
 * @param {"begin" | "look" | "end"} step
 */
MAIN_WORLD.watchTimers = (step) => {
  const SLOT = Symbol.for("timers");
  /** A longer timer hides a toast or ends a session, and is no answer to the action. */
  const LONGEST_MS = 2500;
  /** A script's animation takes steps no longer than this, and is waited for no longer than that. */
  const [STEP_MS, ANIMATION_MS, began] = [120, 2000, performance.now()];
  const earlier = Reflect.get(window, SLOT);
  if (step !== "look") earlier?.end();
  if (step !== "begin") return earlier?.look() ?? null;

  /** When each pending timer is due. @type {Map<number, number>} */
  const due = new Map();
  /** @type {(() => void)[]} */
  const undo = [];
  let [requests, depth] = [0, 0];
  /** @param {any} owner @param {string} name @param {(call: (values: any[]) => any, values: any[]) => unknown} around */
  const wrap = (owner, name, around) => {
    const original = owner[name];
    const proxy = (owner[name] = new Proxy(original, {
      apply: (target, self, values) => around((given) => Reflect.apply(target, self, given), values),
    }));
    undo.push(() => owner[name] === proxy && (owner[name] = original));
  };
  const isCaused = () =>
    depth > 0 || (window.event instanceof Event && /^(?!message|load|readystatechange)/.test(window.event.type));
  /** @param {(values: any[]) => any} call @param {any[]} values */
  const counted = (call, values) => ((requests += Number(isCaused())), call(values));
  wrap(window, "fetch", counted);
  wrap(XMLHttpRequest.prototype, "send", counted);
  /** The running intervals that may be animations. @type {Set<number>} */
  const ticking = new Set();
  const mayAnimate = () => performance.now() - began < ANIMATION_MS;
  for (const name of ["clearTimeout", "clearInterval"])
    wrap(window, name, (call, values) => (due.delete(values[0]), ticking.delete(values[0]), call(values)));
  wrap(window, "setInterval", (call, values) => {
    const handle = call(values);
    if (isCaused() && !(values[1] > STEP_MS)) ticking.add(handle);
    return handle;
  });
  wrap(window, "setTimeout", (call, [work, delay = 0, ...rest]) => {
    // After a reply the cause is out of sight, so only short timers count. A chain is followed for a few links.
    const counts = isCaused()
      ? delay <= LONGEST_MS && (depth < 4 || (delay <= STEP_MS && mayAnimate()))
      : requests > 0 && delay <= 500;
    if (!counts || typeof work !== "function") return call([work, delay, ...rest]);
    const level = depth + 1;
    const handle = call([
      (/** @type {unknown[]} */ ...values) => {
        due.delete(handle);
        depth = level;
        // Code after an `await` of this timer runs a few microtasks later.
        void Promise.resolve()
          .then()
          .then()
          .then(() => (depth = 0));
        work.apply(window, values);
      },
      delay,
      ...rest,
    ]);
    due.set(handle, performance.now() + Number(delay));
    return handle;
  });
  const look = () => ({
    requests,
    timers_ms: due.size
      ? Math.max(1, Math.ceil(Math.max(...due.values()) - performance.now()))
      : Number(ticking.size > 0 && mayAnimate()),
  });
  const end = () => (undo.forEach((restore) => restore()), Reflect.deleteProperty(window, SLOT));
  Object.defineProperty(window, SLOT, { value: { look, end }, configurable: true });
  return look();
};
