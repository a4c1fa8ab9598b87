// Measures what lies on top of a text: a placed box, a pseudo-element, or the background of an ancestor.

/** A box among more elements than this is a layer over the page, under which the text waits. */
var MOST_COVERED = 100;

/**
 * Notes `:covers` of a placed box that nothing shows through: `all` if it is drawn over all else in its
 * parent, and `earlier` if over what comes before it.
 * @param {Visit} visit
 */
function noteCover({ element, style, own: [, flags, , facts, box], opacity, up }) {
  if (!up || !box || Math.min(box[2], box[3]) < 8 || opacity < 1 || flags & (FLAG.UNSEEN | FLAG.TRANSPARENT)) return;
  if (!isOpaque(style)) return;
  const beside = Element.prototype.getElementsByTagName.call(up.element, "*");
  if (up.inShadow || beside.item(MOST_COVERED)) return;
  const others = [...beside].filter((other) => !Node.prototype.contains.call(element, other));
  const lead = heightOf(element) - Math.max(0, ...others.map(heightOf));
  if (lead >= 0) facts?.push([":covers", lead > 0 ? "all" : "earlier"]);
}

/** @param {Element} layer */
function heightOf(layer) {
  return Number(getComputedStyle(layer).zIndex) || 0;
}

/** Whether nothing shows through a box. @param {CSSStyleDeclaration} style */
function isOpaque(style) {
  if (channelsOf(style.backgroundColor)?.[3] !== 1 || isAnimated(style) || style.backgroundClip !== "border-box")
    return false;
  const effects = [style.clipPath, style.maskImage, style.filter, style.rotate, style.scale, style.translate];
  const isPlain = effects.every((effect) => effect === "none") && style.mixBlendMode === "normal";
  return isPlain && style.clip === "auto" && !/%/.test(style.borderRadius);
}

/** Whether an element's content is stacked as one piece. @param {CSSStyleDeclaration} style */
function isStack(style) {
  const effects = "transform translate rotate scale perspective filter backdrop-filter clip-path mask-image contain";
  const isSet = (/** @type {string} */ name) => !/^(none|auto|normal|flat)$/.test(style.getPropertyValue(name));
  const names = `${effects} z-index isolation will-change mix-blend-mode transform-style view-transition-name`;
  return names.split(" ").some(isSet) || style.opacity !== "1" || /fixed|sticky/.test(style.position);
}

/** Whether a negative `z-index` puts an element behind the background of an ancestor. @param {Visit} visit */
function isBuried({ element, style, up }) {
  if (!style.zIndex.startsWith("-") || isAnimated(style)) return false;
  const own = rectOf(element);
  for (let at = up; at?.up && at.element !== document.body && !isStack(at.style); at = at.up) {
    const { left, top, right, bottom } = rectOf(at.element);
    if (isOpaque(at.style) && left <= own.left && top <= own.top && own.right <= right && own.bottom <= bottom)
      return !(at.own[1] & FLAG.UNSEEN);
  }
  return false;
}

/** Whether a placed pseudo-element hides all the text of its element. @param {CSSStyleDeclaration} style @param {Visit} visit */
function isPaintedOver(style, { element, own: [, flags, , , box] }) {
  if (!box || !(flags & FLAG.POSITIONED) || style.position !== "absolute" || !isOpaque(style)) return false;
  const [left, top, width, height] = [style.left, style.top, style.width, style.height].map(parseFloat);
  if (!(left <= 0 && top <= 0 && left + width >= box[2] - 2 && top + height >= box[3] - 2)) return false;
  const shows = style.opacity === "1" && style.visibility === "visible" && !style.zIndex.startsWith("-");
  if (!shows || is(element, ":is(a,button,label),:is(a,button,label) *") || shadowOf(element)) return false;
  const inside = Element.prototype.getElementsByTagName.call(element, "*");
  const isLifted = (/** @type {CSSStyleDeclaration} */ its) => its.position !== "static" || isStack(its);
  return !inside.item(MOST_COVERED) && ![...inside].some((inner) => isLifted(getComputedStyle(inner)));
}
