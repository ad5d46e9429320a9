import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { after } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { createWorkspace } from "../support/tabshell.js";

export const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

/** One workspace and MCP session for a whole file of tests. */
export async function sharedSession() {
  const workspace = await createWorkspace({ after });
  return { workspace, session: await workspace.mcp() };
}

/** The text of a cell that must fail. */
export async function failureOf(session, code, input) {
  const { isError, text } = await session.js(code, input);
  assert.ok(isError, `the cell passed with: ${text}`);
  return text;
}

/** The live processes that descend from `pid`, each as `{ pid, parent, command }`. */
export function descendants(pid) {
  const all = readdirSync("/proc").flatMap((name) => readProcess(Number(name)) ?? []);
  const below = (parent) => all.filter((one) => one.parent === parent).flatMap((one) => [one, ...below(one.pid)]);
  return below(pid);
}

export const kernelOf = (pid) => descendants(pid).find(({ command }) => command === "tabshell kernel");

/** Nothing tells us when a process that is not our child ends, so this looks until it has. */
export async function exitOf(...pids) {
  for (const signal = AbortSignal.timeout(20_000); pids.some(readProcess);) await sleep(10, undefined, { signal });
}

/** Resolves once a stream has said something that matches, with all that it said. */
export function outputMatching(stream, pattern) {
  let seen = "";
  return new Promise((resolve, reject) => {
    stream.on("data", (chunk) => pattern.test((seen += chunk)) && resolve(seen));
    stream.on("end", () => reject(new Error(`no ${pattern} in: ${seen}`)));
  });
}

function readProcess(pid) {
  try {
    const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1).split(" ");
    const [state, parent, threads] = [fields[0], fields[1], fields[17]];
    const command = readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " ").trim();
    // Its sockets stay open until its last thread has gone.
    return state === "Z" && threads === "1" ? undefined : { pid, parent: Number(parent), command };
  } catch {
    return undefined;
  }
}
