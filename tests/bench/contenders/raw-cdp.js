import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { CALL_LIMIT_MILLISECONDS, createRequests, stop } from "../processes.js";

/** Runs in a page: the least that a snapshot must ask of each element, with no roles, names or refs. */
function bareWalk(node = document.body) {
  if (!(node instanceof Element)) return node.nodeValue;
  if (!node.checkVisibility({ visibilityProperty: true })) return "";
  const { display, cursor } = getComputedStyle(node);
  const isBoxed = display !== "inline" || cursor === "pointer";
  let text = isBoxed && node.getBoundingClientRect().top < innerHeight ? "\n" : "";
  for (let child = node.firstChild; child; child = child.nextSibling) text += bareWalk(child);
  return text;
}

/** Runs in a page: the least that a search must ask, which is each element for a shadow root and each link for its text. */
function bareSearch(text, tree = document) {
  const walker = document.createTreeWalker(tree, NodeFilter.SHOW_ELEMENT);
  const found = [...tree.querySelectorAll("a[href]")].map((link) => link.textContent).filter((it) => it.includes(text));
  for (let element; (element = walker.nextNode());) {
    if (element.shadowRoot) found.push(...bareSearch(text, element.shadowRoot));
  }
  return found;
}

/** Runs in Swagger UI, and clicks by script. */
async function sendRequest(note) {
  async function find(selector, text = "") {
    const match = () => [...document.querySelectorAll(selector)].find((it) => it.textContent.includes(text));
    while (!match()) await new Promise((resolve) => setTimeout(resolve));
    return match();
  }
  (await find(".opblock-summary-description", `Orders of ${note}.`)).click();
  for (const name of ["Try it out", "Execute"]) (await find("button", name)).click();
  return JSON.parse((await find(".live-responses-table .highlight-code pre")).textContent).url;
}

/** The work of `batch.js`, once its page has loaded. */
const WORK = {
  application: (tab, { note }) => tab.evaluate(`(${sendRequest})(${JSON.stringify(note)})`),
  async form(tab, { note }) {
    await tab.fill("Note", note);
    await tab.click("Add to basket");
    return tab.evaluate("takeEvents()");
  },
};

function launch({ browser, cwd, env }) {
  const args = ["--headless", "--remote-debugging-pipe", `--user-data-dir=${cwd}`, "--no-startup-window"];
  const child = spawn(browser, args, { env, stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"] });
  const [requests, events] = [createRequests(child), new EventEmitter()];
  const write = (message) => child.stdio[3].write(`${JSON.stringify(message)}\0`);

  let unfinished = "";
  child.stdio[4].setEncoding("utf8").on("data", (chunk) => {
    const texts = (unfinished + chunk).split("\0");
    unfinished = texts.pop();
    for (const message of texts.map((text) => JSON.parse(text))) {
      if (message.method) events.emit(`${message.sessionId} ${message.method}`);
      else requests.receive(message);
    }
  });
  return {
    events,
    send: (message) => requests.send((id) => write({ id, ...message })),
    close: () => stop(child, () => write({ id: 0, method: "Browser.close" })),
  };
}

function newTab(browser) {
  let sessionId;
  const send = (method, params) => browser.send({ method, params, sessionId });
  const evaluate = async (expression) =>
    (await send("Runtime.evaluate", { expression, returnByValue: true, awaitPromise: true })).result.value;
  const named = (name) => `document.getElementsByName(${JSON.stringify(name)})[0]`;

  async function attach() {
    const { targetId } = await send("Target.createTarget", { url: "about:blank" });
    ({ sessionId } = await send("Target.attachToTarget", { targetId, flatten: true }));
    await send("Page.enable");
  }

  async function click(name) {
    const { x, y } = await evaluate(`${named(name)}.getBoundingClientRect().toJSON()`);
    const press = { x: x + 5, y: y + 5, button: "left", clickCount: 1 };
    const types = ["mousePressed", "mouseReleased"];
    await Promise.all(types.map((type) => send("Input.dispatchMouseEvent", { type, ...press })));
  }

  async function fill(label, text) {
    await evaluate(`${named(label)}.focus(), ${named(label)}.select()`);
    await send("Input.insertText", { text });
  }

  return {
    async open(url) {
      if (!sessionId) await attach();
      const signal = AbortSignal.timeout(CALL_LIMIT_MILLISECONDS);
      const loaded = once(browser.events, `${sessionId} Page.loadEventFired`, { signal });
      await Promise.all([loaded, send("Page.navigate", { url })]);
      return evaluate("document.title");
    },
    fixViewport: () =>
      send("Emulation.setDeviceMetricsOverride", { width: 1280, height: 720, deviceScaleFactor: 1, mobile: false }),
    evaluate,
    click,
    fill,
    async submit(fields, name) {
      for (const field of fields) await fill(...field);
      await click(name);
    },
    linkText: (name) => evaluate(`(${bareSearch})(${JSON.stringify(name)})[0]`),
    snapshot: () => evaluate(`(${bareWalk})()`),
    async screenshot() {
      const { data } = await send("Page.captureScreenshot", { format: "jpeg", quality: 80 });
      return () => Buffer.from(data, "base64");
    },
  };
}

/** Each job keeps one tab, and clears nothing between its rows. */
async function runRows(browser, rows, jobs) {
  const [results, waiting] = [[], rows.entries()];
  async function work() {
    const tab = newTab(browser);
    for (const [index, row] of waiting) {
      await tab.open(row.url);
      results[index] = await WORK[row.work](tab, row);
    }
  }
  await Promise.all(Array.from({ length: jobs }, work));
  return results;
}

/** The floor: bare commands over the pipe, with none of the checks that make an action right. */
export const rawCdp = {
  name: "raw-cdp",
  async runScript(place, [url, note]) {
    const browser = launch(place);
    return `${await runRows(browser, [{ work: "form", url, note }], 1).finally(browser.close)}\n`;
  },
  start(place) {
    const browser = launch(place);
    return { ...newTab(browser), batch: (rows, jobs) => runRows(browser, rows, jobs), close: browser.close };
  },
};
