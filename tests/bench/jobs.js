// Ordinary jobs on real editors, widget kits and applications, beside Playwright MCP.
// Usage: node tests/bench/jobs.js [PEER...] [SUITE...]

import { mkdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { ROOT } from "../e2e/support/rig.js";
import { OurHands, PlaywrightHands } from "../jobs/hands.js";
import { jobRig, perform, startSuite } from "../jobs/run.js";
import { PEERS } from "./support/peers.js";
import { Results } from "./support/results.js";

const HANDS = { "browser-mcp": OurHands, Playwright: PlaywrightHands };
const APPS = ["django", "fava", "jupyterlab", "node-red", "tiddlywiki", "trac"];
const SUITES = ["editors", "kits", ...APPS.map((name) => `apps/${name}`)];
/** Each job's calls and replies are left here. */
const RECORDS = join(ROOT, "target/jobs");

function chosen(all) {
  const named = all.filter((name) => process.argv.includes(basename(name)));
  return named.length ? named : all;
}

const [results, costs, peers] = [new Results(), {}, chosen(Object.keys(HANDS))];
mkdirSync(RECORDS, { recursive: true });
for (const suite of chosen(SUITES)) {
  for (const name of peers) {
    const rig = jobRig();
    try {
      await rig.startWeb();
      const jobs = Object.entries(await startSuite(rig, await import(`../jobs/${suite}.js`)));
      const client = await rig.relay(PEERS[name].start(rig));
      await PEERS[name].connect?.(rig, client);
      let done = 0;
      for (const [title, steps] of jobs) {
        const hands = new HANDS[name](client);
        const failure = await perform(steps, hands).catch((error) => error);
        const job = `${basename(suite)}: ${title}`;
        console.log(
          `${failure ? "FAILED" : "done"}: ${name}, ${job}${failure ? `: ${failure.message.slice(0, 300)}` : ""}`,
        );
        writeFileSync(join(RECORDS, `${name}, ${job}.json`), JSON.stringify(hands.calls, null, 1));
        if (failure) continue;
        done++;
        (costs[job] ??= {})[name] = hands.calls;
      }
      results.add(`${basename(suite)}, of ${jobs.length}`, name, done);
    } finally {
      await rig.close();
    }
  }
}
const common = Object.values(costs).filter((byPeer) => peers.every((name) => byPeer[name]));
for (const name of peers) {
  const calls = common.flatMap((byPeer) => byPeer[name]);
  const sum = (measure) => calls.reduce((total, call) => total + measure(call), 0);
  results.add(`Calls in the ${common.length} jobs that all did`, name, calls.length);
  results.add(
    "Their text, KB",
    name,
    sum(({ text }) => Buffer.byteLength(text) / 1000),
  );
  results.add(
    "Their time, s",
    name,
    sum(({ ms }) => ms / 1000),
  );
}
results.print();
