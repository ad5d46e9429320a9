// One scenario for each family of calls. in-script.js says what a scenario is.
import { describeImage } from "../support/images.js";

export const CATALOG_ROWS = 300;
const THIS_FILE = decodeURIComponent(new URL(import.meta.url).pathname);
export const events = ({ page }) => page.evaluate("takeEvents()");
export const bySerial = ({ serial }) => String(serial);

const onCatalog = (act, expected) => ({
  path: "/catalog",
  // A change keeps an answer from coming out of an earlier call. This one costs the page no layout.
  before: ({ page }) => page.evaluate(() => document.body.append(document.createElement("template"))),
  act,
  expected,
});

const selector = (locate) =>
  onCatalog(
    ({ page, row }) => locate(page, row).getAttribute("data-row"),
    ({ row }) => String(row),
  );

const reading = (readLink, expected) =>
  onCatalog(({ page, row }) => readLink(page.locator(`a[href="#${row}"]`)), expected);

/** Has the page show the sample's number in a later task, so that the call really waits. */
const showSoon = ({ page, serial }) =>
  page.evaluate((text) => {
    setTimeout(() => (document.querySelector("output").innerHTML = `<b id="n${text}">${text}</b>`), 10);
  }, serial);
const shown = ({ page }) => page.evaluate(() => document.querySelector("output").textContent);
const waiting = (wait) => ({
  act: (given) => Promise.all([wait(given), showSoon(given)]),
  read: shown,
  expected: bySerial,
});

const inFrame = (path) => ({
  path,
  async act({ page, serial }) {
    const frame = page.frameLocator("iframe");
    await frame.getByLabel("Step").fill(String(serial));
    await frame.getByRole("button").click();
    return frame.getByRole("status").textContent();
  },
  expected: bySerial,
});

const image = (take, description) => ({
  before: ({ page, serial }) => page.evaluate((text) => (document.querySelector("#pad").textContent = text), serial),
  act: async ({ page }) => describeImage(await take(page)),
  expected: () => description,
});

/** Starts to wait for an event, causes it, and gives it. */
export const caused = async (event, cause) => (await Promise.all([event, cause]))[0];

const largeValue = (serial) => Array.from({ length: 5000 }, (_, id) => ({ id, name: `item ${serial}`, tags: [1, 2] }));

