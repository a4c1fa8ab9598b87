// The whole product as a user has it: relays, a Chromium with the extension loaded, and a web.

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, before } from "node:test";
import { Chrome } from "./chrome.js";
import { Client } from "./client.js";
import { until } from "./wait.js";
import { Web } from "./web.js";

export const ROOT = resolve(import.meta.dirname, "../../..");
export const SHARED = resolve(ROOT, "../shared");
export const BINARY =
  process.env.BROWSER_MCP_BINARY ?? resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target", "debug/browser-mcp");

export class Rig {
  #closers = [];
  #profiles = 0;

  /** `hosts` join `*.test` in BROWSER_MCP_ALLOW_HOSTS and in the certificate; `env` goes to every relay. */
  constructor({ hosts = [], env = {} } = {}) {
    this.dir = mkdtempSync(join(tmpdir(), "browser-mcp-"));
    this.hosts = hosts;
    this.extensionDir = join(this.dir, "extension");
    this.env = {
      PATH: process.env.PATH,
      HOME: this.dir,
      BROWSER_MCP_EXTENSION_DIR: this.extensionDir,
      BROWSER_MCP_ALLOW_HOSTS: ["*.test", ...hosts].join(","),
      ...env,
    };
  }

  /** Starts the web, one relay as `client`, and `chrome`, and waits until they are connected. */
  async start(chromeOptions) {
    if (!this.web) await this.startWeb();
    this.client = await this.relay();
    this.chrome = this.openChrome(chromeOptions);
    await connected(this.client);
    return this;
  }

  async startWeb() {
    this.web = await Web.start(this.dir, ["site.test", ...this.hosts]);
    this.onClose(() => this.web.close());
  }

  /** Starts a relay without greeting it. */
  spawn({ env, args = [], command = BINARY, cwd } = {}) {
    const client = new Client(command, args, { env: { ...this.env, ...env }, cwd });
    this.onClose(() => client.close());
    return client;
  }

  async relay(options = {}) {
    const client = this.spawn(options);
    await client.initialize(options.name);
    return client;
  }

  openChrome({ profile = `profile-${this.#profiles++}`, extensions = [this.extensionDir], flags = [], env } = {}) {
    const chrome = new Chrome({
      profile: join(this.dir, profile),
      extensions,
      flags: [...this.web.chromeFlags, ...flags],
      env,
    });
    this.onClose(() => chrome.close());
    return chrome;
  }

  onClose(closer) {
    this.#closers.unshift(closer);
  }

  async close() {
    for (const closer of this.#closers.splice(0)) await closer();
    rmSync(this.dir, { recursive: true, force: true, maxRetries: 20 });
  }
}

/** Resolves with the status once a round trip to the extension works. */
export function connected(client) {
  return until(
    async () => {
      const status = await client.ok("browser_status");
      return status.connected && status;
    },
    "the extension to connect",
    60_000,
  );
}

/** One started rig for all tests of a file. */
export function sharedRig(options, chromeOptions) {
  const rig = new Rig(options);
  before(() => rig.start(chromeOptions));
  after(() => rig.close());
  return rig;
}

/** A rig for one test, with its web started and nothing else. */
export async function bareRig(t, options) {
  const rig = new Rig(options);
  t.after(() => rig.close());
  await rig.startWeb();
  return rig;
}
