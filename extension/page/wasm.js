// Runs Rust in the content script. It is injected only where the page's CSP allows wasm.

var wasmLoaded = wasm_bindgen({ module_or_path: chrome.runtime.getURL("pkg/ext_core_bg.wasm") }).then(
  () => true,
  () => false,
);

/**
 * Returns null where the module cannot be had after all, and the worker then does the job.
 * @param {string} job @param {string} recorder @param {unknown[]} values
 */
async function analyseHere(job, recorder, values) {
  const capture = Reflect.get(globalThis, recorder)(...values);
  return (await wasmLoaded) ? wasm_bindgen.analyse(job, capture) : null;
}
