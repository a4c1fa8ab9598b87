import { loadavg } from "node:os";

/** Samples by measure and by peer, printed as a Markdown table of medians. */
export class Results {
  #rows = new Map();
  #peers = new Set();

  add(measure, peer, value) {
    const row = this.#rows.get(measure) ?? {};
    (row[peer] ??= []).push(value);
    this.#rows.set(measure, row);
    this.#peers.add(peer);
  }

  /** Adds the milliseconds that `work` takes, and returns its result. */
  async time(measure, peer, work) {
    const start = performance.now();
    const result = await work();
    this.add(measure, peer, performance.now() - start);
    return result;
  }

  /** Where there are several samples, the first is the warm-up. */
  print() {
    const median = (samples = []) =>
      samples.slice(samples.length > 1 ? 1 : 0).sort((a, b) => a - b)[Math.max(0, Math.floor(samples.length / 2) - 1)];
    const cell = (value) => value?.toLocaleString("en", { maximumFractionDigits: value < 20 ? 1 : 0 }) ?? "";
    const peers = [...this.#peers];
    const rows = [...this.#rows].map(([measure, row]) => [measure, ...peers.map((peer) => cell(median(row[peer])))]);
    for (const cells of [["Measure", ...peers], ["---", ...peers.map(() => "---:")], ...rows])
      console.log(`| ${cells.join(" | ")} |`);
    console.log(`\nLoad over the last minute: ${loadavg()[0].toFixed(1)}`);
  }
}

/** Rounds over the entries, each starting with another one. */
export function* rounds(entries, count = 10) {
  for (let round = 0; round < count; round++) {
    for (let step = 0; step < entries.length; step++) yield [entries[(round + step) % entries.length], round];
  }
}
