/* global wasm_bindgen */

import { readFileSync, readdirSync } from "node:fs";

/** The resident memory of a process and its descendants in MiB, without browsers. */
export function memoryOf(pid) {
  const read = (name) => readFileSync(`/proc/${pid}/${name}`, "utf8");
  if (/^(chromium|chrome|chrome_crashpad)$/.test(read("comm").trim())) return 0;
  const children = readdirSync(`/proc/${pid}/task`).flatMap((task) =>
    read(`task/${task}/children`).split(" ").filter(Boolean),
  );
  return children.reduce(
    (sum, child) => sum + memoryOf(child),
    Number(/VmRSS:\s+(\d+)/.exec(read("status"))?.[1] ?? 0) / 1024,
  );
}

/** The worker's JavaScript heap after a collection, plus its wasm memory, in MiB. */
export async function workerMemoryOf(chrome) {
  // Initialising again only returns the module's exports.
  const wasm = await chrome.inWorker(async () => (await wasm_bindgen()).memory.buffer.byteLength);
  const { usedSize } = await chrome.attached(await chrome.worker(), async (send) => {
    await send("HeapProfiler.collectGarbage");
    return send("Runtime.getHeapUsage");
  });
  return (wasm + usedSize) / 2 ** 20;
}
