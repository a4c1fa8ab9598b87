// What a warm call costs from a shell session, with the start of its process, beside the same call over MCP.

import assert from "node:assert/strict";
import { Rig } from "../e2e/support/rig.js";
import { shell } from "../e2e/support/shell.js";
import { Results } from "./support/results.js";

const [rig, results, measure] = [await new Rig().start(), new Results(), "A warm browser_tabs, ms"];
const command = async () => assert.equal((await shell(rig, ["call", "--session", "bench", "browser_tabs"])).code, 0);
try {
  await command();
  for (let round = 0; round < 60; round++) {
    await results.time(measure, "over MCP", () => rig.client.ok("browser_tabs"));
    await results.time(measure, "call --session", command);
  }
  results.print();
} finally {
  await shell(rig, ["session", "end", "bench"]);
  await rig.close();
}
