// Each row says who runs it, how one turn is sampled and checked, and what tabshell aims for.
import { setTimeout as sleep } from "node:timers/promises";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { describeImage } from "../support/images.js";
import { UNDER_POLICY } from "./contenders/tabshell.js";
import { OPEN_TABS, crowdedBrowser } from "./contenders/users-chrome.js";
import { FAMILIES } from "./families.js";
import { JOB_ROWS } from "./jobs.js";
import { FIELD_LABELS } from "./pages.js";
import { memoryLessBrowser } from "./processes.js";
import { PEERS, allButFloor, atMost, everyone, fresh, once, only, orRun, ratio, timeCall, warm } from "./row-kinds.js";
import { checkEqual, checkIncludes, time } from "./sampling.js";
import { WIDE } from "./wide.js";

const FORM = "/form";
const MEDIUM = { path: "/python/library/json.html", texts: ["JSON encoder and decoder", "Repeated Names Within"] };
const LARGE = { path: "/python/library/stdtypes.html", texts: ["Truth Value Testing", "Recommended configuration"] };
const REST_MILLISECONDS = 100;

/** Times an action on the form, and checks what the page then reports. */
async function act(driver, action, expected) {
  const { elapsed } = await timeCall(driver, action);
  checkEqual(await driver.evaluate("takeEvents()"), expected);
  return elapsed;
}

const click = (driver) => act(driver, () => driver.click("Add to basket"), "click");

/** Adds a link, so that no answer can come from an earlier call, and lets the page draw it off the clock. */
async function mark(driver, serial, where = "beforeend") {
  const name = `Marker ${serial} end`;
  await driver.evaluate(`new Promise((resolve) => {
    document.body.insertAdjacentHTML("${where}", '<p><a href="#">${name}</a>');
    requestAnimationFrame(() => requestAnimationFrame(() => resolve("drawn")));
  })`);
  return name;
}

/** `own` names a call that tabshell makes where its peers take their snapshot. */
const snapshotOf = (page, own) =>
  warm(page.path, async (driver, serial) => {
    const marker = await mark(driver, serial);
    const { value, elapsed } = await timeCall(driver, () => (driver[own] ?? driver.snapshot)());
    checkIncludes(value, [...page.texts, marker]);
    return elapsed;
  });

