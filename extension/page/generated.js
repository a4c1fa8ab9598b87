// Measures the text that styles generate: `::before`, `::after` and list markers. Chrome tells no
// script what a counter stands at, so they are counted here. `dom/wording/generated.rs` spells them.

/** In a smaller document it is quicker to ask each element than to read the style sheets. */
var MANY_ELEMENTS = 3000;
/** @type {["::before", "::after"]} */
var PSEUDO_ELEMENTS = ["::before", "::after"];

/** The elements that may have generated text, or nothing if any may. @returns {Set<Element> | undefined} */
function findGenerators() {
  if (!hasMoreElements(MANY_ELEMENTS)) return undefined;
  const selectors = ["q"];
  /** Says whether the rules are understood. @param {CSSRuleList} rules @param {boolean} isNested @returns {boolean} */
  const collect = (rules, isNested) =>
    Array.prototype.every.call(rules, (/** @type {CSSRule} */ rule) => {
      if (rule instanceof CSSImportRule) return !rule.styleSheet || collect(rule.styleSheet.cssRules, false);
      if (!(rule instanceof CSSStyleRule))
        return !(rule instanceof CSSGroupingRule) || collect(rule.cssRules, isNested || rule instanceof CSSScopeRule);
      const plain = rule.selectorText.replace(/::(before|after)/g, ":is(*)");
      if (plain === rule.selectorText || !(rule.style.content || rule.cssRules.length))
        return collect(rule.cssRules, true);
      selectors.push(plain);
      return !isNested;
    });
  try {
    const sheets = [...document.styleSheets, ...document.adoptedStyleSheets];
    if (sheets.every((sheet) => collect(sheet.cssRules, false)))
      return new Set(document.querySelectorAll(selectors.join()));
  } catch {
    // A style sheet from another origin cannot be read.
  }
  return undefined;
}

/** @param {Element} element @param {string} part */
function generatedStyle(element, part) {
  const style = getComputedStyle(element, part);
  return style.content === "none" || style.display === "none" ? undefined : style;
}

/**
 * Notes `:before` and `:after`: the flags of the text, a space, and its `content` with the counters' values.
 * Returns whether the element has either, even without text.
 * @param {Wording} wording @param {[string, string][]} facts @param {Visit} visit
 */
function noteGenerated(wording, facts, visit) {
  const { element } = visit;
  if (!visit.inShadow && wording.generators?.has(element) === false) return false;
  let found = false;
  for (const part of PSEUDO_ELEMENTS) {
    const style = generatedStyle(element, part);
    found ||= Boolean(style);
    if (!style || style.content === "normal") continue;
    if (/^" ?"$/.test(style.content)) {
      facts.push(...blankFacts(part, style, visit));
      if (isPaintedOver(style, visit)) visit.opacity = 0;
      continue;
    }
    const flags = styleFlags(style, style.display);
    const size = Math.min(parseFloat(style.width), parseFloat(style.height));
    const isShrunk =
      (flags & FLAG.CLIPS && size <= 1) || /^matrix\(0, 0|, 0, [-\d.]+, [-\d.]+\)$/.test(style.transform);
    const isAway = flags & FLAG.OUT_OF_FLOW && [style.left, style.top].some((edge) => parseFloat(edge) <= -999);
    const shows =
      !isShrunk &&
      !isAway &&
      isLegible({ element, style, own: visit.own, row: 0, depth: 0, opacity: visit.opacity, up: visit });
    const content = withCounters(wording, lineInView(style, visit), element, part);
    if (/^"★[ ★☆]*"$/.test(content)) {
      const isCut = flags & FLAG.CLIPS && flags & FLAG.OUT_OF_FLOW;
      const [name, value] = isCut
        ? [":filled", String((parseFloat(style.width) / rectOf(element).width) * 100)]
        : starFact(style, visit);
      facts.push([part.slice(1) + name, value]);
    }
    facts.push([part.slice(1), `${flags | (shows ? 0 : FLAG.UNSEEN)} ${content.slice(0, 4096).toWellFormed()}`]);
  }
  return found;
}

