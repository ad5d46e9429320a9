// Pages whose parts have known places and colours, and ways to read pictures and videos back in a real browser.

import { readFile } from "node:fs/promises";
import { serverFor } from "../policy/support.js";
import { journalOf } from "../watch/support.js";

/** Each is 300 by 60. */
export const PLACES = { user: [600, 100], secret: [600, 200], framed: [600, 300], stored: [600, 400], go: [600, 500] };
const at = (name) => `style="position: fixed; left: ${PLACES[name][0]}px; top: ${PLACES[name][1]}px"`;
const STYLE = `<style>body { margin: 0; background: rgb(0 0 255) }
  input, button, iframe { box-sizing: border-box; width: 300px; height: 60px; border: 0; font-size: 50px }</style>`;

const routesFor = (frameOrigin) => ({
  "/": `<title>Order</title>${STYLE}<form action="/done" method="post">
    <input aria-label="User" ${at("user")}><input aria-label="Note" ${at("stored")}>
    <input aria-label="Security code" ${at("secret")} oninput="console.log('typed ' + value); fetch('/slow?typed=' + value)">
    <script>console.log("see ${frameOrigin}/private")</script>
    <iframe src="${frameOrigin}/frame" ${at("framed")}></iframe>
    <button ${at("go")} onclick="console.error('<img src=x onerror=alert(1)></' + 'script><!--')">Go</button></form>`,
  "/frame": `${STYLE}<body style="background: rgb(255 0 0)"><input autocomplete="cc-number" value="4111111111111111">
    <script>console.log("in the frame")</script>`,
  "/stubborn": `${STYLE}<style>input { color: black !important; filter: none !important }</style>
    <input autocomplete="one-time-code" value="WWWW" ${at("secret")}>`,
  "/red": `<body style="background: rgb(255 0 0)">`,
  "/done": `<title>Done</title><body style="background: rgb(0 255 0)"><h1>Thank you</h1>`,
  "/pale": `<body style="background: rgb(238 238 238)">`,
});

/** The form's frame is another site's, and has a secret field of its own. */
export async function serveOrder(context) {
  const slow = [];
  // The first few are answered only after the typing that made them. More would use up the browser's connections.
  const routes = {
    "/slow": (_, response) => (slow.length < 3 ? slow.push(response) : response.end()),
    "/answer": (_, response) => [...slow.splice(0), response].forEach((it) => it.end()),
  };
  const server = await serverFor(context, routes);
  Object.assign(routes, routesFor(server.cross.origin));
  return server;
}

export async function linesOf(workspace) {
  const text = await readFile(await journalOf(workspace), "utf8");
  return text
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
}

/**
 * Runs in a page. Says what a JPEG, or a WebM at each tenth of a second, shows at each of `places` and as its
 * `ground`: `text` where there is any, and otherwise a colour.
 */
async function read({ base64, isVideo, places }) {
  const src = URL.createObjectURL(new Blob([Uint8Array.from(atob(base64), (it) => it.charCodeAt(0))]));
  const media = Object.assign(document.createElement(isVideo ? "video" : "img"), { src });
  const event = (name) =>
    new Promise((resolve, reject) => {
      media.addEventListener(name, resolve, { once: true });
      media.onerror = () => reject(new Error(media.error?.message ?? "it cannot be decoded"));
    });
  await event(isVideo ? "loadeddata" : "load");
  const pen = new OffscreenCanvas(1280, 720).getContext("2d", { willReadFrequently: true });
  const lookAt = ([x, y]) => {
    const { data } = pen.getImageData(x + 12, y + 12, 276, 36);
    const greens = data.filter((_, place) => place % 4 === 1);
    if (Math.max(...greens) - Math.min(...greens) > 70) return "text";
    const colours = {
      "0,0,2": "blue",
      "0,2,0": "green",
      "2,0,0": "red",
      "1,1,1": "grey",
      "2,2,2": "white",
      "0,0,0": "dark",
    };
    if (Math.abs(data[1] - 238) < 5 && Math.abs(data[0] - 238) < 5) return "pale";
    return colours[[...data.slice(0, 3)].map((it) => Math.round(it / 127.5))] ?? "mixed";
  };
  const look = () => {
    pen.drawImage(media, 0, 0, 1280, 720);
    return Object.fromEntries(Object.entries({ ground: [20, 560], ...places }).map(([name, it]) => [name, lookAt(it)]));
  };
  if (!isVideo) return look();
  const frames = [];
  for (let time = 0.01; time < media.duration; time += 0.1) {
    media.currentTime = time;
    await event("seeked");
    frames.push(look());
  }
  return { frames, size: `${media.videoWidth}x${media.videoHeight}`, duration: media.duration };
}

export const readPicture = (page, base64) => page.evaluate(read, { base64, places: PLACES });

export async function readVideo(page, file) {
  return page.evaluate(read, { base64: await readFile(file, "base64"), isVideo: true, places: PLACES });
}

/** The values in their order, without repeats. */
export const changesOf = (frames, name) =>
  frames.map((it) => it[name]).filter((it, place, all) => it !== all[place - 1]);
