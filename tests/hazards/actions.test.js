// Pointer and text actions on pages that make them hard, and what a failed one says.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { familyOf } from "../faults/processes.js";
import { usePageSession } from "../support/page-session.js";

const fixture = usePageSession();
const runOnPage = fixture.run;

/** Serves the HTML at a short address, so that frames can nest. */
function serve(html, host = "127.0.0.1", headers = {}) {
  const { server } = fixture;
  const path = `/${server.unique()}`;
  server.routes[path] = { body: `<!doctype html>${html}`, headers };
  return server.on(host).url(path);
}

/** Keeps in `seen` the id of what each press, release and click reached. */
const recorderOn = (listener) => `<script>
  seen = [];
  for (const type of ["pointerdown", "mouseup", "click"]) {
    const note = (event) => seen.push(type + " " + event.composedPath().find((node) => node.id)?.id);
    ${listener}.addEventListener(type, note, true);
  }
</script>`;
const RECORDER = recorderOn("document");
const wholeClickOn = (id) => [`pointerdown ${id}`, `mouseup ${id}`, `click ${id}`];
const TARGET = "<button id=target>Go</button>";
const spacer = (height) => `<div style="height:${height}px"></div>`;

async function clickTarget(page, options) {
  await page.locator("#target").click(options);
  return page.evaluate(() => window.seen);
}

describe("a click reaches its element", () => {
  const inShadow = (html, light) => `<div><template shadowrootmode=open>${html}</template>${light}</div>`;
  const bar = (edge, height) => `<div id=bar style="position:fixed;${edge}:0;width:100%;height:${height}vh"></div>`;
  for (const [name, html, options] of [
    ["under a tall fixed header", bar("top", 70) + spacer(2000) + TARGET + spacer(2000)],
    ["over a tall fixed footer", bar("bottom", 70) + spacer(2000) + TARGET + spacer(2000)],
    ["with smooth scrolling", `<style>* { scroll-behavior: smooth }</style>${spacer(5000)}${TARGET}`],
    [
      "in nested scrollers",
      `${spacer(1500)}<div style="overflow:auto;height:200px">${spacer(900)}
       <div style="overflow:hidden;width:200px"><div style="margin-left:3000px">${TARGET}</div></div></div>`,
    ],
    [
      "wrapped over two lines",
      `<p id=text style="width:30ch;font:16px/3 monospace">aaaaaaaaaaaaaaaaaaaaaaaaa <a id=target href=#>bb cc</a> ddd`,
    ],
    ["larger than the viewport", `<div id=target style="width:5000px;height:5000px"></div>`],
    ["larger than its scroller", `<div style="overflow:auto;height:50px"><p id=target style="height:3000px"></div>`],
    [
      "at a far position in a scroller",
      `<div style="overflow:auto;width:200px;height:200px"><p id=target style="width:2000px;height:2000px"></div>`,
      { position: { x: 1900, y: 1910 } },
    ],
    ["of one pixel", `<div id=target style="width:1px;height:1px"></div>`],
    ["with display: contents", `${spacer(2000)}<div id=target style="display:contents">Go</div>`],
    ["rotated", `<button id=target style="margin:99px;rotate:40deg">A long and thin button</button>`],
    ["around slotted text", inShadow("<button id=target><slot></slot></button>", "Go")],
    ["around a slotted element", inShadow("<button id=target><slot></slot></button>", "<b>Go</b>")],
    ["in a form whose fields hide its members", `<form id=target><input name=parentNode><input name=matches></form>`],
    ["that grows on hover", `<style>#target:hover { scale: 1.2 }</style>${TARGET}`],
    ["in SVG", `<svg><circle id=target cx=50 cy=50 r=20 /></svg>`],
  ]) {
    test(name, async () => {
      assert.deepEqual(await runOnPage(serve(RECORDER + html), clickTarget, options), wholeClickOn("target"));
    });
  }

  test("through the label over a hidden checkbox", async () => {
    const html = `<input type=checkbox id=box style="position:absolute;opacity:0;z-index:-1">
      <label for=box>I agree</label>`;
    const checked = await runOnPage(serve(html), async (page) => {
      await page.locator("#box").check();
      return page.locator("#box").isChecked();
    });
    assert.equal(checked, true);
  });

  const COVER_ON_ARRIVAL = `<input id=first autofocus>${TARGET}
    <input id=cover hidden style="position:fixed;inset:0;width:100%;height:100%">
    <script>
      cover.onfocus = () => seen.push("focus cover");
      target.addEventListener("pointermove", () => {
        cover.hidden = false;
        setTimeout(() => cover.remove(), 100);
      }, { once: true });
    </script>`;

  test("and a cover that appears as the pointer arrives gets no part of it", async () => {
    assert.deepEqual(await runOnPage(serve(RECORDER + COVER_ON_ARRIVAL), clickTarget), wholeClickOn("target"));
  });

  test("nor does a capturing listener on the window, in a page or in another site's frame", async () => {
    const html = recorderOn("window") + COVER_ON_ARRIVAL;
    assert.deepEqual(await runOnPage(serve(html), clickTarget), wholeClickOn("target"));
    const seen = await runOnPage(serve(`<iframe src="${serve(html, "localhost")}"></iframe>`), async (page) => {
      await page.frameLocator("iframe").locator("#target").click();
      return page.frames()[1].evaluate(() => window.seen);
    });
    assert.deepEqual(seen, wholeClickOn("target"));
  });

  test("nor after setContent", async () => {
    const seen = await runOnPage(
      serve(TARGET),
      async (page, html) => {
        await page.locator("#target").click();
        await page.setContent(html);
        await page.locator("#target").click();
        return page.evaluate(() => window.seen);
      },
      recorderOn("window") + COVER_ON_ARRIVAL,
    );
    assert.deepEqual(seen, wholeClickOn("target"));
  });

  test("and neither a trial nor a failure swallows later input", async () => {
    const html = `${RECORDER}${TARGET}<p id=other style="position:fixed;inset:200px 0 0">`;
    const seen = await runOnPage(serve(html), async (page) => {
      await page.locator("#target").click({ trial: true });
      await page
        .locator("#target")
        .click({ position: { x: 5, y: 300 }, timeout: 200 })
        .catch(() => {});
      await page.mouse.click(300, 300);
      return page.evaluate(() => window.seen);
    });
    assert.deepEqual(seen, wholeClickOn("other"));
  });
});

