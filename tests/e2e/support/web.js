// The web as tests see it: one loopback server that answers for every host name, in HTTP and HTTPS.

import { execFileSync } from "node:child_process";
import { X509Certificate, createHash } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { join } from "node:path";

/** Scripts need the nonce, wasm and eval are refused, and DOM sinks need Trusted Types. */
export const STRICT_CSP = "script-src 'nonce-test'; object-src 'none'; require-trusted-types-for 'script'";

export function html(body, title = "Test page") {
  return `<!doctype html><meta charset="utf-8"><title>${title}</title><body>${body.replaceAll("<script", '<script nonce="test"')}`;
}

function makeCertificate(dir, name, hosts) {
  const [key, cert] = [join(dir, `${name}.key`), join(dir, `${name}.pem`)];
  const names = `subjectAltName=${hosts.map((host) => `DNS:${host}`).join(",")}`;
  const request = [
    "req",
    "-x509",
    "-newkey",
    "ec",
    "-pkeyopt",
    "ec_paramgen_curve:P-256",
    "-nodes",
    "-subj",
    `/CN=${name}`,
  ];
  const extensions = ["-addext", names, "-addext", "basicConstraints=critical,CA:FALSE"];
  execFileSync("openssl", [...request, ...extensions, "-keyout", key, "-out", cert], { stdio: "ignore" });
  return { key: readFileSync(key), cert: readFileSync(cert), file: cert };
}

export class Web {
  /** Every request so far, as `{url, method, headers}`. */
  requests = [];
  #routes = [];
  #servers = [];
  #pages = 0;

  /** `hosts` are the names in the certificate. Chrome trusts it for any name. */
  static async start(dir, hosts = ["site.test"]) {
    const web = new Web();
    const trusted = makeCertificate(dir, "trusted", hosts);
    const handle = (request, response) => web.#handle(request, response);
    web.certificateFile = trusted.file;
    web.httpPort = await web.listen(http.createServer(handle));
    web.httpsPort = await web.listen(https.createServer(trusted, handle));
    const untrusted = await web.listen(https.createServer(makeCertificate(dir, "untrusted", hosts), handle));
    const refusing = await web.listen(http.createServer().on("connection", (socket) => socket.resetAndDestroy()));
    const key = new X509Certificate(trusted.cert).publicKey.export({ type: "spki", format: "der" });
    const rules = [
      "MAP unknown.test ~NOTFOUND",
      `MAP untrusted.test 127.0.0.1:${untrusted}`,
      `MAP refusing.test 127.0.0.1:${refusing}`,
      `MAP *:443 127.0.0.1:${web.httpsPort}`,
      `MAP *:80 127.0.0.1:${web.httpPort}`,
      "MAP * ~NOTFOUND",
      "EXCLUDE 127.0.0.1",
      "EXCLUDE localhost",
    ];
    /** Flags that send all of Chrome's traffic here. */
    web.chromeFlags = [
      `--host-resolver-rules=${rules.join(", ")}`,
      `--ignore-certificate-errors-spki-list=${createHash("sha256").update(key).digest("base64")}`,
    ];
    return web;
  }

  /** Starts a server that closes with this one, and returns its port. */
  async listen(server) {
    this.#servers.push(server);
    await once(server.listen(0, "127.0.0.1"), "listening");
    return server.address().port;
  }

  /**
   * Answers the URLs that `match` takes: a URL without its query, a RegExp or a function of the URL.
   * `reply` is `{status, headers, body}` or a body, or a function of `(url, request, response)` that
   * gives one. A function that gives nothing writes the response itself. The latest route wins.
   */
  route(match, reply) {
    const test =
      typeof match === "function"
        ? match
        : (url) => (match.test ? match.test(url.href) : url.origin + url.pathname === match);
    this.#routes.unshift({ test, reply });
  }

  /** Serves a reply at a new address, and returns that. */
  serve(reply, origin = "https://site.test") {
    const url = `${origin}/p${++this.#pages}`;
    this.route(url, reply);
    return url;
  }

  /** Serves an HTML body at a new address, and returns that. */
  page(body, { title, origin, status, headers, csp } = {}) {
    return this.serve(
      { status, headers: { ...(csp && { "content-security-policy": csp }), ...headers }, body: html(body, title) },
      origin,
    );
  }

  async #handle(request, response) {
    const url = new URL(request.url, `${request.socket.encrypted ? "https" : "http"}://${request.headers.host}`);
    this.requests.push({ url: url.href, method: request.method, headers: request.headers });
    const route = this.#routes.find(({ test }) => test(url)) ?? { reply: { status: 404, body: "No such route" } };
    const reply = typeof route.reply === "function" ? await route.reply(url, request, response) : route.reply;
    if (reply === undefined) return;
    const {
      status = 200,
      headers,
      body,
    } = typeof reply === "string" || Buffer.isBuffer(reply) ? { body: reply } : reply;
    response
      .writeHead(status, { "content-type": "text/html; charset=utf-8", "cache-control": "no-store", ...headers })
      .end(body);
  }

  close() {
    for (const server of this.#servers) server.close().closeAllConnections?.();
  }
}
