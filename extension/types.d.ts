/** A border box: x, y, width and height. */
type Box = [number, number, number, number];

/** One node of a capture, as `dom::Node` reads it: parent, flags, tag or text, attributes, box, key. */
type Row = [number, number, string, [string, string][]?, Box?, number?];

/** The exports of ext-core, so that the source is checked without a build. */
declare const wasm_bindgen: {
  (options: { module_or_path: string | Promise<ArrayBuffer | WebAssembly.Module> }): Promise<unknown>;
  analyse(job: string, capture: string): string;
  answerRequest(tabId: number, done: boolean): Promise<void>;
  onDownload(item: unknown): Promise<void>;
  onTabEvent(tabId: number, name: string, details: unknown): void;
  panelState(): string;
  pdfText(bytes: Uint8Array): string;
  setDenied(list: string): string | undefined;
  setPaused(paused: boolean): void;
  start(version: string, buildId: string): Promise<void>;
  userRequests(): Promise<string>;
};

/** The pages that the service worker can reach. */
declare const clients: {
  matchAll(options: object): Promise<{ url: string; postMessage(message: unknown, transfer: Transferable[]): void }[]>;
};

declare function importScripts(...files: string[]): void;
