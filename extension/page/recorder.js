// Walks the composed tree once and writes the flat capture that `dom.rs` reads.
// Page scripts declare with `var`, because two calls may inject them into one document.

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
};

/** Past these a capture stops and is marked as truncated. */
var MAX_NODES = 600_000;
var MAX_CHARS = 8_000_000;
/** Deeper nodes become siblings, so that Rust can recurse. */
var MAX_DEPTH = 200;

/**
 * Lasting handles for elements. Nothing is written to the DOM.
 * @type {{byElement: WeakMap<Element, number>, elements: WeakRef<Element>[]}}
 */
var keys = keys ?? { byElement: new WeakMap(), elements: [] };

/** @param {Element} element */
function keyOf(element) {
  let key = keys.byElement.get(element);
  if (!key) keys.byElement.set(element, (key = keys.elements.push(new WeakRef(element))));
  return key;
}

/** The element behind a key, while it is in the document. @param {number} key */
function elementOf(key) {
  const element = keys.elements[key - 1]?.deref();
  return element && builtIn(element, "isConnected") ? element : undefined;
}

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
  return Element.prototype.getBoundingClientRect.call(element);
}

/** The tags that may have a shadow root. Asking Chrome for a closed one is slow. */
var SHADOW_HOSTS = /-|^(article|aside|blockquote|body|div|footer|h[1-6]|header|main|nav|p|section|span)$/;

/** An open or closed shadow root. @param {Element} element */
function shadowOf(element) {
  if (!(element instanceof HTMLElement) || !SHADOW_HOSTS.test(tagOf(element))) return null;
  return element.shadowRoot ?? chrome.dom.openOrClosedShadowRoot(element);
}

/** The children as they are drawn: a shadow tree, or what a slot shows. @param {Element} element @returns {ArrayLike<Node>} */
function childrenOf(element) {
  const children = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  if (children.length) return children;
  const shadow = shadowOf(element);
  /** @type {Node | null} */
  let child = element instanceof HTMLFormElement ? builtIn(element, "firstChild") : (shadow ?? element).firstChild;
  for (; child; child = child instanceof HTMLFormElement ? builtIn(child, "nextSibling") : child.nextSibling)
    children.push(child);
  return children;
}

/** An element that the walk has entered. @typedef {{ element: Element, style: CSSStyleDeclaration, row: number, depth: number, up?: Visit, legible?: boolean, backdrop?: Backdrop }} Visit */

/**
 * Appends the subtree of `root` to `rows`.
 * @param {Row[]} rows
 * @param {Element} root
 * @param {(element: Element, style: CSSStyleDeclaration, parent: number) => Row | undefined} describe
 *   An element's row, or nothing to leave its subtree out.
 * @param {(element: Element, parent: number) => boolean} [skips] Leaves a subtree out before its style is computed.
 * @returns {boolean} Whether a limit cut the walk short.
 */
function walk(rows, root, describe, skips) {
  /** @type {[Node, Visit | undefined][]} */
  const stack = [[root, undefined]];
  let chars = 0;
  for (let next; (next = stack.pop());) {
    if (rows.length >= MAX_NODES || chars >= MAX_CHARS) return true;
    const [node, up] = next;
    if (node instanceof Text && up) {
      const text = node.data.slice(0, MAX_CHARS - chars);
      chars += text.length;
      rows.push(textRow(text, up, rows[up.row][1]));
    } else if (node instanceof Element && !(up && skips?.(node, up.row))) {
      const style = getComputedStyle(node);
      const row = describe(node, style, up?.row ?? 0);
      if (!row) continue;
      const id = rows.push(row) - 1;
      const depth = up ? up.depth + 1 : 0;
      /** @type {Visit} */
      const visit = { element: node, style, row: up && depth >= MAX_DEPTH ? up.row : id, depth, up };
      // Children that are moved up would no longer be hidden by this element.
      if (visit.row !== id && row[1] & (FLAG.UNSEEN | FLAG.TRANSPARENT | FLAG.CONCEALED)) continue;
      const children = drawnChildren(node);
      for (let i = children.length; i--;) stack.push([children[i], visit]);
    }
  }
  return chars >= MAX_CHARS;
}

