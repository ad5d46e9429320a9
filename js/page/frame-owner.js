// What the policy needs to know of an element that holds a frame, and does to it, without entering the frame.

/** @typedef {HTMLElement & { concealment?: { before: string | null, observer: MutationObserver, isBroken: boolean } }} Owner */
/** @typedef {{ x: number, y: number }} Point */

/**
 * Where input lands in the owner's frame, or `null` if it goes elsewhere.
 * @param {Owner} owner
 * @param {Point | null} point In this viewport; `null` for keys.
 * @param {() => number[]} matrix From the frame's viewport to this one.
 */
export function landing(owner, point, matrix) {
  const root = /** @type {Document | ShadowRoot} */ (owner.getRootNode());
  if (!owner.isConnected) return null;
  if (!point) return root.activeElement === owner ? { x: 0, y: 0 } : null;
  if (root.elementFromPoint(point.x, point.y) !== owner) return null;
  const { x, y } = new DOMMatrix(matrix()).inverse().transformPoint(point);
  return { x: x || 0, y: y || 0 };
}

/** Hides the frame from pictures and prints, leaving its place and its focus. @param {Owner} owner */
export function conceal(owner) {
  const observer = new MutationObserver(() => (concealment.isBroken = true));
  const concealment = { before: owner.getAttribute("style"), observer, isBroken: false };
  owner.style.setProperty("transition", "none", "important");
  owner.style.setProperty("opacity", "0", "important");
  observer.observe(owner, { attributeFilter: ["style"] });
  owner.concealment = concealment;
}

/** Whether it has stayed hidden since then. @param {Owner} owner */
export function isConcealed(owner) {
  return !owner.isConnected || (owner.concealment?.isBroken === false && getComputedStyle(owner).opacity === "0");
}

/** @param {Owner} owner */
export function reveal(owner) {
  const { concealment } = owner;
  if (!concealment) return;
  delete owner.concealment;
  concealment.observer.disconnect();
  owner.style.cssText = concealment.before ?? "";
  // Reading it first makes the browser write the style back, which it would otherwise do after the removal.
  if (owner.getAttribute("style") === "" && concealment.before === null) owner.removeAttribute("style");
}
