import assert from "node:assert/strict";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { BINARY, Rig } from "./support/rig.js";
import { shell } from "./support/shell.js";

const PROGRAM = fs.realpathSync(BINARY);
const ENTRY = { command: PROGRAM, args: [] };

/** A home folder with a project in it, and no setting of ours. */
function newUser(t) {
  const rig = new Rig({ env: { BROWSER_MCP_EXTENSION_DIR: "" } });
  t.after(() => rig.close());
  const path = (name) => join(rig.dir, name);
  fs.mkdirSync(path("project"));
  return {
    rig,
    path,
    run: (line, env) => shell(rig, line.split(" "), { cwd: path("project"), env }),
    read: (name) => fs.readFileSync(path(name), "utf8"),
    write(name, content) {
      fs.mkdirSync(dirname(path(name)), { recursive: true });
      fs.writeFileSync(path(name), content);
    },
  };
}

test("writes the file that each client reads, and ends with the Load unpacked step", async (t) => {
  const user = newUser(t);
  const usual = { mcpServers: { "browser-mcp": ENTRY } };
  const short = { mcpServers: { "browser-mcp": { ...ENTRY, args: ["--tools", "core"] } } };
  const typed = { servers: { "browser-mcp": { type: "stdio", ...ENTRY } } };
  const toml = `[mcp_servers.browser-mcp]\ncommand = "${PROGRAM}"\nargs = []\n`;
  for (const [client, file, expected] of [
    ["claude-code", "project/.mcp.json", usual],
    ["Claude-Code --user", ".claude.json", usual],
    ["claude-desktop", ".config/Claude/claude_desktop_config.json", usual],
    ["codex", "project/.codex/config.toml", toml],
    ["codex --user", ".codex/config.toml", toml],
    ["cursor", "project/.cursor/mcp.json", short],
    ["cursor --user", ".cursor/mcp.json", short],
    ["vscode", "project/.vscode/mcp.json", typed],
    ["vscode --user", ".config/Code/User/mcp.json", typed],
    ["gemini", "project/.gemini/settings.json", usual],
    ["gemini --user", ".gemini/settings.json", usual],
    ["windsurf", ".codeium/windsurf/mcp_config.json", usual],
  ]) {
    const parse = expected === toml ? String : JSON.parse;
    assert.deepEqual(parse((await user.run(`init --client ${client} --print`)).stdout), expected);
    assert.ok(!fs.existsSync(user.path(file)));

    const { stdout } = await user.run(`init --client ${client}`);
    assert.deepEqual(parse(user.read(file)), expected);
    assert.ok(stdout.endsWith(`Load unpacked and pick\n  ${user.path(".browser-mcp/extension")}\n`), stdout);
    assert.match((await user.run(`init --client ${client}`)).stdout, /already starts/);

    await user.run(`uninstall --client ${client}`);
    assert.doesNotMatch(user.read(file), /browser-mcp/);
  }
  assert.ok(fs.existsSync(user.path(".browser-mcp/extension/manifest.json")));
});

