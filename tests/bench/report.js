import { stripVTControlCharacters } from "node:util";

function quantile(sorted, fraction) {
  const position = (sorted.length - 1) * fraction;
  const [below, above] = [sorted[Math.floor(position)], sorted[Math.ceil(position)]];
  return below + (above - below) * (position % 1);
}

function describe({ samples, failure }) {
  if (failure) return { failure };
  const sorted = samples.toSorted((a, b) => a - b);
  const [lowerQuartile, median, upperQuartile] = [0.25, 0.5, 0.75].map((fraction) => quantile(sorted, fraction));
  return { median, lowerQuartile, upperQuartile, samples };
}

/** Half the interquartile range, as a share of the median. */
const spreadOf = ({ median, lowerQuartile, upperQuartile }) => (upperQuartile - lowerQuartile) / 2 / median;
const formatSpread = (spread) => (spread > 0 ? ` ±${Math.round(100 * spread)}%` : "");

/** A target is judged only when every contender that it names has a figure, since a missing one may be the best. */
function judge(target, results) {
  const median = (name) => results[name]?.median ?? NaN;
  const value = median(target.of) / (target.against ? Math.min(...target.against.map(median)) : 1);
  if (Number.isNaN(value)) return { ...target, verdict: "unknown" };
  const best = target.against?.toSorted((a, b) => median(a) - median(b))[0];
  // The two spreads are independent, so they add as squares.
  const spread = Math.hypot(...[target.of, best].filter(Boolean).map((name) => spreadOf(results[name])));
  return { ...target, best, value, spread, verdict: value <= target.limit ? "met" : "MISSED" };
}

export function summarize({ group, name, title, unit, targets }, measured) {
  const results = Object.fromEntries(Object.entries(measured).map(([who, result]) => [who, describe(result)]));
  return { group, name, title, unit, results, targets: targets.map((target) => judge(target, results)) };
}

export const figure = (number) => (number >= 100 ? String(Math.round(number)) : number.toPrecision(number < 1 ? 2 : 3));

function formatResult(result) {
  if (!result) return "";
  if (result.failure) return result.failure.includes("wrong result") ? "WRONG" : "FAILED";
  return figure(result.median) + formatSpread(spreadOf(result));
}

function formatTarget({ of, best, value, spread, limit, verdict }) {
  const subject = of === "tabshell-mcp" ? "" : `${of} `;
  if (verdict === "unknown") return subject + verdict;
  const found = best ? `${value.toFixed(2)}${formatSpread(spread)} x ${best}` : figure(value);
  return `${subject}${found}, at most ${limit}: ${verdict}`;
}

/** A Markdown table, padded so that it also reads well in a terminal. */
function formatTable(rows) {
  const names = [...new Set(rows.flatMap((row) => Object.keys(row.results)))];
  const lines = [
    ["ms, unless stated", ...names, "Target"],
    ...rows.map(({ title, unit, results, targets }) => [
      unit === "ms" ? title : `${title}, ${unit}`,
      ...names.map((name) => formatResult(results[name])),
      targets.map(formatTarget).join("; "),
    ]),
  ];
  const widths = lines[0].map((_, column) => Math.max(...lines.map((line) => line[column].length)));
  lines.splice(
    1,
    0,
    widths.map((width) => "-".repeat(width)),
  );
  return lines.map((line) => `| ${line.map((cell, column) => cell.padEnd(widths[column])).join(" | ")} |`).join("\n");
}

export function formatReport({ machine, rounds, rows }) {
  const firstLines = (text) => stripVTControlCharacters(text).trim().split("\n").slice(0, 2).join(" ").slice(0, 300);
  const failures = rows.flatMap((row) =>
    Object.entries(row.results)
      .filter(([, result]) => result.failure)
      .map(([name, { failure }]) => `- ${row.name}, ${name}: ${firstLines(failure)}`),
  );
  const count = (verdict) => rows.flatMap((row) => row.targets).filter((target) => target.verdict === verdict).length;
  return [
    `${machine.processor}, ${machine.cores} cores, load ${machine.load.toFixed(1)} at the start\n` +
      `${machine.browser}, Node ${machine.node}\nMedians ± half the interquartile range; rounds: ${rounds}`,
    ...Object.values(Object.groupBy(rows, (row) => row.group)).map(formatTable),
    failures.join("\n"),
    `Targets: ${count("met")} met, ${count("MISSED")} missed, ${count("unknown")} unknown. Failures: ${failures.length}.`,
  ]
    .filter(Boolean)
    .join("\n\n");
}