/** @param {string} text @param {Visit} parent @param {number} parentFlags @returns {Row} */
function textRow(text, parent, parentFlags) {
  if (!/[^ \t\r\n]/.test(text)) return [parent.row, FLAG.TEXT, parentFlags & FLAG.PRESERVES_SPACE ? text : text && " "];
  parent.legible ??= isLegible(parent);
  return [parent.row, FLAG.TEXT | (parent.legible ? 0 : FLAG.UNSEEN), text.toWellFormed()];
}

/** Leaves out fallback content and what a closed `details` folds away. @param {Element} element @returns {ArrayLike<Node>} */
function drawnChildren(element) {
  if (/^(iframe|textarea|video|audio|object|select|canvas|noscript|progress|meter)$/.test(tagOf(element))) return [];
  if (element instanceof HTMLDetailsElement && !element.open) return element.querySelectorAll(":scope > summary");
  return childrenOf(element);
}

/**
 * The attributes that Rust may need. A field's value is never among them.
 * @param {Element} element
 * @param {Set<string>} [wanted] Takes only these.
 */
function attributesOf(element, wanted) {
  /** @type {[string, string][]} */
  const pairs = [];
  for (const name of Element.prototype.getAttributeNames.call(element)) {
    if (wanted ? !wanted.has(name) : name === "style" || name === "value" || name === "d" || name === "srcdoc")
      continue;
    const value = attributeOf(element, name);
    if (value.length <= 4096) pairs.push([name, value.toWellFormed()]);
  }
  return pairs;
}

/** The flags that follow from how an element is drawn. @param {CSSStyleDeclaration} style @param {string} display */
function styleFlags(style, display) {
  let flags = style.visibility === "visible" ? 0 : FLAG.UNSEEN;
  const { position } = style;
  if (style.whiteSpaceCollapse !== "collapse") flags |= FLAG.PRESERVES_SPACE;
  if (display === "contents") return flags | FLAG.BOXLESS;
  if (display.startsWith("inline-")) flags |= FLAG.SPACED;
  else if (!/^(inline|ruby|math)/.test(display)) flags |= FLAG.BLOCK;
  if (position !== "static") flags |= FLAG.POSITIONED;
  if (position === "fixed" || position === "sticky") flags |= FLAG.PINNED;
  if (position === "fixed" || position === "absolute") flags |= FLAG.OUT_OF_FLOW;
  if (opacityOf(style) < 0.05) flags |= FLAG.TRANSPARENT | (isAnimated(style) ? FLAG.ANIMATED : 0);
  if (isClippedAway(style, flags)) flags |= FLAG.CONCEALED;
  return display === "inline" ? flags : flags | overflowFlags(style);
}

/** @param {CSSStyleDeclaration} style */
function overflowFlags({ overflow, contentVisibility }) {
  if (contentVisibility === "hidden") return FLAG.CONCEALED;
  // A box that Chrome lays out lazily has no height until it is scrolled to.
  if (overflow === "visible" || contentVisibility === "auto") return 0;
  return /auto|scroll/.test(overflow) ? FLAG.CLIPS | FLAG.SCROLLS : FLAG.CLIPS;
}

/** @param {CSSStyleDeclaration} style */
function opacityOf({ opacity, filter }) {
  return Number(opacity) * (filter === "none" ? 1 : Number(/opacity\((.+?)\)/.exec(filter)?.[1] ?? 1));
}

/** Whether a transparent element is set up to fade or slide in. @param {CSSStyleDeclaration} style */
function isAnimated(style) {
  const fades = /opacity|all/.test(style.transitionProperty) && /[1-9]/.test(style.transitionDuration);
  return fades || style.animationName !== "none" || style.transform !== "none" || style.willChange.includes("opacity");
}