export const FAMILIES = {
  "selector-css": selector((page, row) => page.locator(`table tr:nth-child(${row + 1}) > td a`)),
  "selector-shadow": selector((page, row) => page.locator(`tr .badge[data-row="${row}"]`)),
  "selector-pseudo-class": selector((page, row) => page.locator(`tr:has-text("Product ${row}."):visible`)),
  "selector-xpath": selector((page, row) => page.locator(`//a[@href="#${row}"]`)),
  "selector-chain": selector((page, row) => page.locator(`table >> text=Product ${row}. >> nth=0`)),
  "selector-role": selector((page, row) => page.getByRole("link", { name: `Product ${row}.` })),
  "selector-text": selector((page, row) => page.getByText(`Product ${row}.`)),
  "selector-label": selector((page, row) => page.getByLabel(`Quantity ${row}.`)),
  "selector-placeholder": selector((page, row) => page.getByPlaceholder(`Amount ${row}.`)),
  "selector-alt-text": selector((page, row) => page.getByAltText(`Photo ${row}.`)),
  "selector-title": selector((page, row) => page.getByTitle(`Details ${row}.`)),
  "selector-test-id": selector((page, row) => page.getByTestId(`link-${row}`)),
  "selector-filter": selector((page, row) => page.getByRole("row").filter({ has: page.getByTestId(`link-${row}`) })),

  "read-text": reading(
    (link) => link.innerText(),
    ({ row }) => `Product ${row}.`,
  ),
  "read-html": reading(
    (link) => link.innerHTML(),
    ({ row }) => `Product ${row}.`,
  ),
  "read-state": reading(
    async (link) => [await link.isVisible(), await link.isEnabled()],
    () => [true, true],
  ),
  "read-box": reading(
    async (link) => (await link.boundingBox()).width > 20,
    () => true,
  ),
  "read-aria-snapshot": reading(
    (link) => link.ariaSnapshot(),
    ({ row }) => `- link "Product ${row}.":\n  - /url: "#${row}"`,
  ),
  "read-value": onCatalog(
    ({ page, row }) => page.locator("input").nth(row).inputValue(),
    ({ row }) => String(row),
  ),
  "read-count": onCatalog(
    ({ page }) => page.locator("tr").count(),
    () => CATALOG_ROWS,
  ),
  "read-content": onCatalog(
    async ({ page }) => (await page.content()).split("<tr").length - 1,
    () => CATALOG_ROWS,
  ),

  hover: {
    act: ({ page, serial }) => page.getByRole("button", { name: `Side ${serial % 2}` }).hover(),
    read: events,
    expected: ({ serial }) => `over ${serial % 2}`,
  },
  dblclick: {
    act: ({ page }) => page.getByRole("button", { name: "Open" }).dblclick(),
    read: events,
    expected: () => "double",
  },
  check: {
    before: ({ page }) => page.evaluate(() => (document.querySelector("[type=checkbox]").checked = false)),
    act: ({ page }) => page.getByLabel("Gift").check(),
    read: events,
    expected: () => "true",
  },
  select: {
    act: ({ page, serial }) => page.getByRole("combobox").selectOption({ label: `Size ${serial % 50}` }),
    read: ({ page }) => page.evaluate(() => document.querySelector("select").value),
    expected: ({ serial }) => `v${serial % 50}`,
  },
  press: { act: ({ page }) => page.getByLabel("Key").press("Escape"), read: events, expected: () => "Escape" },
  "keyboard-type": {
    before: ({ page }) => page.getByLabel("Message").clear(),
    act: ({ page, serial }) => page.keyboard.type(`The quick brown fox, ${serial}`),
    read: ({ page }) => page.getByLabel("Message").inputValue(),
    expected: ({ serial }) => `The quick brown fox, ${serial}`,
  },
  mouse: {
    act: ({ page, serial }) => page.mouse.click(serial % 200, 20),
    read: events,
    expected: ({ serial }) => `${serial % 200},20`,
  },
  upload: {
    before: ({ page }) => page.getByLabel("Attachment").setInputFiles([]),
    act: ({ page }) => page.getByLabel("Attachment").setInputFiles(THIS_FILE),
    read: ({ page }) => page.getByLabel("Attachment").evaluate(({ files }) => files[0].slice(0, 11).text()),
    expected: () => "// One scen",
  },
  "fill-rich-text": {
    setUp: ({ page }) => page.setContent("<div contenteditable><p>Old text</p></div>"),
    act: ({ page, serial }) => page.locator("div").fill(String(serial)),
    read: ({ page }) => page.locator("div").textContent(),
    expected: bySerial,
  },
  drag: {
    act: ({ page }) => page.locator("#source").dragTo(page.locator("#bin")),
    read: events,
    expected: () => "drop",
  },

  "frame-same-site": inFrame("/same-site-frame"),
  "frame-cross-site": inFrame("/cross-site-frame"),

  "wait-locator": waiting(({ page, serial }) => page.locator(`#n${serial}`).waitFor()),
  "wait-function": waiting(({ page, serial }) => page.waitForFunction((id) => id in window, `n${serial}`)),
  "wait-url": {
    act: ({ page, serial }) =>
      caused(
        page.waitForURL(`**/titled?${serial}`),
        page.evaluate(`void setTimeout(() => location = "/titled?${serial}")`),
      ),
    read: ({ page }) => page.title(),
    expected: ({ serial }) => `Page?${serial}`,
  },
  "expect-met": {
    before: ({ page, serial }) =>
      page.evaluate((text) => (document.querySelector("output").textContent = text), serial),
    act: ({ page, expect, serial }) => expect(page.locator("output")).toHaveText(String(serial)),
    read: shown,
    expected: bySerial,
  },
  "expect-retried": waiting(({ page, expect, serial }) => expect(page.locator("output")).toHaveText(String(serial))),

  goto: {
    act: async ({ page, site, serial }) => [
      (await page.goto(site.url(`/titled?${serial}`))).status(),
      await page.title(),
    ],
    expected: ({ serial }) => [200, `Page?${serial}`],
  },
  "set-content": {
    act: ({ page, serial }) => page.setContent(`<output>${serial}</output>`),
    read: shown,
    expected: bySerial,
  },

  "evaluate-small": {
    act: ({ page, serial }) => page.evaluate((number) => number + 1, serial),
    expected: ({ serial }) => serial + 1,
  },
  "evaluate-rich": {
    async act({ page, serial }) {
      const value = { date: new Date(serial), big: BigInt(serial), pattern: /a/g, url: new URL("a:b"), odd: [NaN] };
      value.self = value;
      const { date, big, pattern, url, odd, self } = await page.evaluate((same) => same, value);
      return [date.getTime(), typeof big, pattern.flags, url.href, Number.isNaN(odd[0]), self.self === self];
    },
    expected: ({ serial }) => [serial, "bigint", "g", "a:b", true, true],
  },
  "evaluate-large": {
    act: ({ page, serial }) => page.evaluate((same) => same, largeValue(serial)),
    expected: ({ serial }) => largeValue(serial),
  },
  "evaluate-all": onCatalog(
    ({ page }) => page.locator("a").evaluateAll((links) => links.map((link) => Number(link.dataset.row))),
    () => [...Array(CATALOG_ROWS).keys()],
  ),
  handles: onCatalog(
    async ({ page, row }) => {
      const link = await page.$(`a[href="#${row}"]`);
      const dataset = await link.evaluateHandle((element) => element.dataset);
      const value = await dataset.evaluate((data) => data.row);
      await Promise.all([link.dispose(), dataset.dispose()]);
      return value;
    },
    ({ row }) => String(row),
  ),
  "expose-function": {
    setUp: ({ page }) => page.exposeFunction("double", (number) => 2 * number),
    act: ({ page, serial }) => page.evaluate((number) => window.double(number), serial),
    expected: ({ serial }) => 2 * serial,
  },
  route: {
    setUp: ({ page }) =>
      page.route("**/mock?*", (route) => route.fulfill({ body: route.request().url().split("?")[1] })),
    act: ({ page, serial }) => page.evaluate(async (query) => (await fetch(`/mock?${query}`)).text(), serial),
    expected: bySerial,
  },
  "route-fetch": {
    setUp: ({ page }) => page.route("**/echo?*", async (route) => route.fulfill({ response: await route.fetch() })),
    act: ({ page, serial }) =>
      page.evaluate(async (query) => (await (await fetch(`/echo?${query}`)).json()).url, serial),
    expected: ({ serial }) => `/echo?${serial}`,
  },
  request: {
    act: async ({ page, site, serial }) => (await (await page.request.get(site.url(`/echo?${serial}`))).json()).url,
    expected: ({ serial }) => `/echo?${serial}`,
  },

  "event-console": {
    act: async ({ page, serial }) =>
      (await caused(page.waitForEvent("console"), page.evaluate(`console.log(${serial})`))).text(),
    expected: bySerial,
  },
  "event-response": {
    async act({ page, serial }) {
      const fetched = () => page.evaluate(`fetch("/echo?${serial}").then((response) => response.text())`);
      const response = await caused(page.waitForResponse(`**/echo?${serial}`), fetched());
      return (await response.json()).url;
    },
    expected: ({ serial }) => `/echo?${serial}`,
  },
  dialog: {
    act: ({ page, serial }) =>
      caused(
        page.waitForEvent("dialog").then((dialog) => dialog.accept(String(serial))),
        page.getByRole("button", { name: "Ask" }).click(),
      ),
    read: events,
    expected: bySerial,
  },
  popup: {
    async act({ page }) {
      const popup = await caused(page.waitForEvent("popup"), page.getByRole("link", { name: "Help" }).click());
      await popup.waitForLoadState();
      const title = await popup.title();
      await popup.close();
      return title;
    },
    expected: () => "Page",
  },
  download: {
    async act({ page }) {
      const download = await caused(page.waitForEvent("download"), page.getByRole("link", { name: "Report" }).click());
      return [download.suggestedFilename(), typeof (await download.path()), await download.failure()];
    },
    expected: () => ["a.csv", "string", null],
  },

  "screenshot-viewport": image((page) => page.screenshot(), "png 1280x720"),
  "screenshot-full-page": image((page) => page.screenshot({ fullPage: true }), "png 1280x2000"),
  "screenshot-element": image((page) => page.locator("#pad").screenshot(), "png 200x50"),
  pdf: { act: async ({ page }) => String.fromCharCode(...(await page.pdf()).subarray(0, 5)), expected: () => "%PDF-" },
  cookies: {
    async act({ page, site, serial }) {
      await page.context().addCookies([{ name: "serial", value: String(serial), url: site.origin }]);
      return (await page.context().cookies(site.origin))[0].value;
    },
    expected: bySerial,
  },
};
