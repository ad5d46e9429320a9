// `node:querystring`.

/** @param {unknown} text */
function escape(text) {
  return encodeURIComponent(String(text));
}

/** What is no valid escape stays as it is. @param {string} text */
function unescape(text) {
  return text.replace(/(?:%[\da-f]{2})+/gi, (run) => Buffer.from(run.replaceAll("%", ""), "hex").toString());
}

/**
 * @param {unknown} text
 * @param {string | null} [separator]
 * @param {string | null} [equals]
 * @param {{ maxKeys?: number, decodeURIComponent?: (text: string) => string }} [options]
 */
function parse(text, separator, equals, { maxKeys = 1000, decodeURIComponent: custom } = {}) {
  /** @type {Record<string, string | string[]>} */
  const found = Object.create(null);
  const decode = (/** @type {string} */ part) => (custom ?? unescape)(part.replaceAll("+", custom ? "%20" : " "));
  const pairs = typeof text === "string" ? text.split(separator || "&", maxKeys > 0 ? maxKeys : undefined) : [];
  for (const pair of pairs.filter(Boolean)) {
    const [name, ...rest] = pair.split(equals || "=");
    const [key, value] = [decode(name), decode(rest.join(equals || "="))];
    const earlier = found[key];
    if (Array.isArray(earlier)) earlier.push(value);
    else found[key] = earlier === undefined ? value : [earlier, value];
  }
  return found;
}

/**
 * @param {unknown} values
 * @param {string | null} [separator]
 * @param {string | null} [equals]
 * @param {{ encodeURIComponent?: (text: string) => string }} [options]
 */
function stringify(values, separator, equals, { encodeURIComponent: encode = escape } = {}) {
  const isPlain = (/** @type {unknown} */ value) =>
    ["string", "boolean", "bigint"].includes(typeof value) || Number.isFinite(value);
  return Object.entries(typeof values === "object" ? (values ?? {}) : {})
    .flatMap(([key, all]) =>
      [all].flat().map((value) => encode(key) + (equals || "=") + (isPlain(value) ? encode(String(value)) : "")),
    )
    .join(separator || "&");
}

export default { decode: parse, encode: stringify, escape, parse, stringify, unescape };
