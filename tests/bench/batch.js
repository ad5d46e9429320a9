// One row of the batch, which runs unchanged in tabshell and in Playwright.

export const BATCH_ROWS = 24;
export const BATCH_JOBS = 2;

export async function fillRow(page, { url, note }) {
  await page.goto(url);
  await page.getByLabel("Note").fill(note);
  await page.getByRole("button", { name: "Add to basket" }).click();
  return page.evaluate("takeEvents()");
}

export default async (input) => fillRow((await browser.tabs.new()).playwright, input);
