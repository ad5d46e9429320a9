// The ways by which a page reaches another site.

import { createSocket } from "node:dgram";
import { once } from "node:events";
import { createServer } from "node:http";

/** A site on loopback that notes in `reached` each request's path, each WebSocket's once, and each packet to `stun`. */
export async function startListener(context, host = "127.0.0.1") {
  const reached = [];
  const server = createServer((request, response) => (reached.push(request.url), response.end()));
  server.on("upgrade", ({ url }, socket) => (reached.includes(url) || reached.push(url), socket.destroy()));
  const udp = createSocket("udp4").on("message", () => reached.push("STUN"));
  await Promise.all([server.listen(0, "127.0.0.1"), udp.bind(0, "127.0.0.1")].map((it) => once(it, "listening")));
  context.after(() => (server.close(), server.closeAllConnections(), udp.close()));
  return { reached, origin: `http://${host}:${server.address().port}`, stun: `stun:127.0.0.1:${udp.address().port}` };
}

/** Runs in a page, which then sends to `urls` in each way as it goes, and last of all to `witness`. */
export function sendOnLeaving(urls, witness) {
  const send = (url) => {
    navigator.sendBeacon(url);
    new Image().src = url;
    fetch(url, { keepalive: true, mode: "no-cors" }).catch(() => {});
  };
  for (const type of ["pagehide", "unload", "visibilitychange"]) addEventListener(type, () => urls.forEach(send));
  if (!globalThis.fetchLater) return addEventListener("pagehide", () => send(witness));
  // It takes plain HTTP only on loopback.
  const isLocal = (url) => /^http:\/\/(127.0.0.1|localhost):/.test(url);
  for (const url of [...urls.filter(isLocal), witness]) globalThis.fetchLater(url, { mode: "no-cors" });
}

/**
 * An expression for a page of `site`'s. It opens WebSockets to `origin` from each kind of place, until all end.
 * Each place tries twice, since a busy Chrome fails a socket unsent now and then, even with no session and no rules.
 */
export function openSockets(site, origin) {
  const attempt = (name) =>
    `new Promise((done) => (new WebSocket("${origin.replace("http", "ws")}/${name}").onclose = () => done()))`;
  const socket = (name) => `${attempt(name)}.then(() => ${attempt(name)})`;
  const inWindow = (name, owner) => `<script>${socket(name)}.then(() => ${owner}.postMessage("${name}", "*"))</script>`;
  const inWorker = (name) =>
    site.script(`${socket(name)}.then(() => new BroadcastChannel("").postMessage("${name}")); // ${site.unique()}`);
  const urls = {
    frame: site.cross.html(inWindow("frame", "parent")),
    popup: site.html(inWindow("popup", "opener")),
    ...Object.fromEntries(["worker", "shared", "service"].map((name) => [name, inWorker(name)])),
  };
  const start = (urls) => {
    const channel = new BroadcastChannel("");
    const ended = (name) =>
      new Promise((done) => {
        for (const from of [window, channel]) from.addEventListener("message", ({ data }) => data === name && done());
      });
    document.body.append(Object.assign(document.createElement("iframe"), { src: urls.frame }));
    globalThis.kept = [channel, open(urls.popup), new Worker(urls.worker), new SharedWorker(urls.shared)];
    navigator.serviceWorker.register(urls.service);
    return Promise.all(Object.keys(urls).map(ended));
  };
  return `Promise.all([${socket("page")}, (${start})(${JSON.stringify(urls)})])`;
}
openSockets.paths = ["/frame", "/page", "/popup", "/service", "/shared", "/worker"];

/** Runs in a page, and tries each way to `origin`. */
export async function reachFor(origin) {
  const script = (code) => URL.createObjectURL(new Blob([code], { type: "text/javascript" }));
  const ended = (target, ...events) =>
    new Promise((done) => events.forEach((type) => target.addEventListener(type, done)));
  const frame = document.body.appendChild(Object.assign(document.createElement("iframe"), { src: `${origin}/frame` }));
  const shared = new SharedWorker(
    script(`onconnect = ({ ports }) => fetch("${origin}/shared").catch(() => {}).then(() => ports[0].postMessage(1))`),
  );
  shared.port.start();
  await Promise.allSettled([
    fetch(`${origin}/fetch`),
    ended(frame, "load"),
    ended(new WebSocket(`${origin.replace("http", "ws")}/socket`), "close"),
    ended(new Worker(script(`fetch("${origin}/worker").catch(() => {}).then(() => postMessage(1))`)), "message"),
    ended(shared.port, "message"),
  ]);
}

/** Code that has WebRTC ask a STUN server for its address. */
export const callPeer = (stun) => `(async () => {
  globalThis.peer = new RTCPeerConnection({ iceServers: [{ urls: "${stun}" }] });
  peer.createDataChannel("");
  await peer.setLocalDescription();
})()`;
