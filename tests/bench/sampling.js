// Runs in Node and in tabshell's kernel, so it imports nothing.

const MOST_SAMPLES = 100;
const FEWEST_SAMPLES = 2;
const BURST_MILLISECONDS = 200;

let serial = 0;

/** Calls `sample` back to back, each time with a new number, and drops the first result as a warm-up. */
export async function burst(sample) {
  await sample(++serial);
  const samples = [];
  const end = performance.now() + BURST_MILLISECONDS;
  while (samples.length < FEWEST_SAMPLES || (samples.length < MOST_SAMPLES && performance.now() < end)) {
    samples.push(await sample(++serial));
  }
  return samples;
}

export async function time(action) {
  const start = performance.now();
  const value = await action();
  return { value, elapsed: performance.now() - start };
}

export function checkEqual(found, expected) {
  const [foundText, expectedText] = [found, expected].map((value) => JSON.stringify(value));
  if (foundText === expectedText) return;
  throw new Error(`wrong result: expected ${expectedText?.slice(0, 100)}, found ${foundText?.slice(0, 100)}`);
}

export function checkIncludes(text, parts) {
  const missing = parts.find((part) => !text.includes(part));
  if (missing) throw new Error(`wrong result: "${missing}" is not among its ${text.length} characters`);
}