/** A counter may be a column of all its values, moved behind a box that is one line high. @param {CSSStyleDeclaration} style @param {Visit} visit */
function lineInView({ content, top, lineHeight, fontSize }, { own }) {
  const lines = /^"[^"]*"$/.test(content) ? content.slice(1, -1).split("\\a ") : [];
  const height = parseFloat(lineHeight) || parseFloat(fontSize);
  if (lines.length < 10 || (own[4]?.[3] ?? 0) > height * 1.5) return content;
  return `"${lines[Math.round(-parseFloat(top) / height) || 0] ?? ""}"`;
}

/**
 * A pseudo-element without text may take room in its line, or be a stroke across a short text.
 * @param {string} part @param {CSSStyleDeclaration} style @param {Visit} visit @returns {[string, string][]}
 */
function blankFacts(part, style, { own: [, flags, , , box] }) {
  const sum = (/** @type {string[]} */ lengths) => lengths.reduce((all, one) => all + (parseFloat(one) || 0), 0);
  if (/absolute|fixed/.test(style.position)) {
    if (!(flags & FLAG.POSITIONED) || !box || box[3] > 80 || Number(style.opacity) < 0.3) return [];
    const edges = sum([style.borderTopWidth, style.borderBottomWidth]);
    const height = style.boxSizing === "border-box" ? sum([style.height]) : sum([style.height]) + edges;
    const isDrawn = (edges > 0 || paintsBackground(style)) && !style.transform.startsWith("matrix(0, 0");
    return isDrawn ? [[":stroke", [sum([style.left]), sum([style.top]), sum([style.width]), height].join(" ")]] : [];
  }
  if (flags & FLAG.BLOCK) return [];
  const room = sum([style.marginLeft, style.marginRight, style.paddingLeft, style.paddingRight, style.width]);
  return style.content === '" "' || room >= 3 || !style.display.startsWith("inline") ? [[part.slice(1), '0 " "']] : [];
}

/** Notes `:marker`, in the form of a `content` value. @param {Wording} wording @param {[string, string][]} facts @param {Visit} visit */
function noteMarker(wording, facts, { element, style }) {
  if (!style.display.includes("list-item")) return;
  const [{ content }, type] = [getComputedStyle(element, "::marker"), style.listStyleType];
  if (content === "normal" && /^(none|disc|circle|square|disclosure-)/.test(type)) return;
  const usual = type.startsWith('"') ? type : `counter(list-item, ${type}) ". "`;
  const marker = withCounters(wording, content === "normal" ? usual : content, element, "::marker");
  facts.push([":marker", marker.toWellFormed()]);
}

/** Puts each counter's value in place of its name. @param {Wording} wording @param {string} content @param {Element} element @param {string} part */
function withCounters(wording, content, element, part) {
  const pattern = /"(?:[^"\\]|\\.)*"|counter(s?)\(([^,)]+)(?:, ("(?:[^"\\]|\\.)*"))?(?:, ([^)]+))?\)/g;
  return content.replace(pattern, (whole, all, name, joint, style = "decimal") => {
    if (!name) return whole;
    let values = [0];
    if (name === "list-item") values = ordinalsOf(wording, element);
    else values = (wording.counters ??= countAll(wording)).get(element)?.[part]?.[name] ?? values;
    return (all ? values : values.slice(-1)).map((value) => `counter(${value},${style})`).join(joint);
  });
}

/** The names and numbers of a `counter-*` property. @param {string} list @returns {[string, number][]} */
function counterChanges(list) {
  return list === "none" ? [] : Array.from(list.matchAll(/(\S+) (-?\d+)/g), ([, name, by]) => [name, Number(by)]);
}

/** The numbers of the list items around an element, outermost first. @param {Wording} wording @param {Element} element */
function ordinalsOf(wording, element) {
  const values = [];
  for (let item = /** @type {Element | null} */ (element); item; item = builtIn(item, "parentElement")) {
    const isItem = tagOf(item) === "li" || (item === element && getComputedStyle(item).display.includes("list-item"));
    if (isItem && !wording.ordinals.has(item)) numberItems(wording.ordinals, item);
    if (isItem) values.unshift(wording.ordinals.get(item) ?? 0);
  }
  return values;
}

