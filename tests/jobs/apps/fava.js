// Fava, a ledger, judged by its file.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fromPython, serve } from "./install.js";

const LEDGER = `option "title" "Home"
option "operating_currency" "EUR"
2024-01-01 open Assets:Cash
2024-01-01 open Expenses:Food
2024-02-01 * "Bakery" "Rolls"
  Expenses:Food  3.00 EUR
  Assets:Cash
`;

export async function start(rig, dir) {
  const file = join(dir, "home.beancount");
  writeFileSync(file, LEDGER);
  const origin = await serve(rig, dir, (port) => [fromPython("fava"), "--host", "127.0.0.1", "--port", port, file]);
  const holds = (pattern) => () => pattern.exec(readFileSync(file, "utf8"))?.[0].replace(/\s+/g, " ").trim();

  return {
    async "enter a transaction in a dialog"(hands) {
      await hands.open(`${origin}/home/journal/`);
      await hands.click(/^link "(Add Journal Entry|\+)"/);
      await hands.type(/^textbox.*"20\d\d-\d\d-\d\d"/, "2024-03-05");
      await hands.type(/^combobox(.*"Payee"| \[)/, "Market");
      await hands.type(/^combobox.*"(Narration|m)"/, "Plums");
      await hands.type({ last: /^combobox.*"Account"/ }, "Expenses:Food");
      await hands.type(/^combobox.*"Amount"/, "4.50 EUR");
      await hands.type({ last: /^combobox.*"Account"/ }, "Assets:Cash");
      await hands.click("Save");
      return [holds(/2024-03-05.*(\n .*)*/), '2024-03-05 * "Market" "Plums" Expenses:Food 4.50 EUR Assets:Cash'];
    },
    async "add a line in the source editor"(hands) {
      await hands.open(`${origin}/home/editor/`);
      await hands.append({ last: /^textbox/ }, '\n2024-04-01 note Assets:Cash "Counted"');
      await hands.click(/^button "Save/);
      return [holds(/^.* note [^]*/m), '2024-04-01 note Assets:Cash "Counted"'];
    },
    async "run a query, and read its answer"(hands) {
      await hands.open(`${origin}/home/query/`);
      await hands.rewrite({ last: /^textbox/ }, "select sum(number) * 7 where payee = 'Bakery' and number > 0");
      await hands.click("Submit");
      await hands.waitFor("21");
      return [async () => (await hands.look(/./), /\b21(\.00)?\b/.test(hands.view)), true];
    },
  };
}
