import { execFile } from "node:child_process";
import { once } from "node:events";
import { promisify } from "node:util";

export const CALL_LIMIT_MILLISECONDS = 60_000;

const TIMED = 'begun=$EPOCHREALTIME; "$@"; status=$?; printf "\\n%s %s" "$begun" "$EPOCHREALTIME"; exit $status';

/**
 * Runs commands from a shell, as their users do, and leaves the shell's timing of the last in `clock.elapsed`.
 * Starting a process from Node would add several milliseconds of Node's own to each. This needs bash 5.
 */
export function timedCommands(file, options, clock) {
  return async (...args) => {
    const output = await runCommand("bash", ["-c", TIMED, "bash", file, ...args], options);
    const end = output.lastIndexOf("\n");
    const [begun, ended] = output.slice(end).replaceAll(",", ".").trim().split(" ").map(Number);
    if (!(ended > begun)) throw new Error("commands are timed by bash 5, which is not on the PATH");
    clock.elapsed = (ended - begun) * 1000;
    return output.slice(0, end);
  };
}

/** Runs a command to its end and gives its output. A failure's message is what the command said. */
export async function runCommand(file, args, options) {
  const limits = { timeout: CALL_LIMIT_MILLISECONDS, maxBuffer: 2 ** 26 };
  try {
    return (await promisify(execFile)(file, args, { ...limits, ...options })).stdout;
  } catch (error) {
    throw new Error(error.stderr || error.stdout || error.message, { cause: error });
  }
}

/** Numbers a child's requests and pairs each with its reply. One that gets none fails, and does not hang the run. */
export function createRequests(child) {
  const waiting = new Map();
  let lastId = 0;
  let ended;
  const end = (error) => {
    ended ??= error;
    for (const { reject } of waiting.values()) reject(ended);
  };
  child.on("error", end).on("exit", (code, signal) => end(new Error(`the process ended (${signal ?? code})`)));
  for (const stream of child.stdio) stream?.on("error", end);

  return {
    async send(write) {
      if (ended) throw ended;
      const id = ++lastId;
      const reply = Promise.withResolvers();
      waiting.set(id, reply);
      write(id);
      const timer = setTimeout(() => reply.reject(new Error("no answer in time")), CALL_LIMIT_MILLISECONDS);
      try {
        return await reply.promise;
      } finally {
        clearTimeout(timer);
        waiting.delete(id);
      }
    },
    receive({ id, result, error }) {
      if (error) waiting.get(id)?.reject(new Error(error.message));
      else waiting.get(id)?.resolve(result);
    },
  };
}

/** Asks a child to end and waits until it has, so that its last work falls in nobody's sample. */
export async function stop(child, ask) {
  if (child.pid === undefined || child.exitCode !== null || child.signalCode !== null) return;
  const exited = once(child, "exit");
  const timer = setTimeout(() => child.kill("SIGKILL"), 10_000);
  ask();
  await exited;
  clearTimeout(timer);
}

/** The resident MiB of a process and its descendants, leaving out the browser and all below it. */
export async function memoryLessBrowser(root) {
  const table = await runCommand("ps", ["-A", "-ww", "-o", "pid=,ppid=,rss=,args="]);
  const processes = table
    .trim()
    .split("\n")
    .filter((line) => !line.includes("--remote-debugging-"))
    .map((line) => line.trim().split(/\s+/, 3).map(Number));
  const total = ([pid, , kibibytes]) =>
    processes.filter(([, parent]) => parent === pid).reduce((sum, child) => sum + total(child), kibibytes);
  return total(processes.find(([pid]) => pid === root)) / 1024;
}
