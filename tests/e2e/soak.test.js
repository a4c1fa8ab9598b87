import assert from "node:assert/strict";
import { test } from "node:test";
import { Soak } from "./support/soak.js";

test("a short soak: no hang, stray reply, leftover or broken file, and all works again afterwards", async (t) => {
  const soak = new Soak(1);
  t.after(() => soak.rig.close());
  await soak.start();
  await soak.run(200, 20);
  assert.ok(soak.tally["Chrome restarted"] && soak.tally.success > 100, JSON.stringify(soak.tally));
  await soak.recover();
  await soak.run(20);
  await soak.finish();
});
