// The toolbar popup, worked as the user works it.

import { until } from "./wait.js";

export async function openPopup(rig) {
  const url = (await rig.chrome.worker()).url.replace("worker.js", "popup/popup.html");
  const target = await rig.chrome.send("Target.createTarget", { url, background: true });
  const run = (...args) => rig.chrome.evaluate(target, ...args);
  await until(() => run(() => document.getElementById("profile")?.textContent));
  return {
    run,
    async pause(on) {
      await run(
        (on) => document.getElementById("paused").checked !== on && document.getElementById("paused").click(),
        on,
      );
      await until(async () => (await rig.client.ok("browser_status")).paused === on);
    },
    async deny(list) {
      await run((value) => {
        Object.assign(document.getElementById("denied"), { value }).dispatchEvent(new Event("input"));
        document.getElementById("deny").click();
      }, list);
      await until(() => run(() => document.getElementById("denial").value === "Saved."));
    },
  };
}
