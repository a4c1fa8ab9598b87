// The service worker. Chrome needs its listeners at once, so they wait for the wasm themselves.

importScripts("build.js");
/** wasm-pack makes one module, which then serves both the worker and the pages. */
const MODULE = BUILD_ID === "hand-built" ? "pkg/ext_core" : "pkg/worker";
importScripts(
  `${MODULE}.js`,
  "worker/host.js",
  "worker/main-world.js",
  "worker/events.js",
  "worker/downloads.js",
  "worker/timers.js",
  "worker/windows.js",
  "worker/asking.js",
  "worker/user-tabs.js",
);

const core = (async () => {
  // Chrome may run a cached worker over newer files, whose wasm this glue does not fit.
  if (await host.isOutdated()) chrome.runtime.reload();
  await wasm_bindgen({ module_or_path: chrome.runtime.getURL(`${MODULE}_bg.wasm`) });
  await wasm_bindgen.start(chrome.runtime.getManifest().version, BUILD_ID);
})();

chrome.runtime.onMessage.addListener((message, sender, respond) => {
  // Content scripts live in pages, so only our own pages are heard.
  if (!sender.url?.startsWith(chrome.runtime.getURL("popup/"))) return false;
  void core.then(async () => {
    if (message.answer) await wasm_bindgen.answerRequest(message.answer.tab, message.answer.done);
    if (message.requests) return respond(await wasm_bindgen.userRequests());
    if (typeof message.paused === "boolean") wasm_bindgen.setPaused(message.paused);
    respond(
      typeof message.denied === "string" ? wasm_bindgen.setDenied(message.denied) : await wasm_bindgen.panelState(),
    );
  });
  return true;
});

// A relay cannot wake a stopped worker. The offscreen page does so at once, and the alarm backs it up.
chrome.runtime.onConnect.addListener(() => {});
chrome.runtime.onStartup.addListener(() => {});
chrome.alarms.onAlarm.addListener(() => {});
void chrome.alarms.create("wake", { periodInMinutes: 0.5 });
setInterval(chrome.runtime.getPlatformInfo, 20_000);
void openOffscreenPage();
