// Pages that are large in one way each. At `times` 10 they are ten times the usual size.
// Each has the text "First words", and a button "Go" that writes "Went".

const repeat = (length, each) => Array.from({ length }, (_, index) => each(index)).join("");
const HEAD = `<p>First words</p><button id="go">Go</button><script>go.onclick = () => go.after("Went")</script>`;

export const rows = (count) =>
  repeat(
    count,
    (n) =>
      `<div><span>Item ${n}</span> <span>${n * 3} in stock</span> <a href="/item/${n}">Open ${n}</a> <button>Buy ${n}</button></div>`,
  );

const BODIES = {
  "200,000 elements": (times) => rows(4000 * times),
  "50 MB of text": (times) =>
    repeat(5000 * times, (n) => `<p>${`The river rose by ${n} mm. `.repeat(40).slice(0, 1000)}</p>`),
  // The HTML parser stops nesting at 512 levels, and Chrome's layout overflows its stack on deep boxes.
  "5,000 levels": (times) => `<script>let at = document.body;
    for (let n = 0; n < ${500 * times}; n++) (at = at.appendChild(document.createElement("span"))).append("Level " + n + " ");</script>`,
  "100 frames": (times, web) =>
    repeat(10 * times, (n) => `<iframe width="110" height="60" src="${web.page(`Frame ${n}.`)}"></iframe>`),
  "endless mutation": (times) => `<ul id="list"></ul><script>setInterval(() => list.replaceChildren(
    ...Array.from({ length: ${20 * times} }, () => Object.assign(document.createElement("li"), { textContent: Math.random() }))))</script>`,
};

export const SHAPES = Object.keys(BODIES);
export const largePage = (web, shape, times) => web.page(HEAD + BODIES[shape](times, web));
