// Start to the tool list, idle memory and the list's size, with no Chrome.
// Usage: node tests/bench/startup.js [PEER...]

import { setTimeout as pause } from "node:timers/promises";
import { Rig } from "../e2e/support/rig.js";
import { memoryOf } from "./support/memory.js";
import { PEERS, chosenPeers } from "./support/peers.js";
import { Results, rounds } from "./support/results.js";

const rig = new Rig();
await rig.startWeb();
const results = new Results();
const core = { start: () => ({ ...PEERS["browser-mcp"].start(), args: ["--tools", "core"] }) };
const peers = [...chosenPeers().filter(([name]) => !name.includes(",")), ["browser-mcp --tools core", core]];

for (const [[name, options], round] of rounds(peers.map(([name, peer]) => [name, peer.start(rig)]))) {
  const [client, { tools }] = await results.time("Start to `tools/list`, ms", name, async () => {
    const client = await rig.relay(options);
    return [client, (await client.request("tools/list")).result];
  });
  if (round === 9) {
    await pause(1500);
    results.add("Idle memory, MiB", name, memoryOf(client.process.pid));
    results.add("Tools", name, tools.length);
    const forModel = tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema }));
    results.add("Names, descriptions and input schemas, bytes", name, Buffer.byteLength(JSON.stringify(forModel)));
  }
  await client.close();
}
results.print();
await rig.close();
