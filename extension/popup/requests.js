// The agents' requests for the user's turn, as `driver/asking.rs` gives them. No page can reach this surface.

/** @typedef {{tab: number, client: string, message: string, host: string}} UserRequest */

/** What is drawn, so that a refresh does not replace a button under the pointer. */
let drawnRequests = "";

/** @param {string} tag @param {string} textContent */
const withText = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });

/** @param {UserRequest} request */
function requestCard({ tab, client, message, host }) {
  const buttons = ["Done", "Cancel"].map((label) => {
    const button = withText("button", label);
    button.addEventListener("click", () => showRequests({ tab, done: label === "Done" }));
    return button;
  });
  const card = document.createElement("section");
  card.append(
    withText("h2", `${client || "An agent"} asks for your turn on ${host}`),
    withText("blockquote", message),
    withText("p", "These are the agent's words. It sees nothing of that tab until you answer."),
    ...buttons,
  );
  return card;
}

/** @param {{tab: number, done: boolean}} [answer] */
async function showRequests(answer) {
  const requests = await chrome.runtime.sendMessage({ requests: true, answer });
  if (requests === drawnRequests) return;
  drawnRequests = requests;
  document.getElementById("requests")?.replaceChildren(...JSON.parse(requests).map(requestCard));
}

setInterval(showRequests, 500);
void showRequests();
