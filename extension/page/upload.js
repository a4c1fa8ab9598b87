// Puts files into a file input, for `operate::upload`.

/** The input that gets the next upload, and the bytes so far. @type {{input?: HTMLInputElement, parts: Uint8Array<ArrayBuffer>[][]}} */
var upload = upload ?? { parts: [] };

/** The file inputs, hidden ones too, each with a label. */
function fileInputs() {
  const inputs = /** @type {HTMLInputElement[]} */ (
    deepElements(document).filter((element) => is(element, "input[type=file]"))
  );
  return inputs.map((input) => [
    keyOf(input),
    [labelOf(input.labels?.[0] ?? input), input.name, input.accept].filter(Boolean).join(" "),
  ]);
}

/** The debugger calls this with the input whose file chooser was opened. It may be detached. @param {Node} node */
function claimUploadInput(node) {
  if (node.ownerDocument === document) upload.input = /** @type {HTMLInputElement} */ (node);
  return [node.ownerDocument === document];
}

/** Returns whether the input takes several files, or null if there is none. @param {number | null} key */
function beginUpload(key) {
  upload = { input: key ? /** @type {HTMLInputElement} */ (fieldOf(key)) : upload.input, parts: [] };
  return upload.input && !upload.input.disabled ? upload.input.multiple : null;
}

/** @param {number} file @param {string} base64 */
function receivePart(file, base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  (upload.parts[file] ??= []).push(bytes);
}

/** Returns how many files the input took. @param {{name: string, media_type: string}[]} files */
function finishUpload(files) {
  const { input, parts } = upload;
  upload = { parts: [] };
  if (!input) return 0;
  const transfer = new DataTransfer();
  files.forEach(({ name, media_type }, at) =>
    transfer.items.add(new File(parts[at] ?? [], name, { type: media_type })),
  );
  input.files = transfer.files;
  const taken = input.files.length;
  announceChange(input);
  return taken;
}
