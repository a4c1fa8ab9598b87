import { setTimeout as pause } from "node:timers/promises";

/** Resolves with the first truthy value of `probe`, for states that send no event. */
export async function until(probe, what = String(probe), limit = 30_000) {
  const deadline = Date.now() + limit;
  for (;;) {
    const value = await probe();
    if (value) return value;
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what}`);
    await pause(25);
  }
}

/** A promise that the test resolves by `open`. */
export function gate() {
  let open;
  return Object.assign(new Promise((resolve) => (open = resolve)), { open });
}
