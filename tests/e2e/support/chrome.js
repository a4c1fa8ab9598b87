// A Chromium that stands for the user's. Tests look at it through its debugging pipe.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { until } from "./wait.js";

export const CHROME = process.env.BROWSER_MCP_CHROME ?? "chromium";

export const QUIET_FLAGS = [
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-quic",
  "--disable-gpu",
  "--no-proxy-server",
  "--password-store=basic",
  // Each window would load two pages for its address bar.
  "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup",
  ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
];

export class Chrome {
  #nextId = 1;
  #pending = new Map();

  /** Runs headless unless `env` has a DISPLAY. */
  constructor({ profile, extensions, flags = [], env = {} }) {
    if (!existsSync(profile)) {
      mkdirSync(join(profile, "Default"), { recursive: true });
      const preferences = {
        extensions: { ui: { developer_mode: true } },
        download: { default_directory: join(profile, "Downloads") },
      };
      writeFileSync(join(profile, "Default/Preferences"), JSON.stringify(preferences));
    }
    this.downloads = join(profile, "Downloads");
    const args = [
      ...QUIET_FLAGS,
      `--user-data-dir=${profile}`,
      `--load-extension=${extensions}`,
      "--window-size=1280,860",
    ];
    this.process = spawn(
      CHROME,
      [...args, "--remote-debugging-pipe", ...(env.DISPLAY ? [] : ["--headless"]), ...flags, "about:blank"],
      {
        stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"],
        env: { ...process.env, ...env },
      },
    );
    this.exited = once(this.process, "exit");
    this.exited.then(() => this.#pending.forEach(({ reject }) => reject(new Error("Chrome exited"))));
    this.process.stdio[3].on("error", () => {});
    let unread = "";
    this.process.stdio[4].on("error", () => {});
    this.process.stdio[4].setEncoding("utf8").on("data", (chunk) => {
      const messages = (unread + chunk).split("\0");
      unread = messages.pop();
      for (const { id, result, error } of messages.map((message) => JSON.parse(message))) {
        if (error) this.#pending.get(id)?.reject(new Error(error.message));
        else this.#pending.get(id)?.resolve(result);
        this.#pending.delete(id);
      }
    });
  }

  send(method, params = {}, sessionId = undefined) {
    const id = this.#nextId++;
    this.process.stdio[3].write(JSON.stringify({ id, method, params, sessionId }) + "\0");
    return new Promise((resolve, reject) => this.#pending.set(id, { resolve, reject }));
  }

  async targets(type) {
    return (await this.send("Target.getTargets")).targetInfos.filter((target) => target.type === type);
  }

  /** The tabs that show a web page. */
  async pages() {
    return (await this.targets("page")).filter((page) => page.url.startsWith("http"));
  }

  worker() {
    return until(
      async () => (await this.targets("service_worker")).find((target) => target.url.endsWith("/worker.js")),
      "the worker",
    );
  }

  /** Runs `work(send)` in a debugging session of one target. */
  async attached({ targetId }, work) {
    const { sessionId } = await this.send("Target.attachToTarget", { targetId, flatten: true });
    try {
      return await work((method, params) => this.send(method, params, sessionId));
    } finally {
      await this.send("Target.detachFromTarget", { sessionId }).catch(() => {});
    }
  }

  /** Calls a function, given as source, in a target. */
  evaluate(target, func, ...args) {
    return this.attached(target, async (send) => {
      const expression = `(${func})(...${JSON.stringify(args)})`;
      const { result, exceptionDetails } = await send("Runtime.evaluate", {
        expression,
        awaitPromise: true,
        returnByValue: true,
      });
      if (exceptionDetails) throw new Error(exceptionDetails.exception?.description ?? exceptionDetails.text);
      return result.value;
    });
  }

  /** Calls a function where it can use the `chrome.*` APIs. */
  async inWorker(func, ...args) {
    return this.evaluate(await this.worker(), func, ...args);
  }

  /** Stops the worker, as Chrome does with an idle one. */
  async stopWorker() {
    await this.send("Target.closeTarget", { targetId: (await this.worker()).targetId });
  }

  async close() {
    this.send("Browser.close").catch(() => {});
    const stuck = setTimeout(() => this.process.kill("SIGKILL"), 10_000);
    await this.exited;
    clearTimeout(stuck);
    // A helper process that lingers would hold these open, and with them the test run.
    for (const pipe of this.process.stdio.slice(3)) pipe.destroy();
  }
}
