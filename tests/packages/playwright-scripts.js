// Scripts as people write them for Playwright. Each gets `chromium`, `devices`, `errors`, `request` and `expect` by an
// import or a `require`, `launch` as its launch options, and `site` as the address of `routes`.

/* global chromium, devices, errors, launch, request, site */

const SHOP = `<!doctype html><meta name=viewport content="width=device-width"><title>Shop</title><h1>Fruit</h1>
  <ul>${["Apple", "Pear", "Plum"].map((name, price) => `<li data-testid=item>${name} <b>${price + 1}</b> <button onclick="this.textContent='Added'">Add</button>`).join("")}</ul>
  <a href=/form target=_blank>Order</a> <a href=/list.csv download>List</a> <button onclick="this.textContent=prompt('Name?')">Ask</button>
  <iframe title=Form src=/form></iframe><output></output>
  <script>fetch("/stock").then((it) => it.json()).then((it) => (document.querySelector("output").value = it.count))</script>`;

export const routes = {
  "/": SHOP,
  "/form": `<!doctype html><title>Order</title><form action=/login><label>User <input name=user></label>
    <label>Size <select name=size><option>S<option>L</select></label><label><input type=checkbox name=gift> Gift</label>
    <input type=file onchange="this.files[0].text().then((it) => (document.title = it))"><button>Send</button></form><img src=/none>`,
  "/stock": (_, response) => response.setHeader("content-type", "application/json").end(`{"count":7}`),
  "/list.csv": (_, response) => response.setHeader("content-type", "text/csv").end("name\nApple\n"),
  "/login": ({ url }, response) =>
    response.writeHead(302, { location: "/me", "set-cookie": `who=${url.split("?")[1]}` }).end(),
  "/me": ({ headers }, response) => response.setHeader("content-type", "text/plain").end(headers.cookie ?? "nobody"),
};

