import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import path from "node:path";
import { buffer } from "node:stream/consumers";
import { createSite } from "./site.js";
import { serveSocket } from "./web-socket.js";

const HTML = "text/html; charset=utf-8";
const TYPES = {
  ".html": HTML,
  ".css": "text/css; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".mjs": "text/javascript; charset=utf-8",
  ".json": "application/json",
  ".txt": "text/plain; charset=utf-8",
  ".svg": "image/svg+xml",
  ".png": "image/png",
  ".jpg": "image/jpeg",
  ".gif": "image/gif",
  ".pdf": "application/pdf",
};
// Whole pages travel in addresses.
const MAX_HEADER_BYTES = 4 * 1024 * 1024;

/**
 * Starts a server on loopback. The result has every builder of site.js, and also `requests` (all that came, as
 * `{ method, url, host, path, headers }`), `hitCount(url)`, `whenRequested(url)`, `releaseNow(key)` and `close()`.
 *
 * `routes` maps a path to a page's HTML, to a response as `reply` takes it, or to a `(request, response)` handler.
 * A path that ends in "/" may map to `{ folder }`, which is served below it. Routes may be added after the start.
 */
export async function startServer(routes = {}) {
  const requests = [];
  const releases = createLatches();
  const arrivals = createLatches();
  const pathOf = (url) => new URL(url, "http://127.0.0.1").pathname;
  const hitCount = (url) => requests.filter((request) => request.path === pathOf(url)).length;
  const answer = (response, value) => sendJson(response, value, { "access-control-allow-origin": "*" });

  async function respond(request, response, pathname) {
    const route = routes[pathname];
    if (typeof route === "function") return route(request, response);
    if (typeof route === "string") return sendReply(request, response, { body: route }, releases);
    if (route && !route.folder) return sendReply(request, response, route, releases);

    const [, action, argument] = pathname.split("/");
    switch (action) {
      case "empty":
      case "empty.html":
        return sendReply(request, response, {}, releases);
      case "reply":
        return sendReply(request, response, decode(argument), releases);
      case "echo":
        return sendEcho(request, response);
      case "release":
        releases(argument).resolve();
        return answer(response, true);
      case "hits":
        return answer(response, hitCount(decode(argument)));
      case "arrived":
        await arrivals(decode(argument)).promise;
        return answer(response, true);
      default:
        return sendFile(response, routes, pathname);
    }
  }

  function note({ method, url, headers }) {
    const pathname = url.split("?")[0];
    requests.push({ method, url, host: headers.host, path: pathname, headers });
    arrivals(pathname).resolve();
    return pathname;
  }

  const server = createServer({ maxHeaderSize: MAX_HEADER_BYTES }, (request, response) => {
    respond(request, response, note(request)).catch((error) => {
      if (!response.headersSent) response.writeHead(500, { "content-type": TYPES[".txt"] });
      response.end(String(error));
    });
  });
  const upgraded = [];
  server.on("upgrade", (request, socket) => {
    note(request);
    upgraded.push(socket);
    serveSocket(request, socket);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  return {
    ...createSite(server.address().port),
    routes,
    requests,
    hitCount,
    whenRequested: (url) => arrivals(pathOf(url)).promise,
    releaseNow: (key) => releases(key).resolve(),
    async close() {
      const closed = once(server.close(), "close");
      server.closeAllConnections();
      for (const socket of upgraded) socket.destroy();
      await closed;
    },
  };
}

/** One promise for each key, with its `resolve`, made by whichever side asks first. */
function createLatches() {
  const latches = new Map();
  return (key) => {
    if (!latches.has(key)) latches.set(key, Promise.withResolvers());
    return latches.get(key);
  };
}

function decode(text) {
  return JSON.parse(Buffer.from(text, "base64url").toString());
}

async function sendReply(request, response, reply, releases) {
  if (reply.hold) await releases(reply.hold).promise;
  if (reply.drop === "head") return request.socket.destroy();
  if (reply.credentials && request.headers.authorization !== `Basic ${btoa(reply.credentials)}`) {
    return response.writeHead(401, { "www-authenticate": 'Basic realm="test"', "content-type": HTML }).end("Denied");
  }

  const body = reply.base64 ? Buffer.from(reply.base64, "base64") : Buffer.from(reply.body ?? "");
  response.statusCode = reply.status ?? 200;
  if (reply.statusText) response.statusMessage = reply.statusText;
  response.setHeader("content-type", reply.type ?? HTML);
  for (const [name, value] of Object.entries(reply.headers ?? {})) response.setHeader(name, value);
  if (reply.drop === "body") return response.write(body, () => request.socket.destroy());
  if (!reply.holdEnd) return response.end(body);
  response.write(body);
  await releases(reply.holdEnd).promise;
  response.end();
}

async function sendEcho(request, response) {
  const { method, url, headers } = request;
  const body = await buffer(request);
  const anyCaller = {
    "access-control-allow-origin": headers.origin ?? "*",
    "access-control-allow-credentials": "true",
    "access-control-allow-methods": headers["access-control-request-method"] ?? "*",
    "access-control-allow-headers": headers["access-control-request-headers"] ?? "*",
  };
  sendJson(response, { method, url, headers, body: body.toString(), base64: body.toString("base64") }, anyCaller);
}

// Sent as plain text, so that a tab that goes to the address shows the JSON and nothing else.
function sendJson(response, value, headers) {
  response.writeHead(200, { "content-type": TYPES[".txt"], "cache-control": "no-store", ...headers });
  response.end(JSON.stringify(value));
}

async function sendFile(response, routes, pathname) {
  const prefix = Object.keys(routes).find((candidate) => routes[candidate].folder && pathname.startsWith(candidate));
  if (prefix) {
    // Normalising from the root keeps ".." inside the folder.
    const inside = path.posix.normalize(`/${decodeURIComponent(pathname.slice(prefix.length))}`);
    const file = path.join(routes[prefix].folder, inside, inside.endsWith("/") ? "index.html" : "");
    const bytes = await readFile(file).catch(() => null);
    const type = TYPES[path.extname(file)] ?? "application/octet-stream";
    if (bytes) return response.writeHead(200, { "content-type": type }).end(bytes);
  }
  response.writeHead(404, { "content-type": TYPES[".txt"] }).end("Not found");
}
