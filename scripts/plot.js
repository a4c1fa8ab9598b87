// Draws docs/performance.svg from the first table of docs/performance.md.
// Usage: node scripts/plot.js

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const DOCS = join(import.meta.dirname, "../docs");
const [COLUMNS, WIDTH, HEIGHT, LABEL, BAR] = [2, 440, 150, 120, 260];

/** @param {string} line */
const cellsOf = (line) => line.split(/\s*\|\s*/).slice(1, -1);
const table = /(^\|.*\n)+/m.exec(readFileSync(join(DOCS, "performance.md"), "utf8"))?.[0] ?? "";
const [[, ...servers], , ...rows] = table.trim().split("\n").map(cellsOf);
const compared = rows.filter(([, ...cells]) => cells.filter(Boolean).length > 1);

/** One measure as bars, on a scale of its own. @param {string[]} row @param {number} at */
function panel([measure, ...cells], at) {
  const values = cells.map((cell) => Number(cell.replaceAll(",", "")));
  const bars = servers
    .map((server, column) => ({ server, column, width: Math.ceil((values[column] / Math.max(...values)) * BAR) }))
    .filter(({ column }) => cells[column])
    .map(
      ({ server, column, width }, line) =>
        `<g transform="translate(${LABEL} ${32 + line * 18})"><text x="-6" y="11" text-anchor="end">${server}</text>` +
        `<rect width="${width}" height="14" fill="${column ? "#9aa5b1" : "#1f6feb"}"/><text x="${width + 5}" y="11">${cells[column]}</text></g>`,
    );
  const title = `<text x="10" y="22" font-weight="bold">${measure.replaceAll("`", "")}</text>`;
  return `<g transform="translate(${(at % COLUMNS) * WIDTH} ${Math.floor(at / COLUMNS) * HEIGHT})">${title}${bars.join("")}</g>`;
}

const size = `width="${COLUMNS * WIDTH}" height="${Math.ceil(compared.length / COLUMNS) * HEIGHT}"`;
writeFileSync(
  join(DOCS, "performance.svg"),
  `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="sans-serif" font-size="12"><rect ${size} fill="white"/>\n` +
    `${compared.map(panel).join("\n")}\n</svg>\n`,
);