export const scripts = {
  async "reading a page, with pictures"() {
    const browser = await chromium.launch(launch);
    const page = await browser.newPage({ viewport: { width: 500, height: 400 } });
    const response = await page.goto(site);
    console.log(
      response.status(),
      await page.title(),
      await page.$$eval("li b", (all) => all.map((it) => it.textContent)),
    );
    await page.screenshot({ path: "shots/page.png" });
    console.log(
      (await import("node:fs")).readFileSync("shots/page.png").readUInt32BE(16),
      String((await page.pdf()).subarray(0, 4)),
    );
    browser.on("disconnected", () => console.log("disconnected"));
    await browser.close();
    console.log(browser.isConnected(), page.isClosed(), browser.contexts().length, browser.browserType().name());
  },
  async "locators and assertions"() {
    const browser = await chromium.launch(launch);
    const page = await browser.newPage();
    await page.goto(site);
    const pear = page.getByTestId("item").filter({ hasText: "Pear" });
    await pear.getByRole("button", { name: "Add" }).click();
    await expect(pear).toContainText("Added");
    await expect(page.getByRole("listitem")).toHaveCount(3);
    await expect(page).toHaveTitle(/shop/i);
    console.log(await page.getByRole("list").ariaSnapshot());
    console.log(
      await page
        .getByText("Kiwi")
        .click({ timeout: 200 })
        .catch((error) => error instanceof errors.TimeoutError),
    );
    await browser.close();
  },
  async "signing in once"() {
    const browser = await chromium.launch(launch);
    const first = await browser.newContext({ baseURL: site });
    const page = await first.newPage();
    await page.goto("/form");
    await page.getByLabel("User").fill("ann");
    await page.selectOption("select", "L");
    await page.check("[name=gift]");
    await page.getByRole("button", { name: "Send" }).click();
    await page.waitForURL("**/me");
    await first.storageState({ path: "state.json" });
    for (const options of [{ storageState: "state.json" }, {}]) {
      const other = await browser.newPage(options);
      await other.goto(`${site}/me`);
      console.log(await other.innerText("body"));
    }
    console.log(browser.contexts().length, first.browser() === browser);
    await browser.close();
  },
  async "a phone abroad"() {
    const browser = await chromium.launch(launch);
    const place = { geolocation: { latitude: 41.9, longitude: 12.5 }, permissions: ["geolocation"] };
    const context = await browser.newContext({
      ...devices["iPhone 13"],
      ...place,
      locale: "it-IT",
      timezoneId: "Europe/Rome",
      colorScheme: "dark",
    });
    const page = await context.newPage();
    await page.goto(site);
    await page.getByRole("button", { name: "Add" }).first().tap();
    console.log(
      await page.evaluate(async () => ({
        width: innerWidth,
        ratio: devicePixelRatio,
        when: new Date(0).toLocaleString(),
        isDark: matchMedia("(prefers-color-scheme: dark)").matches,
        latitude: (await new Promise((done) => navigator.geolocation.getCurrentPosition(done))).coords.latitude,
      })),
    );
    await browser.close();
  },
  async "mocking the network"() {
    const browser = await chromium.launch(launch);
    const page = await browser.newPage();
    await page.route("**/stock", async (route) => {
      const { count } = await (await route.fetch()).json();
      await route.fulfill({ json: { count: count * 2 } });
    });
    const [response] = await Promise.all([page.waitForResponse("**/stock"), page.goto(site)]);
    await expect(page.locator("output")).toHaveText("14");
    console.log(await response.json(), response.request().resourceType());
    await browser.close();
  },
  async "downloads and uploads"() {
    const browser = await chromium.launch(launch);
    const page = await browser.newPage();
    await page.goto(site);
    const waiting = page.waitForEvent("download");
    await page.getByText("List").click();
    const download = await waiting;
    await download.saveAs(`saved/${download.suggestedFilename()}`);
    await page.goto(`${site}/form`);
    await page.setInputFiles("[type=file]", "saved/list.csv");
    await expect(page).toHaveTitle("name Apple");
    for await (const part of await download.createReadStream()) console.log(String(part));
    await browser.close();
  },
  async "pop-ups, frames and dialogs"() {
    const browser = await chromium.launch(launch);
    const context = await browser.newContext();
    const page = await context.newPage();
    page.on("dialog", (dialog) => (console.log(dialog.type(), dialog.message()), dialog.accept("Ann")));
    await page.goto(site);
    await page.getByText("Ask").click();
    await page
      .frameLocator("iframe")
      .getByLabel("User")
      .fill(await page.getByText("Ann").innerText());
    const [popup] = await Promise.all([
      context.waitForEvent("page"),
      page.getByRole("link", { name: "Order" }).click(),
    ]);
    await popup.waitForLoadState();
    console.log(await popup.title(), context.pages().length, await page.frames()[1].inputValue("[name=user]"));
    await context.close();
    await browser.close();
  },
  async "running code in the page"() {
    const browser = await chromium.launch(launch);
    const page = await browser.newPage();
    await page.exposeFunction("sha", async (text) => (await import("node:crypto")).hash("sha1", text));
    await page.addInitScript(() => (Math.random = () => 4));
    await page.goto(`${site}/me`);
    const logged = page.waitForEvent("console", (message) => message.type() === "log");
    await page.evaluate(async () => console.log(await window.sha(String(Math.random()))));
    const handle = await page.evaluateHandle(() => ({ list: [1, 2] }));
    console.log((await logged).text(), await page.evaluate(([it, n]) => it.list.map((x) => x * n), [handle, 3]));
    await browser.close();
  },
  async "an API with no page"() {
    const api = await request.newContext({ baseURL: site });
    const response = await api.get("/login", { params: { user: "bob" } });
    console.log(
      response.ok(),
      await response.text(),
      (await api.storageState()).cookies.map((it) => it.name),
    );
    await api.dispose();
  },
  async "the clock, in a context of its own"() {
    const context = await chromium.launchPersistentContext("", { ...launch, timezoneId: "UTC" });
    const [page] = context.pages();
    await page.clock.install({ time: new Date("2030-01-01T08:00Z") });
    await page.goto(`${site}/me`);
    await page.evaluate(() => void setTimeout(() => (document.title = new Date().getHours()), 3600e3));
    await page.clock.fastForward("01:00:00");
    console.log(await page.title());
    await context.close();
  },
};

export async function audit() {
  const { AxeBuilder } = await import("@axe-core/playwright");
  const browser = await chromium.launch(launch);
  const page = await (await browser.newContext()).newPage();
  await page.goto(site);
  // The package passes over a frame that takes a second to load its script, as one does on a busy machine.
  const later = setTimeout;
  globalThis.setTimeout = (work, delay, ...rest) =>
    delay === 1000 ? later(work, 60_000, ...rest).unref() : later(work, delay, ...rest);
  const { violations } = await new AxeBuilder({ page }).withTags(["wcag2a"]).analyze();
  console.log(JSON.stringify(violations.map(({ id, nodes }) => [id, nodes.map((it) => it.target)])));
  await browser.close();
}
