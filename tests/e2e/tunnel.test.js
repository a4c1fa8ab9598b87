import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import net from "node:net";
import { userInfo } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { BINARY, bareRig } from "./support/rig.js";
import { overHttp, shell } from "./support/shell.js";
import { until } from "./support/wait.js";
import { html } from "./support/web.js";

async function freePort() {
  const server = net.createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return String(port);
}

/** Starts an sshd whose sessions have `home` as their home, and returns a client configuration for it. */
async function startHost(rig, home) {
  const [key, port] = [join(rig.dir, "key"), await freePort()];
  execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", key]);
  mkdirSync(home);
  if (process.getuid() === 0) mkdirSync("/run/sshd", { recursive: true });
  const options = [
    `ListenAddress=127.0.0.1:${port}`,
    `AuthorizedKeysFile=${key}.pub`,
    `SetEnv=HOME=${home} BROWSER_MCP_ALLOW_HOSTS=127.0.0.1`,
    "StrictModes=no",
    "PidFile=none",
    "UsePAM=yes",
    "PasswordAuthentication=no",
    "KbdInteractiveAuthentication=no",
  ];
  const sshd = spawn("/usr/sbin/sshd", ["-De", "-f", "/dev/null", "-h", key, ...options.map((line) => `-o${line}`)]);
  rig.onClose(() => sshd.kill());
  assert.match(String(await once(sshd.stderr, "data")), /Server listening/);
  const config = join(rig.dir, "ssh_config");
  writeFileSync(
    config,
    `Port ${port}\nIdentityFile ${key}\nUserKnownHostsFile ${key}.known\nStrictHostKeyChecking accept-new\nBatchMode yes\n`,
  );
  return config;
}

test("reaches a headful Chrome under Xvfb through a real sshd", async (t) => {
  const rig = await bareRig(t);
  const home = join(rig.dir, "host");
  const config = await startHost(rig, home);
  const [port, remotePort] = [await freePort(), await freePort()];
  const route = ["--ssh", `${userInfo().username}@127.0.0.1`, "--ssh-config", config, "--port", port];
  const tunnel = (action, program = BINARY) =>
    shell(rig, ["tunnel", action, ...route, "--remote-port", remotePort, "--remote-program", program, "--read-only"]);
  rig.onClose(async () => {
    await tunnel("stop");
    await shell(rig, [join(home, ".browser-mcp/chrome/keeper.lock"), "true"], { command: "flock" });
  });

  assert.match((await tunnel("check")).stderr, /no tunnel[^]*tunnel ensure/);
  assert.match((await tunnel("start", "it's $(missing)")).stderr, /the host has no it's \$\(missing\): install/);
  const started = await tunnel("start");
  assert.equal(started.code, 0, started.stderr);
  const [, url, tokenFile] = /at (\S+)\n.* in (.+)\n/.exec(started.stdout);
  const client = await overHttp(rig, { url, token: readFileSync(tokenFile, "utf8") });
  assert.ok(client.names.includes("browser_read") && !client.names.includes("browser_click"));
  const page = rig.web.serve(
    (_, request) => html(request.headers["user-agent"]),
    `http://127.0.0.1:${rig.web.httpPort}`,
  );
  const { content, snapshot_id } = await client.ok("browser_read", { url: page });
  assert.match(content, / Chrome\/\d/, "a headless one would say HeadlessChrome");

  const [, vncPort] = /vnc:\/\/127.0.0.1:(\d+) with the password \S{8}\n/.exec((await tunnel("vnc")).stdout);
  const viewer = net.connect(Number(vncPort), "127.0.0.1");
  assert.match(String(await once(viewer, "data")), /^RFB /);
  viewer.destroy();

  // The connection drops. The host's server and its sessions live on.
  await shell(rig, ["-F", config, "-S", tokenFile.replace(/token$/, "ssh"), "-O", "exit", "host"], { command: "ssh" });
  await until(async () => (await tunnel("check")).code === 1);
  assert.deepEqual([(await tunnel("ensure")).code, (await tunnel("check")).code], [0, 0]);
  assert.equal((await client.ok("browser_read_page", { snapshot_id })).content, content);

  assert.equal((await tunnel("stop")).stdout, "The tunnel is closed.\n");
  assert.equal((await tunnel("check")).code, 1);
  await until(() => !existsSync(join(home, `.browser-mcp/xvfb-${remotePort}`)), "the host's server to end");
});
