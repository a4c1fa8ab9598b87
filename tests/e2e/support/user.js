// What the user has done in Chrome before a tool is called: opened tabs, and visited sites that have a service worker.

import { until } from "./wait.js";
import { html } from "./web.js";

/** Passes every request on. */
export const PASSING = "onfetch = (event) => event.respondWith(fetch(event.request))";

/** Opens a tab as the user would, and resolves with its target once it has loaded. */
export async function userTab(rig, url) {
  // The debugging pipe would open it in the extension's own window, if that is the latest.
  const targetId = await rig.chrome.inWorker(async () => {
    const windowId = Math.min(...(await chrome.windows.getAll()).map(({ id }) => id));
    const { id } = await chrome.tabs.create({ windowId, url: "about:blank" });
    return (await chrome.debugger.getTargets()).find(({ tabId }) => tabId === id).id;
  });
  const target = { targetId };
  await rig.chrome.attached(target, (send) => send("Page.navigate", { url }));
  const loaded = () => location.href !== "about:blank" && document.readyState === "complete";
  await until(() => rig.chrome.evaluate(target, loaded).catch(() => false), `${url} to load`);
  return target;
}

/** Installs a worker by a visit of the user's, whose tab is closed again. */
export async function installWorker(rig, origin, source = PASSING) {
  rig.web.route(`${origin}/service-worker.js`, { headers: { "content-type": "text/javascript" }, body: source });
  const tab = await userTab(rig, rig.web.serve(html("Welcome"), origin));
  await rig.chrome.evaluate(tab, async () => {
    await navigator.serviceWorker.register("/service-worker.js");
    await navigator.serviceWorker.ready;
  });
  await closeTab(rig, tab);
}

export async function closeTab(rig, { targetId }) {
  await rig.chrome.send("Target.closeTarget", { targetId });
  await until(async () => (await rig.chrome.targets("page")).every((page) => page.targetId !== targetId));
}

/** A one-page PDF, as Chrome prints it. */
export async function printedPdf(rig, text) {
  const tab = await rig.chrome.send("Target.createTarget", { url: "about:blank" });
  await rig.chrome.evaluate(tab, (text) => (document.body.textContent = text), text);
  const { data } = await rig.chrome.attached(tab, (send) => send("Page.printToPDF"));
  await closeTab(rig, tab);
  return Buffer.from(data, "base64");
}
