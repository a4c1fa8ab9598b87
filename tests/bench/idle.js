// What an idle extension costs, and the first call after six idle minutes, which outlast every timer on
// which Chrome stops a worker.

import assert from "node:assert/strict";
import { setTimeout as pause } from "node:timers/promises";
import { Rig } from "../e2e/support/rig.js";
import { cpuOf } from "./support/cpu.js";
import { Results } from "./support/results.js";

const [MINUTE, results] = [60_000, new Results()];
const [rig, alone] = [await new Rig().start(), await new Rig().start()];
try {
  await alone.client.close();
  const browsers = {
    "browser-mcp": rig.chrome,
    "with no server running": alone.chrome,
    "without the extension": rig.openChrome({ extensions: [] }),
  };
  const spent = () => Object.values(browsers).map((chrome) => cpuOf(chrome.process.pid));
  // Chrome has chores of its own after its start.
  await pause(4 * MINUTE);
  const before = spent();
  await pause(2 * MINUTE);
  for (const [at, after] of spent().entries()) {
    results.add(
      "Chrome's idle use of a core, in 10,000",
      Object.keys(browsers)[at],
      ((after - before[at]) / MINUTE) * 5000,
    );
  }
  const read = (client, { web }) => client.ok("browser_read", { url: web.page("Still here") });
  const measure = "A read after six idle minutes, ms";
  for (const result of [
    await results.time(measure, "browser-mcp", () => read(rig.client, rig)),
    await results.time(measure, "with no server running", async () => read(await alone.relay(), alone)),
  ]) {
    assert.match(result.content, /Still here/);
  }
  results.print();
} finally {
  await Promise.all([rig.close(), alone.close()]);
}