/** @param {CSSStyleDeclaration} style @param {number} flags */
function isClippedAway(style, flags) {
  if (/^(inset\((50|100)%\)|circle\(0(px|%)?[ )]|polygon\((0(px|%)?[ ,]*)+\))/.test(style.clipPath)) return true;
  const edges = flags & FLAG.OUT_OF_FLOW ? style.clip.match(/-?[\d.]+/g)?.map(Number) : undefined;
  return edges?.length === 4 && (edges[1] - edges[3] <= 1 || edges[2] - edges[0] <= 1);
}

/** Whether an element's own text is large enough, in place and in a colour that shows. @param {Visit} visit */
function isLegible(visit) {
  const { style } = visit;
  if (parseFloat(style.fontSize) < 2 || parseFloat(style.textIndent) <= -999) return false;
  const ink = channelsOf(visit.element instanceof SVGElement ? style.fill : style.webkitTextFillColor);
  if (!ink) return true;
  if (ink[3] < 0.05) return isOutlined(style) || showsBackgroundThroughText(visit);
  const { colour, owner } = backdropOf(visit);
  const blends = colour && [0, 1, 2].every((i) => Math.abs(ink[i] - colour[i]) * ink[3] < 10);
  return !blends || isOutlined(style) || liesOverSomething(visit, owner);
}

/** The colours met so far. A page has few. @type {Map<string, number[]>} */
var colours = new Map();

