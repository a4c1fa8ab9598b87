// Walks the composed tree once and writes the flat capture that `dom.rs` reads.

/** The bits of `dom::flag`. */
var FLAG = {
  TEXT: 1,
  BLOCK: 2,
  PRESERVES_SPACE: 4,
  UNSEEN: 8,
  PINNED: 16,
  OUT_OF_FLOW: 32,
  POSITIONED: 64,
  TRANSPARENT: 128,
  ANIMATED: 256,
  CLIPS: 512,
  SCROLLS: 1024,
  CONCEALED: 2048,
  BOXLESS: 4096,
  SPACED: 8192,
  FIXED_PITCH: 16384,
  BLURRED: 32768,
  FADED: 1 << 26,
};

/** Past these a capture stops and is marked as truncated. */
var MAX_NODES = 600_000;
var MAX_CHARS = 8_000_000;
/** Deeper nodes become siblings, so that Rust can recurse. */
var MAX_DEPTH = 200;

/**
 * An element's built-in property. On a form, a field named `childNodes` would take its place.
 * @template {keyof Element} Name
 * @param {Element} element
 * @param {Name} name
 * @returns {Element[Name]}
 */
function builtIn(element, name) {
  return element instanceof HTMLFormElement ? Reflect.get(Element.prototype, name, element) : element[name];
}

/** @param {Element} element */
function tagOf(element) {
  return element instanceof HTMLFormElement ? "form" : element.localName;
}

/** @param {Element} element @param {string} name */
function attributeOf(element, name) {
  return Element.prototype.getAttribute.call(element, name) ?? "";
}

/** @param {Element} element */
function rectOf(element) {
  return element instanceof HTMLAreaElement ? areaBox(element) : Element.prototype.getBoundingClientRect.call(element);
}

/** The picture that an area of an image map lies on. @param {HTMLAreaElement} area */
function pictureOf(area) {
  const map = area.closest("map");
  const names = [map?.name, map?.id].filter(Boolean).map((name) => "#" + name);
  return [...document.images].find((image) => names.includes(image.useMap));
}

/** The box around an area of an image map. @param {HTMLAreaElement} area */
function areaBox(area) {
  const picture = pictureOf(area)?.getBoundingClientRect();
  if (!picture?.width) return new DOMRect();
  const numbers = area.coords
    .split(/[\s,;]+/)
    .filter(Boolean)
    .map(parseFloat);
  if (numbers.length < 3) return picture;
  const [x, y, radius] = numbers;
  const corners = /^circ/i.test(area.shape) ? [x - radius, y - radius, x + radius, y + radius] : numbers;
  const [xs, ys] = [0, 1].map((axis) => corners.filter((_, at) => at % 2 === axis));
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  return new DOMRect(picture.x + left, picture.y + top, Math.max(...xs) - left, Math.max(...ys) - top);
}

/** The tags that may have a shadow root. Asking Chrome for a closed one is slow. */
var SHADOW_HOSTS = /-|^(article|aside|blockquote|body|div|footer|h[1-6]|header|main|nav|p|section|span)$/;

/** An open or closed shadow root. @param {Element} element */
function shadowOf(element, tag = tagOf(element)) {
  if (!SHADOW_HOSTS.test(tag) || !(element instanceof HTMLElement)) return null;
  return element.shadowRoot ?? chrome.dom.openOrClosedShadowRoot(element);
}

/** The children as they are drawn: a shadow tree, or what a slot shows. @param {Element} element @returns {Node[]} */
function childrenOf(element, shadow = shadowOf(element)) {
  const children = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  if (children.length) return children;
  /** @type {Node | null} */
  let child = element instanceof HTMLFormElement ? builtIn(element, "firstChild") : (shadow ?? element).firstChild;
  for (; child; child = child instanceof HTMLFormElement ? builtIn(child, "nextSibling") : child.nextSibling)
    children.push(child);
  return children;
}

