// What Rust needs of the browser, beyond the plain `chrome.*` calls. `chrome/` binds these.

/** JSON that Rust can read: a lone surrogate becomes U+FFFD. @param {unknown} value */
function toJson(value) {
  return JSON.stringify(value ?? null, (_, part) => (typeof part === "string" ? part.toWellFormed() : part));
}

var host = {
  /** @param {() => void} work */
  attempt: (work) => work(),
  randomId: () =>
    [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0")).join(""),

  /** @param {string} name */
  readOwnFile: async (name) => (await fetch(chrome.runtime.getURL(name), { cache: "no-store" })).text(),
  isOutdated: async () => !(await host.readOwnFile("build.js")).includes(`"${BUILD_ID}"`),

  /** Fails if nothing listens there. @param {number} port */
  async probe(port) {
    await fetch(`http://127.0.0.1:${port}/`, {
      method: "HEAD",
      credentials: "omit",
      redirect: "error",
      signal: AbortSignal.timeout(30_000),
    });
  },

  /** @param {string} url @param {number} limit */
  async fetchParts(url, limit) {
    const response = await fetch(url, {
      credentials: "include",
      redirect: "error",
      signal: AbortSignal.timeout(30_000),
    });
    if (!response.ok || !response.body) throw new Error(`HTTP ${response.status}`);
    const chunks = [];
    for await (const chunk of response.body) {
      if ((limit -= chunk.length) < 0) return null;
      chunks.push(chunk);
    }
    return [await new Blob(chunks).arrayBuffer()];
  },

  /** See `pdf.js`. @param {ArrayBuffer[]} parts @param {number} limitMs @returns {Promise<string>} */
  async readPdf(parts, limitMs) {
    await openOffscreenPage();
    const pages = await clients.matchAll({ includeUncontrolled: true });
    const page = pages.find(({ url }) => url.endsWith("/waker.html"));
    if (!page) throw new Error("the extension's offscreen page is missing");
    const { port1, port2 } = new MessageChannel();
    page.postMessage({ module: MODULE, parts, limitMs }, [port2, ...parts]);
    const { data } = await new Promise((resolve) => (port1.onmessage = resolve));
    port1.close();
    if (data.error) throw new Error(`the PDF reader failed: ${data.error}`);
    return data.outcome;
  },

  async openTab() {
    const [window] = await chrome.windows.getAll({ windowTypes: ["normal"] });
    if (window) return (await chrome.tabs.create({ windowId: window.id, url: "about:blank", active: false })).id;
    return (await chrome.windows.create({ url: "about:blank", state: "minimized" }))?.tabs?.[0].id;
  },

  /** @param {number} tabId */
  async closeTab(tabId) {
    await chrome.tabs.remove(tabId).finally(() => void closeEmptyWorkspace());
  },
  /** @param {number} tabId */
  watchTab: (tabId) => watchTab(tabId),
  /** @param {number} tabId */
  unwatchTab: (tabId) => unwatchTab(tabId),

  /** @param {number} tabId */
  async attachDebugger(tabId) {
    // An earlier worker may have left it attached.
    await chrome.debugger.detach({ tabId }).catch(() => {});
    await chrome.debugger.attach({ tabId }, "1.3");
  },

  /** @param {number} tabId */
  async holdElements(tabId) {
    if ((await chrome.webNavigation.getAllFrames({ tabId }))?.length === 1) return;
    const target = { tabId, allFrames: true };
    await chrome.scripting.executeScript({ target, injectImmediately: true, func: holdElements });
  },

  /** @param {chrome.scripting.InjectionTarget} target */
  async touch(target) {
    await chrome.scripting.executeScript({ target, injectImmediately: true, func: () => {} });
  },

  /** @param {chrome.scripting.InjectionTarget} target @param {string[]} files */
  async inject(target, files) {
    await chrome.scripting.executeScript({ target, injectImmediately: true, files });
  },

  /**
   * Calls a function of the content script, and first injects the scripts that are not there.
   * @param {chrome.scripting.InjectionTarget} target @param {[proof: string, files: string[]][]} scripts
   * @param {string} name @param {string} values The arguments, as JSON.
   */
  async callPage(target, scripts, name, values) {
    const call = async () => {
      const args = /** @type {[string[], string, string]} */ ([scripts.map(([proof]) => proof), name, values]);
      const [injection] = await chrome.scripting.executeScript({
        target,
        injectImmediately: true,
        func: enterPage,
        args,
      });
      return injection?.result;
    };
    let outcome = await call();
    if (outcome?.missing) {
      const files = scripts.flatMap(([proof, files]) => (outcome?.missing?.includes(proof) ? files : []));
      await host.inject(target, files);
      outcome = await call();
    }
    return outcome && !outcome.missing ? outcome : { error: "the document went away" };
  },

  /** @param {chrome.scripting.InjectionTarget} target @param {string} name @param {any[]} args */
  async callMainWorld(target, name, args) {
    const [injection] = await chrome.scripting.executeScript({
      target,
      injectImmediately: true,
      world: "MAIN",
      func: MAIN_WORLD[name],
      args,
    });
    return { json: toJson(injection?.result) };
  },
};

/**
 * Runs in the page. Results go as JSON, since Chrome copies one string far faster than a structure.
 * @param {string[]} proofs @param {string} name @param {string} values
 * @returns {Promise<{missing?: string[], text?: string, json?: string, error?: string}>}
 */
async function enterPage(proofs, name, values) {
  // An element's id is a global too, but never an own property.
  const missing = proofs.filter((proof) => !Object.hasOwn(globalThis, proof));
  if (missing.length) return { missing };
  try {
    const value = await Reflect.get(globalThis, name)(...JSON.parse(values));
    if (typeof value === "string") return { text: value };
    // Rust cannot read a lone surrogate.
    return {
      json: JSON.stringify(value ?? null, (_, part) => (typeof part === "string" ? part.toWellFormed() : part)),
    };
  } catch (error) {
    return { error: `${name} failed: ${error}` };
  }
}

/** Runs in each frame, and keeps a JavaScript object for each of its elements alive for a while. */
function holdElements() {
  /** @param {Document | ShadowRoot} root @returns {Element[]} */
  const below = (root) =>
    [...root.querySelectorAll("*")].flatMap((element) => {
      const shadow = element instanceof HTMLElement && chrome.dom.openOrClosedShadowRoot(element);
      return shadow ? [element, ...below(shadow)] : element;
    });
  const held = below(document);
  AbortSignal.timeout(5000).onabort = () => (held.length = 0);
}

/** The page restarts a stopped worker, and starts threads for it. It outlives the worker, so it often exists already. */
function openOffscreenPage() {
  const justification = "Restarts the service worker, and reads PDFs in a thread.";
  return chrome.offscreen
    .createDocument({ url: "worker/waker.html", reasons: ["WORKERS"], justification })
    .catch(() => {});
}
