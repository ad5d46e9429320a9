// `node:stream/consumers`.

/** @typedef {AsyncIterable<any>} Source */

/** @param {Source} source */
export async function buffer(source) {
  return Buffer.concat(
    await Array.fromAsync(source, (chunk) => (chunk instanceof Uint8Array ? chunk : Buffer.from(chunk))),
  );
}

/** @param {Source} source */
export async function arrayBuffer(source) {
  return (await buffer(source)).buffer;
}

/** @param {Source} source */
export async function blob(source) {
  return new Blob([await arrayBuffer(source)]);
}

/** @param {Source} source */
export async function text(source) {
  return new TextDecoder().decode(await buffer(source));
}

/** @param {Source} source */
export async function json(source) {
  return JSON.parse(await text(source));
}