/**
 * An element that the walk has entered.
 * @typedef {object} Visit
 * @property {Element} element
 * @property {CSSStyleDeclaration} style
 * @property {number} row The row that its children belong to.
 * @property {number} depth
 * @property {number} opacity Its own and its ancestors', without those that are about to change. It is 0 under a cover.
 * @property {Visit} [up]
 * @property {boolean} [inShadow] Whether it or an ancestor has a shadow root.
 * @property {boolean} [inFormula]
 * @property {Row} own
 * @property {number} [textFlags]
 * @property {number} [fontSize]
 * @property {Backdrop} [backdrop]
 */

/**
 * Appends the subtree of `root` to `rows`.
 * @param {Row[]} rows
 * @param {Element} root
 * @param {(element: Element, style: CSSStyleDeclaration, parent: number) => Row | undefined} describe
 *   An element's row, or nothing to leave its subtree out.
 * @param {(element: Element, parent: number) => boolean} [skips] Leaves a subtree out before its style is computed.
 * @param {number} [maxChars]
 * @returns {boolean} Whether a limit cut the walk short.
 */
function walk(rows, root, describe, skips, maxChars = MAX_CHARS) {
  /** The nodes to come, and their parents. @type {Node[]} */
  const stack = [root];
  /** @type {Visit[]} */
  const parents = [];
  const wording = startWording(root);
  let chars = 0;
  for (let node; (node = stack.pop());) {
    if (rows.length >= MAX_NODES || chars >= maxChars) return true;
    const up = parents.pop();
    if (node instanceof Text && up) {
      const text = node.data.slice(0, maxChars - chars);
      chars += text.length;
      const row = textRow(text, up, rows[up.row][1]);
      if (row[2].trim() && isOutOfSight(node, up)) row[1] |= FLAG.CONCEALED;
      noteText(wording, row, node, up);
      rows.push(row);
    } else if (node instanceof Element && (!up || up.inFormula || !skips?.(node, up.row))) {
      // An area is drawn as a part of its picture.
      const style = getComputedStyle((node instanceof HTMLAreaElement && pictureOf(node)) || node);
      const row = describe(node, style, up?.row ?? 0);
      if (!row) continue;
      const id = rows.push(row) - 1;
      const depth = up ? up.depth + 1 : 0;
      const shadow = shadowOf(node, row[2]);
      const inShadow = Boolean(shadow) || (up ? up.inShadow : !document.contains(node));
      /** @type {Visit} */
      const visit = {
        element: node,
        style,
        own: row,
        row: up && depth >= MAX_DEPTH ? up.row : id,
        depth,
        opacity: (up?.opacity ?? 1) * (row[1] & FLAG.FADED ? opacityOf(style, style.filter) : 1),
        up,
        inShadow,
        inFormula: false,
        textFlags: undefined,
        fontSize: undefined,
        backdrop: undefined,
      };
      if (isTurnedAway(visit)) row[1] |= FLAG.CONCEALED;
      if ((row[1] & (FLAG.OUT_OF_FLOW | FLAG.PINNED)) === FLAG.OUT_OF_FLOW) noteCover(visit);
      // Children that are moved up would no longer be hidden by this element.
      if (visit.row !== id && row[1] & (FLAG.UNSEEN | FLAG.TRANSPARENT | FLAG.CONCEALED)) continue;
      const children = inDrawnOrder(drawnChildren(node, row[2], shadow), row, style);
      if (children.length) noteFold(visit);
      if (children.length && row[1] & FLAG.POSITIONED && isBuried(visit)) visit.opacity = 0;
      if (!noteWording(wording, row, visit, children.length)) continue;
      for (let i = children.length; i--;) {
        stack.push(children[i]);
        parents.push(visit);
      }
    }
  }
  return chars >= maxChars;
}

/** @param {string} text @param {Visit} parent @param {number} parentFlags @returns {Row} */
function textRow(text, parent, parentFlags) {
  const keepsSpace = parentFlags & FLAG.PRESERVES_SPACE;
  if (!/[^ \t\r\n]/.test(text)) {
    // Between the items of a grid or the cells of a table, not even kept white space is drawn.
    const isLayout = keepsSpace && /flex|grid|table(?!-c)/.test(parent.style.display);
    return [parent.row, FLAG.TEXT, isLayout ? "" : keepsSpace ? text : text && " "];
  }
  parent.textFlags ??=
    (isLegible(parent) ? 0 : FLAG.UNSEEN) |
    (keepsSpace && /mono|courier|consolas|menlo/i.test(parent.style.fontFamily) ? FLAG.FIXED_PITCH : 0);
  return [parent.row, FLAG.TEXT | parent.textFlags, withoutPassword(text).toWellFormed()];
}

