// Measures what a page says by other means than its text nodes. `dom/wording` turns it into text.

/**
 * What one walk remembers.
 * @typedef {object} Wording
 * @property {Set<Element>} [generators]
 * @property {Counted} [counters]
 * @property {Map<Element, number>} ordinals
 * @property {Before} [last]
 */

/**
 * The text before, and what has come since.
 * @typedef {object} Before
 * @property {Text} node
 * @property {Visit} visit
 * @property {boolean} isInLine No block has begun.
 * @property {boolean} isParted White space has come.
 * @property {{node: Text, visit: Visit}} [number] The text that ends in a digit, with at most a decimal point after it.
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
var FORMULA_ATTRIBUTES = new Set([
  "data-mml-node",
  "data-c",
  "open",
  "close",
  "separators",
  "linethickness",
  "notation",
]);

/**
 * Adds an element's facts to its row. Says whether its children are needed.
 * @param {Wording} wording @param {Row} row @param {Visit} visit @param {number} children
 */
function noteWording(wording, [, flags, tag, facts = [], box], visit, children) {
  const { element, style } = visit;
  if (flags & FLAG.BLOCK && wording.last) wording.last.isInLine = false;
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
  const isBar = facts.some(([name, value]) => name === "role" && /^(progressbar|meter)$/.test(value));
  if (isBar || tag === "progress" || tag === "meter") facts.push([":share", String(shareOf(element))]);
  if (tag === "svg") facts.push([":title", element.querySelector(":scope > title")?.textContent?.toWellFormed() ?? ""]);
  if (box && (tag === "svg" || children < 2)) noteIcon(facts, visit, box, children);
  const shown = tag === "input" || tag === "textarea" ? facts.findIndex(([name]) => name === ":shown") : -1;
  if (shown >= 0 && !isLegible(visit)) facts.splice(shown, 1);
  if (!(element instanceof HTMLElement) || REPLACED.has(tag) || tag === "img" || tag === "input" || tag === "br")
    return true;
  const generates = noteGenerated(wording, facts, visit);
  if (flags & FLAG.BLOCK) noteMarker(wording, facts, visit);
  else if (children && /^su/.test(style.verticalAlign)) facts.push([":shift", style.verticalAlign]);
  const lines = children ? style.textDecorationLine : "";
  if (lines.includes("line-through")) facts.push([":struck", ""]);
  if (lines === "overline") facts.push([":overlined", ""]);
  if (flags & FLAG.SPACED && children > 1 && children < 8 && hasBar(element)) facts.push([":bar", ""]);
  const wash = children && flags & FLAG.PRESERVES_SPACE && flags & (FLAG.BLOCK | FLAG.SPACED) && style.backgroundColor;
  if (wash && channelsOf(wash)?.[3]) facts.push([":wash", channelsOf(wash)?.slice(0, 3).join(" ") ?? ""]);
  if (!children && box?.[2] && box[3] && (generates || paintsBackground(style))) facts.push([":paints", ""]);
  return true;
}

/** Whether a rule is drawn between the first and the last part of a short text. @param {Element} element */
function hasBar(element) {
  const [first, last] = [builtIn(element, "firstElementChild"), builtIn(element, "lastElementChild")];
  if (!first || !last || first === last || (builtIn(element, "textContent") ?? "").trim().length > 40) return false;
  const [upper, lower] = [getComputedStyle(first), getComputedStyle(last)];
  const isRuled = upper.borderBottomWidth !== "0px" || lower.borderTopWidth !== "0px";
  return isRuled && upper.borderTopWidth === "0px" && lower.borderBottomWidth === "0px";
}

/** @param {CSSStyleDeclaration} style */
function paintsBackground(style) {
  return style.backgroundImage !== "none" || channelsOf(style.backgroundColor)?.[3] !== 0;
}

/** How full a bar is, from 0 to 1. It is negative for one that does not say. @param {Element} bar */
function shareOf(bar) {
  if (bar instanceof HTMLMeterElement) return (bar.value - bar.min) / (bar.max - bar.min);
  if (bar instanceof HTMLProgressElement) return bar.position;
  const [value, least, most] = [bar.ariaValueNow ?? "-1", bar.ariaValueMin ?? "0", bar.ariaValueMax ?? "100"].map(
    Number,
  );
  return (value - least) / (most - least);
}

/**
 * A formula's source. It is empty if the page states none, and missing for any other element.
 * @param {Element} element @param {string} tag @param {[string, string][]} facts
 */
