#!/usr/bin/env node
// The npm package's command. It runs the binary for this system, which lies beside it.

import { spawn } from "node:child_process";
import { constants } from "node:os";
import { fileURLToPath } from "node:url";

const system = `${process.platform}-${process.arch}`;
const program = new URL(`${system}/browser-mcp${process.platform === "win32" ? ".exe" : ""}`, import.meta.url);
const server = spawn(fileURLToPath(program), process.argv.slice(2), { stdio: "inherit" });

for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => server.kill(signal));
server.on("exit", (code, signal) => process.exit(code ?? 128 + constants.signals[signal]));
server.on("error", (cause) => {
  console.error(`browser-mcp: this package has no program that runs on ${system}: ${cause.message}`);
  console.error("Use the package for this system, or build from source.");
  process.exit(1);
});
