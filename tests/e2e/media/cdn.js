// Media hosts for the relay, which reaches them as it would behind a proxy: by HTTPS_PROXY and SSL_CERT_FILE.

import { execFileSync } from "node:child_process";
import http from "node:http";
import { connect } from "node:net";
import { pipeline } from "node:stream";

/** Starts a proxy that leads every host name to `web`, and returns the variables that make a relay use it. */
export async function proxyTo(web, port = web.httpsPort) {
  const proxy = http.createServer().on("connect", (_, client) => {
    client.write("HTTP/1.1 200 Connection established\r\n\r\n");
    pipeline(client, connect(port, "127.0.0.1"), client, () => {});
  });
  return { HTTPS_PROXY: `http://127.0.0.1:${await web.listen(proxy)}`, SSL_CERT_FILE: web.certificateFile };
}

/** The reply of a host that knows ranges, and serves only requests that come from `referer` in Chrome. */
export function mediaReply(bytes, referer, { headers }) {
  if (headers.referer !== referer || !headers["user-agent"]?.includes("Chrome/")) return { status: 403, body: "" };
  const [start = 0, last = Infinity] = headers.range?.match(/\d+/g).map(Number) ?? [];
  // Bilibili's hosts refuse a request with no range or with an open one.
  if (referer.includes("bilibili") && last === Infinity) return { status: 403, body: "" };
  const body = bytes.subarray(start, last + 1);
  const range = headers.range && { "content-range": `bytes ${start}-${start + body.length - 1}/${bytes.length}` };
  return {
    status: range ? 206 : 200,
    headers: { "content-type": "application/octet-stream", "content-length": body.length, ...range },
    body,
  };
}

/** Makes a track as Bilibili serves it: a fragmented MP4 with one stream. */
export function makeTrack(path, source) {
  const dash = "-movflags dash+delay_moov+global_sidx -frag_duration 1000000 -f mp4";
  execFileSync("ffmpeg", [...`-v error ${source} ${dash}`.split(" "), path]);
  return path;
}
