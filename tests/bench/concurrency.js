// One read of a slow page against eight at once, on different hosts.

import { Rig } from "../e2e/support/rig.js";
import { html } from "../e2e/support/web.js";
import { Results, rounds } from "./support/results.js";

const SERVER_MS = 3000;
const rig = await new Rig().start();
const results = new Results();
const reply = (_, __, response) =>
  void setTimeout(
    () => response.writeHead(200, { "content-type": "text/html" }).end(html("<p>A slow page.</p>".repeat(80))),
    SERVER_MS,
  );
const read = (_, host) => rig.client.ok("browser_read", { url: rig.web.serve(reply, `https://host${host}.test`) });

for (const [length] of rounds([1, 8])) {
  await results.time(`${length} at once, of a page that takes ${SERVER_MS} ms, ms`, "browser-mcp", () =>
    Promise.all(Array.from({ length }, read)),
  );
}
results.print();
await rig.close();
