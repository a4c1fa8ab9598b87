// Mixed calls from four relays at once, while faults strike at random. Every reply is checked.

import assert from "node:assert/strict";
import { createHash, randomBytes } from "node:crypto";
import { existsSync, readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { mediaReply, proxyTo } from "../media/cdn.js";
import { HOSTS, douyinPost } from "../media/posts.js";
import { parseError } from "./client.js";
import { idOf } from "./pages.js";
import { Rig, connected } from "./rig.js";
import { until } from "./wait.js";

const RELAYS = 4;
/** A call that takes longer has hung: the longest wait of any tool is shorter. */
const HANG_MS = 75_000;
/** What a fault may cause. Any other error is a bug. */
const FAULT_KINDS = /^(disconnected|not_connected|tab_closed|no_page|stale_element|debugger_detached|browser|network)$/;

/** A seeded generator of whole numbers below a limit. */
function generator(seed) {
  let draws = 0;
  return (limit) => createHash("sha256").update(`${seed} ${draws++}`).digest().readUInt32BE() % limit;
}

class Interrupted extends Error {}

export class Soak {
  rig = new Rig({ hosts: HOSTS, env: { BROWSER_MCP_SITE_PACE: "0.1" } });
  clients = [];
  /** How often each outcome and each fault came up. */
  tally = {};
  calls = 0;
  #tasks = 0;
  #video = Buffer.concat([Buffer.from("\0\0\0\x18ftypisom", "latin1"), randomBytes(500_000)]);
  #folder = join(this.rig.dir, "videos");

  constructor(seed) {
    this.seed = seed;
  }

  async start() {
    await this.rig.startWeb();
    this.env = await proxyTo(this.rig.web);
    for (let at = 0; at < RELAYS; at++) this.clients.push(await this.rig.relay({ env: this.env }));
    this.chrome = this.rig.openChrome({ profile: "user" });
    await this.recover();
    return this;
  }

  /** Makes `count` more calls, with one fault in every `faultEvery` if that is given. */
  async run(count, faultEvery) {
    const end = this.calls + count;
    const work = async (_, at) => {
      const draw = generator(`${this.seed} ${at} ${end}`);
      while (this.calls < end) {
        const task = [this.#read, this.#read, this.#operate, this.#operate, this.#download][draw(5)];
        await task.call(this, this.clients[at], `mark-${++this.#tasks}-`).catch(async (error) => {
          if (!(error instanceof Interrupted) || !faultEvery) throw error;
          await until(() => this.clients[at].process.signalCode === null, "a new relay");
        });
      }
    };
    await Promise.all([...this.clients.map(work), faultEvery && this.#strike(end, faultEvery)]);
  }

  /** Waits out the last fault. */
  async recover() {
    await Promise.all(this.clients.map(connected));
  }

  /** Ends the relays, and checks that they leave nothing behind but whole files. */
  async finish() {
    await Promise.all(this.clients.map((client) => client.close()));
    const leftovers = async () => ({
      tabs: (await chrome.tabs.query({})).map((tab) => tab.url).slice(1),
      debuggers: (await chrome.debugger.getTargets()).filter((target) => target.tabId && target.attached).length,
      rules: (await chrome.declarativeNetRequest.getSessionRules()).length,
      state: Object.keys(await chrome.storage.session.get()).filter((key) => /^(desk:|ids:|client\/)/.test(key)),
    });
    const nothing = { tabs: [], debuggers: 0, rules: 0, state: [] };
    const isClean = async () => JSON.stringify(await this.chrome.inWorker(leftovers)) === JSON.stringify(nothing);
    await until(isClean).catch(async () => assert.deepEqual(await this.chrome.inWorker(leftovers), nothing));
    const names = existsSync(this.#folder) ? readdirSync(this.#folder).filter((name) => !name.startsWith(".")) : [];
    for (const name of names) assert.ok(readFileSync(join(this.#folder, name)).equals(this.#video), name);
  }

  #count(what) {
    this.tally[what] = (this.tally[what] ?? 0) + 1;
  }

  /** The result of a call whose reply may hold no mark but its own. */
  async #call(client, mark, tool, args) {
    this.calls++;
    const hung = pause(HANG_MS, undefined, { ref: false }).then(() => assert.fail(`${tool} hung`));
    const killed = client.exited.then(() => Promise.reject(new Interrupted()));
    const result = await Promise.race([killed, client.call(tool, args), hung]).catch((error) => {
      if (!client.process.killed) throw error;
      this.#count("call of a killed relay");
      throw new Interrupted();
    });
    if (result.isError) {
      const { kind } = parseError(result.text);
      assert.match(kind, FAULT_KINDS, result.text);
      this.#count(`error ${kind}`);
      throw new Interrupted(result.text);
    }
    for (const [found] of result.text.matchAll(/mark-\d+-/g)) assert.equal(found, mark, tool);
    this.#count("success");
    return result;
  }

  async #read(client, mark) {
    const url = this.rig.web.page(`<p>${`${mark} and some words. `.repeat(900)}The end.</p>`);
    const first = (await this.#call(client, mark, "browser_read", { url })).structuredContent;
    const more = { snapshot_id: first.snapshot_id, offset: first.next_offset, max_chars: 100_000 };
    const rest = (await this.#call(client, mark, "browser_read_page", more)).structuredContent;
    assert.equal((first.content + rest.content).split(mark).length, 901);
  }

  async #operate(client, mark) {
    const url = this.rig.web.page(`<input aria-label="Word" id="word"><button id="go">Copy</button><p id="out"></p>
      <script>go.onclick = () => out.append("Copied " + word.value)</script>`);
    const { text: view } = await this.#call(client, mark, "browser_snapshot", { url });
    await this.#call(client, mark, "browser_type", { element_id: idOf(view, "Word"), text: mark });
    const { text } = await this.#call(client, mark, "browser_click", { element_id: idOf(view, "Copy") });
    assert.ok(text.includes(`"Copied ${mark}"`), text);
  }

  async #download(client, mark) {
    const reply = (_, request) => mediaReply(this.#video, "https://www.douyin.com/", request);
    const url_list = [this.rig.web.serve(reply, "https://v3-web.douyinvod.com")];
    const { url, id } = douyinPost(this.rig.web, { post: () => ({ video: { play_addr: { url_list } } }) });
    const saved = await this.#call(client, mark, "douyin_download", { url, output_dir: this.#folder });
    const [{ path, sha256 }] = saved.structuredContent.items;
    assert.ok(path.includes(id));
    assert.equal(sha256, createHash("sha256").update(readFileSync(path)).digest("hex"));
  }

  /** Each kind of fault comes once in a round, in a random order. */
  async #strike(end, faultEvery) {
    const draw = generator(`${this.seed} faults ${end}`);
    const someTab = async () => {
      const pages = await until(async () => {
        const open = await this.chrome.pages();
        return (open.length || this.calls >= end) && open;
      });
      return pages[draw(pages.length || 1)];
    };
    const faults = {
      "worker stopped": () => this.chrome.stopWorker(),
      // A tab may close by itself first.
      "tab closed": async () => this.chrome.send("Target.closeTarget", await someTab()).catch(() => {}),
      "tab crashed": async () => {
        const tab = await someTab();
        if (tab) void this.chrome.attached(tab, (send) => send("Page.crash")).catch(() => {});
      },
      "relay killed": async () => {
        const at = draw(RELAYS);
        this.clients[at].process.kill("SIGKILL");
        this.clients[at] = await this.rig.relay({ env: this.env });
      },
      "Chrome restarted": async () => {
        await this.chrome.close();
        this.chrome = this.rig.openChrome({ profile: "user" });
      },
    };
    for (let round = []; ;) {
      const due = this.calls + faultEvery / 2 + draw(faultEvery);
      await until(() => this.calls >= Math.min(due, end), "more calls", HANG_MS * 2);
      if (this.calls >= end) return;
      if (!round.length) round = Object.keys(faults);
      const [name] = round.splice(draw(round.length), 1);
      await faults[name]();
      this.#count(name);
    }
  }
}
