// The window in which pages are operated, and giving back the focus that a popup takes.

const PLACEHOLDER = chrome.runtime.getURL("popup/workspace.html");

/** Window changes run one after another, so that there is only ever one. */
let windowChanges = Promise.resolve();

/** @template T @param {() => Promise<T>} change */
function changeWindow(change) {
  const result = windowChanges.then(change);
  windowChanges = result.then(
    () => {},
    () => {},
  );
  return result;
}

async function findPlaceholder() {
  return (await chrome.tabs.query({})).find((tab) => (tab.pendingUrl || tab.url) === PLACEHOLDER);
}

/** Our window's id. Input to a window's active tab would take the focus, so a placeholder stays in front. */
async function workspace() {
  const known = (await findPlaceholder())?.windowId;
  if (known !== undefined) return known;
  // On macOS a new window takes the focus unless it starts minimised, and Chrome then accepts no size.
  const { os } = await chrome.runtime.getPlatformInfo();
  /** @type {chrome.windows.CreateData} */
  const unobtrusive = os === "mac" ? { state: "minimized" } : { focused: false, width: 1280, height: 860 };
  return (await chrome.windows.create({ url: PLACEHOLDER, ...unobtrusive }))?.id;
}

function closeEmptyWorkspace() {
  return changeWindow(async () => {
    const { id, windowId } = (await findPlaceholder()) ?? {};
    if (id && (await chrome.tabs.query({ windowId })).length === 1) await chrome.tabs.remove(id);
  });
}

/** What had the user's attention when the latest action began. @type {{window?: chrome.windows.Window, tabs: chrome.tabs.Tab[]}} */
let attention = { tabs: [] };

Object.assign(host, {
  openWorkTab: () =>
    changeWindow(async () => {
      return (await chrome.tabs.create({ windowId: await workspace(), url: "about:blank", active: false })).id;
    }),

  /** The tab that the user is looking at, in any window but ours. */
  async userTab() {
    const ours = (await findPlaceholder())?.windowId;
    const tabs = (await chrome.tabs.query({ active: true, windowType: "normal" })).filter(
      (tab) => tab.windowId !== ours,
    );
    const { id } = await chrome.windows.getLastFocused();
    return (
      tabs.find((tab) => tab.windowId === id) ?? tabs.sort((a, b) => (b.lastAccessed ?? 0) - (a.lastAccessed ?? 0))[0]
    );
  },

  windowsSettled: () => windowChanges,

  async noteAttention() {
    const [window, tabs] = await Promise.all([chrome.windows.getLastFocused(), chrome.tabs.query({ active: true })]);
    attention = { window, tabs };
  },

  /** Moves a page's new tab behind our placeholder, and undoes what it did to the user's tab and focus. @param {number} tabId */
  restoreAttention: (tabId) =>
    changeWindow(async () => {
      const { window, tabs } = attention;
      const [{ windowId: opened }, ours] = [await chrome.tabs.get(tabId), await workspace()];
      if (opened !== ours) {
        await chrome.tabs.move(tabId, { windowId: ours, index: -1 });
        // A tab that has changed windows is not drawn and takes no input until it has been in front once.
        await chrome.tabs.update(tabId, { active: true });
        await chrome.tabs.update(Number((await findPlaceholder())?.id), { active: true });
      }
      const front = tabs.find((tab) => tab.windowId === opened)?.id;
      if (front) await chrome.tabs.update(front, { active: true });
      if (window?.focused && window.id) await chrome.windows.update(window.id, { focused: true });
      // No extension can focus another program, but the window manager does when our window goes.
      else if (ours && opened === ours) await chrome.windows.update(ours, { state: "minimized" });
    }),

  /** A smaller JPEG. @param {string} base64 @param {number} scale */
  async shrinkImage(base64, scale) {
    const image = await createImageBitmap(await (await fetch(`data:image/jpeg;base64,${base64}`)).blob());
    const canvas = new OffscreenCanvas(Math.floor(image.width * scale), Math.floor(image.height * scale));
    canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
    const bytes = new Uint8Array(
      await (await canvas.convertToBlob({ type: "image/jpeg", quality: 0.7 })).arrayBuffer(),
    );
    return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  },
});
