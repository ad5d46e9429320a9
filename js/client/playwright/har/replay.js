// Answers requests from a HAR.

import { fromBase64, readFile, toPath } from "../../bytes.js";
import { send } from "../../connection.js";
import { expectString, wrongCall } from "../../errors.js";
import { checkOptions } from "../../options.js";
import { joinHeaders } from "../network.js";
import { valueIn } from "./entry.js";

/** @import { Context } from "../context.js" */
/** @import { HeaderList, Request } from "../network.js" */
/** @import { Page } from "../page.js" */
/** @typedef {{ text?: string, encoding?: string, _file?: string }} Content */
/** @typedef {{ request: any, response: any }} Entry */

const OPTIONS = ["url", "notFound=abort|fallback", "update", "updateContent=embed|attach", "updateMode=full|minimal"];

/**
 * @param {Context} context
 * @param {Context | Page} source
 * @param {string | URL} path
 * @param {{ url?: string | RegExp, notFound?: string, update?: boolean, updateContent?: string, updateMode?: string }} [options]
 */
export async function routeFromHar(context, source, path, options = {}) {
  checkOptions("routeFromHAR", options, OPTIONS);
  const { url, notFound, update, updateContent: content = "attach", updateMode: mode = "minimal" } = options;
  if (update) return void context.tracing._record(source, path, { content, mode, urlFilter: url });
  const har = await Har.open(expectString("path", toPath(path)));
  await source._own.route(url ?? "**/*", async (/** @type {any} */ route, /** @type {Request} */ request) => {
    const { response } = (await har.find(request)) ?? {};
    if (!response) return notFound === "fallback" ? route.fallback() : route.abort();
    if (response._failureText || response.status < 100) return route.abort();
    await route.fulfill({
      status: response.status,
      headers: headersOf(response),
      body: await har.read(response.content),
    });
  });
}

class Har {
  #entries;
  #readFile;
  /** What each request posted. An API may have thousands at one address. @type {Map<Entry, string>} */
  #posted = new Map();

  /** @param {Entry[]} entries @param {(name: string) => Promise<string>} readFile Gives base64. */
  constructor(entries, readFile) {
    this.#entries = Map.groupBy(entries, ({ request }) => `${request.method} ${request.url.split("#")[0]}`);
    this.#readFile = readFile;
  }

  /** @param {string} path */
  static async open(path) {
    /** @type {Map<string, { base64: string }> | undefined} */
    const zip = path.endsWith(".zip") ? new Map(await send("routeFromHAR", { readZip: path })) : undefined;
    const folder = path.slice(0, path.lastIndexOf("/") + 1);
    const read = async (/** @type {string} */ name) => {
      // A HAR from elsewhere must not hand pages other files of the user's.
      if (name.split("/").includes("..")) throw wrongCall(`routeFromHAR: ${name} is outside the folder of ${path}`);
      const file = zip ? zip.get(name) : await readFile("routeFromHAR", folder + name);
      if (!file) throw wrongCall(`routeFromHAR: ${path} does not hold ${name}`, "Record it again.");
      return file.base64;
    };
    const name = zip ? (zip.keys().find((name) => name.endsWith(".har")) ?? "a HAR") : path.slice(folder.length);
    const text = new TextDecoder().decode(fromBase64(await read(name)));
    try {
      return new Har(JSON.parse(text).log.entries, read);
    } catch {
      throw wrongCall(`routeFromHAR: ${path} is not a HAR`, "Record one with { update: true }.");
    }
  }

  /** @param {Content} [content] */
  async read({ text = "", encoding, _file: file } = {}) {
    if (file !== undefined) return fromBase64(await this.#readFile(file));
    return Buffer.from(text, encoding === "base64" ? "base64" : "utf8");
  }

  /** Of the entries with its address, method and body, the first that shares most headers. @param {Request} request */
  async find(request) {
    const headers = request.headers();
    const posted = withoutBoundary(request.postData() ?? "", headers["content-type"]);
    let [best, bestScore] = [/** @type {Entry | undefined} */ (undefined), -1];
    for (const entry of this.#entries.get(`${request.method()} ${request.url().split("#")[0]}`) ?? []) {
      /** @type {{ postData?: Content, headers?: HeaderList }} */
      const { postData, headers: recorded = [] } = entry.request;
      if (postData && !this.#posted.has(entry)) {
        const text = String(await this.read(postData));
        this.#posted.set(entry, withoutBoundary(text, valueIn(recorded, "content-type")));
      }
      const body = this.#posted.get(entry);
      if (body !== undefined && body !== posted) continue;
      const score = recorded.filter(({ name, value }) => headers[name.toLowerCase()] === value).length;
      if (score > bestScore) [best, bestScore] = [entry, score];
    }
    return best;
  }
}

/** A form's boundary is new each time. @param {string} body @param {string} [type] */
function withoutBoundary(body, type = "") {
  const [, boundary] = /boundary="?([^";]+)/.exec(type) ?? [];
  return boundary ? body.replaceAll(boundary, "") : body;
}

/** The body is whole and plain, whatever it was on the wire. @param {{ headers?: HeaderList, redirectURL?: string }} response */
function headersOf({ headers = [], redirectURL }) {
  const kept = headers.filter(({ name }) => !/^(:|(content-(encoding|length)|transfer-encoding)$)/i.test(name));
  return { ...joinHeaders(kept), ...(redirectURL && { location: redirectURL }) };
}
