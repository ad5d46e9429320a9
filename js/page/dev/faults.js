// The faults that only the page's elements show.

import { preview } from "../dom.js";
import { mentionsOf } from "./mentions.js";
import { findOverflow } from "./overflow.js";

const MOST_IMAGES = 20;

export function findFaults() {
  return [...buildErrors(), ...brokenImages(), ...findOverflow()];
}

/** Vite shows a module that does not compile in an overlay, and logs nothing. */
function buildErrors() {
  const overlay = document.querySelector("vite-error-overlay")?.shadowRoot;
  const parts = [".file", ".message", ".frame"].map((part) => overlay?.querySelector(part)?.textContent?.trim());
  return overlay ? [{ text: `Build error: ${parts.filter(Boolean).join(": ").toWellFormed()}` }] : [];
}

/** @param {Document | ShadowRoot} root @returns {HTMLImageElement[]} */
function imagesIn(root) {
  const hosts = [...root.querySelectorAll("*")].flatMap((element) => element.shadowRoot ?? []);
  return [...root.querySelectorAll("img"), ...hosts.flatMap(imagesIn)];
}

function brokenImages() {
  // An SVG without a size of its own has no natural width either, but is drawn at some size.
  const isBroken = (/** @type {HTMLImageElement} */ image) =>
    image.complete && image.currentSrc !== "" && image.naturalWidth === 0 && image.naturalHeight === 0;
  const byAddress = new Map(
    imagesIn(document)
      .filter(isBroken)
      .map((image) => [image.currentSrc, image]),
  );
  return [...byAddress]
    .slice(0, MOST_IMAGES)
    .map(([url, image]) => ({ text: `Broken image: ${preview(image)}`, url, mentions: mentionsOf(image) }));
}