/** The tags whose children are fallback content. */
var REPLACED = new Set("iframe textarea video audio object select canvas noscript progress meter".split(" "));

/**
 * Leaves out fallback content and what a closed `details` folds away.
 * @param {Element} element @param {string} tag @param {ShadowRoot | null} shadow @returns {ArrayLike<Node>}
 */
function drawnChildren(element, tag, shadow) {
  if (REPLACED.has(tag)) return [];
  if (tag === "details" && !element.hasAttribute("open")) return element.querySelectorAll(":scope > summary");
  return childrenOf(element, shadow);
}

/** Where pages state the source of a formula. */
var TEX_ATTRIBUTES = new Set(["data-tex", "data-latex", "data-math"]);

/**
 * The attributes that Rust may need. A field's value is never among them.
 * @param {Element} element
 * @param {Set<string>} [wanted] Takes only these.
 */
function attributesOf(element, wanted) {
  /** @type {[string, string][]} */
  const pairs = [];
  for (const name of Element.prototype.getAttributeNames.call(element)) {
    if (wanted && TEX_ATTRIBUTES.has(name)) pairs.push([":tex", attributeOf(element, name).toWellFormed()]);
    if (wanted ? !wanted.has(name) : name === "style" || name === "value" || name === "d" || name === "srcdoc")
      continue;
    const value = attributeOf(element, name);
    if (value.length <= 4096) pairs.push([name, value.toWellFormed()]);
  }
  return pairs;
}

/** @param {DOMRect} rect @returns {Box} */
function boxOf({ x, y, width, height }) {
  return [Math.round(x * 10) / 10, Math.round(y * 10) / 10, Math.round(width * 10) / 10, Math.round(height * 10) / 10];
}

/** @param {Row[]} nodes @param {boolean} truncated */
function captureOf(nodes, truncated) {
  const title = document.title.toWellFormed();
  return JSON.stringify({
    url: location.href,
    base: document.baseURI,
    title,
    viewport: [innerWidth, innerHeight],
    truncated,
    nodes,
  });
}

/** The attributes that extraction looks at. */
var READING_ATTRIBUTES = new Set(
  `class id role itemprop href src alt title type name action aria-hidden aria-modal aria-level colspan rowspan start
   data-src data-original data-lazy-src data-actualsrc data-lang data-language lang data-aos data-sal data-w-id data-sitekey
   srcset data-srcset data-lazy-srcset rel aria-label aria-current aria-disabled aria-expanded aria-haspopup disabled
   method datetime scope data-testid itemtype open aria-checked aria-selected aria-pressed aria-valuenow
   aria-valuetext aria-rowindex aria-colindex aria-colcount`.split(/\s+/),
);

/** The text that a field shows, unless it may be a secret. @param {Element} element */
function shownValueOf(element) {
  if (element instanceof HTMLSelectElement)
    return Array.from(element.selectedOptions, (option) => option.label).join(", ");
  const isField = element instanceof HTMLTextAreaElement || element instanceof HTMLInputElement;
  if (!isField || /^(hidden|checkbox|radio|file|image|range|color)$/.test(element.type)) return "";
  return isSecret(element) ? "" : element.value;
}

