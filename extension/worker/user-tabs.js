// What the `tabs` toolset needs of the user's own tabs, without the debugger.

Object.assign(host, {
  /** A PNG in base64, or null if the tab is not, or does not stay, in front. @param {number} tabId */
  async captureFrontTab(tabId) {
    const before = await chrome.tabs.get(tabId);
    if (!before.active || (await chrome.windows.get(before.windowId)).state === "minimized") return null;
    const address = await chrome.tabs.captureVisibleTab(before.windowId, { format: "png" });
    const after = await chrome.tabs.get(tabId);
    return after.active && after.url === before.url ? address.split(",")[1] : null;
  },
});

Object.assign(MAIN_WORLD, {
  /** Gives "forbidden", with nothing run, where the page's CSP forbids `eval`. @param {string} code */
  evaluate: async (code) => {
    try {
      (0, eval)("0");
    } catch {
      return "forbidden";
    }
    try {
      return { json: JSON.stringify(await (0, eval)(code)) ?? "null" };
    } catch (error) {
      return { thrown: String(error) };
    }
  },

  /**
   * The console's lines, of which the latest 200 are kept. Recording begins with the first call.
   * @param {boolean} forget Whether to start afresh.
   */
  consoleLines: (forget) => {
    const key = Symbol.for("browser-mcp console");
    /** @type {{lines: string[], dropped: number} | undefined} */
    const known = /** @type {any} */ (window)[key];
    if (known) return forget ? Object.assign(known, { lines: [], dropped: 0 }) : known;

    const record = { lines: /** @type {string[]} */ ([]), dropped: 0 };
    Object.defineProperty(window, key, { value: record });
    /** @param {unknown} value */
    const show = (value) => {
      try {
        return typeof value === "object" && !(value instanceof Error) ? JSON.stringify(value) : String(value);
      } catch {
        return "[object]";
      }
    };
    /** @param {string} level @param {unknown[]} values */
    const note = (level, values) => {
      if (record.lines.push(`[${level}] ${values.map(show).join(" ")}`.slice(0, 1000)) <= 200) return;
      record.lines.shift();
      record.dropped++;
    };
    for (const level of /** @type {const} */ (["debug", "log", "info", "warn", "error"])) {
      const original = console[level];
      console[level] = (...values) => (note(level, values), original.apply(console, values));
    }
    addEventListener("error", (event) => note("error", [event.message]));
    addEventListener("unhandledrejection", (event) => note("error", ["Uncaught (in promise)", event.reason]));
    return null;
  },
});
