// Passes Chrome's events for the tabs that we hold on to Rust. No other tab's events get there.

/** For each held tab, the functions that take its request listeners off. @type {Map<number, (() => void)[]>} */
const watched = new Map();

/** The only headers and CDP events that leave this file. Cookies are in none of them. */
const HEADERS = /^(content-(type|length|disposition|security-policy(-report-only)?)|retry-after|www-authenticate)$/i;
const CDP_EVENTS = new Set([
  "Input.dragIntercepted",
  "Inspector.targetCrashed",
  "Network.loadingFailed",
  "Network.loadingFinished",
  "Network.requestWillBeSent",
  "Network.responseReceived",
  "Page.downloadWillBegin",
  "Page.fileChooserOpened",
  "Page.javascriptDialogClosed",
  "Page.javascriptDialogOpening",
  "Runtime.executionContextCreated",
  "Target.attachedToTarget",
  "Target.detachedFromTarget",
]);

/** @param {number | undefined} tabId @param {string} name @param {unknown} [details] */
function forward(tabId, name, details) {
  if (tabId !== undefined && watched.has(tabId)) wasm_bindgen.onTabEvent(tabId, name, details);
}

/** @param {number} tabId */
function watchTab(tabId) {
  unwatchTab(tabId);
  const { onBeforeRequest, onHeadersReceived, onBeforeRedirect, onCompleted, onErrorOccurred } = chrome.webRequest;
  const filter = {
    tabId,
    urls: ["*://*/*"],
    types: ["main_frame", "sub_frame", "script", "stylesheet", "xmlhttprequest"],
  };
  /** @param {any} event @param {string} step @param {...unknown} options */
  const listen = (event, step, ...options) => {
    /** @param {chrome.webRequest.OnHeadersReceivedDetails} details */
    const listener = ({ responseHeaders = [], ...details }) => {
      const headers = responseHeaders
        .filter(({ name }) => HEADERS.test(name))
        .map(({ name, value }) => [name, value ?? ""]);
      forward(tabId, `request.${step}`, { ...details, headers });
    };
    event.addListener(listener, ...options);
    return () => event.removeListener(listener);
  };
  watched.set(tabId, [
    listen(onBeforeRequest, "began", filter),
    listen(onHeadersReceived, "answered", { ...filter, types: ["main_frame", "sub_frame"] }, ["responseHeaders"]),
    listen(onBeforeRedirect, "redirected", { ...filter, types: ["xmlhttprequest"] }),
    listen(onCompleted, "ended", filter),
    listen(onErrorOccurred, "ended", filter),
  ]);
}

/** @param {number} tabId */
function unwatchTab(tabId) {
  watched.get(tabId)?.forEach((remove) => remove());
  watched.delete(tabId);
}

for (const [event, step] of /** @type {[any, string][]} */ ([
  [chrome.webNavigation.onBeforeNavigate, "began"],
  [chrome.webNavigation.onCommitted, "committed"],
  [chrome.webNavigation.onHistoryStateUpdated, "moved"],
  [chrome.webNavigation.onReferenceFragmentUpdated, "moved"],
  [chrome.webNavigation.onDOMContentLoaded, "parsed"],
  [chrome.webNavigation.onCompleted, "loaded"],
  [chrome.webNavigation.onErrorOccurred, "failed"],
])) {
  event.addListener((/** @type {{tabId: number}} */ details) => forward(details.tabId, `navigation.${step}`, details));
}

chrome.tabs.onRemoved.addListener((tabId) => forward(tabId, "tab.removed"));
chrome.debugger.onDetach.addListener(({ tabId }, reason) => forward(tabId, "debugger.detached", reason));
chrome.debugger.onEvent.addListener(({ tabId, sessionId }, method, details) => {
  if (CDP_EVENTS.has(method)) forward(tabId, method, { ...details, from: sessionId, ownId: chrome.runtime.id });
});
chrome.webNavigation.onCreatedNavigationTarget.addListener(({ sourceTabId, tabId }) =>
  forward(sourceTabId, "tab.opened", tabId),
);
chrome.tabs.onReplaced.addListener((successor, tabId) => forward(tabId, "tab.replaced", successor));
