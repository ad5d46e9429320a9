// Writes a report into the manual: the tables of docs/benchmark.md and of the README, and the chart.
import { readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import { drawChart } from "./chart.js";
import { figure } from "./report.js";

const ROOT = path.resolve(import.meta.dirname, "../..");
const FIGURES = /(?<=<!-- figures -->\n)[^]*?(?=<!-- end of figures -->)/;
const NAMES = {
  "raw-cdp": "Bare CDP",
  playwright: "Playwright",
  "playwright-mcp": "Playwright MCP",
  "agent-browser": "agent-browser",
};
const INTERFACES = { "tabshell-eval": ", by `tabshell eval`", "tabshell-chrome": ", through the extension" };
const IN_README = ["batch-application", "script", "click", "form", "snapshot-large", "look-again", "tokens-snapshot"];

const table = (head, rows) =>
  [head, head.map((_, column) => (column === 0 ? "---" : "--:")), ...rows]
    .map((cells) => `| ${cells.join(" | ")} |\n`)
    .join("");
const shown = (result) =>
  result.median >= 1000 ? Math.round(result.median).toLocaleString("en") : figure(result.median);
const titleOf = ({ title, unit }, of) => title + (INTERFACES[of] ?? "") + (unit === "ms" ? "" : `, ${unit}`);

function everyTarget({ rows }) {
  const lineOf = (row, { of, best, value, limit, verdict }) => {
    const marked = (text) => (verdict === "MISSED" ? `**${text}**` : text);
    const own = shown(row.results[of]);
    const floor = row.results["raw-cdp"] && best !== "raw-cdp" && !INTERFACES[of] ? shown(row.results["raw-cdp"]) : "";
    return best
      ? [titleOf(row, of), own, NAMES[best], shown(row.results[best]), marked(value.toFixed(2)), limit, floor]
      : [titleOf(row, of), marked(own), "", "", "", limit.toLocaleString("en"), floor];
  };
  const lines = rows.flatMap((row) => row.targets.map((target) => lineOf(row, target)));
  return table(["ms, unless stated", "tabshell", "Compared with", "Its figure", "Ratio", "Target", "Bare CDP"], lines);
}

function headlines({ rows }) {
  const peers = ["playwright", "playwright-mcp", "agent-browser"];
  const lines = IN_README.flatMap((name) => rows.filter((row) => row.name === name)).map((row) => [
    titleOf(row),
    ...[row.targets[0].of, ...peers].map((name) => (row.results[name] ? shown(row.results[name]) : "")),
  ]);
  return table(["ms, unless stated", "tabshell", ...peers.map((name) => NAMES[name])], lines);
}

async function replaceFigures(file, text) {
  const whole = await readFile(path.join(ROOT, file), "utf8");
  if (!FIGURES.test(whole)) throw new Error(`${file} has no place for figures`);
  await writeFile(
    path.join(ROOT, file),
    whole.replace(FIGURES, () => `\n${text}\n`),
  );
}

/** A row in which anybody failed is left out, since the one who failed may be the best. */
export async function publish({ machine, rounds, rows }) {
  const report = { rows: rows.filter(({ results }) => !Object.values(results).some(({ failure }) => failure)) };
  const { cores, processor, browser, node } = machine;
  const where = `Medians of ${rounds} rounds on ${cores} cores (${processor}), with ${browser} and Node ${node}.\n\n`;
  await writeFile(path.join(ROOT, "docs/benchmark.svg"), drawChart(report));
  await replaceFigures("docs/benchmark.md", where + everyTarget(report));
  await replaceFigures("README.md", where + headlines(report));
}
