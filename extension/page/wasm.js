// Runs Rust in the content script. Nothing is compiled before the first job, since a meta tag that
// is still to be parsed may forbid it.

/** @type {{arrival: Promise<ArrayBuffer>, bytes?: ArrayBuffer, loaded?: Promise<unknown>}} */
var pageModule = pageModule ?? {
  arrival: fetch(chrome.runtime.getURL("pkg/ext_core_bg.wasm"))
    .then(async (response) => (pageModule.bytes = await response.arrayBuffer()))
    .catch(() => new ArrayBuffer(0)),
};

/**
 * Returns null where the module cannot be had after all, and the worker then does the job.
 * @param {string} job @param {string} recorder @param {unknown[]} values
 */
async function analyseHere(job, recorder, values) {
  // With the bytes at hand, another thread compiles them while this one captures.
  pageModule.loaded ??= wasm_bindgen({
    module_or_path: pageModule.bytes ? WebAssembly.compile(pageModule.bytes) : pageModule.arrival,
  }).catch(() => null);
  const capture = Reflect.get(globalThis, recorder)(...values);
  return (await pageModule.loaded) ? wasm_bindgen.analyse(job, capture) : null;
}
