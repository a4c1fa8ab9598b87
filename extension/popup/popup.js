// Shows the worker's state, as `worker/panel.rs` gives it.

/**
 * @typedef {{at: number, client: string, tool: string, host: string | null, outcome: string}} Call
 * @typedef {{hour: number, day: number}} Loads
 * @typedef {{site: string, used: Loads, budget: Loads}} Standing
 * @typedef {{profile: string, paused: boolean, denied: string[], clients: {name: string, port: number}[], calls: Call[], budgets: Standing[]}} Panel
 */

/** @param {string} id */
const byId = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));

/** @param {string} id @param {string[][]} rows */
function fill(id, rows) {
  const items = rows.map((cells) => {
    const item = document.createElement("li");
    item.append(...cells.map((textContent) => Object.assign(document.createElement("span"), { textContent })));
    return item;
  });
  byId(id).replaceChildren(...items);
}

/** @param {{paused?: boolean}} change */
async function refresh(change) {
  /** @type {Panel} */
  const panel = JSON.parse(await chrome.runtime.sendMessage(change));
  byId("paused").checked = panel.paused;
  byId("profile").textContent = panel.profile;
  fill(
    "clients",
    panel.clients.map(({ name, port }) => [name || "A client that has made no call yet", `port ${port}`]),
  );
  fill(
    "calls",
    panel.calls.map(({ at, client, tool, host, outcome }) => [
      `${new Date(at).toLocaleTimeString()} ${tool} ${host ?? ""}`,
      `${client}: ${outcome}`,
    ]),
  );
  fill(
    "budgets",
    panel.budgets.map(({ site, used, budget }) => [
      site,
      `${used.hour} of ${budget.hour} an hour, ${used.day} of ${budget.day} a day`,
    ]),
  );
  return panel;
}

async function saveDenied() {
  const rejected = await chrome.runtime.sendMessage({ denied: byId("denied").value });
  byId("denial").value = rejected ? `Not saved: ${rejected} is not a host name.` : "Saved.";
}

byId("paused").addEventListener("change", () => refresh({ paused: byId("paused").checked }));
setInterval(() => refresh({}), 1000);
byId("deny").addEventListener("click", saveDenied);
byId("denied").addEventListener("input", () => (byId("denial").value = "Not saved yet."));
void refresh({}).then((panel) => (byId("denied").value = panel.denied.join("\n")));
