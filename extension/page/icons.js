// Measures icons, for `dom/wording`: their colour, and which way they point.

/** @param {[string, string][]} facts @param {Visit} visit @param {Box} box @param {number} children */
function noteIcon(facts, visit, [, , width, height], children) {
  if (height > 64 || width < 6 || width > height * 1.5) return;
  noteStar(facts, visit);
  const { element } = visit;
  if (children && !(element instanceof SVGSVGElement)) return;
  if (isTurned(visit)) facts.push([":turned", ""]);
  const isInCell =
    height >= 6 && height > width / 1.5 && is(element, ":is(td,[role=cell],[role=gridcell]) :not(svg *)");
  const tint = isInCell && tintOf(visit)?.find((colour) => colour && colour[3] > 0.5);
  if (tint) facts.push([":tint", tint.slice(0, 3).map(Math.round).join(" ")]);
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