test("keeps a file as people save it, and uninstall restores it byte for byte", async (t) => {
  const user = newUser(t);
  const json = `// Mine\n{\n\t"z": 1.50, /* 主题 */\n\t"mcpServers": {\n\t\t"other": { "command": "x" }, // keep\n\t},\n\t"a": [1,],\n}\n`;
  const toml = `# Mine\nmodel = 'x' # 主题\n\n[mcp_servers.other]\nargs = [\n  "a", # keep\n]\n\n[profiles.b]\nn = 1_000\n`;
  for (const [client, file, clean] of [
    ["gemini", ".gemini/settings.json", json],
    ["codex", ".codex/config.toml", toml],
  ]) {
    for (const saved of [clean, `\ufeff${clean}`, clean.replaceAll("\n", "\r\n")]) {
      user.write(file, saved);
      assert.equal((await user.run(`init --client ${client} --user`)).code, 0);
      const lines = user.read(file).split("\n");
      assert.deepEqual(
        lines.filter((line) => saved.split("\n").includes(line) && line.trim()),
        saved.split("\n").filter((line) => line.trim()),
      );
      assert.ok(lines.some((line) => line.includes(PROGRAM)));
      assert.ok(lines.slice(0, -1).every((line) => line.endsWith("\r") === saved.includes("\r")));
      await user.run(`uninstall --client ${client} --user`);
      assert.equal(user.read(file), saved);
    }
    for (const blank of ["", " \n", "\ufeff"]) {
      user.write(file, blank);
      await user.run(`init --client ${client} --user`);
      assert.ok(user.read(file).includes(PROGRAM));
    }
  }
  user.write(".codex/config.toml", `mcp_servers = { other = { command = "x" } }\n`);
  await user.run("init --client codex --user");
  assert.match(user.read(".codex/config.toml"), /^mcp_servers = \{ other = .*, browser-mcp = \{ command = .*\}\n$/);
});

test("takes over an earlier entry through a link, and keeps its variables and the file's mode", async (t) => {
  const user = newUser(t);
  const old = { command: "uvx", args: ["ai-browser-mcp"], env: { A: "1" } };
  user.write("dotfiles/mcp.json", JSON.stringify({ mcpServers: { "browser-mcp": old } }));
  fs.chmodSync(user.path("dotfiles/mcp.json"), 0o640);
  fs.symlinkSync("../dotfiles/mcp.json", user.path("project/.mcp.json"));
  const env = { BROWSER_MCP_DATA_DIR: user.path("data") };
  await user.run("init --client claude-code --tools reader --read-only", env);

  const entry = JSON.parse(user.read("dotfiles/mcp.json")).mcpServers["browser-mcp"];
  assert.deepEqual(entry, { command: PROGRAM, args: ["--tools", "reader", "--read-only"], env: { A: "1", ...env } });
  assert.equal(fs.statSync(user.path("dotfiles/mcp.json")).mode & 0o777, 0o640);
  // A client starts it from anywhere, with hardly any variables.
  const client = await user.rig.relay({ ...entry, cwd: "/" });
  assert.equal((await client.ok("browser_status")).extension_dir, user.path("data/extension"));
});

test("leaves a file that it cannot read alone, and says why", async (t) => {
  const user = newUser(t);
  const json = ["claude-code", "project/.mcp.json"];
  const toml = ["codex", "project/.codex/config.toml"];
  for (const [[client, file], saved, cause] of [
    [json, `{\n"a": 1\n"b": 2}`, /not valid JSON.* line 2/],
    [json, "[]", /does not hold a JSON object/],
    [json, `{"mcpServers": []}`, /"mcpServers" is not an object/],
    [json, `{"mcpServers": {}, "mcpServers": {}}`, /"mcpServers" twice/],
    [json, Buffer.from("\ufeff{}", "utf16le"), /UTF-8/],
    [toml, `a = 1\nkey = "s3cret`, /not valid TOML.* line 2/],
    [toml, "mcp_servers = 1", /mcp_servers is not a table/],
  ]) {
    user.write(file, saved);
    const { code, stderr } = await user.run(`init --client ${client}`);
    assert.equal(code, 1);
    assert.match(stderr, cause);
    assert.ok(stderr.includes(`${user.path(file)} was left alone`) && !stderr.includes("s3cret"));
    assert.deepEqual(fs.readFileSync(user.path(file)), Buffer.from(saved));
  }
});

test("points a sandboxed Chrome at a folder that it can read", async (t) => {
  const user = newUser(t);
  fs.mkdirSync(user.path("snap/chromium/common"), { recursive: true });
  const { stdout } = await user.run("init --client codex");
  assert.ok(stdout.endsWith(`${user.path("snap/chromium/common/browser-mcp-extension")}\n`));
  assert.ok(fs.existsSync(user.path("snap/chromium/common/browser-mcp-extension/manifest.json")));
});

test("follows Gemini CLI's home, and Windsurf to its current folder", async (t) => {
  const user = newUser(t);
  await user.run("init --client gemini --user", { GEMINI_CLI_HOME: user.path("elsewhere") });
  assert.ok(user.read("elsewhere/.gemini/settings.json").includes(PROGRAM));

  const files = [".codeium/windsurf/mcp_config.json", ".config/devin/mcp_config.json"];
  await user.run("init --client windsurf");
  fs.mkdirSync(user.path(".config/devin"), { recursive: true });
  await user.run("init --client windsurf");
  for (const file of files) assert.ok(user.read(file).includes(PROGRAM), file);
  await user.run("uninstall --client windsurf");
  for (const file of files) assert.doesNotMatch(user.read(file), /browser-mcp/);
});

test("installs the skill where clients load it, and leaves one that the user wrote", async (t) => {
  const user = newUser(t);
  const [claude, shared] = [".claude", ".agents"].map((folder) => `project/${folder}/skills/browser-mcp/SKILL.md`);
  assert.equal((await user.run("init --skill")).code, 0);
  for (const file of [claude, shared]) assert.match(user.read(file), /^---\nname: browser-mcp\ndescription: .+\n---\n/);
  // The program is not on this user's PATH.
  assert.ok(user.read(claude).includes(`\n${PROGRAM} call --session `));
  assert.ok(!fs.existsSync(user.path("project/.mcp.json")));
  await user.run("init --skill --client claude-code --user");
  assert.equal(user.read(".claude/skills/browser-mcp/SKILL.md"), user.read(claude));

  user.write(claude, "My own");
  assert.match((await user.run("init --skill")).stderr, /was left alone/);
  await user.run("uninstall --skill");
  assert.deepEqual([user.read(claude), fs.existsSync(user.path(shared))], ["My own", false]);
});
