// For `browser_save`, which draws a page beyond its viewport.

/** Loads the pictures that wait to be scrolled to, and resolves when they have come or failed. */
async function loadLazyPictures() {
  const waiting = [...document.images].filter((image) => !image.complete);
  for (const image of waiting) image.loading = "eager";
  await Promise.allSettled(waiting.map((image) => image.decode()));
}
