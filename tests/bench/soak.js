// 2,000 calls under random faults, then 2,000 without any, since a restart would hide a leak.
// Usage: node tests/bench/soak.js [SEED]

import { Soak } from "../e2e/support/soak.js";
import { memoryOf, workerMemoryOf } from "./support/memory.js";
import { Results } from "./support/results.js";

const soak = new Soak(process.argv[2] ?? 1);
try {
  await soak.start();
  await soak.run(2000, 40);
  console.log(soak.tally);
  await soak.recover();
  const results = new Results();
  for (let calls = 500; calls <= 2000; calls += 500) {
    await soak.run(500);
    results.add(
      "Largest relay, MiB",
      `${calls} calls`,
      Math.max(...soak.clients.map(({ process }) => memoryOf(process.pid))),
    );
    results.add("Worker, MiB", `${calls} calls`, await workerMemoryOf(soak.chrome));
  }
  await soak.finish();
  results.print();
} finally {
  await soak.rig.close();
}
