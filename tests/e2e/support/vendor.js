// Real libraries from node_modules, and saved pages, as a site serves them.

import { existsSync, readFileSync } from "node:fs";
import { extname, join } from "node:path";
import { ROOT } from "./rig.js";

const MODULES = join(ROOT, "node_modules");
const TYPES = {
  ".html": "text/html; charset=utf-8",
  ".css": "text/css",
  ".js": "text/javascript",
  ".mjs": "text/javascript",
  ".svg": "image/svg+xml",
};

/** Serves the files of a folder under a path of every host. */
export function serveFolder(web, path, folder) {
  web.route(
    (url) => url.pathname.startsWith(path),
    (url) => {
      const file = join(folder, url.pathname.slice(path.length));
      if (!existsSync(file)) return { status: 404, body: "No such file" };
      return {
        headers: { "content-type": TYPES[extname(file)] ?? "application/octet-stream" },
        body: readFileSync(file),
      };
    },
  );
}

export const serveVendor = (web) => serveFolder(web, "/vendor/", MODULES);

export const scripts = (...files) => files.map((file) => `<script src="/vendor/${file}"></script>`).join("");

export const styles = (file) => `<link rel="stylesheet" href="/vendor/${file}">`;

/** The file that a package's `exports` gives a browser. */
function entryOf(exported) {
  if (!exported || typeof exported === "string") return exported;
  return entryOf(exported.production ?? exported.browser ?? exported.import ?? exported.default);
}

/** An import map for these packages and all that they depend on. */
export function importMap(...packages) {
  const imports = {};
  const names = new Set(packages);
  for (const name of names) {
    const { exports, module, main, dependencies } = JSON.parse(
      readFileSync(join(MODULES, name, "package.json"), "utf8"),
    );
    for (const [path, exported] of Object.entries(exports?.["."] ? exports : { ".": exports ?? module ?? main })) {
      if (entryOf(exported)) imports[join(name, path)] = join("/vendor", name, entryOf(exported));
    }
    Object.keys(dependencies ?? {}).forEach((dependency) => names.add(dependency));
  }
  return `<script type="importmap">${JSON.stringify({ imports })}</script>`;
}