const TOOL_ROWS = [
  {
    name: "start",
    title: "Start to a first result, no browser",
    runsOn: orRun(allButFloor),
    targets: [ratio(0.1, ["playwright"])],
    ...fresh(async (driver, _server, elapsed) => {
      await driver.answerWithoutBrowser();
      return elapsed();
    }),
  },
  {
    name: "cold-start",
    title: "Cold start to a page's title",
    runsOn: orRun(everyone),
    targets: [ratio(0.9, ["raw-cdp"])],
    ...fresh(async (driver, server, elapsed) => {
      checkEqual(await driver.open(server.url(FORM)), "Order form");
      return elapsed();
    }),
  },
  {
    name: "evaluate",
    title: "Evaluate",
    targets: [ratio(0.2, ["playwright-mcp"]), ratio(1, ["agent-browser"], "tabshell-eval")],
    ...warm(FORM, async (driver, serial) => {
      const { value, elapsed } = await timeCall(driver, () => driver.evaluate(`document.title + ${serial}`));
      checkEqual(value, `Order form${serial}`);
      return elapsed;
    }),
  },
  { name: "click", title: "Click by role", targets: [ratio(0.5), ratio(2, ["raw-cdp"])], ...warm(FORM, click) },
  {
    name: "click-at-rest",
    title: "Click by role, page at rest",
    targets: [ratio(0.5)],
    ...warm(FORM, (driver) => sleep(REST_MILLISECONDS).then(() => click(driver))),
  },
  {
    name: "fill",
    title: "Fill",
    targets: [ratio(0.5), ratio(2, ["raw-cdp"])],
    ...warm(FORM, (driver, serial) => act(driver, () => driver.fill("Note", `note ${serial}`), `note ${serial}`)),
  },
  {
    name: "form",
    title: "Twenty fields and submit",
    targets: [ratio(0.5), ratio(1.25, ["raw-cdp"])],
    ...warm(FORM, (driver, serial) => {
      const fields = FIELD_LABELS.map((label, index) => [label, `value ${serial}.${index}`]);
      return act(driver, () => driver.submit(fields, "Send"), fields.map(([, value]) => value).join());
    }),
  },
  {
    name: "role",
    title: "getByRole, 707 KB page",
    targets: [ratio(0.2)],
    ...warm(LARGE.path, async (driver, serial) => {
      const marker = await mark(driver, serial);
      const { value, elapsed } = await timeCall(driver, () => driver.linkText(marker));
      checkEqual(value, marker);
      return elapsed;
    }),
  },
  {
    name: "snapshot-medium",
    title: "Whole `domSnapshot()`, 108 KB page",
    targets: [ratio(0.33)],
    ...snapshotOf(MEDIUM),
  },
  {
    name: "snapshot-large",
    title: "Whole `domSnapshot()`, 707 KB page",
    targets: [ratio(0.33)],
    ...snapshotOf(LARGE),
  },
  {
    name: "view-medium",
    title: "Whole `tab.snapshot()`, 108 KB page",
    runsOn: only("raw-cdp", "playwright", "tabshell-mcp"),
    targets: [ratio(0.33, ["playwright"])],
    ...snapshotOf(MEDIUM, "wholeView"),
  },
  {
    name: "view-large",
    title: "Whole `tab.snapshot()`, 707 KB page",
    runsOn: only("raw-cdp", "playwright", "tabshell-mcp"),
    targets: [ratio(0.33, ["playwright"])],
    ...snapshotOf(LARGE, "wholeView"),
  },
  {
    name: "look-again",
    title: "A second look at that page, after a small change",
    runsOn: only("raw-cdp", "playwright", "tabshell-mcp"),
    targets: [ratio(0.1, ["playwright"])],
    ...warm(LARGE.path, async (driver, serial) => {
      const marker = await mark(driver, serial, "afterbegin");
      const { value, elapsed } = await timeCall(driver, () => (driver.changes ?? driver.snapshot)());
      checkIncludes(value, [marker]);
      return elapsed;
    }),
  },
  {
    name: "screenshot",
    title: "Screenshot",
    targets: [ratio(1)],
    ...warm(FORM, async (driver, serial) => {
      await driver.evaluate(`document.querySelector("h1").textContent = "Order ${serial}"`);
      const { value, elapsed } = await timeCall(driver, () => driver.screenshot());
      checkEqual(describeImage(value), "jpeg 1280x720");
      if (driver.lastScreenshot?.equals(value)) throw new Error("wrong result: the image shows the page as it was");
      driver.lastScreenshot = value;
      return elapsed;
    }),
  },
  {
    name: "watched",
    title: "The page's own time for 20,000 changes, just after an action",
    runsOn: only("raw-cdp", "tabshell-mcp"),
    targets: [ratio(1.1, ["raw-cdp"])],
    ...warm("/form-in-stopped-ticker", async (driver) => {
      await click(driver);
      const elapsed = Number(await driver.evaluate("churn()"));
      checkEqual(elapsed > 0, true);
      return elapsed;
    }),
  },
  {
    name: "tokens-snapshot",
    title: "Default snapshot, 707 KB page",
    unit: "tokens",
    runsOn: only(...PEERS, "tabshell-mcp"),
    targets: [atMost(4000)],
    ...once(async (driver, server) => {
      await driver.open(server.url(LARGE.path));
      const snapshot = await (driver.defaultSnapshot ?? driver.snapshot)();
      checkIncludes(snapshot, ["Built-in Types"]);
      return countTokens(snapshot);
    }),
  },
  {
    name: "tokens-tools",
    title: "Tool list",
    unit: "tokens",
    runsOn: only("playwright-mcp", "agent-browser", "tabshell-mcp"),
    targets: [atMost(1000)],
    ...once(async (driver) => countTokens(JSON.stringify(await driver.tools()))),
  },
  {
    name: "memory",
    title: "Memory after a snapshot of it, less the browser",
    unit: "MiB",
    runsOn: only(...PEERS, "tabshell-mcp"),
    targets: [ratio(0.4)],
    ...once(async (driver, server) => {
      await driver.open(server.url(LARGE.path));
      checkIncludes((await timeCall(driver, () => driver.snapshot())).value, LARGE.texts);
      return memoryLessBrowser(driver.pid());
    }),
  },
  {
    name: "memory-kept",
    title: "Memory that a `find` on a 10 MB page leaves behind",
    unit: "MiB",
    runsOn: only("tabshell-mcp"),
    targets: [atMost(50)],
    ...once(async (driver, server) => {
      await driver.open(server.url("/ten-megabytes"));
      const before = await memoryLessBrowser(driver.pid());
      checkIncludes(await driver.find("The last entry"), ["The last entry"]);
      return (await memoryLessBrowser(driver.pid())) - before;
    }),
  },
];

