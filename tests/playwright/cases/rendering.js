import {
  SHORT,
  createTopic,
  decodeImage,
  fetchText,
  iframe,
  isRefused,
  shadow,
  timesOut,
  waitsFor,
} from "../helpers.js";

const { cases, test } = createTopic();
export { cases };

const RED = "255,0,0,255";
const BLUE = "0,0,255,255";
const WHITE = "255,255,255,255";
const block = (id, color, left, top) =>
  `<div id="${id}" style="position: absolute; left: ${left}px; top: ${top}px;
    width: 50px; height: 40px; background: ${color}"></div>`;
const SCENE = `<body style="margin: 0; height: 1000px">
  ${block("near", "red", 10, 20)}${block("far", "blue", 100, 900)}`;
const matchesMedia = (page, query) => page.evaluate((query) => matchMedia(query).matches, query);

test("the viewport starts at 1280x720, and a new size lasts", async ({ page, site, expect }) => {
  expect([page.viewportSize(), await page.evaluate("[innerWidth, innerHeight]")]).toEqual([
    { width: 1280, height: 720 },
    [1280, 720],
  ]);
  await page.setViewportSize({ width: 321, height: 456 });
  await page.goto(site.empty);
  expect([page.viewportSize(), await page.evaluate("[innerWidth, innerHeight]")]).toEqual([
    { width: 321, height: 456 },
    [321, 456],
  ]);
  expect(await matchesMedia(page, "(max-width: 400px)")).toBe(true);
});

for (const [option, value, query] of [
  ["media", "print", "print"],
  ["colorScheme", "dark", "(prefers-color-scheme: dark)"],
  ["reducedMotion", "reduce", "(prefers-reduced-motion: reduce)"],
  ["forcedColors", "active", "(forced-colors: active)"],
  ["contrast", "more", "(prefers-contrast: more)"],
]) {
  test(`emulateMedia ${option} lasts until it is null`, async ({ page, expect }) => {
    expect(await matchesMedia(page, query)).toBe(false);
    await page.emulateMedia({ [option]: value });
    await page.emulateMedia({});
    expect(await matchesMedia(page, query)).toBe(true);
    await page.emulateMedia({ [option]: null });
    expect(await matchesMedia(page, query)).toBe(false);
  });
}

test("emulateMedia reaches later cross-site frames, and refuses unknown values", async ({ page, site, expect }) => {
  await page.emulateMedia({ colorScheme: "dark" });
  await page.goto(site.html(iframe(site.cross.empty)));
  expect(await matchesMedia(page.frames()[1], "(prefers-color-scheme: dark)")).toBe(true);
  await isRefused(page.emulateMedia({ media: "radio" }));
});

const shoot = (options) => (page) => page.screenshot(options);
const scrolled = (capture) => (page) => page.evaluate("scrollTo(0, 800)").then(() => capture(page));

for (const [name, capture, size, ...pixels] of [
  ["the viewport", shoot(), "300x200", [10, 20, RED], [9, 20, WHITE], [60, 59, WHITE]],
  ["a scrolled viewport", scrolled(shoot()), "300x200", [100, 100, BLUE]],
  ["the full page", scrolled(shoot({ fullPage: true })), "300x1000", [10, 20, RED], [100, 900, BLUE]],
  ["a clip", shoot({ clip: { x: 10, y: 20, width: 60, height: 30 } }), "60x30", [0, 0, RED], [50, 0, WHITE]],
  [
    "a clip of a scrolled viewport",
    scrolled(shoot({ clip: { x: 100, y: 100, width: 9, height: 9 } })),
    "9x9",
    [0, 0, BLUE],
  ],
  ["a clip cut at the viewport", shoot({ clip: { x: 250, y: 150, width: 500, height: 500 } }), "50x50"],
  [
    "a clip of the full page",
    shoot({ fullPage: true, clip: { x: 100, y: 900, width: 9, height: 9 } }),
    "9x9",
    [0, 0, BLUE],
  ],
  ["no background", shoot({ omitBackground: true }), "300x200", [0, 0, "0,0,0,0"], [10, 20, RED]],
  ["a style", shoot({ style: "#near { background: blue !important }" }), "300x200", [10, 20, BLUE]],
  [
    "a mask",
    (page) => page.screenshot({ mask: [page.locator("div"), page.locator("i")] }),
    "300x200",
    [30, 40, "255,0,255,255"],
  ],
  [
    "a mask colour",
    (page) => page.screenshot({ mask: [page.locator("#near")], maskColor: "blue" }),
    "300x200",
    [30, 40, BLUE],
  ],
  ["an element out of view", (page) => page.locator("#far").screenshot(), "50x40", [0, 0, BLUE], [49, 39, BLUE]],
  ["an element taller than the viewport", (page) => page.locator("body").screenshot(), "300x1000", [100, 900, BLUE]],
  ["an element handle", async (page) => (await page.$("#near")).screenshot(), "50x40", [0, 0, RED]],
]) {
  test(`screenshot of ${name}`, async ({ page, expect }) => {
    await page.setViewportSize({ width: 300, height: 200 });
    await page.setContent(SCENE);
    const image = await decodeImage(page, await capture(page), pixels);
    expect(image).toEqual({ size, colors: pixels.map(([, , color]) => color) });
  });
}

