// Captures a document for `outline/`: the reading capture's rows, plus what operating a page needs.
// Attributes that begin with a colon are facts that no real attribute gives.

/** The bits of `outline::state`. */
var STATE = {
  POINTER: 1 << 16,
  LISTENS: 1 << 17,
  FOCUSED: 1 << 18,
  DISABLED: 1 << 19,
  EDITABLE: 1 << 20,
  BLOCKED: 1 << 21,
  UNDRAWN: 1 << 22,
  RESIZES: 1 << 23,
  ACTIVE: 1 << 24,
  VEIL: 1 << 25,
};

var CONTROL_ATTRIBUTES = new Set(
  `id class name role alt title placeholder min max accept required readonly draggable onclick aria-label aria-hidden
   aria-checked aria-selected aria-pressed aria-expanded aria-invalid aria-required aria-readonly aria-valuetext aria-valuenow
   aria-valuemin aria-valuemax aria-placeholder aria-current aria-modal aria-multiselectable multiple tabindex data-icon data-testid icon`.split(
    /\s+/,
  ),
);

/** Elements whose name may come from their content, which is therefore recorded even out of view. */
var NAMED_BY_CONTENT =
  "a[href],button,summary,label,[role=button],[role=link],[role=tab],[role=option],[role^=menuitem],[role=checkbox],[role=radio],[role=switch],[role=treeitem]";

/** A test for whether an element, or any below it, touches the viewport. A fixed box can lie anywhere, so all are measured. */
function nearViewport() {
  const [width, height] = [innerWidth, innerHeight];
  /** @param {Element} element */
  const touches = (element) => {
    const box = rectOf(element);
    return box.top < height && box.bottom > 0 && box.left < width && box.right > 0;
  };
  /** @type {Set<Element>} */
  const near = new Set();
  for (const element of deepElements(document)) {
    if (touches(element)) climb(element, (ancestor) => near.has(ancestor) || !near.add(ancestor));
  }
  // Some closed shadow trees are found only by the walk.
  return (/** @type {Element} */ element) => near.has(element) || (!document.contains(element) && touches(element));
}

/** Chrome counts all children each time, which for the rows of a long list is slow. @param {Element} element @param {number} count */
function hasMoreChildren(element, count) {
  return builtIn(element, "children").item(count) !== null;
}

/** The start of the text of the repeated row that holds an element. @param {Element} element */
function rowText(element) {
  const own = hasMoreChildren(element, 50) ? "" : (builtIn(element, "textContent") ?? "");
  for (
    let row = parentOf(element), level = 0;
    row && level < 4 && !hasMoreChildren(row, 12);
    row = parentOf(row), level++
  ) {
    const { localName } = row;
    if (![row.previousElementSibling, row.nextElementSibling].some((sibling) => sibling?.localName === localName))
      continue;
    const text = builtIn(row, "textContent") ?? "";
    if (text.trim().length > own.trim().length) return `${own.trim().slice(0, 60)} ${text.trim().slice(0, 100)}`;
  }
  return own.trim().slice(0, 60);
}

/** @param {string} value */
function valueFacts(value) {
  return { ":value": value.slice(0, 1002), ":length": value.length > 500 ? [...value].length : undefined };
}

/** How many of a select's options are listed. */
var MAX_OPTIONS = 30;

/** What a form field shows. @param {Element} element @returns {Record<string, unknown>} */
function fieldFacts(element) {
  if (element instanceof HTMLSelectElement) {
    const labels = [...element.options].filter(isOffered).map((option) => option.label);
    const first = labels.slice(0, MAX_OPTIONS).map((label) => label.slice(0, 500).toWellFormed());
    return { ":value": shownValueOf(element), ":options": JSON.stringify([first, labels.length]) };
  }
  if (element instanceof HTMLTextAreaElement && isSecret(element)) return { ":value": "", ":filled": "" };
  if (element instanceof HTMLTextAreaElement) return { ...valueFacts(element.value), ...scrollFacts(element) };
  if (!(element instanceof HTMLInputElement)) return {};
  const { type, value } = element;
  const facts = { ":type": type };
  if (type === "checkbox" || type === "radio")
    return { ...facts, ":checked": element.indeterminate ? "mixed" : element.checked };
  if (type === "file") return { ...facts, ":value": Array.from(element.files ?? [], (file) => file.name).join(", ") };
  if (/^(button|submit|reset)$/.test(type))
    return { ...facts, ":caption": value || { submit: "Submit", reset: "Reset" }[type] };
  if (type === "image") return { ...facts, ":caption": element.alt || value };
  return isSecret(element)
    ? { ...facts, ":value": "", ":filled": value ? "" : undefined }
    : { ...facts, ...valueFacts(value) };
}

