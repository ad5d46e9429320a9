// Small questions and changes that need no engine.

import { inPieces } from "./pieces.js";
import { shadowRootsIn } from "./shadow-roots.js";

export const title = () => document.title;
export const windowSize = () => ({ width: innerWidth, height: innerHeight });
export const hasLoaded = () => document.readyState === "complete";
export const navigateInPlace = () => history.replaceState(history.state, "");

/** @param {boolean} includeShadow @param {string} key */
export const content = (includeShadow, key) => inPieces(htmlOfDocument(includeShadow), key);

/** @param {boolean} includeShadow */
function htmlOfDocument(includeShadow) {
  const doctype = document.doctype ? new XMLSerializer().serializeToString(document.doctype) : "";
  const root = document.documentElement;
  if (!root || !includeShadow) return doctype + (root?.outerHTML ?? "");
  const tags = /** @type {Element} */ (root.cloneNode()).outerHTML;
  const end = tags.lastIndexOf("</");
  return doctype + tags.slice(0, end) + root.getHTML({ shadowRoots: shadowRootsIn(document) }) + tags.slice(end);
}

/** @param {string} html */
export function setContent(html) {
  document.open();
  document.write(html);
  document.close();
}

export function blurUnlessFocused() {
  if (!document.hasFocus()) /** @type {HTMLElement | null} */ (document.activeElement)?.blur();
}

/** The root element of a node's document, unless that is this document. @param {Node} node */
export function foreignRootOf(node) {
  const home = node.ownerDocument ?? /** @type {Document} */ (node);
  return home === document ? null : home.documentElement;
}

/**
 * No script can make a file that has a path. A form sends one whose name is its path in just the same way, and this
 * gives the page's own scripts the two properties that they expect.
 * @param {HTMLInputElement} input
 */
export function expectFolder(input) {
  const splitNames = () => {
    for (const file of input.files ?? []) {
      const name = file.name.slice(file.name.lastIndexOf("/") + 1);
      Object.defineProperties(file, { webkitRelativePath: { value: file.name }, name: { value: name } });
    }
  };
  input.addEventListener("input", splitNames, { capture: true, once: true });
}

/** Says why on the browser's own page for a failed load. @param {string} text */
export function explainError(text) {
  const explain = () =>
    document.body.replaceChildren(
      Object.assign(document.createElement("p"), {
        textContent: text,
        style: "margin: 20vh auto; max-width: 32em; font-size: 18px",
      }),
    );
  if (location.protocol !== "chrome-error:") return;
  if (hasLoaded()) explain();
  else addEventListener("load", explain);
}
