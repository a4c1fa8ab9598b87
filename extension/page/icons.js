// Measures icons, for `dom/wording`: their colour, their shape, and which way they point.

/** @param {[string, string][]} facts @param {Visit} visit @param {Box} box @param {number} children */
function noteIcon(facts, visit, [, , width, height], children) {
  if (height > 64 || width < 6 || width > height * 1.5) return;
  noteStar(facts, visit);
  const { element } = visit;
  if (children && !(element instanceof SVGSVGElement)) return;
  if (isTurned(visit)) facts.push([":turned", ""]);
  const shape = element instanceof SVGSVGElement && !is(element, ":is(a,button,[role=button]) *") && shapeOf(element);
  if (shape) facts.push([":shape", shape]);
  const isInCell =
    height >= 6 && height > width / 1.5 && is(element, ":is(td,[role=cell],[role=gridcell]) :not(svg *,td)");
  const tint = isInCell && firstSolid(tintOf(visit) ?? []);
  if (tint) facts.push([":tint", tint]);
  const source = sourceOf(builtIn(element, "firstElementChild") ?? element, visit.style);
  if (source) facts.push([":drawn-from", source.toWellFormed()]);
}

/** The end of the address of the file or the symbol that an element shows. @param {Element} element @param {CSSStyleDeclaration} style */
function sourceOf(element, { backgroundImage, maskImage }) {
  const drawn = /url\("(.*?)"/.exec(backgroundImage + maskImage)?.[1];
  const source = element instanceof SVGUseElement ? element.href.baseVal : attributeOf(element, "src") || drawn;
  return source && !source.startsWith("data:") ? source.slice(-200) : undefined;
}

/** Red, green and blue of the first colour that is not mostly clear. @param {(number[] | undefined)[]} colours */
function firstSolid(colours) {
  const solid = colours.find((colour) => colour && colour[3] > 0.5);
  return solid?.slice(0, 3).map(Math.round).join(" ");
}

/** The points to a side of `:shape`. `dom/wording/shapes.rs` holds the same number. */
var SHAPE_SIDE = 24;
/** The markup of a plain sign is no longer. */
var LONGEST_SIGN = 1200;
/** Each takes a few milliseconds, and a gallery of icons has thousands. */
var MOST_SHAPES = 100;
/** A page draws each of its icons many times. @type {Map<string, string | undefined>} */
var iconShapes = iconShapes ?? new Map();

/** @param {SVGSVGElement} drawing */
function shapeOf(drawing) {
  const { innerHTML } = drawing;
  if (innerHTML.length > LONGEST_SIGN) return undefined;
  const { a = 1, b = 0 } = drawing.getScreenCTM() ?? {};
  const key = [Math.atan2(b, a), attributeOf(drawing, "class"), attributeOf(drawing, "fill"), innerHTML].join();
  if (!iconShapes.has(key) && iconShapes.size < MOST_SHAPES) iconShapes.set(key, probeShape(drawing));
  return iconShapes.get(key);
}

/**
 * For each point of a square around what is painted, row by row, a digit for its colour, or 0 for none.
 * @param {SVGSVGElement} drawing
 */
function probeShape(drawing) {
  const parts = [...drawing.querySelectorAll(":not(g,title,desc,defs,defs *)")].reverse();
  if (parts.length > 4 || !parts.every((part) => part instanceof SVGGeometryElement)) return undefined;
  const layers = parts.flatMap((part) => {
    const { fill, stroke, fillOpacity, opacity } = getComputedStyle(part);
    const [box, matrix] = [rectOf(part), part.getScreenCTM()];
    // A part that is scaled to nothing has no inverse.
    if (!matrix || matrix.a * matrix.d === matrix.b * matrix.c) return [];
    const inverse = DOMMatrix.fromMatrix(matrix).inverse();
    const isFilled = part.localName !== "line" && channelsOf(fill)?.[3] && Number(fillOpacity) * Number(opacity);
    /** @type {[string, (point: DOMPoint) => boolean][]} */
    const paints = [];
    if (channelsOf(stroke)?.[3]) paints.push([stroke + opacity, (point) => part.isPointInStroke(point)]);
    if (isFilled) paints.push([fill + opacity, (point) => part.isPointInFill(point)]);
    return paints.map(([colour, holds]) => ({ colour, holds, box, inverse }));
  });
  const span = (/** @type {"left" | "top"} */ from, /** @type {"right" | "bottom"} */ to) => [
    Math.min(...layers.map(({ box }) => box[from])),
    Math.max(...layers.map(({ box }) => box[to])),
  ];
  const [[left, right], [top, bottom]] = [span("left", "right"), span("top", "bottom")];
  // A box leaves out the width of the stroke.
  const step = (Math.max(right - left, bottom - top) * 1.15) / SHAPE_SIDE;
  if (!(step > 0)) return undefined;
  const offset = (/** @type {number} */ index) => (index + 0.5 - SHAPE_SIDE / 2) * step;
  return Array.from({ length: SHAPE_SIDE ** 2 }, (_, at) => {
    const [x, y] = [at % SHAPE_SIDE, Math.floor(at / SHAPE_SIDE)].map(offset);
    const point = new DOMPoint((left + right) / 2 + x, (top + bottom) / 2 + y);
    const hit = layers.find(({ holds, inverse }) => holds(point.matrixTransform(inverse)));
    return layers.findIndex(({ colour }) => colour === hit?.colour) + 1;
  }).join("");
}

/** The colours that an icon may be painted in, the likeliest first. @param {Visit} visit */
function tintOf({ element, style }) {
  if (element instanceof SVGSVGElement) {
    const shapes = [...element.querySelectorAll("path,circle,rect,polygon,polyline,line,use")].slice(0, 4);
    return shapes.map((shape) => getComputedStyle(shape)).flatMap(({ fill, stroke }) => [fill, stroke].map(channelsOf));
  }
  if (element instanceof HTMLImageElement || style.backgroundImage !== "none") return undefined;
  const generated = generatedStyle(element, "::before");
  return [style.backgroundColor, generated && generated.content !== '""' ? generated.color : ""].map(channelsOf);
}

/** Whether an element is drawn upside down, by itself or by its wrapper. @param {Visit} visit */
function isTurned({ style, up }) {
  const flips = (/** @type {CSSStyleDeclaration} */ { transform, rotate }) =>
    (transform !== "none" && new DOMMatrix(transform).d < -0.9) !== /^-?180deg$/.test(rotate);
  return flips(style) !== Boolean(up && flips(up.style));
}

/** Whether a text is the name of a picture in an icon font. @param {string} text @param {CSSStyleDeclaration} style */
function isLigature(text, style) {
  return /^\s*[a-z0-9][a-z0-9_]{1,40}\s*$/.test(text) && /^[^,]*\b(icons|symbols)\b/i.test(style.fontFamily);
}