/** Chrome's own words for what is wrong with a field, once a person would have been told. @param {Element} element */
function faultOf(element) {
  const { validity, validationMessage } = /** @type {HTMLInputElement} */ (element);
  if (!validity || validity.valid || !(validity.customError || is(element, ":user-invalid"))) return undefined;
  // Chrome quotes what was typed.
  return element instanceof HTMLInputElement && isSecret(element) && !validity.customError ? "" : validationMessage;
}

/** What a small element with no text looks like. @param {Element} element @param {CSSStyleDeclaration} style @returns {Record<string, unknown>} */
function lookFacts(element, style) {
  return { ":picture": sourceOf(element, style), ":colour": firstSolid([channelsOf(style.backgroundColor)]) };
}

/** Finds fields' labels. Each field's own `labels` would search the whole document. */
function labelFinder() {
  /** @type {Map<Node, Map<Element | null, HTMLLabelElement[]>>} */
  const trees = new Map();
  return (/** @type {Element} */ field) => {
    const tree = /** @type {Document} */ (field.getRootNode());
    if (!trees.has(tree))
      trees.set(
        tree,
        Map.groupBy(tree.querySelectorAll("label"), (label) => label.control),
      );
    return trees.get(tree)?.get(field);
  };
}

/** @param {"view" | "page" | number} scope The viewport, everything, or the element with this key. */
function recordControls(scope) {
  /** @type {Row[]} */
  const rows = [];
  const root = typeof scope === "number" ? elementOf(scope) : document.documentElement;
  if (!root) return "";
  const near = scope === "view" ? nearViewport() : undefined;
  const [veil, focused] = [typeof scope === "number" ? null : findVeil(), document.hasFocus() && focusedElement()];

  /** The elements that names refer to. It grows while it is walked. @type {Set<Element>} */
  const references = new Set();
  const labelsOf = labelFinder();
  /** By row: the cursor, whether all below is recorded, and how far up a listener is. @type {{cursor: string, whole: boolean, heard: number}[]} */
  const above = [];
  const active =
    focused &&
    /** @type {Document} */ (Node.prototype.getRootNode.call(focused)).getElementById(
      attributeOf(focused, "aria-activedescendant"),
    );
  /** The unseen input of each editor. @type {Map<Element | null, Element>} */
  const editors = new Map();
  /** @param {Node} tree */
  const findEditors = (tree) =>
    /** @type {Document} */ (tree)
      .querySelectorAll(EDITOR_INPUTS)
      .forEach((input) => editors.set(surfaceOf(input), input));
  findEditors(Node.prototype.getRootNode.call(root));

  /** @param {Iterable<Element> | null | undefined} targets */
  const refer = (targets) =>
    [...(targets ?? [])].map((target) => (references.add(target), keyOf(target))).join(" ") || undefined;
  /** @param {Element} element @param {string} name */
  const referById = (element, name) => {
    const ids = attributeOf(element, name);
    const tree = /** @type {Document} */ (ids && Node.prototype.getRootNode.call(element));
    return ids ? refer(ids.split(/\s+/).flatMap((id) => tree.getElementById(id) ?? [])) : undefined;
  };

  /** @param {Element} element @param {CSSStyleDeclaration} style @param {number} parent @param {boolean} isCopy @returns {Row | undefined} */
  const describe = (element, style, parent, isCopy) => {
    const [up, tag, { display, cursor }] = [rows.length ? above[parent] : undefined, tagOf(element), style];
    if (/^(script|style|template)$/.test(tag)) return undefined;
    // The hidden field of a styled checkbox or select still has to be named.
    const undrawn = display === "none";
    if (undrawn && !isCopy && up && !(/^(input|select)$/.test(tag) && labelsOf(element))) return undefined;
    const isNamed = is(element, NAMED_BY_CONTENT);
    const whole = isCopy || isNamed || Boolean(up?.whole);
    const heard = listening.has(element) ? 0 : (up?.heard ?? Infinity) + 1;
    above[rows.length] = { cursor, whole, heard };
    if (element.shadowRoot instanceof ShadowRoot) findEditors(element.shadowRoot);
    const input = editors.get(element);

    let flags = undrawn ? STATE.UNDRAWN | FLAG.CONCEALED | FLAG.BLOCK : styleFlags(style, display);
    if (cursor !== up?.cursor && /^(pointer|grab|move)$/.test(cursor)) flags |= STATE.POINTER;
    if (cursor !== up?.cursor && cursor.endsWith("-resize")) flags |= STATE.RESIZES;
    if (element === active) flags |= STATE.ACTIVE;
    if (element === veil) flags |= STATE.VEIL;
    if (heard === 0) flags |= STATE.LISTENS;
    if ((input ?? element) === focused) flags |= STATE.FOCUSED;
    if (isDisabled(element) || cursor === "not-allowed") flags |= STATE.DISABLED;
    if (
      tag === "body"
        ? is(element, ":read-write")
        : is(element, "[contenteditable]:read-write") && !element.parentElement?.isContentEditable
    )
      flags |= STATE.EDITABLE;

    const attributes = attributesOf(element, CONTROL_ATTRIBUTES);
    /** @param {string} name @param {unknown} fact */
    const note = (name, fact) => fact === undefined || attributes.push([name, String(fact).toWellFormed()]);
    const isField = "labels" in element && tag !== "form";
    /** @param {Record<string, unknown>} facts */
    const noteAll = (facts) => Object.entries(facts).forEach((fact) => note(...fact));
    if (isField || input) note(":labels", refer(labelsOf(input ?? element)));
    if (input) noteAll({ ":editor": editorKind(input), ":caption": attributeOf(input, "aria-label") });
    if (isField) note(":fault", faultOf(element));
    if (attributeOf(element, "aria-invalid") === "true")
      note(":explained", referById(element, "aria-errormessage") ?? referById(element, "aria-describedby"));
    const scrolls = flags & FLAG.SCROLLS && tag !== "body";
    if (isField || scrolls) noteAll(isField ? fieldFacts(element) : scrollFacts(element));
    if (whole) {
      note(":owns", referById(element, "aria-owns"));
    }
    note(":labelledby", referById(element, "aria-labelledby"));
    if (tag === "html") note(":scrolled", Math.round(scrollX + scrollY));
    else if (!isCopy && !input && !(flags & STATE.EDITABLE)) {
      const isItem = heard <= 3 || flags & STATE.POINTER || is(element, "[role][tabindex]");
      if (isNamed || isField || !up || isItem) note(":row", rowText(element));
    }
    if (element instanceof HTMLLabelElement && element.control) note(":control", "");
    if ((element instanceof HTMLAnchorElement || element instanceof HTMLAreaElement) && element.hasAttribute("href"))
      note(":href", element.href.slice(0, 2083));
    if (tag === "summary") note(":open", element.parentElement?.hasAttribute("open"));
    if (tag === "svg") note(":caption", element.querySelector(":scope > title")?.textContent);
    if (flags & STATE.EDITABLE)
      noteAll({ ...valueFacts(richText(element).trimEnd()), ":editor": editorKind(element) ?? undefined });
    const box = boxOf(rectOf(element));
    if (
      box[2] <= 100 &&
      box[3] <= 100 &&
      builtIn(element, "childElementCount") <= 1 &&
      !builtIn(element, "textContent")?.trim()
    )
      noteAll(lookFacts(element, style));

    /** @type {Row} */
    const row = [parent, flags, tag, attributes, box, keyOf(element)];
    const inherited = up ? Boolean(rows[parent][1] & STATE.BLOCKED) : true;
    const blocked =
      is(element, "[inert],[inert] *") || (veil && !isCopy ? isUnder(element, style, veil, inherited) : false);
    if (blocked) row[1] |= STATE.BLOCKED;
    return row;
  };

  const truncated = walk(
    rows,
    root,
    (element, style, parent) => describe(element, style, parent, false),
    near && ((element, parent) => !above[parent].whole && !near(element)),
  );
  const holder = rows.push([0, FLAG.CONCEALED, ":references"]) - 1;
  above[holder] = { cursor: "", whole: true, heard: Infinity };
  for (const target of references) {
    const first = rows.length;
    walk(rows, target, (element, style, parent) =>
      describe(element, style, element === target ? holder : parent, true),
    );
    if (rows[first] && !(rows[first][1] & FLAG.BOXLESS) && !Element.prototype.checkVisibility.call(target))
      rows[first][1] |= STATE.UNDRAWN;
  }
  return captureOf(rows, truncated);
}

function describeViewport() {
  const { scrollWidth, scrollHeight } = document.scrollingElement ?? document.documentElement;
  const [width, height, scroll_x, scroll_y] = [innerWidth, innerHeight, Math.abs(scrollX), Math.abs(scrollY)].map(
    Math.round,
  );
  const document_size = { document_width: Math.max(1, scrollWidth), document_height: Math.max(1, scrollHeight) };
  return [
    location.href,
    document.title,
    { width, height, device_scale_factor: devicePixelRatio, scroll_x, scroll_y, ...document_size },
  ];
}
