// Against a real Selenium Grid on loopback, which needs Java and chromedriver.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import path from "node:path";
import { after, test } from "node:test";
import { eventually } from "../chrome/users-browser.js";
import { killAndResume, ORDER } from "./killed-batch.js";
import { BROWSER_FLAGS, findBrowser } from "../support/browser.js";
import { startServer } from "../support/server.js";
import { createWorkspace } from "../support/tabshell.js";

const JAR = path.join(import.meta.dirname, "../../.cache/selenium/selenium-server-4.20.0.jar");
const SLOTS = 2;
// Longer than tabshell's heartbeat.
const IDLE_SECONDS = 25;

async function freePort() {
  const listener = createServer();
  await once(listener.listen(0, "127.0.0.1"), "listening");
  const { port } = listener.address();
  await once(listener.close(), "close");
  return port;
}

const server = await startServer({ "/": "<title>Shop</title>" });
const workspace = await createWorkspace();
after(() => Promise.all([server.close(), workspace.dispose()]));

const port = await freePort();
const grid = `http://127.0.0.1:${port}`;
const locate = (program) => execFileSync("which", [program], { encoding: "utf8" }).trim();
const options = { binary: locate(findBrowser()), args: BROWSER_FLAGS };
await workspace.write({
  "grid.toml": `[server]
host = "127.0.0.1"
port = ${port}
[sessionqueue]
session-retry-interval = 100
[node]
detect-drivers = false
override-max-sessions = true
max-sessions = ${SLOTS}
session-timeout = ${IDLE_SECONDS}
[[node.driver-configuration]]
display-name = "chromium"
max-sessions = ${SLOTS}
webdriver-executable = "${locate("chromedriver")}"
stereotype = '${JSON.stringify({ browserName: "chrome", "goog:chromeOptions": options })}'
`,
});
const java = workspace.spawn(["-jar", JAR, "standalone", "--config", "grid.toml"], { command: "java" });
for (const stream of [java.stdout, java.stderr]) stream.resume();

const status = async () => (await (await fetch(`${grid}/status`)).json()).value;
const booked = async () => (await status()).nodes.flatMap(({ slots }) => slots).filter(({ session }) => session).length;
const allReleased = () => eventually(async () => (await booked()) === 0, 5000);
await eventually(async () => (await status()).ready, 120_000);

const onGrid = ["--browser", grid, "--allow-site", server.origin];
const OPEN = `const tab = await browser.tabs.new(); await tab.goto("${server.origin}");`;

test("a session outlasts the Grid's idle limit, and is released at its end", async () => {
  const session = await workspace.mcp(onGrid);
  await session.output(OPEN, { timeout_ms: 60_000 });
  // The Grid looks for idle sessions every 30 seconds.
  const idle = (IDLE_SECONDS + 32) * 1000;
  const later = `await new Promise((resolve) => setTimeout(resolve, ${idle})); await tab.title()`;
  assert.equal((await session.js(later, { timeout_ms: 2 * idle }, { timeout: 2 * idle })).text, "Shop");
  assert.equal(await booked(), 1);
  await session.close();
  await allReleased();
});

test("a script that fails or is signalled releases its session", async () => {
  const failed = await workspace.run(["--browser", `${grid}/wd/hub`, ...onGrid.slice(2)], { input: `${OPEN} throw 7` });
  assert.match(failed.stderr, /Uncaught 7/);
  await allReleased();
  const child = workspace.spawn(onGrid);
  child.stdin.end(`${OPEN} console.log("open"); setInterval(() => {}, 1000);`);
  await once(child.stdout, "data");
  child.kill("SIGTERM");
  await once(child, "exit");
  await allReleased();
});

test("more jobs than slots still give each row a context of its own", async () => {
  const script = `export default async () => { ${OPEN}
    return tab.playwright.evaluate(() => (localStorage.visits = (localStorage.visits ?? "") + "x")); }`;
  await workspace.write({ "visit.js": script, "rows.csv": "n\n1\n2\n3\n4\n" });
  const { stdout, stderr } = await workspace.run(["run", "visit.js", "--each", "rows.csv", "--jobs", "3", ...onGrid]);
  assert.equal(stdout, [1, 2, 3, 4].map((row) => `${row}\tok\t"x"\n`).join(""), stderr);
  await allReleased();
});

test("200 forms that are killed midway resume on the Grid, and no session is left", async () => {
  await killAndResume(workspace, ORDER.byForm, ["--browser", grid]);
  await allReleased();
});
