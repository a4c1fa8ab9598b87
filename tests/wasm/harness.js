/** Shows this HTML in a frame of its own, with the page scripts loaded, and gives that frame's window. */
globalThis.showPage = async (html, scripts) => {
  document.querySelector("iframe")?.remove();
  const frame = document.createElement("iframe");
  frame.style = "position:fixed;inset:0;width:600px;height:400px;border:0;background:white";
  frame.srcdoc = `<!doctype html><body style="margin:0">${html}`;
  await new Promise((resolve) => ((frame.onload = resolve), document.body.append(frame)));
  const page = frame.contentWindow;
  // The test page is no content script, so it sees open shadow roots only.
  page.chrome = { dom: { openOrClosedShadowRoot: (element) => element.shadowRoot } };
  page.eval(scripts);
  page.eval("var key = (id) => keyOf(document.getElementById(id))");
  page.focus();
  return page;
};

/** The value of an expression in that window, as JSON. */
globalThis.evaluateIn = async (page, expression) => JSON.stringify((await page.eval(expression)) ?? null);
