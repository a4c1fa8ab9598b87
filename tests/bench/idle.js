// The first call after six idle minutes, which outlast every timer on which Chrome stops a worker.

import assert from "node:assert/strict";
import { setTimeout as pause } from "node:timers/promises";
import { Rig } from "../e2e/support/rig.js";
import { Results } from "./support/results.js";

const rig = await new Rig().start();
const results = new Results();
try {
  await pause(6 * 60_000);
  const read = () => rig.client.ok("browser_read", { url: rig.web.page("Still here") });
  assert.match((await results.time("A read after six idle minutes, ms", "browser-mcp", read)).content, /Still here/);
  results.print();
} finally {
  await rig.close();
}
