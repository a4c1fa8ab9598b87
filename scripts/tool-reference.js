// Writes docs/tools.md from the built binary's tool list: node scripts/tool-reference.js

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT, Rig } from "../tests/e2e/support/rig.js";

/** @typedef {{type?: string, description?: string, enum?: string[], default?: unknown, minimum?: number, maximum?: number, items?: Schema, properties?: Record<string, Schema>, required?: string[]}} Schema */

/** One table row for each argument, and for each field of a list's items. @param {Schema} schema @returns {string[]} */
function argumentRows({ properties = {}, required = [] }, prefix = "") {
  return Object.entries(properties).flatMap(([name, field]) => {
    const range = field.maximum === undefined ? "" : `, ${field.minimum} to ${field.maximum}`;
    const type = field.enum?.map((value) => `\`${value}\``).join(", ") ?? field.type + range;
    const preset = required.includes(name)
      ? "required"
      : "default" in field
        ? `\`${JSON.stringify(field.default)}\``
        : "";
    const row = `| \`${prefix}${name}\` | ${type} | ${preset} | ${(field.description ?? "").replaceAll("|", "\\|")} |`;
    return [row, ...argumentRows(field.items ?? {}, `${name}[].`)];
  });
}

/** @param {{name: string, description: string, annotations: Record<string, boolean>, inputSchema: Schema, outputSchema?: Schema}[]} tools */
export function toolReference(tools) {
  const sections = tools.map(({ name, description, annotations, inputSchema, outputSchema }) => {
    const effect = annotations.readOnlyHint
      ? "Read-only."
      : annotations.destructiveHint
        ? "May be irreversible."
        : "Writes.";
    const rows = argumentRows(inputSchema);
    const table =
      rows.length > 0 && ["| Argument | Type | Default | Meaning |", "| --- | --- | --- | --- |", ...rows].join("\n");
    const fields = Object.keys(outputSchema?.properties ?? {}).map((field) => `\`${field}\``);
    return [`## ${name}`, `${description} *${effect}*`, table, fields.length > 0 && `Result: ${fields.join(", ")}.`]
      .filter(Boolean)
      .join("\n\n");
  });
  return (
    ["# Tools", "Generated from the catalog by `node scripts/tool-reference.js`.", ...sections].join("\n\n") + "\n"
  );
}

if (process.argv[1] === import.meta.filename) {
  const rig = new Rig();
  const { result } = await (await rig.relay()).request("tools/list");
  writeFileSync(join(ROOT, "docs/tools.md"), toolReference(result.tools));
  await rig.close();
}
