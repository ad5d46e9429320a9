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
    await page.getByPlaceholder("Filter by tag").fill(note);
    await page
      .getByRole("button", { name: `Orders of ${note}.` })
      .first()
      .click();
    return page.locator(".opblock-description").textContent();
  },
};

export default async (input) =>
  input.work ? WORK[input.work]((await browser.tabs.new()).playwright, input) : input.note;
