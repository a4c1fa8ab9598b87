import { readFileSync, readdirSync } from "node:fs";

/** The processor time that a process and its descendants have used, in milliseconds. */
export function cpuOf(pid) {
  const read = (task, name) => {
    try {
      return readFileSync(`/proc/${pid}/task/${task}/${name}`, "utf8");
    } catch {
      return ""; // The thread has ended.
    }
  };
  const own = (task) => Number(read(task, "schedstat").split(" ")[0]) / 1e6;
  const children = (task) => read(task, "children").split(" ").filter(Boolean).map(cpuOf);
  return readdirSync(`/proc/${pid}/task`)
    .flatMap((task) => [own(task), ...children(task)])
    .reduce((sum, ms) => sum + ms, 0);
}
