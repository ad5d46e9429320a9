// Whole jobs, from the start of the process to its exit.
import { BATCH_JOBS, BATCH_ROWS } from "./batch.js";
import { atMost, fresh, once, only, ratio } from "./row-kinds.js";
import { checkEqual } from "./sampling.js";

const batchOf = (work, path, expected, { count = BATCH_ROWS, jobs = BATCH_JOBS } = {}) => ({
  runsOn: only("raw-cdp", "playwright", "tabshell-run"),
  ...fresh(async (driver, server, elapsed) => {
    const rows = Array.from({ length: count }, (_, index) => ({ work, url: server.url(path), note: `shop${index}` }));
    const results = await driver.batch(rows, jobs);
    const perRow = elapsed() / count;
    checkEqual(results, rows.map(expected));
    return perRow;
  }),
  turns: (rounds) => rounds,
});

export const JOB_ROWS = [
  {
    name: "batch-application",
    title: "A batch row on Swagger UI",
    targets: [ratio(0.4, ["playwright"], "tabshell-run")],
    ...batchOf("application", "/swagger-ui", ({ note }) => `/echo/${note}`),
  },
  {
    name: "batch-form",
    title: "A batch row on a small page",
    targets: [ratio(0.6, ["playwright"], "tabshell-run")],
    ...batchOf("form", "/form", ({ note }) => `${note}|click`),
  },
  {
    name: "batch-no-page",
    title: "A batch row that opens no page",
    targets: [atMost(10, "tabshell-run")],
    ...batchOf(undefined, "/", ({ note }) => note, { count: 200 }),
    runsOn: only("tabshell-run"),
  },
  {
    name: "batch-million",
    title: "A million rows, up to the first result",
    unit: "MiB",
    runsOn: only("tabshell-run"),
    targets: [atMost(200, "tabshell-run")],
    ...once((driver) => driver.peakMemoryForRows(1e6)),
  },
  {
    name: "script",
    title: "A script from start to exit",
    runsOn: only("raw-cdp", "playwright", "tabshell-run"),
    targets: [ratio(0.33, ["playwright"], "tabshell-run")],
    async turn(contender, field) {
      const start = performance.now();
      checkEqual(await contender.runScript(field.newPlace(), [field.server.url("/form"), "Ann"]), "Ann|click\n");
      return [performance.now() - start];
    },
    turns: (rounds) => 2 * rounds,
  },
];
