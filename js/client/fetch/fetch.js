import { ignore, send } from "../connection.js";
import { Request, Response } from "./messages.js";

/** @param {ConstructorParameters<typeof Request>} given */
export async function fetch(...given) {
  const request = new Request(...given);
  const { url, method, headers, redirect, signal } = request;
  const body = request._hasBody ? (await request.bytes()).toBase64() : null;
  signal.throwIfAborted();
  const id = String(Math.random());
  const abort = () => void send("fetch", { abortFetch: id }).catch(ignore);
  signal.addEventListener("abort", abort);
  let fetched;
  try {
    fetched = await send("fetch", { fetch: { id, url, method, headers: [...headers], body, redirect } });
  } catch (error) {
    throw signal.aborted ? signal.reason : error;
  } finally {
    signal.removeEventListener("abort", abort);
  }
  const { text, base64 } = fetched.body;
  const content = base64 === undefined ? new Blob([text]) : Uint8Array.fromBase64(base64);
  return Object.assign(new Response(content, fetched), { url: fetched.url, redirected: fetched.redirected });
}