function formulaOf(element, tag, facts) {
  let isDrawn = tag === "math" || tag === "mjx-container";
  for (const [name, value] of facts) {
    // A bare word may be a flag, such as `true`, that only says whether there is a formula.
    if (name === ":tex" && (/\W/.test(value) || (value && !builtIn(element, "textContent")?.trim()))) return value;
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

/** Adds to the row of a text what its characters do not say. @param {Wording} wording @param {Row} row @param {Text} node @param {Visit} visit */
function noteText(wording, row, node, visit) {
  const text = row[2];
  if (!/\S/.test(text)) {
    if (wording.last && text) wording.last.isParted = true;
    return;
  }
  if (wording.last) noteGap(wording.last, row, node, visit);
  const own = /\d[.,]?\s*$/.test(text.slice(-40)) ? { node, visit } : undefined;
  const number = /^\s*[.,]\s*$/.test(text) ? wording.last?.number : own;
  wording.last = { node, visit, isParted: /\s/.test(text[text.length - 1]), isInLine: true, number };
  if (mayHeadColumn(text, visit) && Number(visit.style.fontWeight) >= 600) (row[3] ??= []).push([":bold", ""]);
  if (/^\s*★[\s★☆]*$/.test(text)) (row[3] ??= []).push(starFact(visit.style, visit));
  else if (/^\s*[▲▼▴▾↑↓]\s*$/.test(text) && isTurned(visit)) (row[3] ??= []).push([":turned", ""]);
  else if (isLigature(text, visit.style)) (row[3] ??= []).push([":glyph", ""]);
  else if (visit.style.direction === "rtl" && visit.style.unicodeBidi.includes("override"))
    (row[3] ??= []).push([":backwards", ""]);
}

/** @param {string} text @param {Visit} visit */
function mayHeadColumn(text, { own: [, flags, tag] }) {
  return flags & FLAG.BLOCK && (tag === "div" || tag === "span") && text.length < 200;
}

/** A piece of a word or a number that has a box of its own is no longer than this. */
var LONGEST_PIECE = 3;

/**
 * Notes `:gap`, the room between a text and the one before it in line heights, where the markup may mislead:
 * between letters that no white space parts, and between a short piece and the box beside it. Only layout keeps
 * 12 and 99 from reading as 1299, so digits after digits also get `:after-number`, their rise and their scale.
 * @param {Before} last @param {Row} row @param {Text} node @param {Visit} visit
 */
function noteGap(last, row, node, visit) {
  const { number } = last;
  const followsNumber =
    number &&
    number.visit !== visit &&
    /^\s*\d/.test(row[2]) &&
    ((last.isInLine && !last.isParted && /^\d/.test(row[2])) || fontSizeOf(visit) < fontSizeOf(number.visit));
  const beside = followsNumber && placeBeside(number.node, node);
  const shift = beside && shiftOfFont(visit.style);
  if (shift) row[3] = [[":shift", shift]];
  else if (beside) {
    const gap = (last.node === number.node ? beside : (placeBeside(last.node, node) ?? beside)).gap;
    row[3] = [
      [":gap", gap.toFixed(2)],
      [":after-number", `${beside.rise.toFixed(2)} ${beside.scale.toFixed(2)}`],
    ];
  }
  if (beside || last.visit === visit || (visit.own[1] | last.visit.own[1]) & FLAG.PRESERVES_SPACE) return;
  const isInLine =
    last.isInLine && !(last.visit.own[1] & FLAG.BLOCK && last.visit !== ancestorAt(visit, last.visit.depth));
  const isRunOn = () =>
    /[\p{L}\p{N}:]$/u.test(last.node.data.slice(-2)) && /^([\p{L}\p{N}\p{Sc}]|[-−]\d)/u.test(row[2]);
  const isBoxed = !isInLine || (!last.isParted && (visit.own[1] | last.visit.own[1]) & FLAG.SPACED);
  const isDoubtful =
    (isInLine && !last.isParted && isRunOn()) || (isBoxed && (isPiece(last.node, last.visit) || isPiece(node, visit)));
  const place = isDoubtful && placeBeside(last.node, node);
  if (place) row[3] = [[":gap", place.gap.toFixed(2)], ...(isInLine ? scriptFacts(row[2], place, visit) : [])];
  // A drawing breaks its lines by placing them.
  else if (isDoubtful && visit.element instanceof SVGElement) row[3] = [[":gap", "1"]];
}

/**
 * A few digits right after a word may be its power or its index.
 * @param {string} text @param {{rise: number, scale: number}} place @param {Visit} visit @returns {[string, string][]}
 */
function scriptFacts(text, { rise, scale }, { style }) {
  if (!/^[-−]?\d{1,3}$/.test(text) || /^su/.test(style.verticalAlign)) return [];
  const shift = shiftOfFont(style);
  return [shift ? [":shift", shift] : [":after-word", `${rise.toFixed(2)} ${scale.toFixed(2)}`]];
}

/** A font has raised and lowered digits of its own. @param {CSSStyleDeclaration} style */
function shiftOfFont({ fontVariantPosition, fontFeatureSettings }) {
  if (fontVariantPosition !== "normal") return fontVariantPosition;
  return /"sups"(?! 0)/.test(fontFeatureSettings) ? "super" : /"subs"(?! 0)/.test(fontFeatureSettings) ? "sub" : "";
}

/** @param {Visit} visit @param {number} depth */
function ancestorAt(visit, depth) {
  while (visit.up && visit.depth > depth) visit = visit.up;
  return visit;
}

/** Whether a text is short, and its box no wider than it needs. @param {Text} node @param {Visit} visit */
function isPiece(node, visit) {
  const { length } = node.data.trim();
  return length <= LONGEST_PIECE && (visit.own[4]?.[2] ?? 0) <= length * fontSizeOf(visit) * 1.2;
}

/** How far to the right of one text the next one starts, and how much higher, if both share a line. @param {Text} first @param {Text} second */
function placeBeside(first, second) {
  const [end, start] = [first.data.trimEnd().length, second.data.search(/\S/)];
  const [left, right] = [textBox(first, end - 1, end), textBox(second, start, start + 1)];
  const [gap, { height }] = [right.left - left.right, left];
  if (!height || !right.height || right.top >= left.bottom || right.bottom <= left.top || gap < -2) return undefined;
  // About a fifth of a line of text lies under its baseline.
  const rise = (left.bottom - height / 5 - (right.bottom - right.height / 5)) / height;
  return { gap: gap / height, rise, scale: right.height / height };
}
