// Looks at and prepares form fields, for `operate::fields` and `operate::upload`.

/** The field behind a key: a label's control, or the one text field inside a wrapper. @param {number} key */
function fieldOf(key) {
  const element = elementOf(key);
  if (element instanceof HTMLLabelElement && element.control) return element.control;
  if (!(element instanceof HTMLElement) || is(element, "input,textarea,select,:read-write")) return element;
  const inner = element.querySelectorAll("input:not([type=hidden]),textarea");
  return inner.length === 1 && is(element, "[role=combobox],[role=textbox],[role=searchbox]") ? inner[0] : element;
}

/** @param {number} key */
function describeField(key) {
  const field = fieldOf(key);
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) {
    const { type, value, readOnly, maxLength } = field;
    const checked = field instanceof HTMLInputElement && field.checked;
    return {
      kind: type,
      value,
      checked,
      read_only: readOnly,
      max_length: maxLength < 0 ? null : maxLength,
      secret: isSecret(field),
    };
  }
  if (field instanceof HTMLSelectElement) {
    const options = Array.from(field.options, (option) => ({
      value: option.value,
      label: option.label,
      disabled: is(option, ":disabled"),
    }));
    return { kind: "select", value: String(field.selectedIndex), options };
  }
  if (field instanceof HTMLElement && field.isContentEditable) return { kind: "rich", value: field.innerText };
  return field ? { kind: "other" } : null;
}

/** The field as it is once the page has drawn its reaction. @param {number} key */
async function readField(key) {
  await nextFrame();
  return describeField(key);
}

/** Says whether the element took the focus. @param {number} key */
function focusElement(key) {
  const element = fieldOf(key);
  if (!(element instanceof HTMLElement || element instanceof SVGElement)) return false;
  element.focus();
  return encloses(element, focusedElement());
}

/** Selects all of a field's text, or puts the caret at its end. @param {Element} field @param {boolean} all */
function selectIn(field, all) {
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) field.select();
  else getSelection()?.selectAllChildren(field);
  if (!all) getSelection()?.modify("move", "forward", "documentboundary");
}

/** Focuses a field, and selects its text or goes to its end. @param {number} key @param {boolean} all */
async function enterField(key, all) {
  const field = fieldOf(key);
  if (!field || !focusElement(key)) return false;
  selectIn(field, all);
  // Rich editors learn of a selection by an event that comes later.
  if (!is(field, "input,textarea")) await nextFrame();
  return encloses(field, focusedElement());
}

/** @param {Element} field */
function announceChange(field) {
  field.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  field.dispatchEvent(new Event("change", { bubbles: true }));
}

/** Sets a date, time, colour or range, which take no typed text. Says whether it took that value. @param {number} key @param {string} value */
function setPicker(key, value) {
  const field = /** @type {HTMLInputElement} */ (fieldOf(key));
  const before = field.value;
  field.focus();
  field.value = value;
  const taken = field.type === "range" ? Number(field.value) === Number(value) : field.value === value;
  if (taken) announceChange(field);
  else field.value = before;
  return taken;
}

/** @param {number} key @param {number} index */
function chooseOption(key, index) {
  const field = /** @type {HTMLSelectElement} */ (fieldOf(key));
  field.focus();
  field.selectedIndex = index;
  announceChange(field);
}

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