/** What only a reader is told of fields and media. @type {Map<string, (element: any) => Record<string, unknown>>} */
var READING_FACTS = new Map(
  Object.entries({
    html: () => ({
      ":kinds": declaredKinds(),
      ":published": Boolean(
        document.querySelector("meta[name=keywords i], meta[property^=og\\:], link[rel=canonical]"),
      ),
      ":next": document.querySelector("link[rel~=next]")?.getAttribute("href"),
    }),
    input: (/** @type {HTMLInputElement} */ field) => ({
      ":shown": shownValueOf(field),
      ":checked": field.indeterminate ? "mixed" : field.checked,
      "aria-valuenow": field.type === "range" && field.value,
    }),
    label: (/** @type {HTMLLabelElement} */ label) => ({ ":far": farRadioOf(label) }),
    textarea: (/** @type {HTMLTextAreaElement} */ field) => ({ ":shown": shownValueOf(field) }),
    select: (/** @type {HTMLSelectElement} */ list) => ({
      ":shown": list.size > 1 || list.multiple ? listedOptions(list) : shownValueOf(list),
    }),
    img: (/** @type {HTMLImageElement} */ image) => {
      const source = image.parentElement?.localName === "picture" && image.parentElement.querySelector("source");
      return { ":srcset": source && (source.dataset.srcset ?? source.srcset) };
    },
    object: (/** @type {HTMLObjectElement} */ object) => ({ ":source": object.data }),
    video: mediaFacts,
    audio: mediaFacts,
  }),
);

/** The state of a radio button that is not drawn and stands apart from its label, as in tabs without a script. @param {HTMLLabelElement} label */
function farRadioOf(label) {
  const radio = label.htmlFor && label.control;
  if (!(radio instanceof HTMLInputElement) || radio.type !== "radio" || label.contains(radio)) return undefined;
  const isBeside = (label.parentElement?.querySelectorAll("label, input[type=radio]").length ?? 0) === 2;
  const isFar = radio.nextElementSibling !== label && !(isBeside && label.parentElement?.contains(radio));
  return isFar && !radio.checkVisibility({ opacityProperty: true }) && (radio.checked ? "chosen" : "other");
}

/** @param {HTMLSelectElement} list */
function listedOptions(list) {
  const shown = [...list.querySelectorAll("option")].filter((option) => getComputedStyle(option).display !== "none");
  return shown.map((option) => `[${option.selected ? "x" : " "}] ${option.label}`).join(", ");
}

/** @param {HTMLMediaElement} media */
function mediaFacts(media) {
  const source = media.currentSrc || attributeOf(media, "src") || media.querySelector("source")?.getAttribute("src");
  return { ":source": source, ":backdrop": media.autoplay && media.muted && !media.controls };
}

/** What the page says it is, in the words of Open Graph and schema.org, such as `article NewsArticle`. */
function declaredKinds() {
  const kinds = new Set();
  for (const element of document.querySelectorAll(
    'meta[property="og:type"], [itemtype], script[type="application/ld+json"]',
  )) {
    if (element instanceof HTMLScriptElement) {
      for (const [, kind] of element.text.matchAll(/"@type"\s*:\s*\[?\s*"(\w+)"/g)) kinds.add(kind);
    } else {
      kinds.add((attributeOf(element, "itemtype") || attributeOf(element, "content")).split("/").at(-1));
    }
  }
  return [...kinds].join(" ").toWellFormed();
}

/**
 * Captures what a reader can see, in the whole document or below one element.
 * @param {number | null} [key] @param {number | null} [maxChars] Stops early, for the start of a page.
 */
function recordReading(key, maxChars) {
  /** @type {Row[]} */
  const rows = [];
  const root = (key && elementOf(key)) || document.documentElement || document.createElement("html");
  /** @param {Element} element @param {CSSStyleDeclaration} style @param {number} parent @returns {Row | undefined} */
  const describe = (element, style, parent) => {
    const { display } = style;
    // A label may draw the state of a check box that has no box itself.
    const isTick = element instanceof HTMLInputElement && /^(checkbox|radio)$/.test(element.type);
    if (display === "none" && element !== root && !isTick) return undefined;
    const tag = tagOf(element);
    const attributes = attributesOf(element, READING_ATTRIBUTES);
    const facts = READING_FACTS.get(tag);
    if (facts && element instanceof HTMLElement) {
      for (const [name, fact] of Object.entries(facts(element)))
        if (fact) attributes.push([name, String(fact).slice(0, MAX_CHARS).toWellFormed()]);
    }
    const flags = display === "none" ? FLAG.CONCEALED : styleFlags(style, display);
    return [parent, flags, tag.toWellFormed(), attributes, boxOf(rectOf(element)), keys.byElement.get(element) ?? 0];
  };
  return captureOf(rows, walk(rows, root, describe, undefined, maxChars ?? undefined));
}
