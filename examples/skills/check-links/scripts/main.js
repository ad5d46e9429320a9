async function check(url) {
  try {
    const { ok, status } = await fetch(url, { signal: AbortSignal.timeout(10_000) });
    return ok ? { state: "working" } : { state: "broken", url, problem: `status ${status}` };
  } catch (error) {
    return error.layer === "policy" ? { state: "skipped" } : { state: "broken", url, problem: error.message };
  }
}

export default async ({ url }) => {
  const { playwright: page } = await browser.tabs.new();
  await page.goto(url);
  const links = await page.locator("a[href]").evaluateAll((all) => all.map((link) => link.href.split("#")[0]));

  const checked = [];
  for (const link of new Set(links)) checked.push(await check(link));
  const { working = [], skipped = [], broken = [] } = Object.groupBy(checked, ({ state }) => state);
  return {
    working: working.length,
    skipped: skipped.length,
    broken: broken.map(({ url, problem }) => ({ url, problem })),
  };
};
