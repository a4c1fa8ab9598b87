// TiddlyWiki, judged by what its server holds.

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../e2e/support/rig.js";
import { run, serve } from "./install.js";

export async function start(rig, dir) {
  const wiki = [process.execPath, join(ROOT, "node_modules/tiddlywiki/tiddlywiki.js"), "wiki"];
  run(dir, ...wiki, "--init", "server");
  mkdirSync(join(dir, "wiki/tiddlers"));
  for (const title of ["Shopping", "Scrap", "Harbour"])
    writeFileSync(join(dir, `wiki/tiddlers/${title}.tid`), `title: ${title}\n\nAbout ${title.toLowerCase()}`);
  const origin = await serve(rig, dir, (port) => [...wiki, "--listen", `port=${port}`]);
  const stored = (title, show) => async () => {
    const response = await fetch(`${origin}/recipes/default/tiddlers/${title}`);
    return response.ok ? show(await response.json()) : "missing";
  };
  const [EDIT, DONE] = [/^button "edit\b/i, /^button "(ok|confirm changes)/i];

  return {
    async "write a note with a tag"(hands) {
      await hands.open(origin);
      await hands.click(/^button "(create a )?new tiddler/i);
      await hands.type(/^textbox.*"New Tiddler"/, "Trip");
      await hands.type(/^textbox.*"tag name"/, "travel", true);
      await hands.type(/^textbox.*"Type the text for this tiddler"/, "Ferry at 9\n\n* tickets");
      await hands.click(DONE);
      return [stored("Trip", ({ tags, text }) => `${tags}: ${text}`), "travel: Ferry at 9\n\n* tickets"];
    },
    async "add to a note"(hands) {
      await hands.open(`${origin}/?append#Shopping:Shopping`);
      await hands.click(EDIT);
      await hands.append(/^textbox.*"Type the text for this tiddler"/, ", and tea");
      await hands.click(DONE);
      return [stored("Shopping", ({ text }) => text), "About shopping, and tea"];
    },
    async "delete a note from its menu, and confirm"(hands) {
      await hands.open(`${origin}/?delete#Scrap:Scrap`);
      await hands.click(/^button "more\b/i);
      await hands.click(/^button "delete\b/i);
      await hands.accept();
      return [stored("Scrap", () => "there"), "missing"];
    },
    async "search for a note, and give it a field"(hands) {
      await hands.open(`${origin}/?search#Absent:Absent`);
      await hands.click(/^button "close\b/i);
      await hands.type(/^searchbox/, "harb");
      await hands.click(/^link "Harbour"/);
      await hands.click(EDIT);
      await hands.type(/^textbox.*"field name"/, "depth");
      await hands.type(/^textbox.*"field value"/, "12 m", true);
      await hands.click(DONE);
      return [stored("Harbour", ({ fields }) => fields?.depth), "12 m"];
    },
  };
}
