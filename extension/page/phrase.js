// For `driver::asking`. While the user has a tab, no text leaves it: only a yes or a no.

/** Whether the document shows the phrase, which is in lower case with single spaces. @param {string} phrase */
function showsPhrase(phrase) {
  /** @param {Document | ShadowRoot} root @returns {string[]} */
  const texts = (root) => [
    ...Array.from(root.children, (child) =>
      child instanceof HTMLElement && child.checkVisibility() ? child.innerText : "",
    ),
    ...Array.from(root.querySelectorAll("*")).flatMap(({ shadowRoot }) => (shadowRoot ? texts(shadowRoot) : [])),
  ];
  return texts(document).join(" ").replace(/\s+/g, " ").toLowerCase().includes(phrase);
}
