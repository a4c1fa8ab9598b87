import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { CHROME, QUIET_FLAGS } from "./chrome.js";

/**
 * The settings with which --launch starts a Chromium that reaches only the rig's web.
 * A `branded` one calls itself Google Chrome and ignores --load-extension, as that does.
 */
export function launchEnv(rig, { branded = false } = {}) {
  const program = join(rig.dir, "wrapped-chrome");
  const flags = [...QUIET_FLAGS, ...rig.web.chromeFlags].map((flag) => `'${flag}'`).join(" ");
  const brand = `[ "$1" = --version ] && exec echo Google Chrome 156\nset -- "\${@/#--load-extension=*/--ignored}"\n`;
  writeFileSync(program, `#!/bin/bash\n${branded ? brand : ""}exec ${CHROME} ${flags} "$@"\n`, { mode: 0o755 });
  // The keeper holds this lock until its Chrome has quit.
  rig.onClose(() => spawnSync("flock", [join(rig.dir, ".browser-mcp/chrome/keeper.lock"), "true"]));
  return { BROWSER_MCP_CHROME: program };
}
