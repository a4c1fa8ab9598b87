// Selects a passage of text, for `operate::passage`.

/** The drawn text nodes below an element. @param {Node} node @returns {Text[]} */
function drawnTexts(node) {
  if (node instanceof Text) return [node];
  if (!(node instanceof Element) || is(node, "input,textarea,select")) return [];
  const { display, visibility } = getComputedStyle(node);
  return display === "none" || visibility !== "visible" ? [] : Array.from(childrenOf(node)).flatMap(drawnTexts);
}

/** @param {number | null} key */
function passageHolder(key) {
  return key ? fieldOf(key) : document.body;
}

/** The text that offsets count in. @param {number | null} key */
function selectableText(key) {
  const holder = passageHolder(key);
  if (holder instanceof HTMLInputElement || holder instanceof HTMLTextAreaElement)
    return { text: isSecret(holder) ? "" : holder.value };
  return {
    text: holder
      ? drawnTexts(holder)
          .map((node) => node.data)
          .join("")
      : "",
  };
}

/** Selects from one UTF-16 offset to another, and says whether that worked. @param {number | null} key @param {number} start @param {number} end */
function selectSpan(key, start, end) {
  const holder = passageHolder(key);
  if (holder instanceof HTMLInputElement || holder instanceof HTMLTextAreaElement) {
    if (holder.selectionStart === null) return false;
    holder.focus();
    holder.setSelectionRange(start, end);
    return true;
  }
  const texts = holder ? drawnTexts(holder) : [];
  /** @param {number} offset @param {number} slack An end may lie just after a node's last character. */
  const place = (offset, slack) => {
    const node = texts.find(({ length }) => offset < length + slack || ((offset -= length), false));
    return node && { node, offset };
  };
  const [from, to] = [place(start, 0), place(end, 1)];
  const element = from?.node.parentElement;
  if (!from || !to || !element) return false;
  element.scrollIntoView({ block: "nearest", behavior: "instant" });
  const editor = climb(element, (part) => is(part, "[contenteditable]:read-write"));
  if (editor instanceof HTMLElement) editor.focus({ preventScroll: true });
  getSelection()?.setBaseAndExtent(from.node, from.offset, to.node, to.offset);
  // Toolbars for a selection come up when the button is let go.
  const init = { bubbles: true, composed: true };
  for (const event of [new PointerEvent("pointerup", init), new MouseEvent("mouseup", init)])
    element.dispatchEvent(event);
  return true;
}
