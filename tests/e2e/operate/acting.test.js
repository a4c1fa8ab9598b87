// What actions do, refuse and wait for.

import assert from "node:assert/strict";
import { existsSync, mkdirSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { createHash, randomBytes } from "node:crypto";
import { join } from "node:path";
import { test } from "node:test";
import { driver, idOf, onBothKindsOfPage, resultOf } from "../support/pages.js";
import { sharedRig } from "../support/rig.js";
import { gate, until } from "../support/wait.js";
import { html } from "../support/web.js";

const rig = sharedRig({ env: { BROWSER_MCP_UPLOAD_DIRS: "~/uploads" } });
const button = (handler, style = "") =>
  `<button id="b" style="${style}">Go</button><script>on("#b", "click", async (event) => { ${handler} })</script>`;
const slow = (body, ms) =>
  rig.web.serve(
    (_, __, response) => void setTimeout(() => response.writeHead(200, { "content-type": "text/html" }).end(body), ms),
  );

onBothKindsOfPage(rig, ({ open, serve, click, type, call, fails, look, steps, meddle }) => {
  test("reaches a button far down, far right, under a sticky bar, half covered or in a frame out of view", async () => {
    const go = button('report("hit")');
    for (const body of [
      `<div style="height:3000px"></div>${go}`,
      `<div style="overflow:auto;white-space:nowrap"><span style="display:inline-block;width:5000px"></span>${go}</div>`,
      `<div style="position:fixed;inset:0 0 auto;height:70vh;background:#eee"></div><div style="height:2000px"></div>${go}<div style="height:2000px"></div>`,
      `<div style="position:absolute;left:60px;top:0;width:900px;height:300px"></div>${button('report("hit")', "width:200px")}`,
      `<div style="height:3000px"></div><iframe src="${serve(go, { origin: "https://other.test" })}"></iframe>`,
    ]) {
      await open(body);
      await click(await look({ find: "go" }), '"Go"');
      assert.equal(resultOf(await look({ part: 1 })), "hit", body);
    }
  });

  test("waits for a button to stop and to become enabled, and refuses one that stays disabled", async () => {
    const view = await open(button("report(b.getBoundingClientRect().x)", "position:absolute;left:0;top:99px"));
    await meddle(
      () =>
        void document.querySelector("button").animate({ left: "600px" }, { duration: 1500, fill: "forwards" }).ready,
    );
    assert.equal(resultOf(await click(view, "Go")), "600");
    await meddle(() => (document.querySelector("button").disabled = true));
    assert.match((await fails("click", { element_id: idOf(view, "Go") })).message, /is disabled/);
    await meddle(() => setTimeout(() => (document.querySelector("button").disabled = false), 500));
    assert.match(await click(view, "Go"), /^Clicked/);
  });

  test("a press that the page shifts under is swallowed, and lands on nothing else", async () => {
    const view =
      await open(`${button('report("hit")')}<button id="trap" hidden style="position:absolute;inset:0;width:100%;height:200px">Buy</button>
      <script>on("#b", "pointerover", () => (trap.hidden = false)); on("#trap", "click", () => report("bought"))</script>`);
    assert.equal((await fails("click", { element_id: idOf(view, "Go") })).kind, "covered");
    assert.equal(resultOf(await look()), "none");
  });

  test("waits for the timer, request, animation or navigation that a click starts", async () => {
    for (const handler of [
      'setTimeout(() => setTimeout(report, 300, "late"), 700)',
      `report(await (await fetch("${slow("late", 1200)}")).text())`,
      'await b.animate({ opacity: 0.5 }, 800).finished; report("late")',
      'requestAnimationFrame(() => requestAnimationFrame(() => requestAnimationFrame(() => report("late"))))',
      `setTimeout(() => (location = "${slow(html("Result: late"), 500)}"), 200)`,
    ]) {
      assert.equal(resultOf(await click(await open(button(handler)), "Go")), "late", handler);
    }
  });

  test("submits a slow form once, and shows the new page without the password", async () => {
    const action = slow(html("Welcome"), 2000);
    const view = await open(
      `<form action="${action}"><input name="q" aria-label="Query"><input type="password" name="password" value="hunter2"><button>Go</button></form>`,
    );
    const result = await type(view, "Query", "tea", { submit: true });
    assert.match(result, /The page navigated.*\n.*q=tea&password=\[masked\].*\n"Welcome"/);
    assert.equal(rig.web.requests.filter(({ url }) => url.startsWith(action)).length, 1);
  });

  test("says when a click, a key or the wheel did nothing, and fails a checkbox that does not change", async () => {
    const view = await open(
      `<div style="cursor:pointer;user-select:none">Dead</div><input id="c" type="checkbox" aria-label="Locked"><script>on("#c", "click", (event) => event.preventDefault())</script>`,
    );
    await click(view, "Dead");
    assert.match(await click(view, "Dead"), /No effect was seen/);
    assert.match(await call("press", { key: "F2" }), /No effect was seen/);
    assert.match(await call("scroll"), /^Nothing moved/);
    assert.equal((await fails("click", { element_id: idOf(view, "Locked") })).kind, "no_effect");
  });

  test("two calls sent at once fill their own fields, empty text clears, and Tab fires change", async () => {
    const view = await open(
      `<input id="a" aria-label="First" value="old"><input id="b" aria-label="Second" value="old"><script>on("#b", "change", () => report("changed"))</script>`,
    );
    const [, both] = await Promise.all([type(view, "First", "one"), type(view, "Second", "two")]);
    assert.match(both, /"First" = "one"\n.*"Second" = "two"/);
    assert.equal(resultOf(await call("press", { key: "Tab" })), "changed");
    assert.match(await type(view, "First", ""), /textbox "First" focused/);
  });

  test("sets dates, times and ranges, or names the form", async () => {
    const view =
      await open(`<form id="f"><input type="time" aria-label="At"><input type="range" aria-label="Level" step="10"><input type="date" aria-label="Day" value="2026-01-01"></form>
      <script>f.onchange = (event) => report(event.target.value)</script>`);
    assert.equal(resultOf(await type(view, '"At"', "09:30")), "09:30");
    assert.equal(resultOf(await type(view, "Level", "70")), "70");
    assert.match((await fails("type", { element_id: idOf(view, "Day"), text: "01/02/2026" })).hint, /2026-12-31/);
    assert.match(await look(), /"Day" date = "2026-01-01"/);
  });

  test("types into masks that work by input events and by keys", async () => {
    const view = await open(`<input id="a" aria-label="Phone"><input id="k" aria-label="Code"><script>
      on("#a", "input", () => (a.value = a.value.replace(/\\D/g, "").replace(/^(\\d{3})(\\d+)/, "($1) $2")));
      let digits = "";
      on("#k", "beforeinput", (event) => event.preventDefault());
      on("#k", "keydown", ({ key }) => (k.value = [...(digits = key === "Backspace" ? "" : digits + key)].join("-")))</script>`);
    assert.match(await type(view, "Phone", "5551234"), /formatted the text as "\(555\) 1234"/);
    assert.match(await type(view, "Code", "123"), /"Code" = "1-2-3"/);
  });

  test("refuses what a field cannot take, and what it did not keep", async () => {
    const view =
      await open(`<input aria-label="Short" maxlength="3"><input aria-label="Fixed" readonly><button>Go</button><input aria-label="Count" type="number">
      <select aria-label="Pick"><option value="1">A<option value="2">A</select>`);
    for (const [tool, field, args, kind] of [
      ["type", "Short", { text: "abcd" }, "not_actionable"],
      ["type", "Short", { text: "a\nb" }, "not_actionable"],
      ["type", "Fixed", { text: "a" }, "not_actionable"],
      ["type", "Go", { text: "a" }, "not_actionable"],
      ["type", "Count", { text: "many" }, "no_effect"],
      ["select", "Pick", { value: "A" }, "ambiguous"],
      ["select", "Go", { value: "A" }, "not_actionable"],
      ["click", "Pick", {}, "not_actionable"],
      ["click", "Go", { x: 1, y: 1 }, "invalid_argument"],
      ["press", "Short", { key: "Control+V" }, "not_actionable"],
    ]) {
      assert.equal((await fails(tool, { element_id: idOf(view, field), ...args })).kind, kind, `${tool} ${field}`);
    }
  });

  test("keys take modifiers, and the mouse has a double and a right click", async () => {
    const view = await open(`<input aria-label="Word" value="abc">${button("")}<script>
      on(document, "keydown", (event) => report([event.ctrlKey, event.shiftKey, event.code]));
      for (const type of ["dblclick", "contextmenu"]) on("#b", type, () => report(type))</script>`);
    assert.equal(resultOf(await call("press", { key: "ctrl+shift+k" })), "true,true,KeyK");
    assert.match(
      await steps({ action: "press", key: "Control+A", element_id: idOf(view, "Word") }, { action: "press", key: "x" }),
      /"Word" = "x"/,
    );
    assert.equal(resultOf(await steps({ action: "double_click", element_id: idOf(view, "Go") })), "dblclick");
    assert.equal(resultOf(await steps({ action: "right_click", element_id: idOf(view, "Go") })), "contextmenu");
  });

  test("the wheel moves the page, or the panel where the page is fixed", async () => {
    await open(`<div style="height:5000px"></div>`);
    assert.match(await call("scroll", { amount: 700 }), /700 px above/);
    await open(
      `<style>html { overflow: hidden }</style><div style="width:200px;height:300px;overflow:auto"><div style="height:2000px">Menu</div></div>`,
    );
    assert.match(await call("scroll", { amount: 250 }), /pane scrolled="250 of 1700"/);
  });

  test("a dialog blocks actions until it is answered, on load and on leaving too", async () => {
    const next = serve("Left");
    assert.match(
      await open(
        `<a href="${next}">Away</a><script>alert("Hello"); onbeforeunload = (event) => event.preventDefault()</script>`,
      ),
      /alert dialog is open: "Hello"/,
    );
    assert.equal((await fails("press", { key: "Enter" })).kind, "dialog_open");
    const view = await call("dialog", { action: "accept" });
    assert.match(await click(view, "Away"), /beforeunload dialog is open/);
    assert.match(await call("dialog", { action: "dismiss" }), /link "Away"/);
    await click(view, "Away");
    assert.match(await call("dialog", { action: "accept" }), /"Left"/);
    assert.match(await call("dialog", { action: "accept" }), /No dialog was open/);
  });

  test("follows a window.open popup, which keeps its opener, and returns when it closes", async () => {
    const popup = serve(button('opener.postMessage("token", "*"); close()'), { origin: "https://other.test" });
    const view = await click(
      await open(
        `${button(`open("${popup}", "login", "width=400,height=400")`)}<script>onmessage = ({ data }) => report(data)</script>`,
      ),
      "Go",
    );
    assert.match(view, new RegExp(`A new tab \\d+ opened.*\n.*${popup}`));
    const back = await click(view, "Go");
    assert.deepEqual([/popup closed/.test(back), resultOf(back)], [true, "token"]);
  });

  test("goes back and forward, and a batch stops at its first failure", async () => {
    const view = await click(
      await open(`<a href="${serve(`Second<input aria-label="A">${button('report("hit")')}`)}">First</a>`),
      "First",
    );
    const error = await fails("steps", {
      steps: [
        { action: "type", element_id: idOf(view, '"A"'), text: "x" },
        { action: "wait_for", text: "Never", timeout_ms: 50 },
        { action: "click", element_id: idOf(view, "Go") },
      ],
    });
    assert.deepEqual([error.kind, /step 2 of 3.*The 1 before it were done/.test(error.message)], ["timeout", true]);
    assert.match(
      (await fails("steps", { steps: [{ action: "click", element_id: idOf(view, "Go") }, { action: "type" }] }))
        .message,
      /No step was run/,
    );
    assert.match(await look(), /"Result: none"[^]*"A" = "x"/);
    assert.match(await steps({ action: "back" }), /link "First"/);
    assert.match(
      await steps({ action: "forward" }, { action: "reload" }, { action: "wait_gone", text: "First" }),
      /"Second"/,
    );
    assert.equal((await fails("steps", { steps: [{ action: "forward" }] })).kind, "no_effect");
  });

  test("the URL policy holds for what a click causes", async () => {
    const forbidden = rig.web.page("Private", { origin: `http://127.0.0.1:${rig.web.httpPort}` });
    for (const target of ["_self", "_blank"]) {
      const error = await fails("click", {
        element_id: idOf(await open(`<a target="${target}" href="${forbidden}">Go</a>`), "Go"),
      });
      assert.equal(error.kind, "url_refused");
    }
    assert.ok(!rig.web.requests.some(({ url }) => url === forbidden));
    assert.equal(
      (await fails("click", { element_id: idOf(await open(button(`open("${forbidden}")`)), "Go") })).kind,
      "url_refused",
    );
    assert.equal((await rig.chrome.pages()).length, 1);
  });
});

const { open, click, call, fails, steps } = driver(rig);

test("reports a download", async () => {
  const file = rig.web.serve({ headers: { "content-disposition": 'attachment; filename="report.csv"' }, body: "a,b" });
  assert.match(await click(await open(`<a href="${file}">Export</a>`), "Export"), /Downloaded ".*report\.csv"/);
  await until(() => existsSync(join(rig.chrome.downloads, "report.csv")));
});

test("a cancelled click that waits its turn never runs", async () => {
  const release = gate();
  const view = await open(
    `${button(`await fetch("${rig.web.serve(() => release)}")`)}<button id="buy">Buy</button><script>on("#buy", "click", () => report("bought"))</script>`,
  );
  const first = click(view, "Go");
  const second = rig.client.begin("browser_click", { element_id: idOf(view, "Buy") });
  second.cancel();
  await rig.client.ok("browser_status");
  release.open("ok");
  await first;
  assert.equal(resultOf(await call("snapshot")), "none");
});

test("uploads through an input that is made on click, and only files that the user allowed", async () => {
  const dir = join(rig.dir, "uploads");
  mkdirSync(join(dir, ".ssh"), { recursive: true });
  const bytes = randomBytes(4_000_000);
  for (const [name, content] of [
    ["big.bin", bytes],
    [".ssh/key", "k"],
    ["../outside.txt", "o"],
    ["huge.bin", ""],
  ])
    writeFileSync(join(dir, name), content);
  truncateSync(join(dir, "huge.bin"), 65 << 20);
  symlinkSync(join(dir, ".ssh/key"), join(dir, "key.txt"));
  symlinkSync(join(dir, "../outside.txt"), join(dir, "link.txt"));
  const view = await open(
    `<input type="file" name="one" hidden><input type="file" name="two" hidden onchange="report('two')">${button(`
    const input = Object.assign(document.createElement("input"), { type: "file" });
    input.onchange = async () => report("sha " + new Uint8Array(await crypto.subtle.digest("SHA-256", await input.files[0].arrayBuffer())).toHex());
    input.click()`)}`,
  );
  assert.match(await click(view, "Go"), /asks for a file: use browser_upload/);
  await call("upload", { element_id: idOf(view, "Go"), paths: ["~/uploads/big.bin"] });
  assert.equal(
    resultOf(await steps({ action: "wait_for", text: "sha " })),
    `sha ${createHash("sha256").update(bytes).digest("hex")}`,
  );

  assert.match((await fails("upload", { paths: [join(dir, "big.bin")] })).message, /0: .*one.*1: .*two/);
  assert.equal(resultOf(await call("upload", { paths: [join(dir, "big.bin")], index: 1 })), "two");
  for (const [name, kind] of [
    ["key.txt", "file_refused"],
    ["link.txt", "file_refused"],
    ["../outside.txt", "file_refused"],
    [".", "file_refused"],
    ["huge.bin", "too_large"],
    ["missing", "invalid_argument"],
  ]) {
    assert.equal((await fails("upload", { paths: [`${dir}/${name}`], index: 0 })).kind, kind, name);
  }
});
