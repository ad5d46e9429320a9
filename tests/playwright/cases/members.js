import {
  SHORT,
  append,
  createTopic,
  failsWith,
  ids,
  iframe,
  isRefused,
  shadow,
  timesOut,
  waitsFor,
} from "../helpers.js";

export const { cases, test } = createTopic();

test("visible and within narrow a locator", async ({ page, expect }) => {
  await page.setContent("<p><b id=a hidden>a</b><b id=b>b</b></p><p><b id=c>c</b><b id=d>d</b></p>");
  expect(await ids(page.locator("b").visible())).toBe("b c d");
  expect(await ids(page.locator("b").last().within(page.locator("p")))).toBe("b d");
});

test("a locator's waitForFunction follows its element", async ({ page }) => {
  await page.setContent("<p>Busy</p>");
  const says = (element, text) => element.textContent === text;
  await timesOut(page.locator("p").waitForFunction(says, "Done", SHORT));
  await waitsFor(page, page.locator("p").waitForFunction(says, "Done"), () => page.setContent("<p>Done</p>"));
});

test("normalize gives a locator that a person would write", async ({ page, site, expect }) => {
  await page.goto(
    site.html(`<button>Pay</button><i data-testid="sum">1</i>${iframe(site.html("<button>In</button>"))}`),
  );
  expect(String(await page.locator("body > :first-child").normalize())).toContain("getByRole('button', { name: 'Pay'");
  expect(String(await page.locator("i").normalize())).toBe("getByTestId('sum')");
  await expect(await page.frameLocator("iframe").locator("css=button").normalize()).toHaveText("In");
});

test("frameLocator() searches every frame", async ({ page, site, expect }) => {
  await page.goto(site.html("<p>Outer</p>"));
  const anywhere = page.frameLocator();
  const adding = () => append(page, iframe(site.cross.html("<p>Inner</p><b>Late</b>")));
  expect(await waitsFor(page, anywhere.locator("b").innerText({ timeout: 15_000 }), adding)).toBe("Late");
  expect([await anywhere.getByText("Outer").count(), await anywhere.locator("i").count()]).toEqual([1, 0]);
  await isRefused(anywhere.locator("p").innerText());
});

test("a highlight changes the picture, and nothing that is read or clicked", async ({ page, expect }) => {
  await page.setContent(`<p onclick="textContent = 'Hit'">Aim</p>`);
  const plain = (await page.screenshot()).toString("base64");
  const isPlain = async () => (await page.screenshot()).toString("base64") === plain;
  await page.locator("p").highlight({ style: { outlineWidth: "4px" } });
  await expect.poll(isPlain).toBe(false);
  await page.hideHighlight();
  await expect.poll(isPlain).toBe(true);
  await page.locator("p").highlight();
  await page.locator("p").click();
  expect(await page.ariaSnapshot()).toBe("- paragraph: Hit");
});

test("localStorage and sessionStorage", async ({ page, site, expect }) => {
  await page.goto(site.on(`${site.unique()}.localhost`).empty);
  for (const area of ["localStorage", "sessionStorage"]) {
    await page[area].setItem("key", area);
    await page[area].setItem("gone", "1");
    await page[area].removeItem("gone");
    expect([await page[area].items(), await page[area].getItem("gone")]).toEqual([
      [{ name: "key", value: area }],
      null,
    ]);
    await page[area].clear();
    expect(await page.evaluate((area) => window[area].length, area)).toBe(0);
  }
});

test("content can include shadow roots", async ({ page, site, expect }) => {
  await page.goto(site.html(shadow("<b>In</b>")));
  expect(await page.content()).not.toContain("<b>");
  expect(await page.content({ includeShadow: true })).toContain(`${shadow("<b>In</b>")}</body></html>`);
});

test("getByTestId reads the attributes that are chosen", async ({ page, selectors, expect }) => {
  await page.setContent("<p id=a data-testid=x></p><p id=b data-qa=x></p><div><p id=c data-cy=x></p></div>");
  selectors.setTestIdAttribute("data-qa,data-cy");
  try {
    expect([await ids(page.getByTestId("x")), await ids(page.locator("div").getByTestId("x"))]).toEqual(["b c", "c"]);
  } finally {
    selectors.setTestIdAttribute("data-testid");
  }
});

test("a registered engine finds elements, in the page's world or apart", async ({
  context,
  selectors,
  site,
  expect,
}) => {
  const engine = () => ({ queryAll: (root, tag) => [...root.querySelectorAll(window.alias ?? tag)] });
  const [shared, apart] = [site.unique(), site.unique()];
  await selectors.register(shared, engine);
  await selectors.register(apart, engine, { contentScript: true });
  await failsWith(selectors.register(shared, engine), "already registered");
  const page = await context.newPage();
  await page.goto(site.empty);
  await page.setContent("<i id=a></i><p><i id=b></i><b id=c>c</b></p>");
  expect([await ids(page.locator(`${shared}=i`)), await ids(page.locator(`p >> ${apart}=i`))]).toEqual(["a b", "b"]);
  await page.setContent("<i id=d></i><b id=e>e</b><script>window.alias = 'b'</script>");
  expect([await ids(page.locator(`${shared}=i`)), await page.getAttribute(`${apart}=i`, "id")]).toEqual(["e", "d"]);
  await page.click(`${shared}=any`);
});