describe("a click waits for a moving element", () => {
  // The target is so large that it stays under the pointer: only the check for movement can hold the click back.
  const MOVERS = `<style id=sheet>#target { width: 600px; height: 400px }</style>
    <button id=start>Start</button><p id=host></p><div id=sibling></div><div id=outer>${TARGET}</div>
    <script>
      let moving = false, offset = 0, plan, playing;
      const shadowed = host.attachShadow({ mode: "open" }).appendChild(document.createElement("div"));
      const places = {
        own: (pixels) => (target.style.marginLeft = pixels + "px"),
        ancestor: (pixels) => (outer.style.translate = pixels + "px"),
        sibling: (pixels) => (sibling.style.height = pixels + "px"),
        rule: (pixels) => (sheet.sheet.cssRules[0].style.translate = pixels + "px"),
        shadow: (pixels) => (shadowed.style.height = pixels + "px"),
      };
      const steps = (schedule) => ({ place, count }) => {
        const step = () => {
          places[place]((offset = (offset + 1) % 200));
          if (--count > 0) schedule(step);
          else moving = false;
        };
        schedule(step);
      };
      const animation = (element, frames) => ({ count }) => {
        // Its "finish" event waits for a frame, which on a busy machine comes well after it has stopped.
        playing = element.animate(frames, { duration: count * 30, easing: "ease-in-out" });
        moving = false;
      };
      const drivers = {
        frames: steps((step) => requestAnimationFrame(step)),
        timers: steps((step) => setTimeout(step, 16)),
        transform: animation(outer, { translate: ["0px", "90px"] }),
        layout: animation(sibling, { paddingTop: ["0px", "90px"] }),
      };
      function move(next) {
        moving = true;
        drivers[next.driver](next);
      }
      early = [];
      clicks = 0;
      start.onclick = () => move(window.plan);
      target.onpointerdown = () => (clicks++, (moving || playing?.playState === "running") && early.push(window.plan));
    </script>`;

  let seed = 20240607;
  const random = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
  for (const driver of ["frames", "timers", "transform", "layout"]) {
    test(`driven by ${driver}`, async () => {
      const plans = ["own", "ancestor", "sibling", "rule", "shadow"].flatMap((place) =>
        [true, false].map((byClick) => ({ driver, place, byClick, count: 4 + random(6) })),
      );
      const outcome = await runOnPage(
        serve(MOVERS),
        async (page, plans) => {
          for (const plan of plans) {
            await page.evaluate((plan) => (window.plan = plan), plan);
            if (plan.byClick) await page.locator("#start").click();
            else await page.evaluate("move(window.plan)");
            await page.locator("#target").click();
          }
          return page.evaluate("({ early, clicks })");
        },
        plans,
      );
      assert.deepEqual(outcome, { early: [], clicks: plans.length });
    });
  }

  test(
    "whose animation waits for a late frame",
    { skip: process.platform !== "linux" && "it reads /proc" },
    async () => {
      await fixture.open(serve(MOVERS));
      await fixture.output(`await page.hover("#target")`);
      const { pid } = familyOf(fixture.session.pid).find(({ command }) => command.includes("--type=gpu-process"));
      process.kill(pid, "SIGSTOP");
      // The stall is the fault itself: it outlasts the wait for one frame.
      setTimeout(() => process.kill(pid, "SIGCONT"), 1100);
      await fixture.output(`await page.evaluate("move({ driver: 'layout', count: 8 })"); await page.click("#target")`);
      assert.deepEqual(await fixture.value(`page.evaluate("[early.length, clicks]")`), [0, 1]);
    },
  );
});

