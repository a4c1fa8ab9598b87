// What a document knows of its own response, and its requests.

function documentResponse() {
  const [entry] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  return [entry?.responseStatus ?? 0, document.contentType];
}

/** Gives null if there is no answer. @param {{url: string, body: string | null, with_login: boolean}} request @param {number} limit */
async function getHere({ url, body, with_login }, limit) {
  try {
    const response = await fetch(url, {
      ...(body && { method: "POST", headers: { "content-type": "application/json" }, body }),
      credentials: with_login ? "include" : "omit",
      redirect: "manual",
      signal: AbortSignal.timeout(10_000),
    });
    return { status: response.status, body: (await response.text()).slice(0, limit).toWellFormed() };
  } catch {
    return null;
  }
}

/** The text nodes of a document that is plain text or a relabelled file. */
function fileNodes() {
  return /** @type {Text[]} */ ([...(document.querySelector("pre")?.childNodes ?? [])]);
}

function fileText() {
  return fileNodes()
    .map((node) => node.data)
    .join("");
}

/** @param {number} startChars */
function fileSoFar(startChars) {
  if (!["application/json", "text/plain"].includes(document.contentType)) return null;
  const nodes = fileNodes();
  return {
    length: nodes.reduce((sum, node) => sum + node.length, 0),
    start: nodes.reduce((start, node) => start + node.substringData(0, startChars - start.length), ""),
    is_bytes: document.characterSet === "x-user-defined",
  };
}

/** Bytes of a relabelled file, in base64. @param {number} from @param {number} count @returns {Promise<string>} */
function filePiece(from, count) {
  const text = fileText().slice(from, from + count);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  const reader = new FileReader();
  reader.readAsDataURL(new Blob([bytes]));
  return new Promise((resolve, reject) => {
    reader.onload = () => resolve(String(reader.result).split(",")[1]);
    reader.onerror = () => reject(reader.error);
  });
}

/** @type {{end: AbortController, address: Promise<string | null>} | undefined} */
var heldSites;

/** Cancels the document's navigations to these sites, until the next call. @param {string[]} sites */
function holdBackSites(sites) {
  heldSites?.end.abort();
  const end = new AbortController();
  // This ends by itself if the worker is stopped.
  const signal = AbortSignal.any([end.signal, AbortSignal.timeout(45_000)]);
  const address = new Promise((resolve) => {
    signal.addEventListener("abort", () => resolve(null));
    /** @param {any} event */
    const hold = (event) => {
      const host = `.${new URL(event.destination.url).hostname.replace(/\.$/, "")}`;
      if (!event.cancelable || !sites.some((site) => host.endsWith(`.${site}`))) return;
      event.preventDefault();
      resolve(event.destination.url);
    };
    if (sites.length) Reflect.get(window, "navigation")?.addEventListener("navigate", hold, { signal });
  });
  heldSites = { end, address };
}

function heldBack() {
  return heldSites?.address;
}
