// Calls of the client's that only the page's own world can carry out.

export const BUILT_INS = { addScript, addStyle, fireEvent, settleClock, useStorage };

/** @type {[RegExp, string][]} */
const EVENT_CLASSES = [
  [/^(?:aux|dbl)?click$|^mouse(?!wheel)|^contextmenu$/, "MouseEvent"],
  [/^key|^textInput$/, "KeyboardEvent"],
  [/^touch/, "TouchEvent"],
  [/pointer/, "PointerEvent"],
  [/^(?:focus|blur)/, "FocusEvent"],
  [/^(?:drag|drop)/, "DragEvent"],
  [/^wheel$/, "WheelEvent"],
  [/^(?:copy|cut|paste)$/, "ClipboardEvent"],
  [/^deviceorientation/, "DeviceOrientationEvent"],
  [/^devicemotion$/, "DeviceMotionEvent"],
];

/** @param {EventTarget} target @param {{ type: string, init: Record<string, any> }} event */
function fireEvent(target, { type, init }) {
  const className =
    EVENT_CLASSES.find(([types]) => types.test(type))?.[1] ?? ("detail" in init ? "CustomEvent" : "Event");
  for (const list of className === "TouchEvent" ? ["touches", "targetTouches", "changedTouches"] : []) {
    init[list] = init[list]?.map((/** @type {any} */ touch) =>
      touch instanceof Touch ? touch : new Touch({ target, ...touch }),
    );
  }
  const EventClass = /** @type {typeof Event} */ (/** @type {any} */ (globalThis)[className] ?? Event);
  target.dispatchEvent(new EventClass(type, { bubbles: true, cancelable: true, composed: true, ...init }));
}

/** @param {{ url?: string, content?: string, type?: string }} script */
function addScript({ url, content, type }) {
  const script = document.createElement("script");
  if (type) script.type = type;
  if (url) return loaded(Object.assign(script, { src: url }), url);
  script.text = content ?? "";
  return unlessForbidden(script);
}

/** @param {{ url?: string, content?: string }} style */
function addStyle({ url, content }) {
  if (url) return loaded(Object.assign(document.createElement("link"), { rel: "stylesheet", href: url }), url);
  return loaded(Object.assign(document.createElement("style"), { textContent: content }), "the style");
}

/** @param {HTMLElement} element @param {string} name */
function loaded(element, name) {
  return new Promise((resolve, reject) => {
    element.onload = () => resolve(element);
    element.onerror = () => reject(new Error(`Failed to load ${name}`));
    (document.head ?? document.documentElement).append(element);
  });
}

/** An inline script tells of nothing, so only a violation, a task later, shows that it did not run.
 * @param {HTMLScriptElement} script */
function unlessForbidden(script) {
  return new Promise((resolve, reject) => {
    script.addEventListener("securitypolicyviolation", (violation) => {
      if (violation.disposition === "enforce")
        reject(new Error("The page's Content Security Policy forbids the script"));
    });
    (document.head ?? document.documentElement).append(script);
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => resolve(script);
    port2.postMessage(null);
  });
}

function settleClock() {
  return Reflect.get(globalThis, Symbol.for("tabshell.clock"))?.settle();
}

/** @param {{ area: "localStorage" | "sessionStorage", method: string, given: string[] }} call */
function useStorage({ area, method, given }) {
  const storage = globalThis[area];
  // An item may be named like a method.
  const call = (/** @type {string} */ name, /** @type {unknown[]} */ ...parameters) =>
    Storage.prototype[name].apply(storage, parameters);
  if (method !== "items") return call(method, ...given);
  const names = Array.from({ length: Reflect.get(Storage.prototype, "length", storage) }, (_, at) => call("key", at));
  return names.map((name) => ({ name, value: call("getItem", name) }));
}
