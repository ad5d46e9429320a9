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
  const response = new Response(Uint8Array.fromBase64(fetched.body.base64), fetched);
  return response._from(fetched.url, fetched.redirected, fetched.body.redactedText);
}