describe("frames three sites deep", () => {
  const form = (host) =>
    serve(
      `${spacer(400)}<input aria-label=Note><output></output>
       <button style="display:block;width:8px;height:8px;padding:0;border:0"
         onclick="document.querySelector('output').value += document.querySelector('input').value"></button>`,
      host,
    );
  const holding = (url, style, host) =>
    serve(
      `${spacer(1200)}<div style="${style.outer ?? ""}"><iframe src="${url}" style="${style.frame}">
       </iframe></div>${spacer(300)}`,
      host,
    );

  async function fillAndClick(page) {
    const frame = page.frameLocator("iframe").frameLocator("iframe").frameLocator("iframe");
    for (const text of ["a", "b"]) {
      await frame.locator("input").fill(text);
      await frame.locator("button").click();
      await page.evaluate(() => scrollTo(0, 0));
    }
    return { output: await frame.locator("output").textContent(), tree: await frame.locator("body").ariaSnapshot() };
  }

  for (const [name, style] of [
    [
      "off screen, bordered and padded",
      { frame: "border:solid;border-width:9px 3px 1px 20px;padding:25px 0 4px 13px" },
    ],
    [
      "scaled",
      {
        frame: "border:10px solid;padding:7px;transform:scale(.8);transform-origin:0 0",
        outer: "scale:1.1 .9;transform-origin:0 0",
      },
    ],
    [
      "rotated",
      { frame: "padding:10px 0 0 30px;rotate:25deg;box-sizing:border-box", outer: "transform:rotate(-8deg)" },
    ],
    ["zoomed", { frame: "border:10px solid;zoom:1.25", outer: "zoom:.9" }],
    ["taller than the viewport", { frame: "width:90%;height:2500px" }],
  ]) {
    test(name, async () => {
      const url = ["b.localhost", "a.localhost", "127.0.0.1"].reduce(
        (inner, host) => holding(inner, style, host),
        form("c.localhost"),
      );
      const { output, tree } = await runOnPage(url, fillAndClick);
      assert.equal(output, "ab");
      assert.match(tree, /textbox.*Note/);
    });
  }

  test("are in a snapshot, whose refs fill and click", async () => {
    const style = { frame: "border:9px solid;padding:13px;scale:.9" };
    const url = ["b.localhost", "a.localhost", "127.0.0.1"].reduce(
      (inner, host) => holding(inner, style, host),
      form("c.localhost"),
    );
    const after = await runOnPage(url, async () => {
      const tab = await browser.tabs.selected();
      const [, field, button] = /textbox "Note" (e\d+)[^]*button.* (e\d+)/.exec(await tab.snapshot());
      await tab.ref(field).fill("deep");
      await tab.ref(button).click();
      return tab.snapshot();
    });
    assert.match(after, /status e\d+: "deep"/);
  });

  test("and one that changes site", async () => {
    const last = serve(`<button onclick="this.textContent = 'Done'">Go</button>`, "127.0.0.1");
    const middle = serve(`<a id=second href="${last}">On</a>`, "a.localhost");
    const first = serve(`<a id=first href="${middle}">On</a>`, "127.0.0.1");
    const text = await runOnPage(holding(first, { frame: "" }), async (page) => {
      for (const selector of ["#first", "#second", "button"])
        await page.frameLocator("iframe").locator(selector).click();
      return page.frameLocator("iframe").locator("button").textContent();
    });
    assert.equal(text, "Done");
  });
});

