// A 1 GB download over loopback HTTPS, beside `curl | tee | sha256sum`, and the relay's peak memory.
// The relay's time is the whole call's: it includes opening the post in Chrome and syncing the file.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { createReadStream, mkdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { cpus, loadavg } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { promisify } from "node:util";
import { makeTrack, proxyTo } from "../e2e/media/cdn.js";
import { HOSTS, bilibiliVideo, douyinPost } from "../e2e/media/posts.js";
import { Rig, connected } from "../e2e/support/rig.js";

const BYTES = 1e9;
const ROUNDS = 5;

const rig = await new Rig({ hosts: HOSTS, env: { BROWSER_MCP_SITE_PACE: "0.1" } }).start();
const output_dir = join(rig.dir, "out");

function host(origin, bytes, open) {
  return rig.web.serve(
    (_, __, response) => void open().pipe(response.writeHead(200, { "content-length": bytes })),
    origin,
  );
}

async function timed(work) {
  mkdirSync(output_dir);
  const start = performance.now();
  const value = await work();
  const seconds = (performance.now() - start) / 1000;
  rmSync(output_dir, { recursive: true });
  return { value, seconds };
}

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const peakMb = ({ process }) =>
  (readFileSync(`/proc/${process.pid}/status`, "utf8").match(/VmHWM:\s*(\d+)/)[1] * 1024) / 1e6;
const summary = (times) =>
  `${median(times).toFixed(2)} s (${Math.min(...times).toFixed(2)} to ${Math.max(...times).toFixed(2)})`;

async function plainFile(relay, env) {
  const block = Buffer.concat([Buffer.from("\0\0\0\x18ftypisom"), randomBytes(1e6 - 12)]);
  const source = host("https://v3-web.douyinvod.com", BYTES, () => Readable.from(Array(BYTES / 1e6).fill(block)));
  const { url } = douyinPost(rig.web, { post: () => ({ video: { play_addr: { url_list: [source] } } }) });
  const pipeline = `curl -sS --proxy "$HTTPS_PROXY" --noproxy '' --cacert "$SSL_CERT_FILE" "$0" | tee "$1" | sha256sum`;
  const curl = () =>
    promisify(execFile)("sh", ["-c", pipeline, source, join(output_dir, "file")], { env: { ...rig.env, ...env } });
  const [ours, theirs] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    const peer = await timed(curl);
    const own = await timed(() => relay.ok("douyin_download", { url, output_dir }));
    assert.equal(own.value.items[0].sha256, peer.value.stdout.slice(0, 64));
    theirs.push(peer.seconds);
    ours.push(own.seconds);
  }
  console.log(`curl | tee | sha256sum  ${summary(theirs)}`);
  console.log(`douyin_download         ${summary(ours)}, peak ${peakMb(relay).toFixed(1)} MB`);
  console.log(`speed against curl      ${(median(theirs) / median(ours)).toFixed(2)}`);
}

/** An hour of picture and sound, looped from a few seconds, at about 2 Mbit/s. */
async function tracks(relay) {
  const track = (name, source) => {
    const clip = makeTrack(join(rig.dir, `${name}-clip`), source);
    const path = makeTrack(join(rig.dir, name), `-stream_loop 899 -i ${clip} -c copy`);
    return {
      baseUrl: host("https://upos.bilivideo.com", statSync(path).size, () =>
        createReadStream(path, { highWaterMark: 1e6 }),
      ),
    };
  };
  const noise = "-f lavfi -i testsrc=d=4:s=640x360:r=30,noise=alls=60:allf=t";
  const dash = {
    video: [
      track(
        "picture",
        `${noise} -c:v libx264 -pix_fmt yuv420p -preset veryfast -b:v 2200k -minrate 2200k -maxrate 2200k -bufsize 400k`,
      ),
    ],
    audio: [track("sound", "-f lavfi -i anoisesrc=d=4 -c:a aac -b:a 128k")],
  };
  const { url } = bilibiliVideo(rig.web, { streams: () => ({ dash }) });
  const { value, seconds } = await timed(() => relay.ok("bilibili_download_video", { url, output_dir }));
  assert.ok(value.muxed);
  const size = (value.total_bytes / 1e9).toFixed(2);
  console.log(
    `bilibili_download_video ${seconds.toFixed(2)} s for ${size} GB with muxing, peak ${peakMb(relay).toFixed(1)} MB`,
  );
}

try {
  console.log(
    `${cpus().length} × ${cpus()[0].model}, load ${loadavg()[0].toFixed(1)} at the start, median of ${ROUNDS}`,
  );
  const env = await proxyTo(rig.web);
  for (const measure of [plainFile, tracks]) {
    const relay = await rig.relay({ env });
    await connected(relay);
    await measure(relay, env);
  }
} finally {
  await rig.close();
}
