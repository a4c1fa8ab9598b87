// Passes Chrome's events for the tabs that we hold on to Rust, with the requests of service workers.
// Of other tabs Rust learns only that they have navigated, and only while a rule could be in their way.

const NO_TAB = chrome.tabs.TAB_ID_NONE;

/** For each held tab, the functions that take its request listeners off. @type {Map<number, (() => void)[]>} */
const watched = new Map();

/** The only headers and CDP events that leave this file. Cookies are in none of them. */
const HEADERS =
  /^(content-(type|length|disposition|security-policy(-report-only)?)|location|referrer-policy|retry-after|www-authenticate)$/i;
const CDP_EVENTS = new Set([
  "Input.dragIntercepted",
  "Inspector.targetCrashed",
  "Log.entryAdded",
  "Network.loadingFailed",
  "Network.loadingFinished",
  "Network.requestWillBeSent",
  "Network.responseReceived",
  "Page.downloadWillBegin",
  "Page.fileChooserOpened",
  "Page.javascriptDialogClosed",
  "Page.javascriptDialogOpening",
  "Page.lifecycleEvent",
  "Runtime.consoleAPICalled",
  "Runtime.exceptionThrown",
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
  if (watched.has(tabId)) return;
  if (tabId !== NO_TAB) watchTab(NO_TAB);
  const { onBeforeRequest, onHeadersReceived, onCompleted, onErrorOccurred } = chrome.webRequest;
  const answered = tabId === NO_TAB ? ["xmlhttprequest"] : ["main_frame", "sub_frame", "xmlhttprequest", "other"];
  const filter = {
    tabId,
    urls: ["*://*/*"],
    types: tabId === NO_TAB ? answered : [...answered, "script", "stylesheet"],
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
    listen(onHeadersReceived, "answered", { ...filter, types: answered }, ["responseHeaders"]),
    listen(onCompleted, "ended", filter),
    listen(onErrorOccurred, "ended", filter),
  ]);
}

/** @param {number} tabId */
function unwatchTab(tabId) {
  watched.get(tabId)?.forEach((remove) => remove());
  watched.delete(tabId);
  if (watched.size === 1) unwatchTab(NO_TAB);
}

/** Whether any rule names no tab. */
let hasWideRules = false;

Object.assign(host, {
  extensionId: () => chrome.runtime.id,

  /** @param {chrome.declarativeNetRequest.Rule[]} rules */
  setRules(rules) {
    hasWideRules = rules.some((rule) => rule.condition.initiatorDomains);
    const change = ruleChanges.then(async () => {
      ruleIds ??= (await chrome.declarativeNetRequest.getSessionRules()).map((rule) => rule.id);
      const addRules = rules.map((rule, index) => ({ ...rule, id: index + 1 }));
      await chrome.declarativeNetRequest.updateSessionRules({ removeRuleIds: ruleIds, addRules });
      ruleIds = addRules.map((rule) => rule.id);
    });
    ruleChanges = change.catch(() => {});
    return change;
  },
});

/** Rule changes run one after another, since each needs the ids of the last. */
let ruleChanges = Promise.resolve();
/** Chrome is asked only for those that an earlier worker has left. @type {number[] | undefined} */
let ruleIds;

/** @param {string} step @param {{tabId: number, frameId: number, url: string, error?: string}} details */
function onNavigation(step, details) {
  const { tabId, frameId, url, error } = details;
  if (watched.has(tabId)) {
    if (step === "began") holdDownloadNames();
    forward(tabId, `navigation.${step}`, details);
  } else if (hasWideRules && frameId === 0) {
    if (step === "committed") wasm_bindgen.onTabEvent(tabId, "stranger.committed", null);
    if (error === "net::ERR_BLOCKED_BY_CLIENT") wasm_bindgen.onTabEvent(tabId, "stranger.blocked", url);
  }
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
  event.addListener((/** @type {any} */ details) => onNavigation(step, details));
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
