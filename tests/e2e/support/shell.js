// The binary as people run it from a shell, and as the official SDK's client reaches it.

import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { parseError } from "./client.js";
import { BINARY } from "./rig.js";

/** Resolves with `{code, stdout, stderr}`, whatever the code. */
export function shell(rig, args, { env, cwd = rig.dir, input = "", command = BINARY } = {}) {
  return new Promise((resolve) => {
    const done = (error, stdout, stderr) => resolve({ code: error ? error.code : 0, stdout, stderr });
    const { stdin } = execFile(command, args, { env: { ...rig.env, ...env }, cwd }, done);
    stdin.on("error", () => {}).end(input);
  });
}

/** Starts `--http` on a free port, and resolves with its `url` and `token`. */
export async function httpServer(rig, { args = [], env } = {}) {
  const server = spawn(BINARY, ["--http", "--port", "0", ...args], { env: { ...rig.env, ...env } });
  const exited = once(server, "exit");
  rig.onClose(() => (server.kill(), exited));
  const [greeting] = await once(createInterface({ input: server.stderr }), "line");
  return { url: /http:\S+\/mcp/.exec(greeting)[0], token: (await shell(rig, ["token"], { env })).stdout.trim() };
}

export function overHttp(rig, { url, token }) {
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  return SdkClient.connect(rig, new StreamableHTTPClientTransport(new URL(url), { requestInit }));
}

export function overStdio(rig, { args = [], env } = {}) {
  return SdkClient.connect(rig, new StdioClientTransport({ command: BINARY, args, env: { ...rig.env, ...env } }));
}

/** For each transport, a function of `(rig, {args, env})` that starts a server and connects to it. */
export const TRANSPORTS = Object.entries({
  stdio: overStdio,
  HTTP: async (rig, options) => overHttp(rig, await httpServer(rig, options)),
});

class SdkClient {
  static async connect(rig, transport) {
    const sdk = new Client({ name: "sdk", version: "1" });
    await sdk.connect(transport);
    rig.onClose(() => sdk.close());
    // Once it has the list, the SDK checks each result against its schema.
    const names = (await sdk.listTools()).tools.map((tool) => tool.name);
    return Object.assign(new SdkClient(), { sdk, transport, names });
  }

  async call(name, args = {}) {
    const result = await this.sdk.callTool({ name, arguments: args }, undefined, { timeout: 180_000 });
    const image = result.content.find((block) => block.type === "image");
    return { ...result, image, text: result.content.flatMap((block) => block.text ?? []).join("\n") };
  }

  async ok(name, args) {
    const result = await this.call(name, args);
    assert.ok(!result.isError, result.text);
    return result.structuredContent ?? result.text;
  }

  async fails(name, args) {
    const result = await this.call(name, args);
    assert.ok(result.isError, `${name} succeeded: ${result.text.slice(0, 1000)}`);
    return parseError(result.text);
  }
}
