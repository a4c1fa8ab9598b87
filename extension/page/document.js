// Facts about a document as a whole, and its source.

/** The shadow root of an element that may well have one. Asking Chrome for a closed one is slow. @param {Element} element */
function likelyShadowOf(element) {
  if (element instanceof HTMLFormElement) return null;
  return !element.hasChildNodes() || element.localName.includes("-") ? shadowOf(element) : element.shadowRoot;
}

/**
 * Every element, through shadow roots.
 * @param {Document | ShadowRoot} root @param {Element[]} found @param {ShadowRoot[]} roots Gets the roots on the way.
 */
function deepElements(root, found = [], roots = []) {
  const elements = root.querySelectorAll("*");
  for (let at = 0; at < elements.length; at++) {
    found.push(elements[at]);
    const shadow = likelyShadowOf(elements[at]);
    if (shadow && roots.push(shadow)) deepElements(shadow, found, roots);
  }
  return found;
}

/** The document and all shadow roots, each of which needs its own observer. */
function deepRoots() {
  /** @type {ShadowRoot[]} */
  const roots = [];
  deepElements(document, [], roots);
  return [document, ...roots];
}

/** Stops counting there. @param {number} count */
function hasMoreElements(count) {
  return document.getElementsByTagName("*").item(count) !== null;
}

/** @param {Window} parent @param {Window | null} child */
function frameIndex(parent, child) {
  for (let index = 0; index < parent.length; index++) if (parent[index] === child) return index;
  return null;
}

/** @param {boolean} hasFrames Whether Chrome lists frames in this document. @param {number} largeFrom */
function describeDocument(hasFrames, largeFrom) {
  const metas = document.querySelectorAll('meta[http-equiv="content-security-policy" i]');
  const frames = /** @type {HTMLIFrameElement[]} */ (
    hasFrames ? deepElements(document).filter((element) => /^i?frame$/.test(element.localName)) : []
  );
  return {
    media_type: document.contentType,
    is_large: hasMoreElements(largeFrom),
    meta_policies: [...metas].map((meta) => meta.getAttribute("content") ?? ""),
    own: { index: frameIndex(parent, window), url: location.href },
    slots: frames
      .filter(
        (frame) =>
          frame.clientWidth > 8 && frame.clientHeight > 8 && frame.checkVisibility({ visibilityProperty: true }),
      )
      .map((frame) => [keyOf(frame), { index: frameIndex(window, frame.contentWindow), url: frame.src }]),
  };
}

/** The address and text of a plain text, JSON or XML document. @param {number} limit */
function sourceText(limit) {
  if (!document.contentType.includes("xml"))
    return [location.href, document.querySelector("pre")?.textContent?.slice(0, limit) ?? ""];
  // Chrome's XML viewer moves the document into this element.
  const source = document.getElementById("webkit-xml-viewer-source-xml") ?? document;
  const serializer = new XMLSerializer();
  return [
    location.href,
    [...source.childNodes]
      .map((node) => serializer.serializeToString(node))
      .join("\n")
      .slice(0, limit),
  ];
}

/** The rendered HTML, without the secrets that its fields hold. @param {number} limit */
function pageHtml(limit) {
  return withoutSecrets(document.documentElement.outerHTML).slice(0, limit);
}

/** @param {number} limit */
function noscriptMarkup(limit) {
  return Array.from(document.querySelectorAll("body noscript"), (part) => part.textContent)
    .join("")
    .slice(0, limit);
}

/** The HTML with its address, which a page can change at any moment. @param {number} limit */
function documentNow(limit) {
  return { url: location.href, html: pageHtml(limit).toWellFormed() };
}
