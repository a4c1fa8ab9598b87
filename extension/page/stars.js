// Measures the paint of a rating's stars, for `dom/wording/stars.rs`.

/** A colour and the brightness behind it. @param {number[]} channels @param {Visit} visit */
function inkOf([red, green, blue, alpha], visit) {
  const ground = Math.max(...(backdropOf(visit).colour ?? [128]));
  return [red, green, blue, alpha * Number(visit.style.opacity), ground].join(" ");
}

/**
 * The colour of a text of stars, or where the gradient that fills them ends.
 * @param {CSSStyleDeclaration} style @param {Visit} visit @returns {[string, string]}
 */
function starFact(style, visit) {
  const { webkitTextFillColor, backgroundClip, backgroundImage } = style;
  const stop = backgroundClip.includes("text") && /gradient\(.*?(?!0%)(?<![\d.])([\d.]+)%/.exec(backgroundImage)?.[1];
  if (stop) return [":filled", stop];
  return [":ink", inkOf(channelsOf(webkitTextFillColor) ?? [0, 0, 0, 1], { ...visit, style })];
}

/** A star is probed this far across its box: left and right of the middle, and inside any outline. */
var STAR_PROBES = [0.43, 0.57];
var STAR_NAME = /star(?!t)/i;
var NO_INK = [0, 0, 0, 0];

/**
 * Notes `:left-ink` and `:right-ink` of an icon that is a star. Icon sets name their hollow stars
 * each in its own way, so the picture is asked.
 * @param {[string, string][]} facts @param {Visit} visit
 */
function noteStar(facts, visit) {
  const { element } = visit;
  if (!isCalledStar(element)) return;
  const inks = element instanceof SVGSVGElement ? shapeInks(element) : glyphInks(visit);
  if (!inks) return;
  const [left, right] = inks.map((ink) => (ink && visit.style.clipPath === "none" ? inkOf(ink, visit) : ""));
  facts.push([":left-ink", left], [":right-ink", right]);
}

/** By its own name, or as one of the five parts of a rating. @param {Element} element */
function isCalledStar(element) {
  const names = ["class", "data-icon", "data-testid"].map((name) => attributeOf(element, name));
  if (STAR_NAME.test(names.join(" ")) || /^\s*star(_\w+)?\s*$/.test(builtIn(element, "textContent") ?? "")) return true;
  const parent = builtIn(element, "parentElement");
  const row = parent && builtIn(parent, "childElementCount") === 1 ? builtIn(parent, "parentElement") : parent;
  const name = row && builtIn(row, "childElementCount") === 5 ? attributeOf(row, "class") : "";
  return STAR_NAME.test(name) || /rating/i.test(name);
}

/** The topmost fill at each probe. It is missing where that is no plain colour. @param {SVGSVGElement} drawing */
function shapeInks(drawing) {
  const shapes = [...drawing.querySelectorAll("path,polygon,use,circle,rect")].reverse();
  const { x, y, width, height } = rectOf(drawing);
  return STAR_PROBES.map((across) => {
    for (const shape of shapes) {
      const { fill, fillOpacity, opacity, clipPath, maskImage } = getComputedStyle(shape);
      if (!(shape instanceof SVGGeometryElement) || shape.closest("defs,mask,clipPath")) return undefined;
      const point = new DOMPoint(x + width * across, y + height / 2).matrixTransform(shape.getScreenCTM()?.inverse());
      if (fill === "none" || !shape.isPointInFill(point)) continue;
      const colour = clipPath === "none" && maskImage === "none" ? channelsOf(fill) : undefined;
      return colour?.with(3, colour[3] * Number(fillOpacity) * Number(opacity));
    }
    return NO_INK;
  });
}

/** The same for the glyph of an icon font, which is drawn once more on a canvas. @param {Visit} visit */
function glyphInks({ element, style: own }) {
  const generated = generatedStyle(element, "::before");
  const style = generated ?? own;
  const glyph = generated?.content.match(/^"(\p{Co}+)"/u)?.[1] ?? builtIn(element, "textContent")?.trim() ?? "";
  if (!/^\p{Co}+$/u.test(glyph) && !isLigature(glyph, style)) return undefined;
  const size = 32;
  const font = `${style.fontWeight} ${size}px ${style.fontFamily}`;
  if (!document.fonts.check(font, glyph) || generatedStyle(element, "::after")) return [undefined, undefined];
  const pen = penOf(size * 2);
  pen.font = font;
  const { width, actualBoundingBoxAscent: above, actualBoundingBoxDescent: below } = pen.measureText(glyph);
  pen.fillText(glyph, 0, above);
  const [left, right] = STAR_PROBES.map(
    (across) => pen.getImageData(width * across, (above + below) * 0.55, 1, 1).data[3] > 127,
  );
  // A canvas knows nothing of a variable font's axes.
  const isFilled = !left && /"FILL" 1/.test(style.fontVariationSettings);
  return [left, right].map((isInked) => (isInked || isFilled ? channelsOf(style.webkitTextFillColor) : NO_INK));
}
