// What can be done to an element, and read from it. Locators, element handles and the `page.click(selector)`
// shorthands all come here.

import { toBase64, toPath } from "../bytes.js";
import { waitingIn } from "../connection.js";
import { expectString, wrongCall } from "../errors.js";
import { WAITING, checkOptions } from "../options.js";
import { Secret } from "../secret.js";
import { ARIA_OPTIONS, ariaSnapshot } from "./aria-snapshot.js";
import { ELEMENT_SCREENSHOT_OPTIONS, screenshot } from "./capture.js";
import { builtIn } from "./script.js";

/** @import { Locator } from "./locator.js" */
/** @typedef {Record<string, any>} Options */

/** @param {Options} options */
function pointerOptions({ position, modifiers, steps, force, trial, scroll }) {
  return { position, modifiers, steps, force, trial, noScroll: scroll === "none" };
}

/** @param {Locator} locator @param {string} method @param {unknown} action @param {Options} options */
async function point(locator, method, action, options) {
  await locator._send(
    method,
    { point: { target: locator._target, action, options: pointerOptions(options) } },
    options,
  );
}

/** @param {Locator} locator @param {string} method @param {boolean} checked @param {Options} options */
async function check(locator, method, checked, options) {
  await locator._send(
    method,
    { check: { target: locator._target, checked, options: pointerOptions(options) } },
    options,
  );
}

/** @param {Locator} locator @param {string} method @param {unknown} action @param {Options} [options] */
async function control(locator, method, action, options) {
  return (await locator._send(method, { control: { target: locator._target, action } }, options)) ?? undefined;
}

/** @param {Locator} locator @param {string} method @param {Secret} secret @param {unknown} how @param {Options} options */
async function typeSecret(locator, method, secret, how, options) {
  await locator._send(method, secret._request(how, locator._target), options);
}

/** @param {Locator} locator @param {string | Secret} value @param {Options} options */
function fill(locator, value, options) {
  const force = Boolean(options.force);
  if (value instanceof Secret) return typeSecret(locator, "fill", value, { fill: { force } }, options);
  return control(locator, "fill", { fill: { value: expectString("value", value), force } }, options);
}

/** @param {Locator} locator @param {string} method @param {string | Secret} text @param {Options} options */
function type(locator, method, text, options) {
  if (text instanceof Secret) return typeSecret(locator, method, text, { type: { delay: options.delay } }, options);
  return control(
    locator,
    method,
    { keys: { type: { text: expectString("text", text), delay: options.delay } } },
    options,
  );
}

/** @param {any} choice */
function optionChoice(choice) {
  if (typeof choice === "string") return { valueOrLabel: choice };
  if (choice?._handle?.to.node !== undefined) return { node: choice._handle.to.node };
  const { value, label, index } = choice ?? {};
  const isText = (/** @type {unknown} */ text) => text === undefined || typeof text === "string";
  if ((value ?? label ?? index) !== undefined && isText(value) && isText(label) && Number.isInteger(index ?? 0)) {
    return { value, label, index };
  }
  throw wrongCall("an option is a string, or { value }, { label } or { index }");
}

/** @param {any[]} files */
function upload(files) {
  const paths = files.map(toPath);
  if (paths.every((path) => typeof path === "string")) return { paths };
  if (paths.some((path) => typeof path === "string")) throw wrongCall("File paths cannot be mixed with buffers");
  const payloads = files.map((file) => ({
    name: expectString("name", file?.name),
    mimeType: file.mimeType ?? "application/octet-stream",
    base64: toBase64(file.buffer),
  }));
  return { payloads };
}

/** @param {string} what @returns {(locator: Locator, options: Options) => Promise<unknown>} */
function reader(what) {
  return (locator, options) => locator._read(what, options);
}

/** Each takes the locator, the method's own arguments, and last its options.
 * @type {Record<string, (locator: Locator, ...parameters: any[]) => Promise<unknown>>} */
