// Measures how an element and its text are drawn: as a block or in a line, and whether they show at all.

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
  const { filter, clipPath } = style;
  const opacity = opacityOf(style, filter);
  if (opacity < 0.05 || isWipedAway(clipPath) || isMaskedAway(style))
    flags |= FLAG.TRANSPARENT | (isAnimated(style) ? FLAG.ANIMATED : 0);
  else if (opacity < 1 && !isAnimated(style)) flags |= FLAG.FADED;
  // A blur as wide as a fifth of a letter's height leaves no word to be made out.
  if (filter !== "none" && Number(/blur\((.+?)px\)/.exec(filter)?.[1]) * 5 >= parseFloat(style.fontSize))
    flags |= FLAG.BLURRED;
  if (isClippedAway(style, clipPath, flags)) flags |= FLAG.CONCEALED;
  return display === "inline" ? flags : flags | overflowFlags(style);
}

/** @param {CSSStyleDeclaration} style */
function overflowFlags({ overflow, contentVisibility }) {
  if (contentVisibility === "hidden") return FLAG.CONCEALED;
  // A box that Chrome lays out lazily has no height until it is scrolled to.
  if (overflow === "visible" || contentVisibility === "auto") return 0;
  return /auto|scroll/.test(overflow) ? FLAG.CLIPS | FLAG.SCROLLS : FLAG.CLIPS;
}

/** @param {CSSStyleDeclaration} style @param {string} filter */
function opacityOf({ opacity }, filter) {
  return Number(opacity) * (filter === "none" ? 1 : Number(/opacity\((.+?)\)/.exec(filter)?.[1] ?? 1));
}

/** Whether a transparent element is set up to fade or slide in. @param {CSSStyleDeclaration} style */
function isAnimated(style) {
  const fades = /opacity|clip-path|all/.test(style.transitionProperty) && /[1-9]/.test(style.transitionDuration);
  return fades || style.animationName !== "none" || style.transform !== "none" || style.willChange.includes("opacity");
}

/** Whether a clip has closed from one side, or leaves only a line. @param {string} clipPath */
function isWipedAway(clipPath) {
  const [, shape, inside] = (clipPath !== "none" && /^(inset|polygon)\(([-\d.%px, ]+)/.exec(clipPath)) || [];
  const lengths = inside?.trim().split(/[ ,]+/) ?? [];
  if (shape === "polygon")
    return [0, 1].some((axis) => new Set(lengths.filter((_, at) => at % 2 === axis).map(parseFloat)).size === 1);
  const [top, right = top, bottom = top, left = right] = lengths.map((one) =>
    one.endsWith("%") ? parseFloat(one) : 0,
  );
  return top + bottom >= 100 || left + right >= 100;
}

/** Whether a mask has no size, or is clear throughout. @param {CSSStyleDeclaration} style */
function isMaskedAway(style) {
  const { maskImage } = style;
  if (maskImage === "none") return false;
  const stops = maskImage.match(/\b(rgba?|(ok)?l(ab|ch)|color|url)\([^)]*\)/g) ?? [];
  return /^0(px|%)( [^,]*)?$/.test(style.maskSize) || stops.every((stop) => channelsOf(stop)?.[3] === 0);
}

/** @param {CSSStyleDeclaration} style @param {string} clipPath @param {number} flags */
function isClippedAway(style, clipPath, flags) {
  if (clipPath !== "none" && /^(inset\((50|100)%\)|circle\(0(px|%)?[ )]|polygon\((0(px|%)?[ ,]*)+\))/.test(clipPath))
    return true;
  const edges = flags & FLAG.OUT_OF_FLOW ? style.clip.match(/-?[\d.]+/g)?.map(Number) : undefined;
  return edges?.length === 4 && (edges[1] - edges[3] <= 1 || edges[2] - edges[0] <= 1);
}

/** A box that is folded shut may keep its borders, or cut off its content by `contain`. @param {Visit} visit */
function noteFold({ element, style, own }) {
  const box = own[4];
  if (!box || box[3] > 12 || !(own[1] & FLAG.BLOCK)) return;
  if (box[3] <= 1 && /paint|strict|content/.test(style.contain)) own[1] |= FLAG.CLIPS;
  if (own[1] & FLAG.CLIPS && element instanceof HTMLElement && builtIn(element, "clientHeight") === 0) box[3] = 0;
}

/** Whether a side of a card, which lies on the other, faces away. @param {Visit} visit */
function isTurnedAway(visit) {
  if (!((visit.own[1] | (visit.up?.own[1] ?? 0)) & FLAG.POSITIONED) || visit.style.backfaceVisibility !== "hidden")
    return false;
  let facing = new DOMMatrix(visit.style.transform);
  for (let at = parentOf(visit.element); at; at = parentOf(at)) {
    const { transformStyle, transform, rotate } = getComputedStyle(at);
    if (transformStyle !== "preserve-3d") break;
    if (rotate !== "none") return false;
    facing = new DOMMatrix(transform).multiply(facing);
  }
  return visit.style.rotate === "none" && facing.m33 < -0.99;
}

