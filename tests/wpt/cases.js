// Checks one page of the web platform tests through Playwright's API. Its source also runs as a tabshell cell.

/** Stands in for the tests' harness: it only records which elements a page wants checked, and for what. */
export function recordChecks() {
  window.checks = [];
  const record = (kind) => (selector) => window.checks.push({ kind, selector });
  window.AriaUtils = {
    verifyLabelsBySelector: record("label"),
    verifyRolesBySelector: record("role"),
    verifyGenericRolesBySelector: record("generic"),
  };
}

/** The number of cases on the page, and the names of those that fail. */
export async function checkPage(page, expect, url) {
  await page.goto(url);
  // A page is still once loaded, so the time is for a slow machine and not for retries.
  const patience = { timeout: 1000 };
  const assertions = {
    label: (element, label) => expect(element).toHaveAccessibleName(label, patience),
    role: (element, role) => expect(element).toHaveRole(role === "image" ? "img" : role, patience),
    async generic(element) {
      for (const role of ["generic", "none", "presentation"]) {
        if ((await element.and(page.getByRole(role, { includeHidden: true })).count()) === 1) return;
      }
      await expect(element).toHaveRole("", patience);
    },
  };

  const checks = [];
  for (const { kind, selector } of await page.evaluate(() => window.checks)) {
    const elements = page.locator(selector);
    const cases = await elements.evaluateAll((all) => all.map((element) => ({ ...element.dataset })));
    for (const [index, { testname, [`expected${kind}`]: expected }] of cases.entries()) {
      checks.push(
        assertions[kind](elements.nth(index), expected).then(
          () => null,
          () => testname,
        ),
      );
    }
  }
  const outcomes = await Promise.all(checks);
  return { count: outcomes.length, failed: outcomes.filter((name) => name !== null) };
}
