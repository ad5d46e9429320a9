// Carries values between a cell and a page, as one flat list of JSON primitives and bytes.
// This also runs among a page's own scripts, which may have replaced any built-in, so it uses syntax where it can.

/** @typedef {string | number | boolean | null | { base64: string }} Token */

// Strings, booleans and null stand for themselves. A number is one of these tags, and its parts follow it.
const UNDEFINED = 0;
const NUMBER = 1;
const ODD_NUMBER = 2;
const BIGINT = 3;
const ARRAY = 4;
const OBJECT = 5;
const SEEN = 6;
const HANDLE = 7;
const DATE = 8;
const REGEXP = 9;
const ADDRESS = 10;
const ERROR = 11;
const BINARY = 12;
const MAP = 13;
const SET = 14;
const CALLBACK = 15;

/** The exposed function through which a page calls the functions that a cell has passed to it, by their ids. */
export const CALLBACKS = "__tabshellCall";
/** The name under which a page tells of its routed WebSockets. */
export const SOCKETS = "__tabshellSockets";

const DEEPEST_VALUE = 2000;
const MOST_TOKENS = 10_000_000;
const MOST_CHARACTERS = 200_000_000;

/** A value is past a limit. It is no `Error`, since a page may have replaced that. */
export class TooLarge {
  /** @param {string} limit */
  constructor(limit) {
    this.message = `is past the limit of ${limit}`;
  }
}

const BINARY_KINDS = /^(?:(?:Big)?(?:Int|Uint|Float)\d+(?:Clamped)?Array|ArrayBuffer)$/;
const ERROR_CLASSES = ["EvalError", "RangeError", "ReferenceError", "SyntaxError", "TypeError", "URIError"];

// Literals reach the real constructors even where the globals have been reassigned.
const plainObject = /** @type {ObjectConstructor} */ ({}.constructor);
const classOf = {}.toString;

/**
 * @param {unknown} root
 * @param {(value: object) => number | string | { callback: string } | undefined} standIn For what cannot be copied:
 *   the index of a handle, text to send in its place, or the id of a function that can be called back.
 * @param {number} mostCharacters
 * @returns {Token[]}
 */
export function encodeValue(root, standIn, mostCharacters = MOST_CHARACTERS) {
  /** @type {Token[]} */
  const tokens = [];
  /** @type {Map<object, number> | undefined} */
  let seen;
  let depth = 0;
  let characters = 0;
  /** @param {Token} token */
  const put = (token) => {
    if (tokens.length === MOST_TOKENS) throw new TooLarge(`${MOST_TOKENS} parts`);
    if (typeof token === "string") characters += token.length;
    else if (typeof token === "object" && token !== null) characters += token.base64.length;
    if (characters > mostCharacters) throw new TooLarge(`${mostCharacters} characters`);
    tokens[tokens.length] = token;
  };
  /** @param {number} tag @param {Token} part */
  const putTagged = (tag, part) => (put(tag), put(part));

  /** @param {any} value */
  function add(value) {
    switch (typeof value) {
      case "string":
      case "boolean":
        return put(value);
      case "number":
        if (value === 0 && 1 / value < 0) return putTagged(ODD_NUMBER, "-0");
        return value - value === 0 ? putTagged(NUMBER, value) : putTagged(ODD_NUMBER, `${value}`);
      case "bigint":
        return putTagged(BIGINT, `${value}`);
      case "object":
      case "function":
        return value === null ? put(null) : addReference(value);
      default:
        return put(UNDEFINED);
    }
  }

  /** @param {any} value */
  function addReference(value) {
    const replacement = standIn(value);
    if (typeof replacement === "number") return putTagged(HANDLE, replacement);
    if (typeof replacement === "object") return putTagged(CALLBACK, replacement.callback);
    if (replacement !== undefined) return put(replacement);
    if (typeof value === "function") return put(UNDEFINED);
    const tag = classOf.call(value);
    if (tag !== "[object Object]" && tag !== "[object Array]" && addLeaf(value, tag.slice(8, -1))) return;
    const index = (seen ??= new Map()).get(value);
    if (index !== undefined) return putTagged(SEEN, index);
    seen.set(value, seen.size);
    if (++depth > DEEPEST_VALUE) throw new TooLarge(`${DEEPEST_VALUE} levels of nesting`);
    if (tag === "[object Array]") addItems(ARRAY, value);
    else if (tag === "[object Set]") addItems(SET, [...value]);
    else if (tag === "[object Map]") addItems(MAP, [...value]);
    else addProperties(value);
    depth--;
  }

  /** @param {any} value @param {string} kind */
  function addLeaf(value, kind) {
    if (kind === "Date") (put(DATE), add(value.getTime()));
    else if (kind === "RegExp") (putTagged(REGEXP, value.source), put(value.flags));
    else if (kind === "URL") putTagged(ADDRESS, value.href);
    else if (kind === "Error" || kind === "DOMException") {
      (putTagged(ERROR, `${value.name}`), put(`${value.message}`), put(`${value.stack ?? ""}`));
    } else if (BINARY_KINDS.test(kind)) {
      const bytes = new Uint8Array(value.buffer ?? value, value.byteOffset, value.byteLength);
      (putTagged(BINARY, kind), put({ base64: bytes.toBase64() }));
    } else return false;
    return true;
  }

  /** @param {number} tag @param {unknown[]} items */
  function addItems(tag, items) {
    const { length } = items;
    putTagged(tag, length);
    for (let index = 0; index < length; index++) add(items[index]);
  }

  /** @param {any} value */
  function addProperties(value) {
    const keys = plainObject.keys(value);
    // Such as a DOMRect, whose properties are all inherited.
    if (keys.length === 0 && typeof value.toJSON === "function" && value.toJSON !== /** @type {any} */ ({}).toJSON) {
      const copy = jsonOf(value);
      if (typeof copy === "object" && copy !== null) return addProperties({ ...copy });
      // Nothing can refer back to a text.
      if (typeof copy === "string" && seen?.delete(value)) return put(copy);
    }
    putTagged(OBJECT, keys.length);
    for (let index = 0; index < keys.length; index++) {
      put(keys[index]);
      add(propertyOf(value, keys[index]));
    }
  }

  add(root);
  return tokens;
}

