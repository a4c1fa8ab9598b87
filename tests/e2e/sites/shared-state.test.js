// What spans relays and sites: pacing, the pause, and `check-sites`.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import { BINARY, connected, sharedRig } from "../support/rig.js";
import { gate } from "../support/wait.js";
import { capture, page, skip } from "./mock.js";
import { RIG_OPTIONS, mocks, serveMocks } from "./rig.js";

const rig = sharedRig(RIG_OPTIONS);
const search = { keyword: "tea", limit: 1 };

function checkSites(...args) {
  return new Promise((resolve) =>
    execFile(BINARY, ["check-sites", ...args], { env: rig.env }, (error, stdout) =>
      resolve({ code: error?.code ?? 0, stdout }),
    ),
  );
}

describe("all sites", { skip }, () => {
  before(() => serveMocks(rig.web));

  test("check-sites prints a line for each site, and being logged out is no failure", async () => {
    mocks.x.mode = "out";
    const { code, stdout } = await checkSites();
    const verdicts = stdout
      .trim()
      .split("\n")
      .map((line) => line.split(/ +/, 2));
    assert.deepEqual(
      verdicts,
      Object.keys(mocks).map((id) => [id, id === "x" ? "login_required" : "ok"]),
      stdout,
    );
    assert.equal(code, 0);
  });

  test("check-sites saves a page that has changed, without what it says", async () => {
    const changed = capture("google", "results-2026-02.html").replace('id="rso"', 'id="renamed"');
    rig.web.route("https://www.google.com/search", page(changed));
    const { code, stdout } = await checkSites("Google", "--save", join(rig.dir, "reports"));
    assert.match(stdout, /^google +site_changed .* saved as /);
    const saved = readFileSync(join(rig.dir, "reports/google.html"), "utf8");
    assert.deepEqual([code, saved.includes('id="renamed"'), /banana/i.test(saved)], [1, true, false]);
  });

  test("a site that is slow holds up no other", async () => {
    const other = gate();
    rig.web.route("https://www.google.com/search", () => other.then(() => page(capture("google", "no-results.html"))));
    const slow = rig.client.ok("google_search", search);
    await rig.client.ok("sogou_search", search);
    other.open();
    assert.deepEqual((await slow).items, []);
  });

  test("relays take turns, and share a pause that outlives the worker", async () => {
    const atFullPace = () => rig.relay({ env: { BROWSER_MCP_SITE_PACE: "" } });
    const relays = [await atFullPace(), await atFullPace()];
    await Promise.all(relays.map(connected));
    const started = Date.now();
    await Promise.all(relays.map((relay) => relay.ok("bing_search", search)));
    assert.ok(Date.now() - started >= 2000, "the second call waited for its turn");

    mocks.sogou.mode = "challenged";
    assert.equal((await relays[0].fails("sogou_search", search)).kind, "challenge");
    await rig.chrome.stopWorker();
    await connected(relays[1]);
    assert.match((await relays[1].fails("sogou_search", search)).message, /paused/);
  });
});
