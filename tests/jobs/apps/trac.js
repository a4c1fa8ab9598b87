// Trac, judged by its database.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fromPython, run, serve } from "./install.js";

export async function start(rig, dir) {
  const admin = (...args) => run(dir, fromPython("trac-admin"), "env", ...args);
  admin("initenv", "Ferry", "sqlite:db/trac.db");
  admin("permission", "add", "anonymous", "TRAC_ADMIN");
  const origin = await serve(rig, dir, (port) => [fromPython("tracd"), "-s", "-b", "127.0.0.1", "-p", port, "env"]);
  const code =
    "import sqlite3, sys; print(*sqlite3.connect('env/db/trac.db').execute(sys.argv[1]).fetchone() or [], sep='|')";
  const row = (sql) => () => run(dir, fromPython("python"), "-c", code, sql).trim().replaceAll("\r", "");

  return {
    async "file a ticket"(hands) {
      await hands.open(`${origin}/newticket`);
      await hands.type(/^textbox "Summary/, "Ramp is stuck");
      await hands.type(/^textbox "Description/, "It stops halfway.\n\nSince Monday.");
      await hands.select(/^combobox "Priority/, "critical");
      await hands.select(/^combobox "Component/, "component2");
      await hands.click("Create ticket");
      return [
        row("select summary, description, priority, component from ticket"),
        "Ramp is stuck|It stops halfway.\n\nSince Monday.|critical|component2",
      ];
    },
    async "close it with a comment"(hands) {
      await hands.open(`${origin}/ticket/1`);
      await hands.type(/^textbox "(Add Comment|You may use)/, "Oiled.");
      await hands.click(/^(link|button|clickable) "Modify Ticket/);
      await hands.click(/^radio "resolve/);
      await hands.select(/^combobox(?!.*Priority)[^]*"(as|fixed)"/, "worksforme");
      await hands.click("Submit changes");
      return [
        row("select status, resolution, newvalue from ticket, ticket_change where field = 'comment'"),
        "closed|worksforme|Oiled.",
      ];
    },
    async "attach a file to a wiki page"(hands) {
      const file = join(rig.dir, "uploads/timetable.txt");
      writeFileSync(file, "9:00");
      await hands.open(`${origin}/wiki/WikiStart`);
      await hands.click("Attach file");
      await hands.upload(/^\w+ "File \(size limit/, file);
      await hands.type(/^textbox "Description of the file/, "Winter");
      await hands.click("Add attachment");
      return [row("select filename, size, description from attachment"), "timetable.txt|4|Winter"];
    },
    async "remove one row of a table"(hands) {
      await hands.open(`${origin}/admin/ticket/versions`);
      await hands.click({ last: /^checkbox/ });
      await hands.click("Remove selected items");
      return [row("select group_concat(name) from version"), "2.0"];
    },
  };
}
