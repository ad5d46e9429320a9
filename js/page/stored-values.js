// The values of IndexedDB as JSON. The tags are those of Playwright's files, with more for maps, sets and blobs.

const SPECIAL = { undefined: undefined, null: null, NaN: NaN, Infinity: Infinity, "-Infinity": -Infinity, "-0": -0 };
const ARRAYS = {
  ...{ i8: Int8Array, ui8: Uint8Array, ui8c: Uint8ClampedArray, i16: Int16Array, ui16: Uint16Array, i32: Int32Array },
  ...{ ui32: Uint32Array, f32: Float32Array, f64: Float64Array, bi64: BigInt64Array, bui64: BigUint64Array },
};

/** @param {unknown} value */
const isPlainObject = (value) => Object.getPrototypeOf(value ?? 0) === Object.prototype;

/** Whether JSON gives it back as it is. @param {any} value @returns {boolean} */
export function isPlainJson(value, seen = new Set()) {
  if (typeof value === "number") return Number.isFinite(value) && !Object.is(value, -0);
  if (value === null || typeof value === "string" || typeof value === "boolean") return true;
  if (seen.has(value) || !(Array.isArray(value) || isPlainObject(value))) return false;
  seen.add(value);
  return (Array.isArray(value) ? [...value] : Object.values(value)).every((item) => isPlainJson(item, seen));
}

/** @param {any} value @param {Map<unknown, number>} ids @returns {Promise<unknown>} */
export async function toStored(value, ids = new Map()) {
  const [special] = Object.entries(SPECIAL).find(([, known]) => Object.is(known, value)) ?? [];
  if (special) return { v: special };
  if (typeof value === "bigint") return { bi: String(value) };
  if (typeof value !== "object") return value;
  if (value instanceof Date) return { d: value.toJSON() };
  if (value instanceof RegExp) return { r: { p: value.source, f: value.flags } };
  if (value instanceof Error) return { e: { n: value.name, m: value.message, s: value.stack } };
  if (value instanceof ArrayBuffer) return { ab: { b: new Uint8Array(value).toBase64() } };
  const [k] = Object.entries(ARRAYS).find(([, Kind]) => value instanceof Kind) ?? [];
  if (k) return { ta: { k, b: new Uint8Array(value.buffer, value.byteOffset, value.byteLength).toBase64() } };
  if (value instanceof Blob) {
    const file = value instanceof File && { name: value.name, lastModified: value.lastModified };
    return { blob: { type: value.type, ...file, b: new Uint8Array(await value.arrayBuffer()).toBase64() } };
  }
  if (ids.has(value)) return { ref: ids.get(value) };
  const id = ids.set(value, ids.size + 1).size;
  const each = (/** @type {Iterable<unknown>} */ items) => Array.fromAsync([...items], (item) => toStored(item, ids));
  if (Array.isArray(value)) return { a: await each(value), id };
  if (value instanceof Set) return { set: await each(value), id };
  if (value instanceof Map) return { map: await each(value), id };
  if (!isPlainObject(value)) throw new Error(`IndexedDB holds a ${value.constructor.name}, which cannot be saved`);
  const values = await each(Object.values(value));
  return { o: Object.keys(value).map((key, at) => ({ k: key, v: values[at] })), id };
}

/** @param {any} stored @param {Map<number, unknown>} made @returns {any} */
export function fromStored(stored, made = new Map()) {
  if (typeof stored !== "object" || stored === null) return stored;
  if ("v" in stored) return Reflect.get(SPECIAL, stored.v);
  if ("bi" in stored) return BigInt(stored.bi);
  if ("d" in stored) return new Date(stored.d ?? NaN);
  if ("r" in stored) return new RegExp(stored.r.p, stored.r.f);
  if ("e" in stored) return Object.assign(new Error(stored.e.m), { name: stored.e.n, stack: stored.e.s });
  if ("ab" in stored) return Uint8Array.fromBase64(stored.ab.b).buffer;
  if ("ta" in stored) return new (Reflect.get(ARRAYS, stored.ta.k))(Uint8Array.fromBase64(stored.ta.b).buffer);
  if ("blob" in stored) {
    const { b, name, ...options } = stored.blob;
    const parts = [Uint8Array.fromBase64(b)];
    return name === undefined ? new Blob(parts, options) : new File(parts, name, options);
  }
  if ("ref" in stored) return made.get(stored.ref);
  /** @type {any} */
  const holder = stored.a ? [] : stored.set ? new Set() : stored.map ? new Map() : {};
  made.set(stored.id, holder);
  for (const item of stored.a ?? []) holder.push(fromStored(item, made));
  for (const item of stored.set ?? []) holder.add(fromStored(item, made));
  for (const pair of stored.map ?? []) holder.set(...fromStored(pair, made));
  for (const { k, v } of stored.o ?? []) {
    Object.defineProperty(holder, k, { value: fromStored(v, made), enumerable: true, configurable: true });
  }
  return holder;
}