/** Numbers all items of the list that this one is in. @param {Map<Element, number>} ordinals @param {Element} member */
function numberItems(ordinals, member) {
  const listOf = (/** @type {Element} */ item) => item.parentElement?.closest("ol,ul,menu");
  const list = tagOf(member) === "li" ? listOf(member) : undefined;
  const candidates = list
    ? [...list.querySelectorAll("li")].filter((item) => listOf(item) === list)
    : [...(member.parentNode?.children ?? [])];
  const items = candidates.filter((item) => getComputedStyle(item).display.includes("list-item"));
  const stated = (/** @type {string} */ changes) => counterChanges(changes).find(([name]) => name === "list-item")?.[1];
  const step = list?.hasAttribute("reversed") ? -1 : 1;
  const start = parseInt(list?.getAttribute("start") ?? "");
  let value = (Number.isNaN(start) ? (step < 0 ? items.length : 1) : start) - step;
  value = (list && stated(getComputedStyle(list).counterReset)) ?? value;
  for (const item of candidates) ordinals.set(item, 0);
  for (const item of items) {
    const own = parseInt(attributeOf(item, "value"));
    value = stated(getComputedStyle(item).counterSet) ?? (Number.isNaN(own) ? value + step : own);
    ordinals.set(item, value);
  }
}

/** By element and pseudo-element, the values of each counter, outermost first. @typedef {Map<Element, Record<string, Record<string, number[]>>>} Counted */

/** Runs the counters of the whole document, since a capture may hold only a part. @param {Wording} wording */
function countAll({ generators }) {
  /** @type {Counted} */
  const counted = new Map();
  /** The open counters. Each ends with its `scope`. @type {{name: string, value: number, scope: unknown}[]} */
  let open = [];
  /** @param {CSSStyleDeclaration} style @param {Element | null} parent @param {unknown} self */
  const apply = (style, parent, self) => {
    const innermost = (/** @type {string} */ name) => open.findLast((counter) => counter.name === name);
    const start = (/** @type {string} */ name) => {
      open = open.filter((counter) => counter.name !== name || counter.scope !== parent);
      // Later siblings inherit a new counter only if none of that name comes from further up.
      return open[open.push({ name, value: 0, scope: innermost(name) ? self : parent }) - 1];
    };
    for (const [name, value] of counterChanges(style.counterReset)) start(name).value = value;
    for (const [name, step] of counterChanges(style.counterIncrement)) (innermost(name) ?? start(name)).value += step;
    for (const [name, value] of counterChanges(style.counterSet)) (innermost(name) ?? start(name)).value = value;
  };
  const close = (/** @type {unknown} */ scope) => {
    while (open.length && open.at(-1)?.scope === scope) open.pop();
  };
  /** @param {Element} element @param {string} part @param {CSSStyleDeclaration | undefined} style */
  const enter = (element, part, style) => {
    if (style) apply(style, element, part);
    if (style?.content.includes("counter")) {
      /** @type {Record<string, number[]>} */
      const values = Object.create(null);
      for (const { name, value } of open) (values[name] ??= []).push(value);
      counted.set(element, { ...counted.get(element), [part]: values });
    }
    close(part);
  };
  /** @param {Element} element @param {Element | null} parent @param {number} depth @param {boolean} inShadow */
  const visit = (element, parent, depth, inShadow) => {
    const [style, shadow] = [getComputedStyle(element), shadowOf(element)];
    const { display } = style;
    if (display === "none" || depth > MAX_DEPTH) return;
    apply(style, parent, element);
    inShadow ||= Boolean(shadow);
    const generates = inShadow || generators?.has(element) !== false;
    if (display.includes("list-item")) enter(element, "::marker", getComputedStyle(element, "::marker"));
    if (generates) enter(element, "::before", generatedStyle(element, "::before"));
    for (const child of childrenOf(element, shadow))
      if (child instanceof Element) visit(child, element, depth + 1, inShadow);
    if (generates) enter(element, "::after", generatedStyle(element, "::after"));
    close(element);
  };
  visit(document.documentElement, null, 0, false);
  return counted;
}
