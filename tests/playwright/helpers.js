// What case bodies share. Like them, this module runs both in Node and in the kernel.

/** The options of a call that is meant to run out of time. */
export const SHORT = { timeout: 200 };

/** A topic's table: `test(name, body)` adds a row to `cases`. */
export function createTopic() {
  const cases = new Map();
  function test(name, body) {
    if (cases.has(name)) throw new Error(`Two cases are named "${name}"`);
    cases.set(name, body);
  }
  return { cases, test };
}

// The next four do without `expect`, since they also check `expect` itself.

/** The error that a promise, or a call of a function, ends with. Success is a failure of the case. */
export async function failure(attempt) {
  try {
    await (typeof attempt === "function" ? attempt() : attempt);
  } catch (error) {
    return error;
  }
  throw new Error("Expected a failure, but the call succeeded");
}

export async function timesOut(attempt) {
  const error = await failure(attempt);
  if (error.name !== "TimeoutError") throw new Error(`Expected a TimeoutError, but got ${error}`);
}

/** The call fails for a reason of its own, without waiting for its time to run out. */
export async function isRefused(attempt) {
  const error = await failure(attempt);
  if (error.name === "TimeoutError" || /is not a function/.test(error.message)) {
    throw new Error(`Expected a refusal, but got ${error}`);
  }
}

export async function failsWith(attempt, text) {
  const error = await failure(attempt);
  if (!error.message.includes(text)) throw new Error(`Expected a failure with "${text}", but got ${error}`);
}

/** Lets the page draw a few frames. */
export function frames(page, count = 3) {
  return page.evaluate(async (count) => {
    for (let drawn = 0; drawn < count; drawn++) await new Promise(requestAnimationFrame);
  }, count);
}

/** Checks that `promise` is still open after a few frames of `page`, then calls `unblock` and gives its value. */
export async function waitsFor(page, promise, unblock) {
  let settled = false;
  const note = () => (settled = true);
  promise.then(note, note);
  await frames(page, 4);
  if (settled) throw new Error(`Expected the call to wait, but it gave ${await promise}`);
  await unblock();
  return promise;
}

/** Runs `action` once `waiting` is listening, and gives what `waiting` saw. */
export async function during(waiting, action) {
  const [value] = await Promise.all([waiting, action()]);
  return value;
}

/** Everything that `emitter` sends for `event` from now on, in an array that grows. */
export function collect(emitter, event, describe = (value) => value) {
  const values = [];
  emitter.on(event, (value) => values.push(describe(value)));
  return values;
}

/** What the page left in `window.result`. */
export function result(page) {
  return page.evaluate(() => window.result);
}

/** Records DOM events. The returned function gives one line for each, made of `fields` such as "target.id". */
export async function recordEvents(page, types, fields = "type") {
  await page.evaluate(
    ([types, fields]) => {
      window.recorded = [];
      const read = (event, field) => String(field.split(".").reduce((value, key) => value?.[key], event));
      const record = (event) => window.recorded.push(fields.map((field) => read(event, field)).join(" "));
      for (const type of types) window.addEventListener(type, record, true);
    },
    [types.split(" "), fields.split(" ")],
  );
  return () => page.evaluate(() => window.recorded);
}

/** The ids of a locator's matches, in order and with spaces between. */
export function ids(locator) {
  return locator.evaluateAll((elements) => elements.map((element) => element.id).join(" "));
}

export function focusedId(page) {
  return page.evaluate(() => document.activeElement.id);
}

export function append(page, html) {
  return page.evaluate((html) => document.body.insertAdjacentHTML("beforeend", html), html);
}

export function remove(page, selector) {
  return page.evaluate((selector) => document.querySelector(selector).remove(), selector);
}

/** HTML for an element whose open shadow root holds `inner`. */
export function shadow(inner, { id = "host", light = "" } = {}) {
  return `<div id="${id}"><template shadowrootmode="open">${inner}</template>${light}</div>`;
}

export function iframe(url, attributes = "") {
  return `<iframe src="${url}" ${attributes}></iframe>`;
}

/** Adds a frame to a page or a frame, and gives it once it has loaded. */
export async function attachFrame(parent, url, name = "child") {
  const element = await parent.evaluateHandle(
    ([src, name]) =>
      new Promise((resolve) => {
        const frame = Object.assign(document.createElement("iframe"), { src, name, id: name });
        frame.onload = () => resolve(frame);
        document.body.append(frame);
      }),
    [url, name],
  );
  return element.asElement().contentFrame();
}

/** The text at `url`, fetched by the page. */
export function fetchText(page, url, options) {
  return page.evaluate(([url, options]) => fetch(url, options).then((response) => response.text()), [url, options]);
}

export async function fetchJson(page, url, options) {
  return JSON.parse(await fetchText(page, url, options));
}

/** Decodes an image in the page: its size as "WxH", and the colour at each point as "r,g,b,a". */
export function decodeImage(page, bytes, points = []) {
  return page.evaluate(
    async ([base64, points]) => {
      const image = await createImageBitmap(new Blob([Uint8Array.fromBase64(base64)]));
      const canvas = new OffscreenCanvas(image.width, image.height).getContext("2d");
      canvas.drawImage(image, 0, 0);
      const colors = points.map(([x, y]) => canvas.getImageData(x, y, 1, 1).data.join());
      return { size: `${image.width}x${image.height}`, colors };
    },
    [bytes.toString("base64"), points],
  );
}
