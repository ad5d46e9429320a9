// The methods that a `Readable` shares with arrays.

import { checkRange } from "../../kernel/internals.js";
import { Readable } from "./readable.js";

/**
 * @typedef {(item: any) => any} Visit
 * @typedef {{ concurrency?: number, signal?: AbortSignal }} Options
 */

/** Each item with what `visit` gave for it, in order. @param {Readable} source @param {Visit} visit @param {Options} [options] */
async function* visited(source, visit, { concurrency = 1, signal } = {}) {
  checkRange("concurrency", concurrency, 1, Infinity);
  /** @type {Promise<[any, any]>[]} */
  const running = [];
  for await (const item of source) {
    signal?.throwIfAborted();
    running.push(Promise.try(visit, item).then((result) => [item, result]));
    // Its failure is thrown when its turn comes.
    running.at(-1)?.catch(() => {});
    if (running.length >= concurrency) yield* running.splice(0, 1);
  }
  yield* running;
}

/** @type {Record<string, (source: Readable, first: any, options?: Options) => AsyncIterable<unknown>>} */
const STREAMING = {
  async *map(source, visit, options) {
    for await (const [, result] of visited(source, visit, options)) yield result;
  },
  async *flatMap(source, visit, options) {
    for await (const [, results] of visited(source, visit, options)) yield* results;
  },
  async *filter(source, visit, options) {
    for await (const [item, isKept] of visited(source, visit, options)) if (isKept) yield item;
  },
  async *drop(source, count) {
    for await (const item of source) if (count-- <= 0) yield item;
  },
  async *take(source, count) {
    for await (const item of source) {
      if (count-- > 0) yield item;
      if (count <= 0) return;
    }
  },
};

/** @param {Readable} source @param {Visit} visit @param {Options} [options] */
async function first(source, visit, options) {
  for await (const [item, isFound] of visited(source, visit, options)) if (isFound) return { item };
  return undefined;
}

/** @type {Record<string, (source: Readable, visit: any, ...rest: any[]) => Promise<unknown>>} */
const SUMMING = {
  every: async (source, visit, options) => !(await first(source, async (item) => !(await visit(item)), options)),
  find: async (source, visit, options) => (await first(source, visit, options))?.item,
  forEach: (source, visit, options) => first(source, async (item) => void (await visit(item)), options),
  some: async (source, visit, options) => Boolean(await first(source, visit, options)),
  toArray: (source) => Array.fromAsync(source),
  async reduce(source, combine, ...total) {
    for await (const item of source) total[0] = total.length > 0 ? await combine(total[0], item) : item;
    return total[0];
  },
};

for (const [name, operator] of Object.entries({ ...STREAMING, ...SUMMING })) {
  /** @this {Readable} @param {[any, ...any[]]} values */
  const method = function (...values) {
    return name in STREAMING ? Readable.from(operator(this, ...values)) : operator(this, ...values);
  };
  Object.defineProperty(Readable.prototype, name, { value: method, writable: true, configurable: true });
}
