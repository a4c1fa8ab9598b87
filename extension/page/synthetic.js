// The page's own events, for `operate::synthetic`, which has aimed at the element or checked the field first.

/** Clicks where the latest `aim` points. Chrome lets only a trusted click open a tab, so such a link is left to us. */
function dispatchClick() {
  const hit = aimed && hitAt(aimed.point.x, aimed.point.y);
  if (!aimed || !hit || !reaches(aimed.element, hit)) return "missed";
  const { element, point } = aimed;
  const link = climb(hit, (part) => is(part, "a[href][target=_blank]"));
  const init = { bubbles: true, cancelable: true, composed: true, view: window, clientX: point.x, clientY: point.y };
  const pointer = { ...init, pointerType: "mouse", isPrimary: true };
  hit.dispatchEvent(new PointerEvent("pointerover", pointer));
  hit.dispatchEvent(new MouseEvent("mouseover", init));
  hit.dispatchEvent(new PointerEvent("pointerdown", { ...pointer, buttons: 1 }));
  if (hit.dispatchEvent(new MouseEvent("mousedown", { ...init, buttons: 1, detail: 1 }))) focusElement(keyOf(element));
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
async function insertAtEnd(key, text) {
  // Unlike setting the value, this edits as typing does, so frameworks and the undo stack see it.
  return (await enterField(key, "end")) && document.execCommand("insertText", false, text) ? "done" : "missed";
}
