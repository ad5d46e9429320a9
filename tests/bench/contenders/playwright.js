import { fork } from "node:child_process";
import { createRequests, runCommand, stop } from "../processes.js";
import { checkEqual } from "../sampling.js";
import { ONE_SCRIPT, scriptedCalls } from "./scripted.js";

/** The library, in a process of its own that keeps its own clock: a script pays for no trip to a server. */
export const playwright = {
  name: "playwright",
  runScript: ({ browser, ...options }, args) => runCommand(process.execPath, [ONE_SCRIPT, ...args, browser], options),
  start({ browser, cwd, env }) {
    const options = { cwd, env, serialization: "advanced", stdio: ["ignore", "ignore", "inherit", "ipc"] };
    const child = fork(new URL("./playwright-process.js", import.meta.url), [browser], options);
    const requests = createRequests(child);
    child.on("message", requests.receive);

    async function run(expression) {
      const { value, elapsed } = await requests.send((id) => child.send({ id, expression }));
      driver.elapsed = elapsed;
      return value;
    }

    const driver = {
      ...scriptedCalls(run),
      answerWithoutBrowser: async () => checkEqual(await run("6 * 7"), 42),
      open: (url) => run(`open(${JSON.stringify(url)})`),
      snapshot: () => run("page.ariaSnapshot()"),
      defaultSnapshot: () => run("page.ariaSnapshot({ mode: 'ai' })"),
      screenshot: () => run("page.screenshot({ type: 'jpeg' })"),
      sampleScenario: (name, port) => run(`sampleScenario(${JSON.stringify(name)}, ${port})`),
      batch: (rows, jobs) => run(`batch(${JSON.stringify(rows)}, ${jobs})`),
      pid: () => child.pid,
      close: () => stop(child, () => child.disconnect()),
    };
    return driver;
  },
};
