// `util.inspect` and `util.format`.

import { inspectWith } from "../../kernel/internals.js";

/** @type {Record<string, (value: any) => string>} */
const DIRECTIVES = {
  s: (value) =>
    isPlain(value) ? inspect(value, { depth: 0 }) : typeof value === "bigint" ? `${value}n` : String(value),
  d: (value) => inspect(typeof value === "bigint" ? value : Number(value)),
  i: (value) => inspect(typeof value === "bigint" ? value : Number.parseInt(value)),
  f: (value) => inspect(Number.parseFloat(value)),
  j: (value) => String(JSON.stringify(value)),
  o: (value) => inspect(value, { depth: 4 }),
  O: (value) => inspect(value),
  c: () => "",
};

/**
 * @param {unknown} value
 * @param {Partial<Record<"depth" | "maxArrayLength" | "maxStringLength", number | null>> | boolean} [options]
 * @param {number | null} [depth] The older way to give it.
 */
export function inspect(value, options, depth = 2) {
  const all = { depth, maxArrayLength: 100, maxStringLength: 10_000, ...(typeof options === "object" && options) };
  return inspectWith(value, {
    breakLength: 80,
    ...all,
    colors: false,
    depth: all.depth ?? Infinity,
    iterableLimit: all.maxArrayLength ?? Infinity,
    strAbbreviateSize: all.maxStringLength ?? Infinity,
    quotes: ["'", '"', "`"],
  });
}

/** @param {unknown[]} values */
export function format(...values) {
  const [template, ...rest] = values;
  if (typeof template === "string" && rest.length > 0) {
    const filled = template.replace(/%([sdifjoOc%])/g, (directive, letter) => {
      if (letter === "%") return "%";
      return rest.length > 0 ? DIRECTIVES[letter](rest.shift()) : directive;
    });
    values = [filled, ...rest];
  }
  return values.map((value) => (typeof value === "string" ? value : inspect(value))).join(" ");
}

/** @param {unknown} value */
function isPlain(value) {
  if (typeof value !== "object" || value === null) return false;
  return Array.isArray(value) || [undefined, Object.prototype.toString].includes(value.toString);
}
