// One trial: some work, one fault in the middle of it, and a look at what is left.

import assert from "node:assert/strict";
import { once } from "node:events";
import { watch } from "node:fs";
import { text } from "node:stream/consumers";
import { jsonLines, skill } from "../skills/support.js";
import { checkBlame, checkFiles, checkLeftovers, checkLists, checkNoPanic, checkTabs, settles } from "./checks.js";
import { FLOWS } from "./flows.js";
import { isAlive } from "./processes.js";
import { PATIENCE } from "./scene.js";

/** For a fault that only a deadline ends. */
const SHORT = { call: 1500, cell: 5000 };
const MANY_TABS = ["tabs", "popup", "claim"];
const ROUNDS = 30;
/** How many messages a failure shows, from the one at which the fault struck. */
const TRACED = 30;

const describe = ({ text, isFromBrowser }) =>
  `${isFromBrowser ? "<" : ">"} ${text.toString("latin1", 0, 200).replace(/[^ -~]+/g, " ")}`;
/** In CBOR, a text that is not all ASCII is UTF-16. */
const holds = ({ text }, words) => text.includes(words) || text.toString("latin1").replaceAll("\0", "").includes(words);

let lastOrder = 0;
const nextOrder = () => `order-${++lastOrder}`;

/** Strikes at the first message that it can, once `skipped` have passed or the trial's `moment` has come. */
function arm(scene, { fault, moment, random, seen }, skipped) {
  const blow = { hasStruck: false };
  scene.wire.watcher = (message) => {
    if (moment ? !holds(message, moment) : skipped-- > 0) return;
    const before = describe(message);
    const struck = fault.strike(scene, message, random);
    if (struck === false) return;
    seen.messages.push(before);
    Object.assign(blow, { hasStruck: true, end: struck instanceof Function ? struck : undefined });
    scene.wire.watcher = (later) => seen.messages.length < TRACED && seen.messages.push(describe(later));
  };
  return blow;
}

/** Gives the text of a cell, with what it says of its error if it failed. */
async function runCell(scene, code, isHurried) {
  const limit = `globalThis.page?.context().setDefaultTimeout(${isHurried ? SHORT.call : 20_000});`;
  try {
    const { text, isError, notices } = await scene.session.js(limit + code, {
      timeout_ms: isHurried ? SHORT.cell : 30_000,
    });
    if (!isError) return { text };
    const [layer, outcome] = [/^\[(\w+)\]/, /^outcome: ([\w-]+)/m].map((pattern) => pattern.exec(text)?.[1]);
    // A kernel that dies between two cells is told of in a notice, and the cell then misses its bindings.
    if (/Before this cell, the kernel died/.test(notices) && /ReferenceError/.test(text)) {
      return { text, error: { layer: "kernel", outcome: "not-sent", message: notices } };
    }
    return { text, error: { layer, outcome, message: text, timedOut: /^\S+ TimeoutError/.test(text) } };
  } catch (error) {
    assert.doesNotMatch(error.message, /timed out/, `a cell hung: ${code}`);
    return { isCutOff: true };
  }
}

async function interruptFlow(scene, trial) {
  const { fault, flow, random, seen } = trial;
  let blow;
  for (let round = 0; round < ROUNDS && !blow?.hasStruck; round++) {
    const id = nextOrder();
    const steps = FLOWS[flow](id, scene.shop).map((step) => (step.code ? step : { code: step }));
    const armedAt = round || trial.moment ? 0 : random.below(steps.length);
    const order = { id, least: 0, most: 0 };
    seen.orders.push(order);
    for (const [index, step] of steps.entries()) {
      if (!blow && index === armedAt) blow = arm(scene, trial, random.below(random.pick([4, 12, 40])));
      const { text, error, isCutOff } = await runCell(scene, step.code, blow && fault.isSilent);
      seen.steps.push(step.code, `  ${text}`);
      if ((step.places || step.sends) && error?.outcome !== "not-sent") order.most = 1;
      if (error && !blow?.hasStruck) {
        // The short limit can pass on a busy machine, with no fault at all.
        assert.ok(blow && fault.isSilent && error.timedOut, `it failed before the fault: ${text}`);
        break;
      }
      if (error || isCutOff) {
        seen.blamed = error?.layer ?? "nobody";
        if (error) checkBlame(fault, error);
        else assert.ok(fault.endsClient, "tabshell died");
        break;
      }
      if (step.gives) assert.equal(text, step.gives);
      if (step.places || step.gives?.includes(id)) order.least = 1;
      if (step.stores) scene.stored.push(step.stores);
    }
  }
  return blow;
}

async function finished(child) {
  const hang = setTimeout(() => child.kill("SIGKILL"), 2 * PATIENCE);
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
  clearTimeout(hang);
  assert.ok(!child.killed, `a command hung: ${child.spawnargs}`);
  assert.doesNotMatch(stderr, /panicked/);
  return { stdout, stderr, status };
}

