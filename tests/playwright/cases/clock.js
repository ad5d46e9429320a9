import { attachFrame, createTopic, during, failsWith, frames, isRefused, result } from "../helpers.js";

export const { cases, test } = createTopic();
/** Playwright cannot take a clock out of a context again. */
export const spoilsContext = true;

const NOON = Date.UTC(2031, 4, 6, 12);
const now = (page) => page.evaluate(() => Date.now());

async function pauseAtNoon(page) {
  await page.clock.install({ time: NOON - 3_600_000 });
  await page.clock.pauseAt(NOON);
}

/** Sets timers that note their names, and how long after noon they fired. */
function setTimers(page) {
  return page.evaluate((noon) => {
    window.result = [];
    const note = (name) => window.result.push(`${name} ${Date.now() - noon}`);
    setInterval(note, 400, "interval");
    setTimeout(() => Promise.resolve().then(() => setTimeout(note, 50, "nested")), 500);
    clearTimeout(setTimeout(note, 100, "cleared"));
    setTimeout(note, 5000, "late");
  }, NOON);
}

test("runFor fires each timer at its own time", async ({ page, expect }) => {
  await pauseAtNoon(page);
  await setTimers(page);
  await page.clock.runFor("01");
  expect(await result(page)).toEqual(["interval 400", "nested 550", "interval 800"]);
  expect(await now(page)).toBe(NOON + 1000);
});

test("fastForward fires each timer at most once", async ({ page, expect }) => {
  await pauseAtNoon(page);
  await setTimers(page);
  await page.clock.fastForward("01:00");
  expect((await result(page)).sort()).toEqual(["interval 60000", "late 60000"]);
});

test("a paused clock stays so in new documents, frames and pop-ups", async ({ page, site, expect }) => {
  await pauseAtNoon(page);
  await page.clock.runFor(7);
  await page.goto(site.html("<script>window.result = Date.now()</script>"));
  const frame = await attachFrame(page, site.cross.empty);
  const popup = await during(page.waitForEvent("popup"), () => page.evaluate((url) => void open(url), site.empty));
  await popup.waitForLoadState();
  expect([await result(page), await now(frame), await now(popup)]).toEqual([NOON + 7, NOON + 7, NOON + 7]);
});

test("resume lets timers fire by themselves", async ({ page }) => {
  await pauseAtNoon(page);
  await page.evaluate(() => void setTimeout(() => console.log("fired"), 30));
  await during(page.waitForEvent("console"), () => page.clock.resume());
});

test("a fixed time stands while timers run, and a system time flows", async ({ page, expect }) => {
  await page.clock.setFixedTime(new Date(NOON));
  await frames(page);
  expect(await now(page)).toBe(NOON);
  await page.clock.setSystemTime("2001-01-01T00:00:00Z");
  await frames(page);
  const passed = (await now(page)) - Date.UTC(2001, 0);
  expect([passed > 0, passed < 3_600_000]).toEqual([true, true]);
});

test("each way of reading the time agrees", async ({ page, expect }) => {
  await pauseAtNoon(page);
  const before = await page.evaluate(() => performance.now());
  await page.clock.runFor(250);
  const read = await page.evaluate(() => {
    class Day extends Date {}
    const year = new Intl.DateTimeFormat("en", { year: "numeric" }).format();
    return [+new Date(), +new Day(), +new Date(5), new Date() instanceof Date, Date().includes("2031"), year];
  });
  expect(read).toEqual([NOON + 250, NOON + 250, 5, true, true, "2031"]);
  expect(Math.round((await page.evaluate(() => performance.now())) - before)).toBe(250);
});

test("actions and expectations work while the clock is paused", async ({ page, expect }) => {
  await pauseAtNoon(page);
  await page.setContent(`<button onclick="setTimeout(() => (textContent = 'Expired'), 600000)">Start</button>`);
  await page.getByRole("button").click();
  await page.clock.fastForward("10:00");
  await expect(page.getByRole("button")).toHaveText("Expired");
});

test("a timer's error fails the run, and bad times are refused", async ({ page }) => {
  await pauseAtNoon(page);
  await page.evaluate(() => void setTimeout(() => JSON.parse("{"), 10));
  await failsWith(page.clock.runFor(20), "JSON");
  await failsWith(page.clock.pauseAt(NOON - 1), "to the past");
  await isRefused(() => page.clock.runFor("1.5 hours"));
  await isRefused(() => page.clock.setFixedTime("teatime"));
});

test("timers fire in order, however the time is cut into runs", async ({ page, expect }) => {
  let seed = 7;
  const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
  const delays = Array.from({ length: 60 }, () => 1 + below(40));
  await pauseAtNoon(page);
  await page.evaluate((delays) => {
    window.result = [];
    delays.forEach((delay, index) => setTimeout(() => window.result.push(index), delay));
  }, delays);
  const inOrder = [...delays.keys()].sort((one, other) => delays[one] - delays[other]);
  for (let passed = 0, step; passed < 40; passed += step) {
    await page.clock.runFor((step = 1 + below(15)));
    expect(await result(page)).toEqual(inOrder.filter((index) => delays[index] <= passed + step));
  }
});
