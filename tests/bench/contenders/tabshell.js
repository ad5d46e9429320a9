import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import path from "node:path";
import { startMcpServer } from "../mcp-client.js";
import { runCommand, stop, timedCommands } from "../processes.js";
import { checkEqual, checkIncludes } from "../sampling.js";
import { ONE_SCRIPT, scriptedCalls } from "./scripted.js";

export const TESTS = path.resolve(import.meta.dirname, "../..");
export const BINARY = path.resolve(process.env.TABSHELL_BIN ?? path.join(TESTS, "../target/release/tabshell"));
const IN_SCRIPT = JSON.stringify(new URL("../in-script.js", import.meta.url));
const BATCH = path.resolve(import.meta.dirname, "../batch.js");
const SLICE_LENGTH = 15_000;

export const processOptions = ({ browser, cwd, env }) => ({
  cwd,
  env: { ...env, TABSHELL_CHROME: browser, TABSHELL_HOME: `${cwd}-home` },
});

const scenarioScript = (name, port) => `
  const { sampleScenario } = await import(${IN_SCRIPT});
  const { playwright } = await browser.tabs.new();
  console.log(JSON.stringify(await sampleScenario(${JSON.stringify(name)}, playwright, expect, ${port})))`;

/** The calls that every front end makes. `cell` runs code and gives its output. */
function cellCalls(cell) {
  // A reply is cut at its limit, with the rest in a file, so the whole text is fetched afterwards for checking.
  async function readWhole() {
    let text = "";
    for (let slice; slice !== ""; text += slice) {
      slice = JSON.parse(await cell(`JSON.stringify(whole.slice(${text.length}, ${text.length + SLICE_LENGTH}))`));
    }
    return text;
  }

  return {
    ...scriptedCalls(async (expression) => (await cell(`await ${expression}`)).trimEnd()),
    answerWithoutBrowser: async () => checkEqual((await cell("6 * 7")).trimEnd(), "42"),
    async open(url) {
      const title = await cell(`
        globalThis.tab ??= await browser.tabs.new();
        const page = tab.playwright;
        await tab.goto(${JSON.stringify(url)});
        await tab.title()`);
      return title.trimEnd();
    },
    snapshot: () => cell("globalThis.whole = await page.domSnapshot()").then(() => readWhole),
    wholeView: () => cell("globalThis.whole = await tab.snapshot({ budget: Infinity })").then(() => readWhole),
    changes: () => cell("await tab.snapshot({ diff: true })"),
    find: (text) => cell(`await tab.snapshot({ find: ${JSON.stringify(text)} })`),
    defaultSnapshot: () => cell("await tab.snapshot()"),
  };
}

/** The calls of a session whose results carry images. `run` gives a cell's `{ text, image }`. */
export function sessionCalls(run) {
  const cell = async (code) => (await run(code)).text;
  return {
    ...cellCalls(cell),
    screenshot: async () => (await run("await nodeRepl.emitImage(await tab.screenshot())")).image,
    sampleScenario: async (name, port) => JSON.parse(await cell(scenarioScript(name, port))),
  };
}

export const tabshellMcp = {
  name: "tabshell-mcp",
  start(place, options = []) {
    const server = startMcpServer(
      BINARY,
      ["mcp", "--allow-read", TESTS, "--timeout", "60", ...options],
      processOptions(place),
    );
    return { ...server, ...sessionCalls((code) => server.call("js", { code })) };
  },
};

/** `tabshell mcp` in a project that has these rules. */
const underPolicy = (name, rules) => ({
  name,
  isSpecial: true,
  start(place) {
    const tables = Object.entries(rules).map(([table, access]) => `[browser_use.${table}]\naccess = "${access}"\n`);
    writeFileSync(path.join(place.cwd, "tabshell.toml"), tables.join(""));
    return tabshellMcp.start(place);
  },
});

export const UNDER_POLICY = [
  underPolicy("tabshell-deny", { 'origins."**.denied.localhost"': "deny" }),
  underPolicy("tabshell-allow", { default_origin_policy: "deny", 'origins."127.0.0.1"': "allow" }),
  underPolicy("tabshell-ask", { 'origins."**.asked.localhost"': "ask" }),
];

export const tabshellEval = {
  name: "tabshell-eval",
  start(place) {
    const options = processOptions(place);
    const driver = {};
    const run = timedCommands(BINARY, options, driver);
    const cell = (code) => run("eval", code);
    let screenshots = 0;
    return Object.assign(driver, {
      ...cellCalls(cell),
      async screenshot() {
        const file = path.join(place.cwd, `${screenshots++}.jpg`);
        await cell(`void await tab.screenshot({ path: ${JSON.stringify(file)} })`);
        return () => readFile(file);
      },
      close: () => runCommand(BINARY, ["sessions", "close", "--all"], options),
    });
  },
};

/** A new process, browser and kernel for each turn. */
export const tabshellRun = {
  name: "tabshell-run",
  isSpecial: true,
  runScript: (place, args) => runCommand(BINARY, ["run", ONE_SCRIPT, ...args], processOptions(place)),
  start(place) {
    async function run(code) {
      writeFileSync(path.join(place.cwd, "script.js"), code);
      return (await runCommand(BINARY, ["run", "script.js", "--allow-read", TESTS], processOptions(place))).trimEnd();
    }
    return {
      answerWithoutBrowser: async () => checkEqual(await run("console.log(6 * 7)"), "42"),
      open: (url) =>
        run(`
          const tab = await browser.tabs.new();
          await tab.goto(${JSON.stringify(url)});
          console.log(await tab.title())`),
      sampleScenario: async (name, port) => JSON.parse(await run(scenarioScript(name, port))),
      async batch(rows, jobs) {
        writeFileSync(path.join(place.cwd, "rows.json"), JSON.stringify(rows));
        const args = ["run", BATCH, "--each", "rows.json", "--jobs", String(jobs), "--json"];
        return (await runCommand(BINARY, args, processOptions(place))).match(/.+/g).map((it) => JSON.parse(it).result);
      },
      /** In MiB, as Linux tells it. */
      async peakMemoryForRows(count) {
        const lines = Array.from({ length: count }, (_, index) => `order ${index},${index % 90},Rome\n`);
        writeFileSync(path.join(place.cwd, "rows.csv"), `note,amount,city\n${lines.join("")}`);
        const options = { ...processOptions(place), stdio: ["ignore", "pipe", "ignore"] };
        const child = spawn(BINARY, ["run", BATCH, "--each", "rows.csv"], options);
        try {
          const [first] = await Promise.race([once(child.stdout, "data"), once(child, "exit")]);
          checkIncludes(String(first), ["order 0"]);
          return /VmHWM:\s*(\d+)/.exec(await readFile(`/proc/${child.pid}/status`, "utf8"))[1] / 1024;
        } finally {
          await stop(child, () => child.kill("SIGKILL"));
        }
      },
      close() {},
    };
  },
};
