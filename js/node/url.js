// `node:url`, with the functions from before `URL` that packages still call.

import { checkString } from "../kernel/internals.js";
import { fileURLToPath, pathToFileURL } from "./file-urls.js";
import querystring from "./querystring.js";

const SLASHED = /^(https?|ftp|gopher|file|wss?):$/;
const FIELDS = "protocol slashes auth host port hostname hash search query pathname path href".split(" ");
/** A base under which an address with no host of its own can be resolved. */
const NOWHERE = "nowhere://nowhere";

/** @param {string} domain */
function domainToASCII(domain) {
  return URL.parse(`http://${domain}`)?.hostname ?? "";
}

/** @this {Record<string, any>} */
function Url() {
  for (const field of FIELDS) this[field] = null;
}
Object.assign(Url.prototype, {
  /** @this {Record<string, any>} */
  format() {
    return format(this);
  },
  /** @this {Record<string, any>} @param {string} other */
  resolve(other) {
    return resolve(this.href, other);
  },
});

/** Unlike `URL` it takes a relative address, and leaves dots in a path. @param {string} address */
function parse(address, parsesQuery = false, slashesMeanHost = false) {
  /** @type {Record<string, any>} */
  const url = Reflect.construct(Url, []);
  const encode = (/** @type {string} */ text) =>
    text.replace(/[\t\n\r "'<>\\^`{|}]/g, (it) => `%${it.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`);
  const [, scheme, before, search, hash] =
    /^([a-z\d.+-]+:)?([^?#]*)(\?[^#]*)?(#.*)?$/is.exec(checkString("url", address).trim()) ?? [];
  const protocol = scheme?.toLowerCase();
  let rest = before.replaceAll("\\", "/");
  const hasSlashes = rest.startsWith("//") && Boolean(protocol || slashesMeanHost);
  if (hasSlashes || (protocol && !SLASHED.test(protocol) && protocol !== "javascript:")) {
    const [whole = "", auth, name = "", port] =
      /^(?:\/\/)?(?:([^/]*)@)?(\[[^\]/]*\]|[^/:]*)(?::(\d*))?/.exec(rest) ?? [];
    const host = /[^ -~]/.test(name) ? domainToASCII(name) : name.toLowerCase();
    Object.assign(url, {
      slashes: hasSlashes || null,
      auth: auth === undefined ? null : decodeURIComponent(auth),
      port: port || null,
    });
    Object.assign(url, { host: host + (port ? `:${port}` : ""), hostname: host.replace(/^\[|\]$/g, "") });
    rest = rest.slice(whole.length) || (host && SLASHED.test(protocol ?? "") ? "/" : "");
  }
  Object.assign(url, {
    protocol: protocol ?? null,
    hash: hash ? encode(hash) : null,
    search: search ? encode(search) : null,
  });
  url.query = parsesQuery ? querystring.parse(url.search?.slice(1)) : (url.search?.slice(1) ?? null);
  url.pathname = encode(rest) || null;
  url.path = (url.pathname ?? "") + (url.search ?? "") || null;
  url.href = format(url);
  return url;
}

/** @param {any} url @param {{ auth?: boolean, fragment?: boolean, search?: boolean }} [options] @returns {string} */
function format(url, { auth = true, fragment = true, search = true } = {}) {
  if (url instanceof URL) {
    const dropped = {
      ...(!auth && { username: "", password: "" }),
      ...(!fragment && { hash: "" }),
      ...(!search && { search: "" }),
    };
    return Object.assign(new URL(url), dropped).href;
  }
  if (typeof url === "string") return parse(url).href;
  const prefixed = (/** @type {string} */ mark, text = "") =>
    text && !text.startsWith(mark) ? mark + text : (text ?? "");
  const protocol = url.protocol ? url.protocol.replace(/:?$/, ":") : "";
  const name = url.hostname?.includes(":") && !url.hostname.startsWith("[") ? `[${url.hostname}]` : url.hostname;
  const host = url.host || (name ? name + (url.port ? `:${url.port}` : "") : "");
  const user = url.auth && host ? `${encodeURIComponent(url.auth).replaceAll("%3A", ":")}@` : "";
  const hasSlashes = url.slashes || (SLASHED.test(protocol) && (host || protocol === "file:"));
  const path = (url.pathname ?? "").replace(/[#?]/g, encodeURIComponent);
  const query = prefixed("?", url.search || querystring.stringify(url.query)).replaceAll("#", "%23");
  return `${protocol}${hasSlashes ? "//" : ""}${user}${host}${hasSlashes ? prefixed("/", path) : path}${query}${prefixed("#", url.hash)}`;
}

/** @param {string} from @param {string} to */
function resolve(from, to) {
  const { href } = new URL(to, new URL(from, `${NOWHERE}/`));
  if (!href.startsWith(NOWHERE)) return href.replace(/^nowhere:/, "");
  return href.slice(NOWHERE.length + (from.startsWith("/") || to.startsWith("/") ? 0 : 1));
}

/** @param {URL} url */
function urlToHttpOptions({ protocol, hostname, hash, search, pathname, href, port, username, password }) {
  const auth = (username || password) && { auth: decodeURIComponent(`${username}:${password}`) };
  const where = {
    protocol,
    hostname: hostname.replace(/^\[|\]$/g, ""),
    hash,
    search,
    pathname,
    path: pathname + search,
    href,
  };
  return { ...where, ...(port && { port: Number(port) }), ...auth };
}

export default {
  domainToASCII,
  fileURLToPath,
  format,
  parse,
  pathToFileURL,
  resolve,
  URL,
  Url,
  URLSearchParams,
  urlToHttpOptions,
};
