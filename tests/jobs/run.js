// A suite is a module whose `start(rig, dir)` gives its jobs by name. A job does its steps through
// `hands`, and returns a way to read the application's own data, with the value that must be there.

import assert from "node:assert/strict";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { Rig } from "../e2e/support/rig.js";
import { until } from "../e2e/support/wait.js";

/** How long an application may take to store what it was told. */
const STORE_MS = 10_000;

/** A rig that may visit applications on loopback, and upload from its folder `uploads`. */
export function jobRig() {
  const rig = new Rig();
  mkdirSync(join(rig.dir, "uploads"));
  rig.env.BROWSER_MCP_ALLOW_HOSTS += ",127.0.0.1";
  rig.env.BROWSER_MCP_UPLOAD_DIRS = join(rig.dir, "uploads");
  return rig;
}

export function startSuite(rig, suite) {
  mkdirSync(join(rig.dir, "app"));
  return suite.start(rig, join(rig.dir, "app"));
}

/** Fails if a step does, or if the application ends up with other data. */
export async function perform(job, hands) {
  const [read, expected] = await job(hands);
  await until(async () => (await read()) === expected, "", STORE_MS).catch(() => {});
  assert.equal(await read(), expected);
}
