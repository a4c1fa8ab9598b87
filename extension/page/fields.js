// Looks at and prepares form fields, for `driver::typing` and `operate::fields`.

/** The field that an element stands for: a label's control, an editor's input, or the one field in a wrapper. @param {Element} element @returns {Element} */
function fieldIn(element) {
  if (element instanceof HTMLLabelElement) return element.control ?? element;
  if (!(element instanceof HTMLElement) || is(element, "input,textarea,select,form,:read-write")) return element;
  const editor = inputOf(element);
  const all = [...element.querySelectorAll("input:not([type=hidden]),textarea")];
  const inner = all.length > 1 ? all.filter((field) => field.ariaHidden !== "true") : all;
  if (editor || inner.length !== 1) return editor ?? element;
  const drawsBox =
    inner[0].parentNode === element &&
    (is(inner[0], "[type=checkbox],[type=radio]") ? !lettersOf(element) : getComputedStyle(inner[0]).opacity === "0");
  const isSearch = is(inner[0], "[role=combobox]") && rectOf(element).height < 120 && rectOf(inner[0]).width < 40;
  return drawsBox || isSearch || is(element, "[role=combobox],[role=textbox],[role=searchbox]") ? inner[0] : element;
}

/** @param {number} key */
function fieldOf(key) {
  const element = elementOf(key);
  return element && fieldIn(element);
}

/** A field and those after it in its row, as in a code with one box for each digit. @param {HTMLInputElement} field */
function boxesFrom(field) {
  let row = field.parentElement;
  for (let level = 0; level < 3 && row && row.querySelectorAll("input").length < 3; level++) row = row.parentElement;
  const all = [...(row?.querySelectorAll("input") ?? [])];
  const boxes = all.filter((box) => box.type === field.type && box.maxLength === field.maxLength);
  return boxes.length >= 3 && boxes.length <= 32 ? boxes.slice(boxes.indexOf(field)) : [field];
}

/** Whether a person would find the option in its list. @param {HTMLOptionElement} option */
function isOffered(option) {
  return [option, option.closest("optgroup")].every(
    (part) => !part || (!part.hidden && getComputedStyle(part).display !== "none"),
  );
}

/** @param {Element} field */
function factsOf(field) {
  const [mac, editor] = [navigator.platform.startsWith("Mac"), editorKind(field)];
  if (editor) return { mac, kind: editor, read_only: is(field, "[readonly],[aria-readonly=true]") };
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) {
    const { type, value, readOnly, maxLength, selectionStart, selectionEnd } = field;
    const isInput = field instanceof HTMLInputElement;
    return {
      mac,
      kind: type,
      value,
      checked: isInput && field.checked,
      read_only: readOnly,
      max_length: maxLength < 0 ? null : maxLength,
      secret: isSecret(field),
      boxes: isInput ? boxesFrom(field).map((box) => box.value) : [],
      unselected: selectionEnd === value.length ? value.slice(0, selectionStart ?? undefined) : value,
    };
  }
  if (field instanceof HTMLSelectElement) {
    const options = Array.from(field.options, (option) => ({
      value: option.value,
      label: option.label,
      selected: option.selected,
      disabled: is(option, ":disabled"),
      hidden: !isOffered(option),
    }));
    return { mac, kind: "select", multiple: field.multiple, is_list: field.multiple || field.size > 1, options };
  }
  if (field instanceof HTMLElement && field.isContentEditable) return { mac, kind: "rich", value: richText(field) };
  // A sheet or a drawing listens for keys, and has no value to read.
  return {
    mac,
    kind:
      is(field, "canvas,[role=application],[role=grid],[role=gridcell]") && field === focusedElement()
        ? "terminal"
        : "other",
  };
}

/** @param {number} key */
function describeField(key) {
  const field = fieldOf(key);
  return field ? factsOf(field) : null;
}

/** The key of what has the focus, unless that lies in another document. */
function focusKey() {
  const element = focusedElement();
  return element && document.hasFocus() && !is(element, "iframe,frame") ? keyOf(element) : null;
}

/** What a key press needs to know of the system and of what has the focus. */
function describeKeyboard() {
  const focused = focusedElement();
  return { mac: navigator.platform.startsWith("Mac"), kind: (focused && editorKind(focused)) ?? "other" };
}

/** What the page has done since a field was entered. @type {{seen: {blocked: boolean, reacted: boolean}, end: AbortController} | undefined} */
var typing;

/**
 * Focuses a field, selects its text, and from then on notes what the page does.
 * @param {number} key
 * @param {"all" | "end" | "caret"} place
 */
async function enterField(key, place) {
  const field = fieldOf(key);
  if (!field || !(place === "caret" || focusElement(key))) return false;
  if (place !== "caret" && !editorKind(field)) selectIn(field, place === "all");
  // Rich editors learn of a selection by an event that comes later.
  if (!is(field, "input,textarea")) await nextFrame();

  typing?.end.abort();
  typing = { seen: { blocked: false, reacted: false }, end: new AbortController() };
  const { seen, end } = typing;
  const signal = AbortSignal.any([end.signal, AbortSignal.timeout(45_000)]);
  const observer = new MutationObserver((changes) => {
    seen.reacted ||= changes.some(({ target }) => !field.contains(target));
  });
  for (const root of [document, field.getRootNode()])
    observer.observe(root, { subtree: true, childList: true, characterData: true });
  signal.addEventListener("abort", () => observer.disconnect());
  addEventListener("beforeinput", () => (seen.blocked = true), { signal, capture: true });
  addEventListener("input", () => (seen.blocked = false), { signal, capture: true });
  return encloses(field, focusedElement());
}

/** Selects the text of a box that follows the field. @param {number} key @param {number} index */
async function enterBox(key, index) {
  await nextFrame();
  const field = fieldOf(key);
  const box = field instanceof HTMLInputElement ? boxesFrom(field)[index] : undefined;
  box?.focus();
  box?.select();
  return Boolean(box);
}

/**
 * The field as it is now. Where the page has replaced it, the one that has the focus stands for it.
 * @param {number} key
 * @param {boolean} drawn Whether to let the page draw its reaction first.
 */
async function readField(key, drawn) {
  if (drawn) await nextFrame();
  const [own, focused] = [fieldOf(key), focusedElement()];
  const field = own ?? (focused && is(focused, ":read-write") ? focused : undefined);
  return field ? { ...factsOf(field), ...typing?.seen, replaced: !own, focused: encloses(field, focused) } : null;
}

/** Says whether the element took the focus. @param {number} key */
function focusElement(key) {
  const element = fieldOf(key);
  if (!(element instanceof HTMLElement || element instanceof SVGElement)) return false;
  if (element === document.body) focus();
  element.focus();
  return encloses(element, focusedElement());
}

/** Selects all of a field's text, or puts the caret at its end. @param {Element} field @param {boolean} all */
function selectIn(field, all) {
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) field.select();
  else getSelection()?.selectAllChildren(field);
  if (!all) getSelection()?.modify("move", "forward", "documentboundary");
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

/** Leaves exactly these options chosen. @param {number} key @param {number[]} indexes */
function chooseOptions(key, indexes) {
  const field = /** @type {HTMLSelectElement} */ (fieldOf(key));
  field.focus();
  field.selectedIndex = -1;
  for (const index of indexes) field.options[index].selected = true;
  announceChange(field);
}
