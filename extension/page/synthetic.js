// Clicks and types with the page's own events, for `operate::synthetic`. Answers are its `Touch`.
// A hidden tab draws no frames and slows its timers, so nothing here waits.

/** @param {number} key */
function clickQuietly(key) {
  const element = elementOf(key);
  if (!element) return "gone";
  if (isDisabled(element)) return { refused: "is disabled" };
  element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
  const points = pointsOn(element);
  const point = points.find(({ x, y }) => reaches(element, hitAt(x, y)));
  const hit = points.length ? hitAt((point ?? points[0]).x, (point ?? points[0]).y) : null;
  if (!hit) return { refused: "is hidden" };
  if (!point) return { covered: labelOf(coverOf(element, hit)) };

  const link = climb(hit, (part) => is(part, "a[href][target=_blank]"));
  const init = { bubbles: true, cancelable: true, composed: true, view: window, clientX: point.x, clientY: point.y };
  const pointer = { ...init, pointerType: "mouse", isPrimary: true };
  hit.dispatchEvent(new PointerEvent("pointerover", pointer));
  hit.dispatchEvent(new MouseEvent("mouseover", init));
  hit.dispatchEvent(new PointerEvent("pointerdown", { ...pointer, buttons: 1 }));
  if (hit.dispatchEvent(new MouseEvent("mousedown", { ...init, buttons: 1, detail: 1 }))) focusElement(key);
  hit.dispatchEvent(new PointerEvent("pointerup", pointer));
  hit.dispatchEvent(new MouseEvent("mouseup", { ...init, detail: 1 }));

  /** @type {"done" | {opens: string}} */
  let outcome = "done";
  /** @param {Event} event */
  const takeOverLink = (event) => {
    if (!(link instanceof HTMLAnchorElement) || event.defaultPrevented || !link.protocol.startsWith("http")) return;
    event.preventDefault();
    outcome = { opens: link.href };
  };
  addEventListener("click", takeOverLink);
  hit.dispatchEvent(new PointerEvent("click", { ...pointer, detail: 1 }));
  removeEventListener("click", takeOverLink);
  return outcome;
}

/** Types at the end of what the field holds. @param {number} key @param {string} text */
function typeQuietly(key, text) {
  const field = fieldOf(key);
  if (!field) return "gone";
  if (!is(field, ":read-write")) return { refused: "takes no text" };
  field.scrollIntoView({ block: "center", behavior: "instant" });
  if (!focusElement(key)) return { refused: "does not take the focus" };
  selectIn(field, false);
  // Unlike setting the value, this edits as typing does, so frameworks and the undo stack see it.
  return document.execCommand("insertText", false, text) ? "done" : { refused: "did not take the text" };
}
