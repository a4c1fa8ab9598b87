import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { readFileSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { after, before, test } from "node:test";
import { makeTrack, mediaReply, proxyTo } from "./media/cdn.js";
import { HOSTS, bilibiliVideo, douyinPost, xhsNote } from "./media/posts.js";
import { parseError } from "./support/client.js";
import { openPopup } from "./support/popup.js";
import { BINARY, Rig } from "./support/rig.js";
import { until } from "./support/wait.js";

const rig = new Rig({ hosts: HOSTS, env: { BROWSER_MCP_SITE_PACE: "0.1" } });
let client, env;
after(() => rig.close());
before(async () => {
  await rig.start();
  // With no PATH, the relay can find no ffmpeg.
  env = { ...(await proxyTo(rig.web)), PATH: "" };
  client = await rig.relay({ env });
});

const fileOf = (start, bytes) => Buffer.concat([Buffer.from(start, "latin1"), randomBytes(bytes)]);
const mp4 = (bytes) => fileOf("\0\0\0\x18ftypisom", bytes);
const sha256 = (bytes) => createHash("sha256").update(bytes).digest("hex");
let folders = 0;
const newFolder = () => join(rig.dir, `out-${folders++}`);

function host(origin, referer) {
  return (bytes) => rig.web.serve((_, request) => mediaReply(bytes, referer, request), origin);
}
const onXhs = host("https://sns-webpic-qc.xhscdn.com", "https://www.xiaohongshu.com/");
const onDouyin = host("https://v3-web.douyinvod.com", "https://www.douyin.com/");
const onBilibili = host("https://upos-sz-mirrorcos.bilivideo.com", "https://www.bilibili.com/");

const douyinVideo = (...url_list) => douyinPost(rig.web, { post: () => ({ video: { play_addr: { url_list } } }) });

test("saves a note's images and clip in the data folder, without the user's cookies", async () => {
  const files = [fileOf("RIFF\0\0\0\0WEBP", 3000), fileOf("\xff\xd8\xff", 5000), mp4(200_000)];
  const [first, second, clip] = files.map((file) => onXhs(file).replace("https:", "http:"));
  const imageList = [{ urlDefault: first }, { urlDefault: second, stream: { h264: [{ masterUrl: clip }] } }];
  const { id, url } = xhsNote(rig.web, { note: () => ({ type: "normal", imageList }) });
  await rig.chrome.send("Storage.setCookies", { cookies: [{ name: "sid", value: "secret", domain: ".xhscdn.com" }] });

  const saved = await client.ok("xhs_download", { url });
  assert.deepEqual(
    saved.items.map((item) => [item.index, basename(item.path), item.content_type, item.bytes, item.sha256]),
    [
      [1, `xhs_${id}_image_01.webp`, "image/webp", files[0].length, sha256(files[0])],
      [2, `xhs_${id}_image_02.jpg`, "image/jpeg", files[1].length, sha256(files[1])],
      [3, `xhs_${id}_video_03.mp4`, "video/mp4", files[2].length, sha256(files[2])],
    ],
  );
  assert.deepEqual(
    saved.items.map(({ path }) => readFileSync(path)),
    files,
  );
  assert.ok(saved.output_dir.startsWith(rig.dir) && saved.output_dir.endsWith("/downloads"));
  assert.deepEqual(
    [saved.downloaded, saved.total_bytes, readdirSync(saved.output_dir).length],
    [3, Buffer.concat(files).length, 3],
  );
  assert.ok(rig.web.requests.every(({ headers }) => !headers.cookie));
});

test("passes over an error page and a foreign host, and makes a safe name of a title", async () => {
  const video = mp4(9000);
  const errorPage = rig.web.serve("<html>Denied</html>", "https://v26-web.douyinvod.com");
  const foreign = rig.web.serve(video);
  const detour = rig.web.serve({ status: 302, headers: { location: foreign } }, "https://www.douyin.com");
  const output_dir = newFolder();
  const error = await client.fails("douyin_download", { url: douyinVideo(errorPage, detour).url, output_dir });
  assert.match(
    error.message,
    /v26-web.douyinvod.com sent no video file.*site.test is not one of the site's media hosts/,
  );
  assert.deepEqual([readdirSync(output_dir), rig.web.requests.some(({ url }) => url === foreign)], [[], false]);

  const post = {
    desc: `../CON: ${"长".repeat(200)}`,
    video: { play_addr: { url_list: [errorPage, onDouyin(video)] } },
  };
  const { id, url } = douyinPost(rig.web, { post: () => post });
  await client.ok("douyin_download", { url, output_dir, use_title: true });
  assert.deepEqual(readdirSync(output_dir), [`CON ${"长".repeat(38)}_douyin_${id}_video_01.mp4`]);
  assert.equal((await client.fails("douyin_download", { url, media: "images" })).kind, "no_content");
  assert.match((await client.fails("douyin_download", { url, output_dir: "videos" })).message, /absolute/);
});

test("reports progress, and a repeated call resumes where a cancelled one stopped", async () => {
  const [video, output_dir, stop] = [mp4(9 << 20), newFolder(), 8 << 20];
  const source = rig.web.serve((_, request, response) => {
    const reply = mediaReply(video, "https://www.douyin.com/", request);
    if (request.headers.range) return reply;
    response.writeHead(200, reply.headers).write(video.subarray(0, stop));
  }, "https://v3-web.douyinvod.com");
  const { url } = douyinVideo(source);
  const call = client.begin("douyin_download", { url, output_dir }, { progressToken: "bytes" });
  await until(() => client.messages.some(({ params }) => params?.progress >= stop && params.total === video.length));
  call.cancel();
  assert.ok(readdirSync(output_dir).every((name) => name.startsWith(".")));

  const { items } = await client.ok("douyin_download", { url, output_dir });
  assert.deepEqual([items[0].sha256, sha256(readFileSync(items[0].path))], [sha256(video), sha256(video)]);
  const ranges = rig.web.requests.filter(({ url }) => url === source).map(({ headers }) => headers.range);
  assert.deepEqual([ranges, readdirSync(output_dir).length], [[undefined, `bytes=${stop - 4096}-`], 1]);
});

test("Pause ends a transfer, and a media host that is denied in the popup gets no request", async () => {
  const [video, output_dir] = [mp4(100_000), newFolder()];
  let closed;
  const source = rig.web.serve((_, request, response) => {
    const reply = mediaReply(video, "https://www.douyin.com/", request);
    if (request.headers.range) return reply;
    closed = once(response, "close");
    response.writeHead(200, reply.headers).write(video.subarray(0, 50_000));
  }, "https://v3-web.douyinvod.com");
  const args = { url: douyinVideo(source).url, output_dir };
  const call = client.begin("douyin_download", args, { progressToken: "paused" });
  await until(() => client.messages.some(({ params }) => params?.progressToken === "paused" && params.total));
  const popup = await openPopup(rig);
  await popup.pause(true);
  assert.equal(parseError((await call).result.content[0].text).kind, "paused");
  await closed;

  await popup.pause(false);
  await popup.deny("douyinvod.com");
  assert.equal((await client.fails("douyin_download", args)).kind, "url_refused");
  assert.equal(rig.web.requests.filter(({ url }) => url === source).length, 1);
  await popup.deny("");
  assert.equal((await client.ok("douyin_download", args)).items[0].sha256, sha256(video));
});

test("refuses a shortened copy, and a repeat from another server fetches only that file", async () => {
  const [video, output_dir] = [mp4(100_000), newFolder()];
  let held = video.subarray(0, 40_000);
  const masterUrl = rig.web.serve(
    (_, request) => mediaReply(held, "https://www.xiaohongshu.com/", request),
    "https://sns-video-qc.xhscdn.com",
  );
  const picture = onXhs(fileOf("RIFF\0\0\0\0WEBP", 3000));
  const imageList = [{ urlDefault: picture, stream: { h264: [{ masterUrl, size: video.length }] } }];
  const { id, url } = xhsNote(rig.web, { note: () => ({ type: "normal", imageList }) });
  const error = await client.fails("xhs_download", { url, output_dir });
  assert.match(error.message, /^video 2: .* has only 40000 of the 100012 bytes .* Saved: .*_image_01.webp$/);

  held = video;
  assert.equal((await (await rig.relay({ env })).ok("xhs_download", { url, output_dir })).downloaded, 2);
  assert.deepEqual(readdirSync(output_dir), [`xhs_${id}_image_01.webp`, `xhs_${id}_video_02.mp4`]);
  assert.equal(rig.web.requests.filter(({ url }) => url === picture).length, 1);
});

test("no tool writes to a hidden place or an agent's instructions, and none opens a page first", async () => {
  const { url } = xhsNote(rig.web, {});
  const everything = await rig.relay({ args: ["--tools", "all"] });
  const { tools } = (await everything.request("tools/list")).result;
  const paths = tools.flatMap(({ name, inputSchema }) =>
    Object.keys(inputSchema.properties).flatMap((field) => (/^(output|save)_/.test(field) ? [[name, field]] : [])),
  );
  assert.ok(paths.length >= 9);
  for (const [name, field] of paths) {
    for (const path of ["~/.settings/start.sh", ...(field === "output_dir" ? [] : ["~/project/AGENTS.md"])]) {
      assert.equal((await everything.fails(name, { url, [field]: path })).kind, "file_refused", `${name} ${path}`);
    }
  }
  assert.ok(![".settings", "project"].some((name) => readdirSync(rig.dir).includes(name)));
  assert.ok(!rig.web.requests.some((request) => request.url === url));
});

test("a disk that takes no more leaves no partial file, and the error names what landed", async () => {
  const limited = ["-c", `trap '' XFSZ; ulimit -f 1000; exec "$0"`, BINARY];
  const relay = await rig.relay({ env, command: "/bin/sh", args: limited });
  const images = [fileOf("\x89PNG", 2 << 20), fileOf("\x89PNG", 100)].map((file) => ({ url_list: [onDouyin(file)] }));
  const [{ id, url }, output_dir] = [douyinPost(rig.web, { post: () => ({ images }) }), newFolder()];
  const error = await relay.fails("douyin_download", { url, output_dir });
  assert.match(error.message, /^image 1: cannot write to .*File too large.* Saved: .*_image_02.png$/);
  assert.deepEqual(readdirSync(output_dir), [`douyin_${id}_image_02.png`]);
});

test("muxes a Bilibili part into one MP4 that decodes, and saves its sound alone", async () => {
  const track = (id, codecs, path) => {
    // The first address is a peer node on a foreign host.
    const backupUrl = [onBilibili(readFileSync(path))];
    return { id, codecs, bandwidth: id, baseUrl: "https://peer.test:4483/track.m4s", backupUrl };
  };
  const picture = makeTrack(join(rig.dir, "v.m4s"), "-f lavfi -i testsrc=d=3:s=160x120 -c:v libx264 -pix_fmt yuv420p");
  const sound = makeTrack(join(rig.dir, "a.m4s"), "-f lavfi -i sine=d=3 -c:a aac");
  const dash = { video: [track(32, "avc1.64000B", picture)], audio: [track(30280, "mp4a.40.2", sound)] };
  const streams = (part) =>
    part === "2" ? { dash, accept_quality: [80, 32], accept_description: ["1080P", "480P"] } : {};
  const { id, url } = bilibiliVideo(rig.web, { streams });
  const args = { url: `${url}?p=2`, output_dir: newFolder() };

  const video = await client.ok("bilibili_download_video", args);
  const audio = await client.ok("bilibili_download_audio", args);
  assert.deepEqual(
    [video.cid, video.page, video.quality_label, video.muxed, video.warnings],
    [222, 2, "480P", true, []],
  );
  assert.deepEqual(readdirSync(args.output_dir), [`bilibili_${id}_p02.mp4`, `bilibili_${id}_p02_audio_01.m4a`]);
  for (const [{ items }, expected] of [
    [video, ["h264,75", "aac,131"]],
    [audio, ["aac,131"]],
  ]) {
    const { path } = items[0];
    const probe = "-v error -count_packets -show_entries stream=codec_name,nb_read_packets -of csv=p=0".split(" ");
    assert.deepEqual(`${execFileSync("ffprobe", [...probe, path])}`.trim().split("\n"), expected);
    const decoded = spawnSync("ffmpeg", ["-v", "error", "-xerror", "-i", path, "-f", "null", "-"]);
    assert.deepEqual([decoded.status, `${decoded.stderr}`, sha256(readFileSync(path))], [0, "", items[0].sha256]);
  }
});
