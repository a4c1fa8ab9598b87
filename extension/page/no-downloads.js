// Keeps the document of a tab that is only read from starting a download.

Reflect.get(window, "navigation")?.addEventListener("navigate", (/** @type {any} */ event) => {
  if (event.downloadRequest !== null) event.preventDefault();
});
