// JupyterLab, judged by its files.

import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fromPython, serve } from "./install.js";

/** No login, and no news or update check. */
const FLAGS = `--no-browser --allow-root --ip=127.0.0.1 --IdentityProvider.token= --LabApp.news_url=None
  --LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate --LabApp.extension_manager=readonly`.split(/\s+/);

export async function start(rig, dir) {
  for (const name of ["draft.txt", "notes.txt"]) writeFileSync(join(dir, name), "First line");
  const origin = await serve(rig, dir, (port) => [fromPython("jupyter-lab"), ...FLAGS, `--port=${port}`]);
  const file = (name) => () => existsSync(join(dir, name)) && readFileSync(join(dir, name), "utf8");
  let visits = 0;
  const open = async (hands) => (await hands.open(`${origin}/lab/workspaces/w${++visits}`), hands.waitFor("Console"));

  return {
    async "run a cell in a new notebook"(hands) {
      await open(hands);
      await hands.click(/^(button|img) "Python 3/);
      await hands.waitFor("Idle");
      await hands.rewrite({ last: /^textbox/ }, 'with open("sum.txt", "w") as out:\n    out.write(str(6 * 7))');
      await hands.press("Shift+Enter");
      return [file("sum.txt"), "42"];
    },
    async "rename a file from its context menu"(hands) {
      await open(hands);
      await hands.rightClick(/^\w+ "(Name: )?draft\.txt/);
      await hands.click(/^menuitem "Rename/);
      await hands.type(/^textbox.*"draft\.txt"/, "final.txt", true);
      return [file("final.txt"), "First line"];
    },
    async "add to a file, and save it"(hands) {
      await open(hands);
      await hands.doubleClick(/^\w+ "(Name: )?notes\.txt/);
      await hands.waitFor("First line");
      await hands.append({ last: /^textbox/ }, "\nSecond line");
      await hands.press("Control+s");
      return [file("notes.txt"), "First line\nSecond line"];
    },
    async "run a command in a terminal"(hands) {
      await open(hands);
      await hands.click(/^\w+ "(Start a new terminal|Terminal)/);
      await hands.type(/^textbox "Terminal input/, "echo ahoy > said.txt", true);
      return [file("said.txt"), "ahoy\n"];
    },
  };
}
