import { ignore, send } from "../connection.js";
import { readDataUrl } from "./data-url.js";
import { Request, Response } from "./messages.js";

/** @import { Bytes } from "../bytes.js" */
/**
 * @typedef {object} Fetched
 * @property {string} id
 * @property {string} url
 * @property {boolean} redirected
 * @property {number} status
 * @property {string} statusText
 * @property {[string, string][]} headers
 * @property {[string, number] | null} server
 * @property {Bytes | null} body Null while it is still arriving.
 */

/** @param {ConstructorParameters<typeof Request>} given */
export async function fetch(...given) {
  const request = new Request(...given);
  const { url, method, headers, redirect, signal, referrer } = request;
  if (/^https?:/.test(referrer) && !headers.has("referer")) headers.set("referer", referrer);
  const body = request._hasBody ? (await request.bytes()).toBase64() : null;
  signal.throwIfAborted();
  const fetched = url.startsWith("data:")
    ? readDataUrl(url)
    : await sendFetch({ url, method, headers: [...headers], body, redirect }, signal).catch(failAsInNode);
  const incoming = new IncomingBody(fetched, signal);
  const response = Response._fetched(fetched, method === "HEAD" ? null : incoming.stream, incoming);
  if (request.integrity) await checkIntegrity(response.clone(), request.integrity);
  return response;
}

/**
 * @param {object} request The fields of `Fetch` in ops/src/session/fetch/mod.rs.
 * @param {AbortSignal} [signal]
 * @param {(request: unknown) => Promise<any>} [sender]
 * @returns {Promise<Fetched>}
 */
export async function sendFetch(request, signal, sender = (request) => send("fetch", request)) {
  const id = String(Math.random());
  return { id, ...(await unlessAborted(id, signal, () => sender({ fetch: { id, ...request } }))) };
}

/** @param {string} id */
function abort(id) {
  void send("fetch", { abortFetch: id }).catch(ignore);
}

/** @param {string} id @param {AbortSignal | undefined} signal @param {() => Promise<any>} work */
async function unlessAborted(id, signal, work) {
  const stop = () => abort(id);
  signal?.addEventListener("abort", stop);
  try {
    signal?.throwIfAborted();
    return await work();
  } catch (error) {
    throw signal?.aborted ? (stop(), signal.reason) : error;
  } finally {
    signal?.removeEventListener("abort", stop);
  }
}

/** Libraries tell a failure of the network by its class. @param {any} error @returns {never} */
function failAsInNode(error) {
  throw error?.code === "fetch-failed" ? Object.setPrototypeOf(error, TypeError.prototype) : error;
}

/** A response's body, which is asked for as the script reads it. */
export class IncomingBody {
  /** Set by a reader that waits for all of it. A typed secret is then found even if it came in two pieces. */
  isWantedWhole = false;
  /** For each chunk that holds a typed secret, its text without it. @type {WeakMap<Uint8Array, string>} */
  redactedTexts = new WeakMap();

  /** @param {Fetched} fetched @param {AbortSignal} signal */
  constructor({ id, body: whole }, signal) {
    const pull = async (/** @type {ReadableStreamDefaultController} */ controller) => {
      const isWhole = whole !== null || this.isWantedWhole;
      const read = async () => whole ?? (await send("fetch", { readFetch: { id, isWhole } })).body;
      /** @type {Bytes | null} */
      const piece = await unlessAborted(id, signal, read).catch(failAsInNode);
      if (piece?.base64) {
        const chunk = Uint8Array.fromBase64(piece.base64);
        if (piece.redactedText !== undefined) this.redactedTexts.set(chunk, piece.redactedText);
        controller.enqueue(chunk);
      }
      if (isWhole || !piece) controller.close();
    };
    this.stream = new ReadableStream({ pull, cancel: () => abort(id) }, { highWaterMark: 0 });
    // Between two reads too, an abort must end the connection.
    if (whole === null) signal.addEventListener("abort", () => abort(id), { once: true });
  }
}

/** @param {Response} response @param {string} integrity */
async function checkIntegrity(response, integrity) {
  const bytes = await response.bytes();
  for (const bits of [512, 384, 256]) {
    const expected = integrity.split(/\s+/).filter((hash) => hash.startsWith(`sha${bits}-`));
    if (expected.length === 0) continue;
    const hash = new Uint8Array(await crypto.subtle.digest(`SHA-${bits}`, bytes)).toBase64();
    if (expected.includes(`sha${bits}-${hash}`)) return;
    throw new TypeError("fetch failed: the body does not match its integrity");
  }
}
