// The quick part of `scripts/bench jobs`: one whole application. libraries.test.js has its editors and kits.

import { test } from "node:test";
import * as tiddlywiki from "../../jobs/apps/tiddlywiki.js";
import { OurHands } from "../../jobs/hands.js";
import { jobRig, perform, startSuite } from "../../jobs/run.js";

test("TiddlyWiki", async (t) => {
  const rig = jobRig();
  t.after(() => rig.close());
  const [jobs] = await Promise.all([startSuite(rig, tiddlywiki), rig.start()]);
  for (const [title, job] of Object.entries(jobs)) await t.test(title, () => perform(job, new OurHands(rig.client)));
});
