// Node-RED, judged by the flows that it has deployed.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { nodeRed, serve } from "./install.js";

const FLOWS = [
  { id: "tab", type: "tab", label: "Main" },
  {
    id: "double",
    z: "tab",
    type: "function",
    name: "Double",
    func: "return msg;",
    outputs: 1,
    x: 200,
    y: 80,
    wires: [[]],
  },
  { id: "spare", z: "tab", type: "comment", name: "Spare", x: 200, y: 160, wires: [] },
];
const SETTINGS = {
  uiHost: "127.0.0.1",
  flowFile: "flows.json",
  telemetry: { enabled: false, updateNotification: false },
  editorTheme: { tours: false, palette: { catalogues: [] } },
};

export async function start(rig, dir) {
  writeFileSync(join(dir, "flows.json"), JSON.stringify(FLOWS));
  writeFileSync(join(dir, "settings.js"), `module.exports = ${JSON.stringify(SETTINGS)}`);
  const origin = await serve(rig, dir, (port) => [process.execPath, nodeRed(), "--userDir", dir, "--port", port]);
  const deployed = (show) => async () => show(await (await fetch(`${origin}/flows`)).json());
  let visits = 0;
  const open = async (hands) => (await hands.open(`${origin}/?${++visits}`), hands.waitFor("Double"));

  return {
    async "rewrite a function in its editor"(hands) {
      const code = "if (msg.payload) {\n    msg.payload *= 2;\n}\nreturn msg;";
      await open(hands);
      await hands.doubleClick("Double");
      await hands.rewrite(/^textbox "Editor content/, code);
      await hands.click("Done");
      await hands.click("Deploy");
      return [deployed((nodes) => nodes.find(({ id }) => id === "double").func), code];
    },
    async "drag a node from the palette"(hands) {
      await open(hands);
      await hands.drag("inject", "Spare");
      await hands.click("Deploy");
      return [deployed((nodes) => nodes.filter(({ type }) => type === "inject").length), 1];
    },
    async "import a node through the menu"(hands) {
      await open(hands);
      await hands.press("Control+i");
      await hands.type(
        { last: /^textbox/ },
        JSON.stringify([{ id: "new", type: "comment", name: "Imported", x: 500, y: 300 }]),
      );
      await hands.click(/^button "Import"/);
      await hands.click("Double");
      await hands.click("Deploy");
      return [deployed((nodes) => nodes.filter(({ name }) => name === "Imported").length), 1];
    },
    async "rename the flow"(hands) {
      await open(hands);
      await hands.doubleClick(/^link "Main"/);
      await hands.type(/^textbox.*"Main"/, "Harbour");
      await hands.click("Done");
      await hands.click("Deploy");
      return [deployed((nodes) => nodes.find(({ id }) => id === "tab").label), "Harbour"];
    },
  };
}
