import { SHORT, append, createTopic, failure, frames, iframe, result, timesOut, waitsFor } from "../helpers.js";

export const { cases, test } = createTopic();

const PAY = `<button onclick="window.result = 'paid'">Pay</button>`;

test("an aborted signal keeps an action from starting", async ({ page, expect }) => {
  await page.setContent(PAY);
  const reason = new Error("changed my mind");
  const error = await failure(page.getByRole("button").click({ signal: AbortSignal.abort(reason) }));
  expect([error.name, error.cause === reason, await result(page)]).toEqual(["AbortError", true, undefined]);
});

test("a signal stops an action that is waiting", async ({ page, expect }) => {
  await page.setContent(PAY.replace("<button", "<button disabled"));
  const controller = new AbortController();
  const click = failure(page.getByRole("button").click({ signal: controller.signal, timeout: 0 }));
  expect((await waitsFor(page, click, () => controller.abort())).name).toBe("AbortError");
  await page.evaluate(() => (document.querySelector("button").disabled = false));
  await frames(page, 6);
  expect(await result(page)).toBeUndefined();
});

test("a signal stops each kind of wait", async ({ page, site, expect }) => {
  const controller = new AbortController();
  const options = { signal: controller.signal, timeout: 0 };
  const waits = [
    page.waitForEvent("load", options),
    page.waitForURL("**/elsewhere", options),
    page.waitForResponse("**/never", options),
    page.waitForFunction(() => false, null, options),
    page.waitForSelector("b", options),
    expect(page.locator("b")).toBeVisible(options),
  ].map(failure);
  await frames(page);
  controller.abort();
  for (const error of await Promise.all(waits)) expect(error.message).toMatch(/abort/i);
  const going = page.goto(site.html("", { hold: site.unique() }), { signal: AbortSignal.timeout(20) });
  expect((await failure(going)).name).toBe("AbortError");
});

test("a signal that is aborted afterwards changes nothing", async ({ page, expect }) => {
  await page.setContent(PAY);
  const controller = new AbortController();
  await page.getByRole("button").click({ signal: controller.signal });
  controller.abort();
  expect(await result(page)).toBe("paid");
});

test('scroll: "none" acts only on what is in view', async ({ page, site, expect }) => {
  await page.setContent(`${PAY}<p style="margin-top: 3000px">Far</p>${iframe(site.html("<b>Framed</b>"))}`);
  await timesOut(page.click("p", { scroll: "none", ...SHORT }));
  await timesOut(
    page
      .frameLocator("iframe")
      .locator("b")
      .hover({ scroll: "none", ...SHORT }),
  );
  await page.click("button", { scroll: "none" });
  expect([await page.evaluate(() => scrollY), await result(page)]).toEqual([0, "paid"]);
});

test("a double click, and a press with noWaitAfter, do not wait for their navigation", async ({ page, site }) => {
  for (const act of [(link) => link.dblclick(), (link) => link.press("Enter", { noWaitAfter: true })]) {
    const hold = site.unique();
    const stalled = site.html("", { hold });
    await page.goto(site.html(`<a href="${stalled}">Go</a>`));
    await act(page.getByRole("link"));
    await fetch(site.release(hold));
    await page.waitForURL(stalled);
  }
});

test("an expectation looks once, however short its timeout", async ({ page, site, expect }) => {
  await page.goto(site.html("<p id=here>Here"));
  await expect(page.locator("p")).toBeVisible({ timeout: 1 });
  await expect(page.locator("p")).toHaveJSProperty("id", "here", { timeout: 1 });
  await expect(page.locator("b")).toHaveCount(0, { timeout: 1 });
  await failure(expect(page.locator("b")).toBeVisible({ timeout: 1 }));
});

test("a failed expectation has a matcherResult", async ({ page, expect }) => {
  await page.setContent("<p>Tea</p>");
  const resultOf = async (attempt) => (await failure(attempt)).matcherResult;
  const subject = page.locator("p");
  expect(await resultOf(expect(subject).toHaveText("Coffee", SHORT))).toMatchObject({
    ...{ name: "toHaveText", expected: "Coffee", actual: "Tea", pass: false, timeout: SHORT.timeout },
  });
  expect(await resultOf(expect(subject).not.toBeVisible(SHORT))).toMatchObject({
    ...{ expected: "visible", actual: "visible", pass: true },
  });
  expect(await resultOf(expect(subject).toHaveCount(2, SHORT))).toMatchObject({ expected: 2, actual: 1 });
  expect(await resultOf(() => expect(1).toBe(2))).toMatchObject({ name: "toBe", expected: 2, actual: 1, pass: false });
});

test("the reason for closing a page is told to those who wait", async ({ page, expect }) => {
  const waits = [page.waitForEvent("load"), page.locator("b").waitFor()].map(failure);
  await page.close({ reason: "out of budget" });
  for (const error of await Promise.all(waits)) expect(error.message).toContain("out of budget");
});

test("removeAllListeners can wait for listeners, or ignore their errors", async ({ page, expect }) => {
  for (const behavior of ["wait", "ignoreErrors"]) {
    const [began, release] = [Promise.withResolvers(), Promise.withResolvers()];
    page.on("console", async () => {
      began.resolve();
      await release.promise;
      if (behavior === "ignoreErrors") throw new Error("late");
    });
    await page.evaluate(() => console.log("a"));
    await began.promise;
    const removal = page.removeAllListeners("console", { behavior });
    if (behavior === "wait") await waitsFor(page, removal, release.resolve);
    else await removal.then(release.resolve);
    expect(page.listenerCount("console")).toBe(0);
  }
});

test("a hover is made again once a handler has cleared what it brought up", async ({ page, expect }) => {
  await page.setContent(`<p style="height: 50px"></p><button>Menu</button>`);
  await append(page, `<div id=cover hidden style="position: fixed; inset: 0" onclick="hidden = true">Offer</div>`);
  await page.addLocatorHandler(page.getByText("Offer"), (cover) => cover.click());
  await page.locator("p").hover();
  await page.evaluate(() => {
    const reveal = () => void ((window.cover.hidden = false), window.cover.offsetWidth);
    document.querySelector("button").addEventListener("pointerover", reveal, { once: true, capture: true });
  });
  await page.getByRole("button").hover();
  await expect(page.locator("button:hover")).toBeVisible();
});

test("a locator handler that is still running is not entered again", async ({ page, expect }) => {
  await page.setContent(`${PAY}<p style="position: fixed; inset: 0; margin: 0">Offer</p>`);
  let calls = 0;
  await page.addLocatorHandler(page.getByText("Offer"), () => new Promise(() => calls++));
  await timesOut(page.click("button", { timeout: 1000 }));
  await timesOut(page.click("button", SHORT));
  expect(calls).toBe(1);
});
