// Reads one PDF in a thread of its own, and ends. Wasm memory never shrinks, so in the service worker a
// large file would keep its memory, and would hold up every other call meanwhile.

onmessage = async ({ data: { module, parts }, ports: [port] }) => {
  try {
    importScripts(`/${module}.js`);
    await wasm_bindgen({ module_or_path: `/${module}_bg.wasm` });
    port.postMessage({ outcome: wasm_bindgen.pdfText(new Uint8Array(await new Blob(parts).arrayBuffer())) });
  } catch (error) {
    port.postMessage({ error: String(error) });
  }
  close();
};
