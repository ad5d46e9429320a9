// `tabshell watch`, and a person's browser to open it in.

import { once } from "node:events";
import { readdir } from "node:fs/promises";
import { connect, createServer } from "node:net";
import path from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";
import { BROWSER_FLAGS, findBrowser } from "../support/browser.js";

/** Every control has a known place, so that a person can click it in the picture. */
export const SIGN_IN = `<title>Sign in</title><style>body { background: rgb(0 0 255) } input, button { position: fixed;
  left: 600px; width: 300px; height: 60px }</style><form action="/home" method="post">
  <input name="user" aria-label="User" style="top: 100px"><input name="pw" type="password" style="top: 300px"
  oninput="console.log('typed ' + value)"><button style="top: 500px">Go</button></form>`;

/** Starts `tabshell watch`: its `url`, its `port`, and `close()`. */
export async function startWatch(workspace, args = []) {
  const child = workspace.spawn(["watch", ...args]);
  const [url] = await once(createInterface(child.stdout), "line");
  return { url, port: new URL(url).port, close: (signal) => (child.kill(signal), once(child, "exit")) };
}

/** Forwards another port to the view, as `ssh -L` does: its `url`, `drop()` to cut it, and `restore()`. */
export async function forwardPort(context, watch) {
  const sockets = new Set();
  let isUp = true;
  const tunnel = createServer((near) => {
    if (!isUp) return near.destroy();
    const far = connect(watch.port, "127.0.0.1");
    near.pipe(far).pipe(near);
    for (const end of [near, far]) sockets.add(end.on("error", () => (near.destroy(), far.destroy())));
  });
  await once(tunnel.listen(0, "127.0.0.1"), "listening");
  const drop = () => ((isUp = false), sockets.forEach((socket) => socket.destroy()));
  context.after(() => (drop(), tunnel.close()));
  const url = Object.assign(new URL(watch.url), { host: `localhost:${tunnel.address().port}` }).href;
  return { url, drop, restore: () => void (isUp = true) };
}

/** The path of a workspace's first journal. */
export async function journalOf({ home }) {
  const [name] = await readdir(path.join(home, "journal"));
  return path.join(home, "journal", name);
}

/** `context` is a test's, or `{ after }`. */
export async function launchPersonsBrowser(context) {
  const browser = await chromium.launch({ executablePath: findBrowser(), chromiumSandbox: true, args: BROWSER_FLAGS });
  context.after(() => browser.close());
  return browser;
}

/** The view as a Playwright page with a few helpers. `problems` gathers what it throws and what its CSP refuses. */
export async function openView(browser, url) {
  const page = await browser.newPage();
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => /Content Security|Trusted/.test(message.text()) && problems.push(message.text()));
  await page.goto(url);
  const picture = page.getByRole("img", { name: "The tab, live" });
  const press = (name) => page.getByRole("button", { name, exact: true }).click();
  const status = (text) => page.getByRole("status").getByText(text, { exact: true }).waitFor();
  return Object.assign(page, {
    problems,
    press,
    status,
    timeline: page.getByRole("region", { name: "Cells" }),
    takeOver: async () => (await press("Take over"), status("You have control")),
    picture,
    /** Clicks a point of the tab, in its picture. */
    async clickInTab(x, y) {
      await picture.waitFor();
      const width = await picture.evaluate((image) => parseFloat(getComputedStyle(image).getPropertyValue("--width")));
      const scale = (await picture.boundingBox()).width / width;
      await picture.click({ position: { x: x * scale, y: y * scale } });
    },
    /** Waits until the picture's left edge is mostly red (0), green (1) or blue (2). */
    showsColour: (channel) =>
      page.waitForFunction((channel) => {
        const image = document.querySelector("#picture");
        if (image.hidden || image.naturalWidth < 100) return false;
        const canvas = new OffscreenCanvas(1, 1).getContext("2d");
        canvas.drawImage(image, -2, -2);
        const pixel = [...canvas.getImageData(0, 0, 1, 1).data].slice(0, 3);
        return pixel.every((value, place) => (place === channel ? value > 200 : value < 60));
      }, channel),
  });
}
