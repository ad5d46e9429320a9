import {
  append,
  attachFrame,
  createTopic,
  during,
  failsWith,
  frames,
  ids,
  iframe,
  isRefused,
  remove,
  result,
  shadow,
  SHORT,
  timesOut,
  waitsFor,
} from "../helpers.js";

const { cases, test } = createTopic();
export { cases };

const FORM = `<input aria-label="Name"><button onclick="this.textContent = 'Done'">Go</button>`;

for (const [kind, embed] of [
  ["a same-origin frame", (site) => iframe(site.html(FORM))],
  ["a cross-site frame", (site) => iframe(site.cross.html(FORM))],
  ["a srcdoc frame", () => `<iframe srcdoc="${FORM.replaceAll(`"`, "&quot;")}"></iframe>`],
  ["a data frame", () => iframe(`data:text/html,${encodeURIComponent(FORM)}`)],
  ["a sandboxed frame", (site) => iframe(site.html(FORM), `sandbox="allow-scripts"`)],
  ["a bordered, padded frame", (site) => iframe(site.html(FORM), `style="border: 30px solid; padding: 40px"`)],
  ["a frame far below", (site) => iframe(site.html(FORM), `style="margin-top: 3000px"`)],
  ["a frame in a shadow root", (site) => shadow(iframe(site.html(FORM)))],
]) {
  test(`fills and clicks in ${kind}`, async ({ page, site, expect }) => {
    await page.goto(site.html(embed(site)));
    const frame = page.frameLocator("iframe");
    await frame.getByLabel("Name").fill("Ada");
    await frame.getByRole("button").press("Shift");
    await frame.getByRole("button").click();
    await expect(frame.getByRole("button")).toHaveText("Done");
    expect(await frame.locator("input").inputValue()).toBe("Ada");
  });
}

test("frames of three sites form a tree", async ({ page, site, expect }) => {
  const inner = site.on("b.localhost").html(FORM);
  const middle = site.on("a.localhost").html(iframe(inner, `name="inner"`));
  await page.goto(site.html(iframe(middle, `name="middle"`)));
  const [main, second, third] = page.frames();
  expect(page.frames().map((frame) => frame.name())).toEqual(["", "middle", "inner"]);
  expect([second.url(), third.url(), main.parentFrame()]).toEqual([middle, inner, null]);
  expect([main === page.mainFrame(), third.parentFrame() === second, third.page() === page]).toEqual([
    true,
    true,
    true,
  ]);
  expect(main.childFrames().map((frame) => frame.name())).toEqual(["middle"]);
  await page.frameLocator("iframe").frameLocator("iframe").locator("input").fill("deep");
  expect(await third.inputValue("input")).toBe("deep");
});

test("page.frame finds by name and by URL", async ({ page, site, expect }) => {
  await page.goto(site.html(iframe(site.blank("one"), `name="a"`) + iframe(site.blank("two"), `name="b"`)));
  const queries = [
    "a",
    { name: "b" },
    { url: "**/one" },
    { url: /two$/ },
    { url: (url) => url.pathname === "/empty/one" },
  ];
  expect(queries.map((query) => page.frame(query).name())).toEqual(["a", "b", "a", "b", "a"]);
  expect(page.frame("missing")).toBe(null);
});

test("a frameset has frames", async ({ page, site, expect }) => {
  await page.goto(site.html(`<frameset cols="*,*"><frame src="${site.html("<p>left")}"><frame src="${site.empty}">`));
  expect(page.frames().length).toBe(3);
  expect(await page.locator("frame").first().contentFrame().locator("p").textContent()).toBe("left");
});

for (const [kind, siteOf] of [
  ["same-origin", (site) => site],
  ["cross-site", (site) => site.cross],
]) {
  const frameTest = (name, body) =>
    test(`${kind}: ${name}`, async (fixtures) => {
      const { page, site } = fixtures;
      await page.goto(site.empty);
      await body({ ...fixtures, frame: await attachFrame(page, siteOf(site).html(FORM)), home: siteOf(site) });
    });

  frameTest("a frame has its own globals, content and title", async ({ page, frame, expect }) => {
    await frame.setContent("<title>Inner</title><script>window.result = 1</script>");
    expect([await result(frame), await result(page), await frame.title()]).toEqual([1, undefined, "Inner"]);
    expect(await frame.content()).toContain("<title>Inner</title>");
  });

  frameTest("frame.goto gives the frame's response", async ({ page, site, frame, home, expect }) => {
    const response = await frame.goto(home.blank("next"));
    expect(response.frame()).toBe(frame);
    expect([response.status(), frame.url(), page.url()]).toEqual([200, home.blank("next"), site.empty]);
  });

  frameTest("frameElement gives the owner", async ({ frame, expect }) => {
    const element = await frame.frameElement();
    expect(await element.getAttribute("id")).toBe("child");
    expect(await element.contentFrame()).toBe(frame);
  });

  frameTest("a box is measured in the main viewport", async ({ page, frame, expect }) => {
    await page.addStyleTag({ content: "iframe { margin: 100px; border: 0 }" });
    await frame.setContent(`<div style="width: 30px; height: 20px"></div>`);
    await frames(page);
    expect(await frame.locator("div").boundingBox()).toEqual({ x: 116, y: 116, width: 30, height: 20 });
  });

  frameTest("a cover in the parent blocks a click", async ({ page, frame }) => {
    await append(page, `<div style="position: fixed; inset: 0"></div>`);
    await timesOut(frame.click("button", SHORT));
  });

  frameTest("the keyboard follows the focus into the frame", async ({ page, frame, expect }) => {
    await frame.focus("input");
    await page.keyboard.type("keys");
    await expect(frame.locator("input")).toHaveValue("keys");
  });

  frameTest("removal detaches the frame and ends its waits", async ({ page, frame, expect }) => {
    const waiting = isRefused(frame.waitForSelector("#never"));
    expect(await during(page.waitForEvent("framedetached"), () => remove(page, "iframe"))).toBe(frame);
    await waiting;
    expect([frame.isDetached(), page.frames().length]).toEqual([true, 1]);
    await isRefused(frame.evaluate("1"));
  });

  frameTest("the parent's navigation detaches the frame", async ({ page, site, frame, expect }) => {
    await page.goto(site.blank("next"));
    expect([frame.isDetached(), page.frames().length]).toEqual([true, 1]);
  });

  frameTest("the page's locators stay out of the frame", async ({ page, frame, expect }) => {
    expect([await page.getByRole("button").count(), await frame.getByRole("button").count()]).toEqual([0, 1]);
  });
}

test("a frame stays the same object as it changes site", async ({ page, site, expect }) => {
  await page.goto(site.empty);
  const frame = await attachFrame(page, site.empty);
  for (const host of ["a.localhost", "b.localhost"]) {
    await frame.goto(site.on(host).empty);
    expect(await frame.evaluate(() => location.hostname)).toBe(host);
    expect(page.frames()[1]).toBe(frame);
  }
});

test("a frame's life is told in events", async ({ page, site, expect }) => {
  await page.goto(site.empty);
  const events = [];
  for (const event of ["frameattached", "framenavigated", "framedetached"]) page.on(event, () => events.push(event));
  await attachFrame(page, site.empty);
  await during(page.waitForEvent("framedetached"), () => remove(page, "iframe"));
  expect(events).toEqual(["frameattached", "framenavigated", "framedetached"]);
});

test("a frame locator waits for its frame, through a replacement", async ({ page, site, expect }) => {
  await page.goto(site.html(iframe(site.empty)));
  const reading = page.frameLocator("iframe").locator("p").textContent();
  const replace = () => remove(page, "iframe").then(() => append(page, iframe(site.cross.html("<p>late"))));
  expect(await waitsFor(page, reading, replace)).toBe("late");
});

test("without its frame, a locator is empty and hidden", async ({ page, expect }) => {
  const inside = page.frameLocator("iframe").locator("p");
  expect([await inside.count(), await inside.isVisible()]).toEqual([0, false]);
  await inside.waitFor({ state: "hidden" });
  await timesOut(inside.click(SHORT));
});

test("a frame locator is strict, and narrows", async ({ page, expect }) => {
  await page.setContent(["a", "b", "c"].map((id) => `<iframe id="${id}" srcdoc="<p>${id}"></iframe>`).join(""));
  const all = page.frameLocator("iframe");
  await failsWith(all.locator("p").textContent(), "strict mode violation");
  const texts = [all.first(), all.nth(1), all.last()].map((frame) => frame.locator("p").textContent());
  expect(await Promise.all(texts)).toEqual(["a", "b", "c"]);
  expect(await ids(page.locator("#b").contentFrame().owner())).toBe("b");
});

test("a frame locator refuses another kind of element", async ({ page }) => {
  await page.setContent("<div></div>");
  await isRefused(page.frameLocator("div").locator("p").click());
});

test("filters and or work inside a frame", async ({ page, expect }) => {
  await page.setContent(`<iframe srcdoc="<p id=a><b>x</b></p><p id=b></p><i id=c></i>"></iframe>`);
  const frame = page.frameLocator("iframe");
  expect(await ids(frame.locator("p", { has: frame.locator("b") }).or(frame.locator("i")))).toBe("a c");
});