/** @param {{ toJSON(): unknown }} object */
function jsonOf(object) {
  try {
    return object.toJSON();
  } catch {
    return undefined;
  }
}

/** A getter that throws costs only its own property. @param {any} object @param {string} key */
function propertyOf(object, key) {
  try {
    return object[key];
  } catch {
    return undefined;
  }
}

/**
 * @param {Token[]} tokens
 * @param {(index: number) => unknown} [handleAt]
 * @param {(id: string) => unknown} [callbackNamed]
 * @returns {any}
 */
export function decodeValue(tokens, handleAt, callbackNamed) {
  let position = 0;
  /** @type {unknown[]} */
  const seen = [];
  /** @type {() => any} */
  const next = () => {
    // A page can claim any number of items.
    if (tokens[position] === undefined) throw new TypeError("The value is cut short");
    return tokens[position++];
  };

  /** @template T @param {T} container @param {(container: T, index: number) => void} fill */
  function readInto(container, fill) {
    seen[seen.length] = container;
    for (let index = 0, count = next(); index < count; index++) fill(container, index);
    return container;
  }

  /** @returns {any} */
  function read() {
    const tag = next();
    switch (tag) {
      case UNDEFINED:
        return undefined;
      case NUMBER:
        return next();
      case ODD_NUMBER:
        return +next();
      case BIGINT:
        return BigInt(next());
      case SEEN:
        return seen[next()];
      case HANDLE:
        return handleAt?.(next());
      case CALLBACK:
        return callbackNamed?.(next());
      case DATE:
        return new Date(read());
      case REGEXP:
        return new RegExp(next(), next());
      case ADDRESS:
        return new URL(next());
      case ERROR:
        return makeErrorNamed(next(), next(), next());
      case BINARY:
        return makeBinary(next(), next().base64);
      case ARRAY:
        return readInto(/** @type {unknown[]} */ ([]), (array, index) => (array[index] = read()));
      case SET:
        return readInto(new Set(), (set) => set.add(read()));
      case MAP:
        return readInto(new Map(), (map) => map.set(.../** @type {[unknown, unknown]} */ (read())));
      case OBJECT:
        return readInto({}, (object) => setProperty(object, next(), read()));
      default:
        return tag;
    }
  }

  return read();
}

/** @param {any} object @param {string} key @param {unknown} value */
function setProperty(object, key, value) {
  if (key !== "__proto__") object[key] = value;
}

/** @param {string} name @param {string} message @param {string} stack */
export function makeErrorNamed(name, message, stack) {
  const error = new (ERROR_CLASSES.includes(name) ? /** @type {any} */ (globalThis)[name] : Error)(message);
  if (error.name !== name) error.name = name;
  error.stack = stack;
  return /** @type {Error} */ (error);
}

/** @param {string} kind @param {string} base64 */
function makeBinary(kind, base64) {
  const { buffer } = Uint8Array.fromBase64(base64);
  // The other side chooses the name, and must not get to call just any global.
  return kind !== "ArrayBuffer" && BINARY_KINDS.test(kind) ? new /** @type {any} */ (globalThis)[kind](buffer) : buffer;
}
