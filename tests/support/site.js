// The addresses that server.js answers. There are no Node imports here, so that the kernel can load this module too.

function encode(value) {
  const bytes = new TextEncoder().encode(JSON.stringify(value));
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/** URL builders for the server on `port`, as reached through `host`. */
export function createSite(port, host = "127.0.0.1") {
  const origin = `http://${host}:${port}`;

  /**
   * An address that carries its own response. The query and the fragment stay free for the test.
   * - `body` (text) or `base64`, `type`, `status`, `statusText`, `headers` (an array value repeats the header)
   * - `name`: the last part of the path
   * - `hold`: a key; nothing is sent until `release(key)` is requested
   * - `holdEnd`: a key; the body is sent, and the response stays open until `release(key)` is requested
   * - `drop`: "head" closes the connection unanswered, "body" part of the way through
   * - `credentials`: "user:password", demanded by basic authentication
   */
  const reply = ({ name = "page.html", ...response } = {}) => `${origin}/reply/${encode(response)}/${name}`;
  const typed = (type, name) => (body, options) => reply({ body, type, name, ...options });
  const about = (action) => (url) => `${origin}/${action}/${encode(new URL(url, origin).pathname)}`;

  return {
    port,
    origin,
    /** The same builders on another host name: "localhost", "a.localhost" and "b.localhost" are different sites. */
    on: (otherHost) => createSite(port, otherHost),
    /** The same builders on a second site. */
    get cross() {
      return createSite(port, host === "localhost" ? "127.0.0.1" : "localhost");
    },
    url: (path) => origin + path,
    /** A blank page. Any path below /empty/ is one too. */
    empty: `${origin}/empty.html`,
    blank: (name) => `${origin}/empty/${name}`,
    /** Answers with the request as JSON: `{ method, url, headers, body, base64 }`. So does any path below it. */
    echo: `${origin}/echo`,
    /** A WebSocket, as web-socket.js answers it. */
    socket: `ws://${host}:${port}/socket`,
    /** Closes the connection without an answer. */
    dropped: reply({ drop: "head", name: "dropped" }),
    reply,
    html: typed("text/html; charset=utf-8", "page.html"),
    text: typed("text/plain; charset=utf-8", "text.txt"),
    script: typed("text/javascript; charset=utf-8", "script.js"),
    style: typed("text/css; charset=utf-8", "style.css"),
    json: (value, options) => typed("application/json", "data.json")(JSON.stringify(value), options),
    redirect: (location, options) => reply({ status: 302, headers: { location }, name: "redirect", ...options }),
    download: (filename, body, options) =>
      reply({
        body,
        type: "application/octet-stream",
        headers: { "content-disposition": `attachment; filename="${filename}"` },
        name: "download",
        ...options,
      }),
    /** A key for `hold`, or a `name`, that no other test uses. */
    unique: () => `key${Math.random().toString(36).slice(2)}`,
    /** Lets go of the responses held under `key`, now and later. */
    release: (key) => `${origin}/release/${key}`,
    /** Answers with the number of requests so far for the path of `url`, on any host. */
    hits: about("hits"),
    /** Answers once the path of `url` has been requested. */
    arrived: about("arrived"),
  };
}
