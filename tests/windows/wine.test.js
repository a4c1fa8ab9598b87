// The Windows binary under Wine, with the extension in this machine's Chromium.
// `scripts/test windows` builds it.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { Rig, connected } from "../e2e/support/rig.js";
import { shell } from "../e2e/support/shell.js";

const PROGRAM = process.env.BROWSER_MCP_WINDOWS_BINARY;

describe("under Wine", { timeout: 90_000 }, () => {
  const rig = new Rig({ env: { BROWSER_MCP_EXTENSION_DIR: "", WINEDEBUG: "-all", USER: "ada", LANG: "C.UTF-8" } });
  const HOME = "C:\\users\\ada";
  const local = (path) => join(rig.dir, ".wine/drive_c", path.slice(2).replaceAll("\\", "/"));
  // Wine itself hands stderr to every process that it starts, whatever the program asks for.
  const run = (...args) =>
    shell(rig, ["-c", 'exec wine "$@" 2>/dev/null', "sh", PROGRAM, ...args], { command: "sh", cwd: local(HOME) });
  const wine = (program, ...args) => spawnSync(program, args, { env: rig.env, stdio: "ignore" });

  before(async () => {
    // Wine's own services would hold the pipes of the first command that starts them.
    mkdirSync(join(rig.dir, ".wine"));
    wine("wineserver", "--persistent");
    rig.onClose(() => wine("wineserver", "--kill"));
    wine("wineboot", "--init");
    await rig.startWeb();
  });
  after(() => rig.close());

  test("init writes a client's file and the extension, and doctor finds both and Chrome", async () => {
    const { stdout } = await run("init", "--client", "vscode", "--user");
    assert.ok(stdout.endsWith(`${HOME}\\.browser-mcp\\extension\n`), stdout);
    const { servers } = JSON.parse(readFileSync(local(`${HOME}\\AppData\\Roaming\\Code\\User\\mcp.json`)));
    assert.match(servers["browser-mcp"].command, /^Z:\\.*\\browser-mcp\.exe$/);

    rig.openChrome({ extensions: [local(`${HOME}\\.browser-mcp\\extension`)] });
    rig.client = await rig.relay({ command: "wine", args: [PROGRAM] });
    await connected(rig.client);
    const doctor = await run("doctor");
    assert.equal(doctor.code, 0, doctor.stdout);
    assert.match(doctor.stdout, /^ok +VS Code: [^]*^ok +connection: /m);
  });

  test("a page is read over stdio and saved, under a name that Windows allows", async () => {
    const url = rig.web.page("<p>The tide turns.", { title: "NUL" });
    assert.match((await rig.client.ok("browser_read", { url })).content, /The tide turns/);
    const save = (more) => rig.client.ok("browser_save", { url, output_dir: `${HOME}\\Documents\\茶`, ...more });
    const saved = await save();
    assert.match(saved.path, /^C:\\users\\ada\\Documents\\茶\\(?!NUL\.)[^\\]+\.md$/);
    assert.equal(
      saved.sha256,
      createHash("sha256")
        .update(readFileSync(local(saved.path)))
        .digest("hex"),
    );
    assert.notEqual((await save()).path, saved.path);
    assert.equal((await save({ overwrite: true })).path, saved.path);
    assert.equal(readdirSync(local(`${HOME}\\Documents\\茶`)).length, 2);
  });

  test("nothing is written where programs keep their settings", async () => {
    const url = rig.web.page("<p>Text");
    for (const output_dir of [`${HOME}\\AppData\\Roaming`, "c:/USERS/ada/appdata/Local", "~\\.ssh"])
      assert.equal((await rig.client.fails("browser_save", { url, output_dir })).kind, "file_refused", output_dir);
  });

  test("a shell session keeps its tab, and does not hold up the command that started it", async () => {
    const call = (...args) => run("call", "--session", "work", ...args);
    const url = rig.web.page("<button>Go</button>");
    assert.match((await call("browser_snapshot", JSON.stringify({ url }))).stdout, /button "Go"/);
    assert.match((await call("browser_click", `{"name": "Go"}`)).stdout, /^Clicked/m);
    assert.equal((await run("session", "end", "work")).code, 0);
  });
});