describe("fill gives the application's model the exact text", () => {
  const TEXTS = ["Привет, мир", "日本語のテキスト", "👩‍👩‍👧 é <b>&amp;", ""];
  const EDITORS = {
    "a controlled input": `<input id=field value=old><script>
      // As in React: a change counts only if it did not come through the element's own setter.
      const native = Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value");
      let tracked = (model = "old");
      Object.defineProperty(field, "value", {
        get: native.get,
        set: (text) => native.set.call(field, (tracked = text)),
      });
      field.oninput = () => (field.value = field.value === tracked ? model : (model = field.value));
    </script>`,
    "an editor that hears only beforeinput": `<div id=field contenteditable>old</div><script>
      model = "old";
      field.addEventListener("beforeinput", (event) => {
        event.preventDefault();
        const replacesAll = String(getSelection()) === model;
        field.textContent = model = (replacesAll ? "" : model) + (event.data ?? "");
      });
    </script>`,
  };
  const CLIPBOARD_SPY = `<script>
    for (const type of ["copy", "cut", "paste"]) addEventListener(type, () => (model = type));
  </script>`;

  async function modelsAfterFilling(page, texts) {
    const models = [];
    for (const text of texts) {
      await page.locator("#field").fill(text);
      models.push(await page.evaluate(() => window.model));
    }
    return models;
  }

  for (const [name, html] of Object.entries(EDITORS)) {
    test(name, async () =>
      assert.deepEqual(await runOnPage(serve(html + CLIPBOARD_SPY), modelsAfterFilling, TEXTS), TEXTS),
    );
  }

  for (const [type, value] of Object.entries({
    date: "2031-02-28",
    time: "13:45",
    "datetime-local": "2031-02-28T13:45",
    month: "2031-02",
    week: "2031-W09",
    color: "#00ff7f",
    range: "42",
  })) {
    test(`an input of type ${type}`, async () => {
      const url = serve(`<input id=field type=${type} onchange="model = this.value">`);
      assert.deepEqual(await runOnPage(url, modelsAfterFilling, [value]), [value]);
    });
  }
});

