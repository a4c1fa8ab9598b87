// Brings a tab before the user for `driver::asking`, and gives the front back afterwards.

Object.assign(host, {
  /** @param {number} tabId */
  showToUser: (tabId) =>
    changeWindow(async () => {
      const [before, { windowId }] = [await chrome.windows.getLastFocused(), await chrome.tabs.get(tabId)];
      const [front] = await chrome.tabs.query({ active: true, windowId });
      await chrome.tabs.update(tabId, { active: true });
      const { left = 0, top = 0, width = 0 } = await chrome.windows.update(windowId, { focused: true });
      const card = { url: "popup/ask.html", type: /** @type {const} */ ("popup"), width: 400, height: 260 };
      // Chrome refuses a place that lies off the screen.
      const beside = chrome.windows.create({ ...card, left: left + width - card.width, top: top + 90 });
      const opened = await beside.catch(() => chrome.windows.create(card));
      return { focusedWindow: before.focused ? before.id : null, tab: front?.id, card: opened?.id };
    }),

  /** The user may have closed any of these. @param {{focusedWindow: number | null, tab: number | null, card: number | null}} front */
  putBackFront: ({ focusedWindow, tab, card }) =>
    changeWindow(async () => {
      if (card) await chrome.windows.remove(card).catch(() => {});
      const shown = tab ? await chrome.tabs.update(tab, { active: true }).catch(() => {}) : undefined;
      if (focusedWindow) await chrome.windows.update(focusedWindow, { focused: true }).catch(() => {});
      // No extension can focus another program, but the window manager does when our window goes.
      else if (shown?.url === PLACEHOLDER) await chrome.windows.update(shown.windowId, { state: "minimized" });
    }),

  /** @param {boolean} on */
  async markAsking(on) {
    const [from, to] = on ? ["", "?"] : ["?", ""];
    if ((await chrome.action.getBadgeText({})) === from) await chrome.action.setBadgeText({ text: to });
  },
});