/** Red, green, blue and alpha, or nothing for a gradient or a pattern. @param {string} colour */
function channelsOf(colour) {
  if (!/^(rgb|ok|lab|lch|color)/.test(colour)) return undefined;
  let channels = colours.get(colour);
  if (!channels) {
    channels = colour.startsWith("rgb") ? colour.split(/[(,]/).slice(1).map(parseFloat) : painted(colour);
    channels[3] ??= 1;
    colours.set(colour, channels);
  }
  return channels;
}

/** Converts from another colour space by painting a pixel. @param {string} colour */
function painted(colour) {
  const canvas = new OffscreenCanvas(1, 1);
  const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (canvas.getContext("2d", { willReadFrequently: true }));
  pen.fillStyle = colour;
  pen.fillRect(0, 0, 1, 1);
  const [red, green, blue, alpha] = pen.getImageData(0, 0, 1, 1).data;
  return [red, green, blue, alpha / 255];
}

/** The nearest background. It has no `colour` unless it is one plain colour. @typedef {{ colour?: number[], owner?: Visit }} Backdrop */

/** @param {Visit} visit @returns {Backdrop} */
function backdropOf(visit) {
  const unpainted = [];
  /** @type {Backdrop | undefined} */
  let backdrop;
  for (let at = /** @type {Visit | undefined} */ (visit); at && !backdrop; at = at.up) {
    backdrop = at.backdrop ?? ownBackdrop(at);
    unpainted.push(at);
  }
  for (const at of unpainted) at.backdrop = backdrop;
  return backdrop ?? {};
}

/** @param {Visit} owner @returns {Backdrop | undefined} */
function ownBackdrop(owner) {
  const { style } = owner;
  const colour = channelsOf(style.backgroundColor);
  if (!colour || style.backgroundImage !== "none") return { owner };
  if (colour[3] > 0) return colour[3] === 1 ? { colour, owner } : { owner };
  if (owner.up) return undefined;
  // Behind a frame or a part of the document lies something unknown.
  const onWhite = window === top && owner.element === document.documentElement && !style.colorScheme.includes("dark");
  return onWhite ? { colour: [255, 255, 255], owner } : { owner };
}

/** @param {CSSStyleDeclaration} style */
function isOutlined(style) {
  return style.textShadow !== "none" || parseFloat(style.webkitTextStrokeWidth) > 0;
}

/** Gradient headings have transparent letters. @param {Visit} visit */
function showsBackgroundThroughText(visit) {
  const owner = backdropOf(visit).owner;
  return !!owner && owner.style.backgroundClip.includes("text");
}

/**
 * Whether a picture or an overlay may lie between some text and its background, as in a hero banner.
 * @param {Visit} visit
 * @param {Visit | undefined} owner
 */
function liesOverSomething(visit, owner) {
  const { x, y, width, height } = rectOf(visit.element);
  /** @param {Element | null | undefined} other */
  const underlies = (other) => {
    const box = other && rectOf(other);
    return (
      box &&
      box.left < x + width / 2 &&
      x + width / 2 < box.right &&
      box.top < y + height / 2 &&
      y + height / 2 < box.bottom
    );
  };
  for (let at = visit; ; at = at.up) {
    const { element } = at;
    if (["::before", "::after"].some((part) => getComputedStyle(element, part).position === "absolute")) return true;
    if (at === owner || !at.up) return false;
    const near = [
      builtIn(element, "previousElementSibling"),
      builtIn(element, "nextElementSibling"),
      builtIn(at.up.element, "firstElementChild"),
    ];
    if (
      near.some(
        (other) => other && other !== element && (underlies(other) || underlies(builtIn(other, "firstElementChild"))),
      )
    )
      return true;
  }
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
   method datetime scope data-testid itemtype`.split(/\s+/),
);

/** The text that a field shows, unless it may be a secret. @param {Element} element */
function shownValueOf(element) {
  if (element instanceof HTMLSelectElement)
    return Array.from(element.selectedOptions, (option) => option.label).join(", ");
  const isField = element instanceof HTMLTextAreaElement || element instanceof HTMLInputElement;
  if (!isField || /^(password|hidden|checkbox|radio|file|image|range|color)$/.test(element.type)) return "";
  // A "show password" button turns the field into a text field.
  const secret = /passw|passcode|pwd|secret|one-time|\botp\b|\bcc-|card.?n|cv[vc]/i.test(
    `${element.name} ${element.id} ${element.autocomplete}`,
  );
  return secret || getComputedStyle(element).getPropertyValue("-webkit-text-security") !== "none" ? "" : element.value;
}

/** The source of a formula that KaTeX, MathJax, MediaWiki or the browser has drawn. @param {Element} element @param {string} tag */
function formulaOf(element, tag) {
  if (tag === "form") return "";
  const given =
    element.getAttribute("data-tex") ?? element.getAttribute("data-latex") ?? element.getAttribute("data-math");
  if (given) return given;
  if (
    tag !== "math" &&
    tag !== "mjx-container" &&
    !/(^| )(katex|mwe-math-element|MathJax\w*)( |$)/.test(attributeOf(element, "class"))
  )
    return "";
  const math = tag === "math" ? element : element.querySelector("math");
  const next = element.nextElementSibling;
  const source =
    next instanceof HTMLScriptElement && next.type.startsWith("math/tex")
      ? next
      : math?.querySelector('annotation[encoding="application/x-tex"]');
  return source?.textContent ?? math?.getAttribute("alttext") ?? math?.textContent ?? "";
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

/** Captures what a reader can see, in the whole document or below one element. @param {number} [key] */
function recordReading(key) {
  /** @type {Row[]} */
  const rows = [];
  const root = (key && elementOf(key)) || document.documentElement || document.createElement("html");
  const truncated = walk(rows, root, (element, style, parent) => {
    const { display } = style;
    if (display === "none" && element !== root) return undefined;
    const tag = tagOf(element);
    const attributes = attributesOf(element, READING_ATTRIBUTES);
    const [shown, formula] = [shownValueOf(element), formulaOf(element, tag)];
    if (element === document.documentElement) attributes.push([":kinds", declaredKinds()]);
    if (shown) attributes.push([":shown", shown.slice(0, MAX_CHARS).toWellFormed()]);
    if (formula) attributes.push([":formula", formula.slice(0, MAX_CHARS).toWellFormed()]);
    if (element instanceof HTMLInputElement && element.checked) attributes.push([":checked", ""]);
    const flags = display === "none" ? FLAG.CONCEALED : styleFlags(style, display);
    return [parent, flags, tag.toWellFormed(), attributes, boxOf(rectOf(element)), keys.byElement.get(element) ?? 0];
  });
  return captureOf(rows, truncated);
}
