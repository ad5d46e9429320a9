// The benchmark's command line. docs/benchmark.md gives the method.
import { writeFile } from "node:fs/promises";
import { parseArgs } from "node:util";
import { drawChart } from "./chart.js";
import { agentBrowser } from "./contenders/agent-browser.js";
import { tabshellLibrary } from "./contenders/library.js";
import { playwrightMcp } from "./contenders/playwright-mcp.js";
import { playwright } from "./contenders/playwright.js";
import { rawCdp } from "./contenders/raw-cdp.js";
import { UNDER_POLICY, tabshellEval, tabshellMcp, tabshellRun } from "./contenders/tabshell.js";
import { USERS_CHROME } from "./contenders/users-chrome.js";
import { createField } from "./field.js";
import { measure } from "./measure.js";
import { publish } from "./publish.js";
import { formatReport, summarize } from "./report.js";
import { ROWS } from "./rows.js";

const CONTENDERS = [
  rawCdp,
  playwright,
  playwrightMcp,
  agentBrowser,
  tabshellMcp,
  tabshellEval,
  tabshellRun,
  tabshellLibrary,
  ...UNDER_POLICY,
  ...USERS_CHROME,
];
const PUBLISHED = ["jobs", "tools", "data", "chrome/evaluate", "chrome/click", "chrome/fill"];
const USAGE = `usage: ./dev bench [ROW...] [--contenders NAME,...] [--rounds N] [--json] [--chart FILE.svg]
       ./dev bench --publish [--rounds N]    measures the manual's rows, and writes their figures into it

A ROW is a row's name, its start, or a group.
${Object.entries(Object.groupBy(ROWS, (row) => row.group))
  .map(([group, rows]) => `${group}: ${rows.map((row) => row.name).join(" ")}`)
  .join("\n")}
contenders: ${CONTENDERS.map((contender) => contender.name).join(" ")}`;

/** The items that any of the words names, or all of them when there is no word. */
function choose(items, words, isNamed) {
  const unknown = words.find((word) => !items.some((item) => isNamed(item, word)));
  if (unknown !== undefined) throw new Error(`nothing is called "${unknown}"`);
  return items.filter((item) => words.length === 0 || words.some((word) => isNamed(item, word)));
}

function readOptions() {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      contenders: { type: "string" },
      rounds: { type: "string", default: "3" },
      json: { type: "boolean" },
      chart: { type: "string" },
      publish: { type: "boolean" },
      help: { type: "boolean" },
    },
  });
  if (!/^[1-9]\d*$/.test(values.rounds)) throw new Error("--rounds takes a whole number above 0");
  if (values.publish && (positionals.length > 0 || values.contenders)) throw new Error("--publish picks its own rows");
  return {
    ...values,
    rounds: Number(values.rounds),
    rows: choose(
      ROWS,
      values.publish ? PUBLISHED : positionals,
      (row, word) => row.group === word || row.name.startsWith(word),
    ),
    contenders: choose(CONTENDERS, values.contenders?.split(",") ?? [], ({ name }, word) => name === word),
  };
}

async function run({ rows, contenders, rounds, json, chart, publish: isPublished }) {
  const field = await createField();
  const interruption = new AbortController();
  process.once("SIGINT", () => interruption.abort());
  const results = [];
  try {
    for (const row of rows) {
      if (interruption.signal.aborted) break;
      console.error(`measuring ${row.name}`);
      const isShown = ({ name }) => !name.startsWith("tabshell") || row.targets.some(({ of }) => of === name);
      const entered = contenders.filter((it) => row.runsOn(it) && (!isPublished || isShown(it)));
      results.push(summarize(row, await measure(row, entered, rounds, field)));
    }
  } finally {
    await field.close();
  }
  const report = { machine: field.machine, rounds, rows: results };
  console.log(json ? JSON.stringify(report, null, 2) : formatReport(report));
  if (chart) await writeFile(chart, drawChart(report));
  if (isPublished && !interruption.signal.aborted) await publish(report);
  return results.some((row) => Object.values(row.results).some((result) => result.failure)) ? 1 : 0;
}

let options;
try {
  options = readOptions();
} catch (error) {
  console.error(`${error.message}\n\n${USAGE}`);
  process.exit(2);
}
if (options.help) console.log(USAGE);
else process.exitCode = await run(options);