describe("actions work on a page that", () => {
  const FORM = `<input aria-label=Note><select><option>a<option>b</select><input type=checkbox>`;
  const SABOTAGE = `<script>
    const broken = () => { throw new Error("sabotaged"); };
    for (const name of ["map", "filter", "push", "includes", "find", "some"]) Array.prototype[name] = broken;
    Element.prototype.getBoundingClientRect = Document.prototype.elementFromPoint = broken;
    JSON.parse = JSON.stringify = Promise = MutationObserver = broken;
    setTimeout = setInterval = requestAnimationFrame = scheduler.postTask = performance.now = () => 0;
  </script>`;

  async function useForm(page) {
    await page.locator("[aria-label=Note]").fill("text");
    const selected = await page.locator("select").selectOption("b");
    await page.locator("[type=checkbox]").check();
    await expect(page.locator("body")).toMatchAriaSnapshot('- textbox "Note": text\n- checkbox [checked]');
    expect(await (await browser.tabs.selected()).snapshot()).toMatch(/textbox "Note".*: "text"/);
    return [await page.locator("[aria-label=Note]").inputValue(), selected, await page.evaluate(() => 6 * 7)];
  }

  for (const [name, html, policy] of [
    ["overwrites built-ins and timers", FORM + SABOTAGE],
    ["has a strict content security policy", FORM, "default-src 'none'; require-trusted-types-for 'script'"],
    ["is sandboxed without scripts", FORM, "sandbox"],
  ]) {
    test(name, async () => {
      const url = serve(html, "127.0.0.1", policy && { "content-security-policy": policy });
      assert.deepEqual(await runOnPage(url, useForm), ["text", ["b"], 42]);
    });
  }
});

describe("a failed action says why, briefly", () => {
  const BANNER = `<div id=banner style="position:fixed;inset:0">
    <p style="height:100%;margin:0">We use cookies</p></div>`;
  const SPINNING =
    "<style>@keyframes slide { to { translate: 300px } } #target { animation: slide 9s infinite linear }</style>";
  for (const [name, html, [action, ...values], reason] of [
    ["covered", TARGET + BANNER, ["click"], /covered by <p>We use cookies<\/p> in <div#banner>/],
    [
      "in a covered frame",
      `<iframe srcdoc="${TARGET}"></iframe>${BANNER}`,
      ["click"],
      /frame that is covered by .*<div#banner>/,
    ],
    ["deaf to the pointer", `<p style="pointer-events:none">${TARGET}`, ["click"], /pointer-events: none/],
    ["hidden", `<p hidden>${TARGET}`, ["click"], /not visible/],
    ["in a disabled fieldset", `<fieldset disabled>${TARGET}`, ["click"], /disabled/],
    ["under aria-disabled", `<div role=group aria-disabled=true>${TARGET}`, ["click"], /disabled/],
    ["moving", SPINNING + TARGET, ["click"], /keeps moving/],
    ["out of reach", `<p style="position:fixed;left:-500px">${TARGET}`, ["click"], /outside of the viewport/],
    ["read-only", "<input id=target readonly>", ["fill", "x"], /read-only/],
    ["unable to take the focus", "<input autofocus><input id=target inert>", ["fill", "x"], /does not keep the focus/],
    ["no field", TARGET, ["fill", "x"], /<button#target>Go<\/button>.*not an <input>/],
    ["a number", "<input id=target type=number>", ["fill", "x"], /Cannot type text into input\[type=number\]/],
    ["a date", "<input id=target type=date>", ["fill", "1/2/31"], /YYYY-MM-DD.*Malformed value/],
    [
      "without that option",
      "<select id=target><option value=fr>France<option>Peru</select>",
      ["selectOption", "Spain"],
      /no option "Spain".*"France" \(value "fr"\), "Peru"/,
    ],
  ]) {
    test(name, async () => {
      const message = await runOnPage(
        serve(html),
        async (page, { action, values, framed }) => {
          const target = (framed ? page.frameLocator("iframe") : page).locator("#target");
          await target.waitFor({ state: "attached" });
          return target[action](...values, { timeout: 1000 }).then(
            () => "it worked",
            (error) => error.message,
          );
        },
        { action, values, framed: html.includes("<iframe") },
      );
      assert.match(message, reason);
      assert.ok(message.split("\n").length <= 3, message);
    });
  }
});
