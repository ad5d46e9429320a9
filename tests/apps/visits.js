// The first steps, on pages that were not written for them. Each step is one line and one cell.

const SITES = {
  TodoMVC: {
    path: "/npm/todomvc/examples/vanillajs/",
    steps: [
      `await page.getByPlaceholder("What needs to be done?").fill("Buy milk")`,
      `await page.getByPlaceholder("What needs to be done?").press("Enter")`,
      `await page.locator("#todo-list").getByRole("checkbox").click()`,
      `seen.after = await page.getByRole("button", { name: "Clear completed" }).textContent()`,
    ],
    title: /^VanillaJS • TodoMVC$/,
    heading: /- heading "todos" \[level=1\]/,
    after: "Clear completed (1)",
  },
  "Python's manual": {
    path: "/python/library/json.html",
    steps: [
      `await page.getByRole("textbox", { name: "Quick search" }).first().fill("namedtuple")`,
      `await page.getByRole("button", { name: "Go" }).first().click()`,
      `await page.getByRole("link", { name: "collections.namedtuple", exact: true }).click({ timeout: 25_000 })`,
      `await page.waitForURL("**/collections.html*")`,
      `seen.after = await page.getByRole("heading", { level: 1 }).textContent()`,
    ],
    title: /^json — JSON encoder and decoder/,
    heading: /- heading "json — JSON encoder and decoder.*" \[level=1\]/,
    after: "collections — Container datatypes¶",
  },
};

export const VISITS = Object.entries(SITES).map(([name, { path, steps, ...expected }]) => ({
  name,
  expected,
  cells: (origin) => [
    `const tab = await browser.tabs.new()`,
    `await tab.goto("${origin}${path}")`,
    `const page = tab.playwright, seen = { title: await tab.title() }`,
    `seen.heading = (await page.domSnapshot()).split("\\n").find((line) => line.includes("[level=1]"))`,
    ...steps,
    `void (await tab.screenshot({ path: "visit.jpg" }))`,
    `await browser.tabs.finalize({ keep: [] })`,
    `seen.tabsLeft = (await browser.tabs.list()).length`,
    `console.log("seen:", JSON.stringify(seen))`,
  ],
}));
