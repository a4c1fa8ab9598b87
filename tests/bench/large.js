// Pages at the usual size and at ten times that. Each figure is one run, in a Chrome of its own.

import { largePage, SHAPES } from "../e2e/support/large.js";
import { driver } from "../e2e/support/pages.js";
import { Rig } from "../e2e/support/rig.js";
import { memoryOf, workerMemoryOf } from "./support/memory.js";
import { Results } from "./support/results.js";

/** Until the page is loaded and laid out, with no extension at work. */
function load(chrome, targetId, url) {
  const expression = `new Promise((loaded) => document.readyState === "complete" ? loaded() : addEventListener("load", loaded))
    .then(() => document.body.offsetHeight)`;
  return chrome.attached({ targetId }, async (send) => {
    await send("Page.navigate", { url });
    await send("Runtime.evaluate", { expression, awaitPromise: true });
  });
}

const results = new Results();
for (const shape of SHAPES) {
  for (const times of [1, 10]) {
    const rig = await new Rig().start();
    const [page, url] = [driver(rig), largePage(rig.web, shape, times)];
    const row = times === 1 ? `A tenth of ${shape}` : shape;
    const { targetId } = await rig.chrome.send("Target.createTarget", { url: "about:blank", background: true });
    await results.time(row, "Chrome's load, ms", () => load(rig.chrome, targetId, url));
    await rig.chrome.send("Target.closeTarget", { targetId });
    await results.time(row, "Read, ms", () => rig.client.ok("browser_read", { url }));
    const view = await results.time(row, "Open, ms", () => page.call("snapshot", { url }));
    await results.time(row, "Snapshot, ms", () => page.look());
    await results.time(row, "Click, ms", () => page.click(view, '"Go"'));
    results.add(row, "Relay, MiB", memoryOf(rig.client.process.pid));
    results.add(row, "Worker, MiB", await workerMemoryOf(rig.chrome));
    await rig.close();
  }
}
results.print();
