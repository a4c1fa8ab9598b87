// Measures what a page says by other means than its text nodes. `dom/wording` turns it into text.

/**
 * What one walk remembers.
 * @typedef {object} Wording
 * @property {Set<Element>} [generators]
 * @property {Counted} [counters]
 * @property {Map<Element, number>} ordinals
 * @property {{node: Text, visit: Visit, isInLine: boolean}} [number] The text before, if it ends in a digit.
 */

/** @param {Element} root @returns {Wording} */
function startWording(root) {
  const isWhole = root === document.documentElement;
  if (isWhole) learnPasswords();
  return { generators: isWhole ? findGenerators() : undefined, ordinals: new Map() };
}

/** The classes of the formulas that KaTeX, MathJax and MediaWiki draw. */
var FORMULA_CLASSES = /(^| )(katex|mwe-math-element|MathJax(_SVG|_CHTML|_MathML)?)( |$)/;
/** What a formula's parts say beside their text. */
var FORMULA_ATTRIBUTES = new Set(["data-mml-node", "data-c", "open", "close", "separators", "linethickness"]);

/**
 * Adds an element's facts to its row. Says whether its children are needed.
 * @param {Wording} wording @param {Row} row @param {Visit} visit @param {number} children
 */
function noteWording(wording, [, flags, tag, facts = [], box], visit, children) {
  const { element, style } = visit;
  if (flags & FLAG.BLOCK && wording.number) wording.number.isInLine = false;
  if (visit.up?.inFormula) {
    visit.inFormula = true;
    facts.push(...attributesOf(element, FORMULA_ATTRIBUTES));
    if (tag === "mjx-c") noteGenerated(wording, facts, visit);
    return true;
  }
  const formula = formulaOf(element, tag, facts);
  if (formula !== undefined) {
    facts.push([":formula", formula.slice(0, MAX_CHARS).toWellFormed()]);
    visit.inFormula = true;
    return !formula;
  }
  if (tag === "progress" || tag === "meter") facts.push([":share", String(shareOf(element))]);
  if (tag === "svg") facts.push([":title", element.querySelector(":scope > title")?.textContent?.toWellFormed() ?? ""]);
  if (!(element instanceof HTMLElement) || REPLACED.has(tag) || tag === "img" || tag === "input" || tag === "br")
    return true;
  const generates = noteGenerated(wording, facts, visit);
  if (flags & FLAG.BLOCK) noteMarker(wording, facts, visit);
  else if (children && /^su/.test(style.verticalAlign)) facts.push([":shift", style.verticalAlign]);
  if (children && style.textDecorationLine.includes("line-through")) facts.push([":struck", ""]);
  if (!children && box?.[2] && box[3] && (generates || paintsBackground(style))) facts.push([":paints", ""]);
  return true;
}

/** @param {CSSStyleDeclaration} style */
function paintsBackground(style) {
  return style.backgroundImage !== "none" || channelsOf(style.backgroundColor)?.[3] !== 0;
}

/** How full a bar is, from 0 to 1. It is negative for one that does not say. @param {Element} bar */
function shareOf(bar) {
  if (bar instanceof HTMLMeterElement) return (bar.value - bar.min) / (bar.max - bar.min);
  return bar instanceof HTMLProgressElement ? bar.position : -1;
}

/**
 * A formula's source. It is empty if the page states none, and missing for any other element.
 * @param {Element} element @param {string} tag @param {[string, string][]} facts
 */
function formulaOf(element, tag, facts) {
  let isDrawn = tag === "math" || tag === "mjx-container";
  for (const [name, value] of facts) {
    if (name === ":tex" && value) return value;
    isDrawn ||= name === "class" && FORMULA_CLASSES.test(value);
  }
  if (!isDrawn || tag === "form") return undefined;
  return statedSource(element);
}

/** @param {Element} formula */
function statedSource(formula) {
  const math = formula.localName === "math" ? formula : formula.querySelector("math");
  // MathJax 2 leaves the source in a script, after the formula or the boxes that centre it.
  const wrapper = formula.closest(".MathJax_Display, .MathJax_SVG_Display, .MJXc-display");
  const next = (wrapper ?? formula).nextElementSibling;
  const source =
    next instanceof HTMLScriptElement && /^math\/(tex|asciimath)/.test(next.type)
      ? next
      : math?.querySelector('annotation[encoding*="tex" i]:not([encoding^="text/" i])');
  const drawn = formula.querySelector("mjx-math[data-latex], [data-mml-node=math][data-latex]");
  return source?.textContent ?? math?.getAttribute("alttext") ?? drawn?.getAttribute("data-latex") ?? "";
}

/**
 * Notes where a number stands against the one before it, since only layout keeps 12 and 99 from
 * reading as 1299.
 * @param {Wording} wording @param {Row} row @param {Text} node @param {Visit} visit
 */
function noteNumber(wording, row, node, visit) {
  const [text, before] = [row[2], wording.number];
  if (before && /^\s/.test(text)) before.isInLine = false;
  if (before && /^\s*\d/.test(text) && (before.isInLine || fontSizeOf(visit) < fontSizeOf(before.visit))) {
    const shift = before.visit === visit ? "" : shiftBetween(before.node, node);
    if (shift) row[3] = [[":shift", shift]];
  }
  if (text === " " || /^[.,\s]*$/.test(text)) return;
  const end = /\d[.,]?(\s*)$/.exec(text.slice(-40));
  wording.number = end ? { node, visit, isInLine: !end[1] } : undefined;
}

/** @param {Text} first @param {Text} second */
function shiftBetween(first, second) {
  const range = new Range();
  const boxAt = (/** @type {Text} */ node, /** @type {number} */ at) => {
    range.setStart(node, at);
    range.setEnd(node, at + 1);
    return range.getBoundingClientRect();
  };
  const [left, right] = [boxAt(first, first.data.trimEnd().length - 1), boxAt(second, second.data.search(/\d/))];
  const gap = right.left - left.right;
  if (!right.height || right.top >= left.bottom || right.bottom <= left.top || gap < -2) return "";
  // About a fifth of a line of text lies under its baseline.
  const rise = (left.bottom - left.height / 5 - (right.bottom - right.height / 5)) / left.height;
  if (gap < left.height / 4 && rise > 0.12) return "super";
  if (gap < left.height / 4 && rise < -0.1) return "sub";
  return gap >= 2 ? "apart" : "";
}