test("a screenshot leaves the page as it was", async ({ page, expect }) => {
  await page.setContent(SCENE);
  await page.evaluate("scrollTo(0, 100)");
  const before = await page.content();
  await page.screenshot({ fullPage: true, mask: [page.locator("#near")], style: "div { opacity: 0 }" });
  expect([await page.evaluate("[scrollY, innerHeight]"), await page.content()]).toEqual([[100, 720], before]);
});

test("a screenshot is PNG unless a type or a path says JPEG", async ({ page, expect, fs, tmpDir }) => {
  const clip = { x: 0, y: 0, width: 20, height: 20 };
  expect((await page.screenshot({ clip })).toString("hex")).toMatch(/^89504e47/);
  expect((await page.screenshot({ clip, type: "jpeg", quality: 50 })).toString("hex")).toMatch(/^ffd8ff/);
  const bytes = await page.screenshot({ clip, path: `${tmpDir}/new/shot.jpg` });
  expect(bytes.toString("hex")).toMatch(/^ffd8ff/);
  expect([...(await fs.readFile(`${tmpDir}/new/shot.jpg`))]).toEqual([...bytes]);
});

test("a screenshot refuses senseless options", async ({ page }) => {
  await isRefused(page.screenshot({ type: "png", quality: 50 }));
  await isRefused(page.screenshot({ type: "jpeg", quality: 101 }));
  await isRefused(page.screenshot({ clip: { x: 0, y: 0, width: 0, height: 10 } }));
  await isRefused(page.screenshot({ clip: { x: 5000, y: 0, width: 10, height: 10 } }));
});

test("a screenshot can finish animations", async ({ page, expect }) => {
  await page.setContent(
    `<style>@keyframes fade { to { background: blue } } #near { animation: fade 99s forwards }</style>${SCENE}`,
  );
  const bytes = await page.locator("#near").screenshot({ animations: "disabled" });
  expect((await decodeImage(page, bytes, [[5, 5]])).colors).toEqual([BLUE]);
});

test("an element's screenshot waits for it to show", async ({ page }) => {
  await page.setContent("<p hidden>x</p>");
  await timesOut(page.locator("p").screenshot(SHORT));
});

test("screenshot of an element in a frame", async ({ page, site, expect }) => {
  await page.goto(site.html(iframe(site.html(block("a", "red", 30, 30)), `style="margin: 70px"`)));
  const bytes = await page.frameLocator("iframe").locator("#a").screenshot();
  expect(
    await decodeImage(page, bytes, [
      [0, 0],
      [49, 39],
    ]),
  ).toEqual({ size: "50x40", colors: [RED, RED] });
});

for (const [options, sizes] of [
  [{}, ["612x792", "612x792"]],
  [{ landscape: true, pageRanges: "2" }, ["792x612"]],
  [{ format: "Legal", pageRanges: "1" }, ["612x1008"]],
  [{ width: "4in", height: 480, pageRanges: "1" }, ["288x360"]],
]) {
  test(`pdf ${JSON.stringify(options)}`, async ({ page, expect, fs, tmpDir }) => {
    await page.setContent(`<p style="break-after: page">One</p><p>Two</p>`);
    const bytes = await page.pdf({ ...options, path: `${tmpDir}/out.pdf` });
    const boxes = bytes.toString("latin1").matchAll(/\/MediaBox \[0 0 (\S+) (\S+)\]/g);
    expect(Array.from(boxes, ([, width, height]) => `${width}x${height}`)).toEqual(sizes);
    expect((await fs.readFile(`${tmpDir}/out.pdf`)).length).toBe(bytes.length);
  });
}

test("the screenshot of an element waits until it is visible", async ({ page }) => {
  await page.setContent(`<p style="visibility: hidden">Chart</p>`);
  await timesOut(page.locator("p").screenshot(SHORT));
});

test("a screenshot's style and stopped animations reach shadow roots and frames", async ({ page, site, expect }) => {
  const spinner = `<style>@keyframes spin { to { rotate: 360deg; background: blue } } body { margin: 0 }
    p { margin: 0; width: 80px; height: 40px; background: red; animation: spin 1s -.5s infinite linear }</style><p></p>`;
  const framed = iframe(site.cross.html(spinner), `style="border: 0"`);
  await page.goto(site.html(`<body style="margin: 0">${shadow(spinner)}${framed}`));
  const colorsOf = async (options) =>
    (
      await decodeImage(page, await page.screenshot(options), [
        [2, 2],
        [2, 42],
      ])
    ).colors;
  expect(await colorsOf({ animations: "disabled" })).toEqual(["255,0,0,255", "255,0,0,255"]);
  expect(await colorsOf({ style: "p { animation: none !important; background: lime !important }" })).toEqual([
    "0,255,0,255",
    "0,255,0,255",
  ]);
  expect((await decodeImage(page, await page.locator("p").screenshot({ animations: "disabled" }))).size).toBe("80x40");
});

test("a screenshot waits for a font that is loading", async ({ page, site }) => {
  const key = site.unique();
  await page.goto(site.empty);
  const font = `<style>@font-face { font-family: late; src: url(${site.text("", { hold: key })}) }</style>`;
  await page.setContent(`${font}<p style="font-family: late">Text`, { waitUntil: "domcontentloaded" });
  await waitsFor(page, page.screenshot(), () => fetchText(page, site.release(key)));
});