/** Whether a text is drawn flat, or indented out of a box that cuts it off. @param {Text} node @param {Visit} visit */
function isOutOfSight(node, visit) {
  if (visit.element instanceof SVGElement && isOffDrawing(visit)) return true;
  const [, flags, , , [, , width, height] = [0, 0, 0, 0]] = visit.own;
  const clips = (/** @type {Visit | undefined} */ at) => at && (at.own[1] & (FLAG.CLIPS | FLAG.SCROLLS)) === FLAG.CLIPS;
  const holder = clips(visit) ? visit : clips(visit.up) ? visit.up : undefined;
  const isIndented = holder && Math.abs(parseFloat(holder.style.textIndent)) >= 50;
  if (flags & FLAG.BOXLESS || (height >= 4 && width >= 2 && !isIndented)) return false;
  const drawn = textBox(node);
  const room = isIndented ? rectOf(holder.element) : drawn;
  return drawn.height < 2 || drawn.width < 1 || drawn.left >= room.right - 1 || drawn.right <= room.left + 1;
}

/** Whether a label lies outside a drawing that cuts it off, and that is not made to be panned. @param {Visit} visit */
function isOffDrawing(visit) {
  const own = rectOf(visit.element);
  for (let at = visit.up; at?.element instanceof SVGElement; at = at.up) {
    if (/scale|matrix/.test(attributeOf(at.element, "transform") + at.element.style.transform)) return false;
    if (at.element.ownerSVGElement) continue;
    const { left, top, right, bottom } = rectOf(at.element);
    const isOutside = own.right <= left || own.left >= right || own.bottom <= top || own.top >= bottom;
    return isOutside && at.style.overflow !== "visible";
  }
  return false;
}

/** Chrome updates every range at each change of the document, so there is only one. @type {Range} */
var textRange = textRange ?? new Range();

/** The box around a text, or around a part of it. @param {Text} node */
function textBox(node, start = 0, end = node.length) {
  textRange.setStart(node, start);
  textRange.setEnd(node, end);
  return textRange.getBoundingClientRect();
}

/** Whether an element's own text is large enough, in place, unmasked and in a colour that shows. @param {Visit} visit */
function isLegible(visit) {
  const { style } = visit;
  if (fontSizeOf(visit) < 2 || parseFloat(style.textIndent) <= -999) return false;
  if (style.getPropertyValue("-webkit-text-security") !== "none") return false;
  const isDrawing = visit.element instanceof SVGElement;
  if (isDrawing && (style.fill === "none" || Number(style.fillOpacity) < 0.05)) return style.stroke !== "none";
  if (visit.opacity < 0.05) return false;
  const paint = channelsOf(isDrawing ? style.fill : style.webkitTextFillColor);
  if (!paint) return true;
  const ink = visit.opacity < 1 ? paint.with(3, paint[3] * visit.opacity) : paint;
  if (ink[3] < 0.05) return isOutlined(style) || showsBackgroundThroughText(visit);
  const { colour, owner } = backdropOf(visit);
  return (
    !blends(ink, colour) || isOutlined(style) || liesOnShape(visit.element, ink) || liesOverSomething(visit, owner)
  );
}

/** @param {number[]} ink @param {number[] | undefined} ground */
function blends(ink, ground) {
  if (!ground) return false;
  return (
    Math.max(Math.abs(ink[0] - ground[0]), Math.abs(ink[1] - ground[1]), Math.abs(ink[2] - ground[2])) * ink[3] < 10
  );
}

/** Whether a drawing has a shape of another colour under some text. @param {Element} element @param {number[]} ink */
function liesOnShape(element, ink) {
  let drawing = /** @type {SVGSVGElement | null} */ (Element.prototype.closest.call(element, "svg"));
  while (drawing?.ownerSVGElement) drawing = drawing.ownerSVGElement;
  const box = rectOf(element);
  return [...(drawing?.querySelectorAll("rect,circle,ellipse,path,polygon,image,use") ?? [])].some((shape) => {
    if (!covers(rectOf(shape), box) || !shape.checkVisibility({ opacityProperty: true, visibilityProperty: true }))
      return false;
    const { fill, fillOpacity } = getComputedStyle(shape);
    const colour = channelsOf(fill);
    return fill !== "none" && Number(fillOpacity) * (colour?.[3] ?? 1) > 0.1 && !blends(ink, colour);
  });
}

/** Whether one box holds the centre of another. @param {DOMRect} ground @param {DOMRect} box */
function covers(ground, { x, y, width, height }) {
  const [across, down] = [x + width / 2, y + height / 2];
  return ground.left < across && across < ground.right && ground.top < down && down < ground.bottom;
}

/** @param {Visit} visit */
function fontSizeOf(visit) {
  return (visit.fontSize ??= parseFloat(visit.style.fontSize));
}

/** The colours met so far. A page has few. @type {Map<string, number[]>} */
var colours = new Map();

/** Red, green, blue and alpha, or nothing for a gradient or a pattern. @param {string} colour */
function channelsOf(colour) {
  let channels = colours.get(colour);
  if (!channels && /^(rgb|ok|lab|lch|color)/.test(colour)) {
    channels = colour.startsWith("rgb") ? colour.split(/[(,]/).slice(1).map(parseFloat) : painted(colour);
    channels[3] ??= 1;
    colours.set(colour, channels);
  }
  return channels;
}

/** Draws on a square canvas that can be read back. @param {number} side */
function penOf(side) {
  const canvas = new OffscreenCanvas(side, side);
  return /** @type {OffscreenCanvasRenderingContext2D} */ (canvas.getContext("2d", { willReadFrequently: true }));
}

/** Converts from another colour space by painting a pixel. @param {string} colour */
function painted(colour) {
  const pen = penOf(1);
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
  const box = rectOf(visit.element);
  /** @param {Element | null | undefined} other */
  const underlies = (other) => other && covers(rectOf(other), box);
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