const POLICY_ROWS = [
  {
    name: "policy/load",
    title: "Load a page",
    ...warm(FORM, async (driver, serial, server) => {
      const { value, elapsed } = await timeCall(driver, () => driver.open(server.url(`${MEDIUM.path}?${serial}`)));
      checkIncludes(value, [MEDIUM.texts[0]]);
      return elapsed;
    }),
  },
  { name: "policy/click", title: "Click by role", ...warm(FORM, click) },
];

const CHROME_ROWS = [
  ...TOOL_ROWS.filter(({ name }) => ["evaluate", "click", "fill"].includes(name)).map((row) => ({
    ...row,
    name: `chrome/${row.name}`,
    runsOn: only("playwright", "tabshell-chrome"),
    targets: [ratio(1, ["playwright"], "tabshell-chrome")],
  })),
  {
    name: "chrome/open-tabs",
    title: `Connect, and list ${OPEN_TABS} tabs`,
    runsOn: only("playwright-cdp", "tabshell-chrome"),
    targets: [ratio(0.1, ["playwright-cdp"], "tabshell-chrome")],
    turns: (rounds) => rounds,
    async turn(contender, field) {
      const listing = await contender.prepareListing(await field.warm(crowdedBrowser).fill(field.server.url(FORM)));
      const { value, elapsed } = await time(listing.list).finally(listing.close);
      checkEqual(value, OPEN_TABS);
      return [elapsed];
    },
  },
];

/** A row for each scenario, in which none of `ours` may be slower than Playwright. */
const inScript = (group, scenarios, ours) =>
  Object.keys(scenarios).map((name) => ({
    group,
    name: `${group}/${name}`,
    title: name,
    unit: "ms",
    runsOn: only("playwright", ...ours),
    targets: ours.map((contender) => ratio(1, ["playwright"], contender)),
    turns: (rounds) => rounds,
    turn: (contender, field) => field.warm(contender).sampleScenario(name, field.server.port),
  }));

const DATA_ROWS = [
  ["result-10mb-text", "10 MB of text out of a page", 0.5],
  ["argument-10mb", "10 MB of text into a page", 0.5],
  ["download-100mb", "A 100 MB download", 1],
].map(([name, title, limit]) => ({
  ...inScript("data", { [name]: WIDE[name] }, ["tabshell-mcp", "tabshell-chrome"])[0],
  title,
  targets: [ratio(limit, ["playwright"]), ratio(1, ["playwright"], "tabshell-chrome")],
}));

export const ROWS = [
  ...JOB_ROWS.map((row) => ({ group: "jobs", unit: "ms", ...row })),
  ...TOOL_ROWS.map((row) => ({ group: "tools", unit: "ms", runsOn: everyone, ...row })),
  ...DATA_ROWS,
  ...POLICY_ROWS.map((row) => ({
    group: "policy",
    unit: "ms",
    runsOn: only("tabshell-mcp", ...UNDER_POLICY.map(({ name }) => name)),
    targets: UNDER_POLICY.map(({ name }) => ratio(1.1, ["tabshell-mcp"], name)),
    ...row,
  })),
  ...CHROME_ROWS.map((row) => ({ group: "chrome", unit: "ms", ...row })),
  ...inScript("calls", FAMILIES, ["tabshell-mcp"]),
  ...inScript("wide", WIDE, ["tabshell-mcp", "tabshell-run", "tabshell-library", "tabshell-chrome", "tabshell-url"]),
];
