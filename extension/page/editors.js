// Editors and terminals that draw their own text, and the text of rich fields.

/** An editor's input has no name to be sent under, and turns spelling aids off. */
var EDITOR_INPUTS = "[spellcheck=false][autocapitalize]:not([name],[aria-hidden=true])";

/**
 * What an editor or a terminal draws, if this is the unseen element through which it takes keys.
 * @param {Element} input
 */
function surfaceOf(input) {
  const relays = input instanceof HTMLTextAreaElement || Boolean(Reflect.get(input, "editContext"));
  if (!relays || !is(input, EDITOR_INPUTS)) return null;
  if (!input.checkVisibility()) return null;
  /** @param {Element} element */
  const isRoomy = (element) => rectOf(element).width >= 40 && rectOf(element).height >= 12;
  const [holder, { opacity, zIndex }] = [parentOf(input), getComputedStyle(input)];
  const isUnseen = !isRoomy(input) || opacity === "0" || Number(zIndex) < 0 || (holder && !isRoomy(holder));
  const surface = isUnseen ? climb(holder, isRoomy) : null;
  return surface === document.body ? null : surface;
}

/** The unseen input of the editor or terminal that this element draws. @param {Element} surface */
function inputOf(surface) {
  const inputs = Element.prototype.querySelectorAll.call(surface, EDITOR_INPUTS);
  return [...inputs].find((input) => surfaceOf(input) === surface);
}

/** Whether a field keeps its text to itself, and draws a part at most. @param {Element} field */
function editorKind(field) {
  const surface = surfaceOf(field);
  if (surface) {
    const words = [field, surface].map((part) => `${attributeOf(part, "class")} ${attributeOf(part, "aria-label")}`);
    return /terminal|\b[xh]term/i.test(words.join(" ")) ? "terminal" : "editor";
  }
  if (Reflect.get(field, "editContext") && !is(field, ":read-write")) return "editor";
  const isCode = is(field, "[contenteditable][spellcheck=false]:read-write");
  return isCode &&
    is(field, "[autocorrect=off][translate=no]") &&
    /^(pre|break-spaces)/.test(getComputedStyle(field).whiteSpace)
    ? "editor"
    : null;
}

/**
 * Sends a clipboard event with data of its own, which leaves the user's clipboard alone.
 * Returns that data afterwards, or null if the page did not handle the event.
 * @param {Element} field @param {"copy" | "paste"} type @param {Record<string, string>} [data] By media type.
 */
function exchange(field, type, data = {}) {
  const clipboardData = new DataTransfer();
  for (const [kind, content] of Object.entries(data)) clipboardData.setData(kind, content);
  const event = new ClipboardEvent(type, { clipboardData, bubbles: true, cancelable: true, composed: true });
  return field.dispatchEvent(event) ? null : clipboardData.getData("text/plain");
}

/** Says whether the editor took the text. @param {number} key @param {string} text */
function pasteInto(key, text) {
  const field = fieldOf(key);
  if (!field || editorKind(field) || is(field, "[data-lexical-editor]"))
    return Boolean(field && exchange(field, "paste", { "text/plain": text }) !== null);
  // From plain text, most rich editors would drop the blank lines.
  const paragraphs = text.split("\n").map((line) => {
    const paragraph = document.createElement("p");
    paragraph.style.whiteSpace = "pre-wrap";
    paragraph.append(line || document.createElement("br"));
    return paragraph.outerHTML;
  });
  const data = { "text/plain": text, "text/html": paragraphs.join("") };
  return exchange(field, "paste", data) !== null || document.execCommand("insertText", false, text);
}

/** What is selected in an editor. @param {number} key */
async function copyFrom(key) {
  await nextFrame();
  const field = fieldOf(key);
  if (!field) return null;
  const text = exchange(field, "copy") ?? (field instanceof HTMLTextAreaElement ? field.value : richText(field));
  return { text };
}

/** The text of an editable element, with one line for each paragraph. `innerText` would double the blank ones. @param {Element} field */
function richText(field) {
  /** @type {string[]} */
  const lines = [];
  /** The line that is being written, if one has begun. @type {string | null} */
  let line = null;
  const endLine = () => void (line !== null && lines.push(line), (line = null));
  /** @param {Element} element */
  const read = (element) => {
    const keepsSpace = getComputedStyle(element).whiteSpaceCollapse !== "collapse";
    for (const node of Array.from(childrenOf(element))) {
      if (node instanceof Text) {
        const text = keepsSpace ? node.data : node.data.replace(/[ \t\r\n]+/g, " ");
        const pieces = (keepsSpace || line ? text : text.replace(/^ /, "")).split("\n");
        pieces.forEach((piece, at) => {
          if (at > 0) ((line ??= ""), endLine());
          if (piece) line = (line ?? "") + piece;
        });
      } else if (node instanceof HTMLBRElement) {
        line ??= "";
        endLine();
      } else if (node instanceof Element && !is(node, "[aria-hidden=true],[data-slate-placeholder]")) {
        const { display } = getComputedStyle(node);
        const isBlock = !/^(inline|contents|ruby|none)/.test(display);
        if (isBlock) endLine();
        if (display !== "none") read(node);
        if (isBlock) endLine();
      }
    }
  };
  read(field);
  endLine();
  return lines
    .join("\n")
    .replaceAll("\u00a0", " ")
    .replace(/[\u200b\ufeff]/g, "");
}
