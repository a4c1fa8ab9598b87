// The servers that benchmarks compare, installed on first use. Each offers the same verbs, done in
// the calls that its own documentation gives. A verb resolves with the text that a model would get.

import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { launchEnv } from "../../e2e/support/launch.js";
import { BINARY, connected } from "../../e2e/support/rig.js";

const DIR = process.env.PEERS_DIR ?? join(homedir(), ".cache/browser-mcp/peers");
const PACKAGES = ["@playwright/mcp@0.0.83", "chrome-devtools-mcp@1.11.0", "agent-browser@0.41.2"];
/** The Python tool refuses loopback, so its check is replaced in memory. */
const PYTHON_MAIN = join(import.meta.dirname, "python_peer.py");

function install(path, ...commands) {
  if (!existsSync(join(DIR, path))) {
    mkdirSync(DIR, { recursive: true });
    for (const [program, ...args] of commands) {
      console.error(`browser-mcp: installing a peer into ${DIR}: ${program} ${args.join(" ")}`);
      execFileSync(program, args, { stdio: "inherit" });
    }
  }
  return join(DIR, path);
}

const fromNpm = (path) => install(`node_modules/${path}`, ["npm", "install", "--silent", "--prefix", DIR, ...PACKAGES]);

function python() {
  const prefix = join(DIR, "python");
  const create = ["micromamba", "create", "-yq", "-p", prefix, "-c", "conda-forge", "python=3.12", "pip"];
  install("python/bin/browser-mcp", create, [join(prefix, "bin/pip"), "-q", "install", "ai-browser-mcp==0.12.0"]);
  return join(prefix, "bin/python");
}

/** The first match of `pattern` on the line that names an element. */
const refOn = (view, name, pattern) =>
  pattern.exec(view.split("\n").find((line) => line.includes(`"${name}"`) && pattern.test(line)))[1];

/** Tools in the shape of the contract, through an extension in a Chromium of its own. */
const throughExtension = (extra, idOf) => ({
  async connect(rig, client) {
    const chrome = rig.openChrome({ extensions: [(await client.ok("browser_status")).extension_dir] });
    await connected(client);
    return chrome;
  },
  read: (call, url) => call("browser_read", { url, ...extra }),
  open: (call, url) => call("browser_snapshot", { url, ...extra }),
  snapshot: (call) => call("browser_snapshot", extra),
  click: (call, view, name) => call("browser_click", { element_id: idOf(view, name), ...extra }),
  type: (call, view, name, text) => call("browser_type", { element_id: idOf(view, name), text, ...extra }),
  /** Whether an action's reply already shows the page. */
  showsResult: true,
});

const ours = (extra) => ({
  start: () => ({ command: BINARY }),
  ...throughExtension(extra, (view, name) => refOn(view, name, /\[(e\d+)\]/)),
});

const pythonTool = (extra, port) => ({
  start: (rig) => ({
    command: python(),
    args: [PYTHON_MAIN],
    env: {
      BROWSER_MCP_BRIDGE_PORT: String(port),
      BROWSER_MCP_DATA_DIR: join(rig.dir, `python-${port}`),
      BROWSER_MCP_EXTENSION_DIR: join(rig.dir, `python-${port}/extension`),
    },
  }),
  ...throughExtension(
    extra,
    (view, name) => JSON.parse(view).elements.find((element) => element.name === name).element_id,
  ),
});

export const PEERS = {
  "browser-mcp": ours({}),
  "browser-mcp, lean": ours({ screenshot: false, changes: true }),
  Python: pythonTool({}, 17900),
  "Python, no wait": pythonTool({ wait_ms: 0 }, 17920),
  Playwright: {
    start: (rig) => ({
      command: process.execPath,
      args: [
        fromNpm("@playwright/mcp/cli.js"),
        "--headless",
        "--isolated",
        "--no-sandbox",
        "--executable-path",
        launchEnv(rig).BROWSER_MCP_CHROME,
      ],
      cwd: rig.dir,
    }),
    read: async (call, url) => (await call("browser_navigate", { url })) + (await call("browser_snapshot")),
    open: async (call, url) => (await call("browser_navigate", { url })) + (await call("browser_snapshot")),
    snapshot: (call) => call("browser_snapshot"),
    picture: (call) => call("browser_take_screenshot", { type: "jpeg" }),
    click: (call, view, name) => call("browser_click", { target: refOn(view, name, /ref=(\w+)/) }),
    type: (call, view, name, text) => call("browser_type", { target: refOn(view, name, /ref=(\w+)/), text }),
  },
  DevTools: {
    start: (rig) => ({
      command: process.execPath,
      args: [
        fromNpm("chrome-devtools-mcp/build/src/bin/chrome-devtools-mcp.js"),
        "--headless",
        "--isolated",
        "--viewport=1280x720",
        "--no-usage-statistics",
        "--no-performance-crux",
        "--executablePath",
        launchEnv(rig).BROWSER_MCP_CHROME,
      ],
      env: { CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: "1" },
    }),
    read: async (call, url) =>
      (await call("navigate_page", { pageId: 1, url })) + (await call("take_snapshot", { pageId: 1 })),
    open: async (call, url) =>
      (await call("navigate_page", { pageId: 1, url })) + (await call("take_snapshot", { pageId: 1 })),
    snapshot: (call) => call("take_snapshot", { pageId: 1 }),
    picture: (call) => call("take_screenshot", { pageId: 1, format: "jpeg" }),
    click: (call, view, name) => call("click", { pageId: 1, uid: refOn(view, name, /uid=(\S+) (?!StaticText)/) }),
    type: (call, view, name, value) =>
      call("fill", { pageId: 1, uid: refOn(view, name, /uid=(\S+) (?!StaticText)/), value }),
  },
  "agent-browser": {
    start: (rig) => ({
      command: fromNpm(`agent-browser/bin/agent-browser-${process.platform}-${process.arch}`),
      args: ["mcp"],
      env: { AGENT_BROWSER_EXECUTABLE_PATH: launchEnv(rig).BROWSER_MCP_CHROME },
    }),
    // Its daemon outlives the server.
    connect: (rig, client) => rig.onClose(() => client.call("agent_browser_close", { all: true })),
    read: async (call, url) => (await call("agent_browser_open", { url })) + (await call("agent_browser_read")),
    open: async (call, url) => (await call("agent_browser_open", { url })) + (await call("agent_browser_snapshot")),
    snapshot: (call) => call("agent_browser_snapshot"),
    picture: (call) => call("agent_browser_screenshot", { format: "jpeg" }),
    click: (call, view, name) => call("agent_browser_click", { selector: `@${refOn(view, name, /ref=(\w+)/)}` }),
    type: (call, view, name, text) =>
      call("agent_browser_fill", { selector: `@${refOn(view, name, /ref=(\w+)/)}`, text }),
  },
};

/** The peers named on the command line, or all. */
export function chosenPeers() {
  const names = process.argv.slice(2);
  return Object.entries(PEERS).filter(([name]) => !names.length || names.includes(name));
}