/** The batch is then run again, which must take up where it stopped. */
async function interruptBatch(scene, trial) {
  const { fault, random, seen } = trial;
  const ids = [nextOrder(), nextOrder()];
  await scene.closeSession();
  await scene.workspace.write({ [`${ids[0]}.csv`]: ["id", ...ids].join("\n") });
  const command = ["run", "row.mjs", "--each", `${ids[0]}.csv`, "--json", ...scene.args];
  const start = (...more) => scene.workspace.spawn([...command, ...more], { env: scene.launch.env });

  const blow = arm(scene, trial, random.below(80));
  const child = start("--timeout", fault.isSilent ? "6" : "40");
  scene.client = child.pid;
  scene.hangUp = () => process.kill(child.pid, "SIGTERM");
  const first = await finished(child);
  scene.wire.watcher = undefined;
  blow.end?.();
  blow.end = undefined;
  seen.steps.push(first.stdout, first.stderr);
  if (fault.endsBrowser && blow.hasStruck) await scene.closeUsersBrowser();
  await scene.startUsersBrowser();
  const again = await finished(start("--resume"));
  seen.steps.push(again.stdout, again.stderr);
  assert.equal(jsonLines(again.stdout).length, ids.length);
  for (const { input, status, result } of jsonLines(again.stdout)) {
    assert.notEqual(status, "not-run");
    if (status === "ok") assert.equal(result, `order ${input.id}`);
    seen.orders.push({ id: input.id, least: Number(status === "ok"), most: 1 });
  }
  const failure = jsonLines(first.stdout).find(({ error }) => error)?.error;
  seen.blamed = failure?.layer;
  if (failure) checkBlame(fault, failure);
  return blow;
}

/** The commands that change a stored file. Each gives its arguments, and a text that the file must then hold. */
const STORING = {
  secret: async (name) => [["secret", "set", name, "--site", "https://example.com"], name],
  async trust(name, workspace) {
    await workspace.write({ [`${name}/scripts/browser-client.mjs`]: `export const name = "${name}";` });
    return [["trust", "add", name], name];
  },
  async skill(name, workspace) {
    await workspace.write(skill(name, {}, ""));
    return [["skills", "approve", name], name];
  },
};

async function interruptStoring(scene, trial, round = 1) {
  const { fault, random, seen } = trial;
  const { workspace } = scene;
  const [command, name] = await random.pick(Object.values(STORING))(nextOrder(), workspace);
  const start = () => {
    const child = workspace.spawn(command);
    child.stdin.on("error", () => {}).end("a value to keep");
    return child;
  };
  const free = fault.needsDisk && fault.strike(scene, undefined, random);
  const child = start();
  // The first change in the folder is the start of the write.
  const watcher = watch(workspace.home, () => free || process.kill(child.pid, "SIGKILL"));
  child.on("exit", () => watcher.close());
  const { status, stderr } = await finished(child).finally(() => free && free());
  seen.steps.push(command.join(" "), stderr);
  if (status) checkBlame(fault, { layer: (seen.blamed = /^\[(\w+)/.exec(stderr)?.[1]), message: stderr });
  if (status === 0) scene.stored.push(name);
  checkLists(scene);
  assert.equal((await finished(start())).status, 0, "the command does not work afterwards");
  scene.stored.push(name);
  const hasStruck = Boolean(free || child.signalCode);
  return hasStruck || round === ROUNDS ? { hasStruck } : interruptStoring(scene, trial, round + 1);
}

/** Calls go on failing for as long as it takes tabshell to hear of the fault, and no longer. */
async function afterFault(scene, trial, code) {
  for (let attempt = 0; ; attempt++) {
    const { error } = await runCell(scene, code);
    if (!error) return;
    assert.ok(attempt < 1, `the session does not work afterwards: ${error.message}`);
    checkBlame(trial.fault, error);
  }
}

async function recover(scene, trial) {
  const { fault, flow } = trial;
  if (fault.endsBrowser && flow !== "batch") await scene.closeUsersBrowser();
  if (fault.endsClient) await scene.closeSession();
  await settles(() => assert.deepEqual(scene.doomed.filter(isAlive), [], "a process is left"));
  await scene.start();
  const id = nextOrder();
  trial.seen.orders.push({ id, least: 1, most: 1 });
  const visit = `const page = tab.playwright; await tab.goto("${scene.shop.origin}/shop?${id}#afterwards");`;
  const isKept = (fault.keepsTab || (fault.breaksConnection && scene.user)) && scene.tab;
  if (isKept) await afterFault(scene, trial, `const tab = await browser.tabs.get("${scene.tab}"); ${visit}`);
  // A new tab costs a new process, so the old one serves on where it is the only one.
  if (!isKept || MANY_TABS.includes(flow)) {
    await afterFault(scene, trial, `await browser.tabs.finalize({}); const tab = await browser.tabs.new(); ${visit}`);
  }
  scene.tab = await scene.output('await page.getByText("Buy").click({ timeout: 20_000 }); tab.id');
  return `${id}#afterwards`;
}

export function checkOrders(shop, orders) {
  for (const { id, least, most } of orders) {
    const count = shop.ordersOf(id);
    assert.ok(count <= 1, `${id} was doubled`);
    assert.ok(count >= least, `${id} was reported as placed, and was not`);
    assert.ok(count <= most, `${id} was reported as not sent, and was placed`);
  }
}

/** Fills in `trial.seen`, and throws if a promise is broken. */
export async function runTrial(scene, trial) {
  const { fault, flow, seen } = trial;
  await scene.start();
  if (flow in FLOWS && !scene.tab) await scene.openTab();
  const interrupt = { batch: interruptBatch, storing: interruptStoring }[flow] ?? interruptFlow;
  const blow = await interrupt(scene, trial);
  scene.wire.watcher = undefined;
  blow?.end?.();
  seen.hasStruck = blow?.hasStruck;
  if (flow === "storing") return checkFiles(scene);
  const held = await recover(scene, trial);
  checkOrders(scene.shop, seen.orders);
  checkNoPanic(scene);
  checkFiles(scene);
  await settles(() => checkLeftovers(scene));
  if (!scene.user) return;
  // Only the extension outlives a killed session. And nobody knows of a tab whose news was lost.
  const isAbandoned = scene.backend === "url" && fault.endsClient && !fault.isOrderly;
  const isUnheardOf = (url) => flow === "batch" || fault.isSilent || !url.includes("/shop") || url.endsWith("#pop-up");
  await checkTabs(scene, held, (url) => isAbandoned || (fault.losesTabs && isUnheardOf(url)));
}
