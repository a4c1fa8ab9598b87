// Draws docs/popup.png from the real popup: node scripts/popup-picture.js

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT, Rig } from "../tests/e2e/support/rig.js";
import { until } from "../tests/e2e/support/wait.js";

const rig = await new Rig({ hosts: ["shop.example"] }).start();
try {
  await rig.client.close();
  const client = await rig.relay({ name: "claude-code" });
  const url = rig.web.page("<button>Export</button>", { origin: "https://shop.example" });
  await client.ok("browser_read", { url });
  await client.ok("browser_snapshot", { url });
  await client.ok("browser_click", { name: "Export" });
  const popup = await rig.chrome.send("Target.createTarget", {
    url: (await rig.chrome.worker()).url.replace("worker.js", "popup/popup.html"),
  });
  const size = () =>
    document.body?.innerText.includes("browser_click") && document.documentElement.getBoundingClientRect().height;
  const height = await until(() => rig.chrome.evaluate(popup, size), "the popup");
  const width = await rig.chrome.evaluate(
    popup,
    () => document.body.offsetWidth + 2 * document.body.getBoundingClientRect().x,
  );
  const clip = { x: 0, y: 0, width, height, scale: 1.5 };
  const { data } = await rig.chrome.attached(popup, (send) => send("Page.captureScreenshot", { clip }));
  writeFileSync(join(ROOT, "docs/popup.png"), Buffer.from(data, "base64"));
} finally {
  await rig.close();
}
