// Installs the applications on first use, and runs them on loopback.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { homedir } from "node:os";
import { join } from "node:path";
import { until } from "../../e2e/support/wait.js";

const DIR = process.env.APPS_DIR ?? join(homedir(), ".cache/browser-mcp/apps");
const NODE_RED = "node-red@4.1.18";

/** Runs the commands unless they have already installed `pins`. */
function install(name, pins, ...commands) {
  const stamp = join(DIR, `${name}.installed`);
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === pins) return;
  console.error(`browser-mcp: installing applications into ${DIR}: ${pins.match(/^[^#\n]+/gm).join(" ")}`);
  mkdirSync(DIR, { recursive: true });
  for (const [program, ...args] of commands) execFileSync(program, args, { stdio: "inherit" });
  writeFileSync(stamp, pins);
}

/** A program of the packages in requirements.txt. */
export function fromPython(program) {
  const [prefix, list] = [join(DIR, "python"), join(import.meta.dirname, "requirements.txt")];
  const pip = [join(prefix, "bin/pip"), "install", "--quiet", "--disable-pip-version-check", "--requirement", list];
  install("python", readFileSync(list, "utf8"), ["python3", "-m", "venv", prefix], pip);
  return join(prefix, "bin", program);
}

export function nodeRed() {
  install("node", NODE_RED, ["npm", "install", "--silent", "--no-audit", "--prefix", DIR, NODE_RED]);
  return join(DIR, "node_modules/node-red/red.js");
}

/** Runs a program to its end in an application's folder, which is also its home. */
export const run = (dir, program, ...args) =>
  execFileSync(program, args, { cwd: dir, env: { PATH: process.env.PATH, HOME: dir }, encoding: "utf8" });

/** Starts `command(port)` until the rig closes, and resolves with its origin once it answers. */
export async function serve(rig, dir, command) {
  const holder = createServer().listen(0, "127.0.0.1");
  await once(holder, "listening");
  const { port } = holder.address();
  await once(holder.close(), "close");
  const [program, ...args] = command(port).map(String);
  const server = spawn(program, args, { cwd: dir, env: { PATH: process.env.PATH, HOME: dir }, stdio: "ignore" });
  const exited = once(server, "exit");
  rig.onClose(() => (server.kill(), exited));
  const origin = `http://127.0.0.1:${port}`;
  await until(() => fetch(origin, { redirect: "manual" }).catch(() => {}), `${program} to answer`, 90_000);
  return origin;
}
