import { createTopic, during, failsWith, failure } from "../helpers.js";

export const { cases, test } = createTopic();

function start(page, url) {
  return during(page.waitForEvent("worker"), () => page.evaluate((url) => void (window.worker = new Worker(url)), url));
}

test("a worker runs functions, and holds handles", async ({ page, site, expect }) => {
  await page.goto(site.empty);
  const url = site.script("self.stock = { tea: 3 }");
  const worker = await start(page, url);
  expect([worker.url(), page.workers().length, page.workers()[0] === worker]).toEqual([url, 1, true]);
  expect(await worker.evaluate((more) => self.stock.tea + more, 2)).toBe(5);
  const stock = await worker.evaluateHandle("self.stock");
  expect([await stock.jsonValue(), await worker.evaluate((it) => it.tea, stock)]).toEqual([{ tea: 3 }, 3]);
  await failsWith(worker.evaluate("document"), "document is not defined");
});

test("a worker's messages are its own and its page's", async ({ page, site, expect }) => {
  await page.goto(site.empty);
  const worker = await start(page, await page.evaluate(() => URL.createObjectURL(new Blob([""]))));
  const heard = Promise.all([worker.waitForEvent("console"), page.waitForEvent("console")]);
  const [own, pages] = await during(heard, () => worker.evaluate(() => console.log("sum", { is: 2 })));
  expect([own.worker() === worker, pages.text(), await own.args()[1].jsonValue()]).toEqual([
    true,
    "sum {is: 2}",
    { is: 2 },
  ]);
});

test("a worker closes when it is ended, or its page is left", async ({ page, site, expect }) => {
  for (const end of [() => page.evaluate(() => window.worker.terminate()), () => page.goto(site.cross.empty)]) {
    await page.goto(site.empty);
    const worker = await start(page, site.script(""));
    await worker.evaluate("1");
    const stuck = failure(worker.evaluate(() => new Promise(() => {})));
    await during(worker.waitForEvent("close"), end);
    await Promise.all([stuck, failure(worker.evaluate("1"))]);
    expect(page.workers()).toEqual([]);
  }
});
