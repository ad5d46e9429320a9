// Faults in React and Vue applications as Vite and webpack build them, and vitals beside the `web-vitals` package.

/* global webVitals */
import assert from "node:assert/strict";
import { readFile, writeFile } from "node:fs/promises";
import { test } from "node:test";
import { chromium } from "playwright-core";
import { BROWSER_FLAGS, findBrowser } from "../support/browser.js";
import { usePageSession } from "../support/page-session.js";
import { viteDevelopment, viteProduction, withWebpack } from "./bundlers.js";
import { FILES, placeOf } from "./store.js";

const it = usePageSession();
const click = (name) => `await page.getByRole("button", { name: "${name}" }).click();`;
const names = (text, place) => assert.ok(text.includes(place), `${place} is not in:\n${text}`);

for (const [name, start] of Object.entries({
  "Vite in development": viteDevelopment,
  "Vite in production": viteProduction,
  "webpack with eval-source-map": (context) => withWebpack(context, "development", "eval-source-map"),
  "webpack with cheap-module-source-map": (context) => withWebpack(context, "development", "cheap-module-source-map"),
  "webpack in production": (context) => withWebpack(context, "production", "source-map"),
})) {
  test(name, async (context) => {
    const { origin, root } = await start(context);
    const reportAfter = async (fault, path = "index.html") => {
      const text = await it.output(`await tab.goto("${origin}/${path}"); ${click(fault)} await tab.dev.report()`);
      context.diagnostic(text);
      return text;
    };
    await it.open(`${origin}/index.html`);
    for (const fault of ["click", "render", "promise", "cors", "image"])
      names(await reportAfter(fault), placeOf(fault));
    names(await reportAfter("promise"), placeOf("request"));
    // Vite builds no map of its styles.
    names(
      await reportAfter("overflow"),
      start === viteProduction ? ".prices { min-width: 1400px }" : placeOf("overflow"),
    );
    const profile = await it.value(`tab.dev.profile(async () => { ${click("slow")} })`);
    context.diagnostic(JSON.stringify(profile));
    names(profile.hottestFunctions[0].hottestLine, placeOf("slow"));
    if (!name.startsWith("Vite")) return;

    names(await reportAfter("add", "vue.html"), placeOf("vue"));
    names(
      (await it.value(`tab.dev.logs({ filter: "state" })`)).findLast(({ level }) => level === "log").message,
      "{cart: {lines: [{id: 1}]}}",
    );

    await it.output(
      `await tab.goto("${origin}/index.html"); await tab.reload(); await page.getByText("Store").waitFor()`,
    );
    const har = await it.output(`await tab.dev.har("store.har")`);
    const browser = await chromium.launch({ executablePath: await findBrowser(), args: BROWSER_FLAGS });
    context.after(() => browser.close());
    const page = await browser.newPage();
    await page.routeFromHAR(har);
    await page.goto(`${origin}/index.html`);
    assert.equal(await page.getByRole("heading").innerText(), "Store");
    if (start !== viteDevelopment) return;

    await reportAfter("click");
    const updating = `globalThis.updated = page.waitForEvent("console", (it) => it.text().includes("hot updated")); 0`;
    await it.output(`await page.waitForFunction((end) => Date.now() > end, Date.now() + 300); ${updating}`);
    await writeFile(`${root}/src/pricing.ts`, `\n\n${FILES["src/pricing.ts"]}`);
    const updated = await it.output(`await updated; ${click("click")} await tab.dev.report()`);
    assert.match(
      updated,
      /before the last hot update.*\n.*src\/pricing\.ts:7:[^]*\n- Uncaught.*\n.*src\/pricing\.ts:9:/,
    );

    await writeFile(`${root}/src/pricing.ts`, "export const a = 1;\nexport const b = ;\n");
    const broken = await it.output(
      `await page.locator("vite-error-overlay").waitFor({ state: "attached" }); await tab.dev.report()`,
    );
    context.diagnostic(broken);
    names(broken, "pricing.ts:2:");
  });
}

test("vitals agree with the web-vitals package", async (context) => {
  const library = await readFile(`${import.meta.dirname}/node_modules/web-vitals/dist/web-vitals.iife.js`, "utf8");
  const measure = () => {
    globalThis.measured = {};
    const keep = ({ name, value, rating }) => (globalThis.measured[name.toLowerCase()] = { value, rating });
    for (const name of ["LCP", "CLS", "INP", "TTFB"]) webVitals[`on${name}`](keep, { reportAllChanges: true });
  };
  const picture = `<svg xmlns="http://www.w3.org/2000/svg" width="900" height="400"><text y="99">${"Sale ".repeat(900)}</text></svg>`;
  const hold = it.server.unique();
  await it.open(
    it.server.html(`<!doctype html><script src="${it.server.script(`${library}; (${measure})()`)}"></script>
      <button onclick="for (const end = Date.now() + 120; Date.now() < end; );">quick</button>
      <button onclick="for (const end = Date.now() + 350; Date.now() < end; );">slow</button>
      <img class="hero" src="${it.server.reply({ type: "image/svg+xml", body: picture, hold })}">
      <p id="offers" style="height: 400px">Offers</p>
      <script>new PerformanceObserver(() => fetch("${it.server.release(hold)}")).observe({ type: "paint" })</script>`),
  );
  await it.output(`await page.waitForFunction(() => measured.cls?.value > 0); ${click("quick")} ${click("slow")} ${click("quick")}
    await page.waitForFunction(() => measured.inp?.value > 340)`);
  const [ours, theirs] = [await it.value("tab.dev.vitals()"), await it.value("page.evaluate(() => measured)")];
  context.diagnostic(JSON.stringify([ours, theirs]));
  for (const name of ["lcp", "cls", "inp", "ttfb"]) {
    assert.ok(Math.abs(ours[name].value - theirs[name].value) <= (name === "cls" ? 0.0001 : 0.5), name);
    assert.equal(ours[name].rating, theirs[name].rating);
  }
  assert.deepEqual(
    [ours.lcp.element, ours.cls.pushedBy, ours.inp.element],
    ["<img.hero>", "<img.hero>", "<button>slow</button>"],
  );
});

test("a click below the edge of the browser's own window is timed too", async () => {
  await it.open(`<!doctype html><p style="height: 620px">Far</p>
    <button onclick="for (const end = Date.now() + 120; Date.now() < end; );">low</button>`);
  await it.output(`${click("low")} await page.waitForFunction((end) => Date.now() > end, Date.now() + 3000)`);
  const { value, phases } = (await it.value("tab.dev.vitals()")).inp;
  assert.ok(value >= 112 && phases.presentation < 2000, JSON.stringify(phases));
});
