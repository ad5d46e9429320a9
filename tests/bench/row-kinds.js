// What rows are made of: who runs them, their targets, and the ways to take a turn.
import { burst, time } from "./sampling.js";

export const PEERS = ["playwright", "playwright-mcp", "agent-browser"];
export const ratio = (limit, against = PEERS, of = "tabshell-mcp") => ({ of, against, limit });
export const atMost = (limit, of = "tabshell-mcp") => ({ of, limit });
export const everyone = ({ isSpecial }) => !isSpecial;
export const allButFloor = (contender) => everyone(contender) && contender.name !== "raw-cdp";
export const orRun = (runsOn) => (contender) => runsOn(contender) || contender.name === "tabshell-run";
export const only =
  (...names) =>
  (contender) =>
    names.includes(contender.name);

/**
 * Times one of a driver's calls. A driver that keeps its own clock leaves the reading in `elapsed`.
 * A call may answer with a function, which fetches the result for checking once the clock has stopped.
 */
export async function timeCall(driver, call) {
  const { value, elapsed } = await time(call);
  return { elapsed: driver.elapsed ?? elapsed, value: typeof value === "function" ? await value() : value };
}

/** A row whose every sample starts new processes. */
export const fresh = (sample) => ({
  turns: (rounds) => 2 * rounds,
  async turn(contender, field) {
    const start = performance.now();
    return [
      await field.withFresh(contender, (driver) => sample(driver, field.server, () => performance.now() - start)),
    ];
  },
});

/** A row that loads a page in a running browser, and then samples back to back. */
export const warm = (path, sample) => ({
  turns: (rounds) => rounds,
  async turn(contender, field) {
    const driver = field.warm(contender);
    await driver.open(field.server.url(path));
    await driver.fixViewport?.();
    return burst((serial) => sample(driver, serial, field.server));
  },
});

/** A row with a result that does not vary. */
export const once = (sample) => ({ ...fresh(sample), turns: () => 1 });
