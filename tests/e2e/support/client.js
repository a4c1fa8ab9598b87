// A bare MCP client on stdio, so that tests see every line that the server writes.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { createInterface } from "node:readline";

export class Client extends EventEmitter {
  /** Every message from the server, in order. */
  messages = [];
  stderr = "";
  #nextId = 1;
  #pending = new Map();

  constructor(command, args, options) {
    super();
    this.process = spawn(command, args, options);
    this.exited = once(this.process, "close");
    this.process.stdin.on("error", () => {});
    this.process.stderr.on("data", (chunk) => (this.stderr += chunk));
    createInterface({ input: this.process.stdout }).on("line", (line) => {
      const message = JSON.parse(line);
      this.messages.push(message);
      this.#pending.get(message.id)?.resolve(message);
      this.emit("message", message);
    });
    this.exited.then(() =>
      this.#pending.forEach(({ reject }) => reject(new Error(`The server exited. ${this.stderr}`))),
    );
  }

  send(message) {
    this.process.stdin.write(JSON.stringify({ jsonrpc: "2.0", ...message }) + "\n");
  }

  /** Resolves with the whole response. The promise has the request's `id`, and `cancel`. */
  request(method, params) {
    const id = this.#nextId++;
    const response = new Promise((resolve, reject) => this.#pending.set(id, { resolve, reject }));
    this.send({ id, method, params });
    const cancel = () => {
      this.#pending.delete(id);
      this.send({ method: "notifications/cancelled", params: { requestId: id } });
    };
    return Object.assign(response, { id, cancel });
  }

  async initialize(name = "test-client") {
    const hello = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name, version: "1" } };
    const { result } = await this.request("initialize", hello);
    this.send({ method: "notifications/initialized" });
    return result;
  }

  /** Starts a call without waiting, as `request` does. */
  begin(name, args = {}, _meta = undefined) {
    return this.request("tools/call", { name, arguments: args, _meta });
  }

  /** A tool's result, with its text blocks joined as `text`. */
  async call(name, args) {
    const { result, error } = await this.begin(name, args);
    assert.equal(error, undefined);
    return { ...result, text: result.content.flatMap((block) => block.text ?? []).join("\n") };
  }

  /** The record of a call that must succeed, or the text of one that has no record. */
  async ok(name, args) {
    const result = await this.call(name, args);
    assert.ok(!result.isError, result.text);
    return result.structuredContent ?? result.text;
  }

  /** The `kind`, `message` and `hint` of a call that must fail. */
  async fails(name, args) {
    const result = await this.call(name, args);
    assert.ok(result.isError, `${name} succeeded: ${result.text.slice(0, 1000)}`);
    return parseError(result.text);
  }

  async close() {
    this.process.stdin.end();
    await this.exited;
  }
}

export function parseError(text) {
  const parts = /^Error executing tool \w+: (?<message>.+)\nkind: (?<kind>\w+)\nhint: (?<hint>.+)$/.exec(text);
  assert.ok(parts, `Not an error with a kind and a hint: ${text}`);
  return { ...parts.groups };
}
