// The test page is no content script, so it sees open shadow roots only.
globalThis.chrome.dom = { openOrClosedShadowRoot: (element) => element.shadowRoot };

const runnerBody = document.body;

/** Shows this HTML in place of the test runner's page, or that page again for "". */
globalThis.showPage = (html) => {
  const body = html ? document.createElement("body") : runnerBody;
  if (html) body.setHTMLUnsafe(html);
  document.body = body;
};
