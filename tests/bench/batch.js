// The rows of the batches, which run unchanged in tabshell and in Playwright.

export const BATCH_ROWS = 30;
export const BATCH_JOBS = 2;

export const WORK = {
  async form(page, { url, note }) {
    await page.goto(url);
    await page.getByLabel("Note").fill(note);
    await page.getByRole("button", { name: "Add to basket" }).click();
    return page.evaluate("takeEvents()");
  },
  /** In Swagger UI. */
  async application(page, { url, note }) {
    await page.goto(url);
    await page.getByText(`Orders of ${note}.`).click();
    await page.getByRole("button", { name: "Try it out" }).click();
    await page.getByRole("button", { name: "Execute" }).click();
    return JSON.parse(await page.locator(".live-responses-table .highlight-code pre").textContent()).url;
  },
};

export default async (input) =>
  input.work ? WORK[input.work]((await browser.tabs.new()).playwright, input) : input.note;