const METHODS = {
  click: (locator, options) => point(locator, "click", { click: clicks(options) }, options),
  dblclick: (locator, options) =>
    point(locator, "dblclick", { click: { ...clicks(options), clickCount: 2 } }, { noWaitAfter: true, ...options }),
  hover: (locator, options) => point(locator, "hover", "hover", options),
  tap: (locator, options) => point(locator, "tap", "tap", options),
  check: (locator, options) => check(locator, "check", true, options),
  uncheck: (locator, options) => check(locator, "uncheck", false, options),
  setChecked: (locator, checked, options) => check(locator, "setChecked", checked, options),
  async dragTo(locator, destination, options) {
    if (!destination?._target) throw wrongCall("dragTo: expected a locator");
    const from = [locator._target, pointerOptions({ ...options, position: options.sourcePosition, steps: undefined })];
    const to = [destination._target, pointerOptions({ ...options, position: options.targetPosition })];
    await locator._send("dragTo", { drag: { from, to, toFrame: destination._frame._id } }, options);
  },

  fill,
  clear: (locator, options) =>
    control(locator, "clear", { fill: { value: "", force: Boolean(options.force) } }, options),
  type: (locator, text, options) => type(locator, "type", text, options),
  pressSequentially: (locator, text, options) => type(locator, "pressSequentially", text, options),
  press: (locator, key, options) =>
    control(locator, "press", { keys: { press: { chord: expectString("key", key), delay: options.delay } } }, options),
  focus: (locator, options) => control(locator, "focus", "focus", options),
  blur: (locator, options) => control(locator, "blur", "blur", options),
  selectText: (locator, options) =>
    control(locator, "selectText", { selectText: { force: Boolean(options.force) } }, options),
  selectOption(locator, values, options) {
    const choices = [values ?? []].flat().map(optionChoice);
    return control(locator, "selectOption", { selectOption: { choices, force: Boolean(options.force) } }, options);
  },
  async setInputFiles(locator, files, options) {
    await locator._send(
      "setInputFiles",
      { upload: { target: locator._target, upload: upload([files].flat()) } },
      options,
    );
  },
  async drop(locator, payload, options) {
    const [files, data] = [[payload?.files ?? []].flat(), payload?.data ?? {}];
    if (files.length + Object.keys(data).length === 0) throw wrongCall("drop: expected { files } or { data }");
    for (const [type, text] of Object.entries(data)) expectString(`data[${JSON.stringify(type)}]`, text);
    const drop = { target: locator._target, upload: upload(files), data, options: { position: options.position } };
    await locator._send("drop", { drop }, options);
  },
  dispatchEvent: (locator, type, init, options) =>
    locator.evaluate(builtIn("fireEvent"), { type, init: init ?? {} }, waitingIn(options)),
  async scrollIntoViewIfNeeded(locator, options) {
    await locator._send("scrollIntoViewIfNeeded", { boundingBox: { target: locator._target, reveal: true } }, options);
  },

  textContent: reader("textContent"),
  innerText: reader("innerText"),
  innerHTML: reader("innerHTML"),
  inputValue: reader("inputValue"),
  isChecked: reader("isChecked"),
  isDisabled: reader("isDisabled"),
  isEnabled: reader("isEnabled"),
  isEditable: reader("isEditable"),
  isVisible: (locator, options) => locator._read("isVisible", options),
  isHidden: async (locator, options) => !(await locator._read("isVisible", options)),
  getAttribute: (locator, name, options) => locator._read("attribute", options, expectString("name", name)),
  boundingBox: (locator, options) =>
    locator._send("boundingBox", { boundingBox: { target: locator._target, reveal: false } }, options),
  ariaSnapshot: (locator, options) => ariaSnapshot("ariaSnapshot", locator, options),
  ariaSnapshotJSON: (locator, options) => ariaSnapshot("ariaSnapshotJSON", locator, options),
  screenshot: (locator, options) =>
    screenshot(`${locator._kind}.screenshot`, locator._frame, options, "png", locator._target),
};

const ACTING = ["force", "noWaitAfter"];
const AIMING = [...ACTING, "trial", "steps", "scroll=auto|none"];
const POINTING = [...AIMING, "position", "modifiers"];
const TYPING = ["delay", "noWaitAfter"];

/** What each takes besides a timeout and a signal. @type {Record<string, string[]>} */
const OPTIONS = {
  click: [...POINTING, "button", "delay", "clickCount"],
  dblclick: [...POINTING, "button", "delay"],
  ...{ hover: POINTING, tap: POINTING, check: POINTING, uncheck: POINTING, setChecked: POINTING },
  dragTo: [...AIMING, "sourcePosition", "targetPosition", "modifiers"],
  ...{ fill: ACTING, clear: ACTING, selectText: ACTING, selectOption: ACTING },
  ...{ type: TYPING, pressSequentially: TYPING, press: TYPING },
  setInputFiles: ["noWaitAfter"],
  drop: ["position"],
  ...{ ariaSnapshot: ARIA_OPTIONS, ariaSnapshotJSON: ARIA_OPTIONS },
  screenshot: ELEMENT_SCREENSHOT_OPTIONS,
};

export const ACTIONS = Object.keys(METHODS);

/** @param {Options} options */
export function clicks({ button, clickCount, delay }) {
  return { button, clickCount, delay };
}

/** The options among a method's arguments. @param {string} method @param {any[]} parameters @returns {Options} */
export function optionsIn(method, parameters) {
  return parameters[METHODS[method].length - 2] ?? {};
}

/** @param {Locator} locator @param {string} method @param {any[]} parameters */
export async function act(locator, method, parameters) {
  const strict = locator._kind === "page" || locator._kind === "frame" ? ["strict"] : [];
  checkOptions(method, optionsIn(method, parameters), [...(OPTIONS[method] ?? []), ...strict, ...WAITING]);
  const own = Array.from({ length: METHODS[method].length - 2 }, (_, index) => parameters[index]);
  return METHODS[method](locator, ...own, optionsIn(method, parameters));
}
