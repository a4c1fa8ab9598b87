// Lets Rust judge each download before Chrome gives its file a name.

/** @type {Map<number, Promise<unknown>>} */
const verdicts = new Map();
/** Other extensions cannot name their downloads while we hold names, so we do that only after a tab of ours navigates. */
const HOLD_NAMES_MS = 35_000;
/** @type {ReturnType<typeof setTimeout> | undefined} */
let holdingNames;

/** @param {chrome.downloads.DownloadItem} item @param {() => void} suggest */
function holdName({ id }, suggest) {
  return verdicts.get(id)?.finally(() => suggest()) !== undefined;
}

function holdDownloadNames() {
  const event = chrome.downloads.onDeterminingFilename;
  if (!event.hasListener(holdName)) event.addListener(holdName);
  clearTimeout(holdingNames);
  holdingNames = setTimeout(() => event.removeListener(holdName), HOLD_NAMES_MS);
}

chrome.downloads.onCreated.addListener((item) => {
  const verdict = core.then(() => wasm_bindgen.onDownload({ ...item, beganAt: Date.parse(item.startTime) }));
  verdicts.set(
    item.id,
    verdict.finally(() => verdicts.delete(item.id)),
  );
});

Object.assign(host, {
  /** @param {number} id */
  async discardDownload(id) {
    await chrome.downloads.cancel(id);
    // A small file may have been saved already.
    await chrome.downloads.removeFile(id).catch(() => {});
    await chrome.downloads.erase({ id });
  },
});
