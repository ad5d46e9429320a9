// Finds the images, fonts, style sheets and media that a document uses.

/** @typedef {{ kind: "attribute" | "computedStyle" | "resource", property?: string }} Source */

const MOST_ASSETS = 2000;
const MOST_SVGS = 200;
const LONGEST_SVG = 100_000;
const STYLE_PROPERTIES = ["background-image", "mask-image", "border-image-source", "list-style-image"];

/** @type {[selector: string, property: string, kind: string][]} */
const ATTRIBUTES = [
  ["img", "currentSrc", "image"],
  ["img, input[type=image]", "src", "image"],
  ["video", "poster", "image"],
  ["video", "currentSrc", "video"],
  ["video > source", "src", "video"],
  ["link[rel~=icon], link[rel=apple-touch-icon]", "href", "image"],
  ["link[rel~=stylesheet]", "href", "stylesheet"],
  ["script", "src", "script"],
];

/** @type {[RegExp, string][]} */
const KINDS = [
  [/^font\/|\.(?:woff2?|[ot]tf|eot)$/i, "font"],
  [/^image\/|\.(?:png|jpe?g|gif|webp|avif|svg|ico)$/i, "image"],
  [/^text\/css|\.css$/i, "stylesheet"],
  [/^video\/|\.(?:mp4|webm|mov|ogv)$/i, "video"],
  [/javascript|\.m?js$/i, "script"],
];

/** @param {Document | ShadowRoot} root @returns {Element[]} */
function elementsIn(root) {
  return [...root.querySelectorAll("*")].flatMap((element) =>
    element.shadowRoot ? [element, ...elementsIn(element.shadowRoot)] : element,
  );
}

export function inventory() {
  /** @type {Map<string, { url: string, kind: string, sources: Source[] }>} */
  const assets = new Map();
  /** @param {string} url @param {string} kind @param {Source} source */
  const add = (url, kind, source) => {
    if (!url || (assets.size >= MOST_ASSETS && !assets.has(url)) || url.startsWith("data:")) return;
    const asset = assets.get(url) ?? { url, kind, sources: [] };
    if (!asset.sources.some((known) => known.property === source.property)) asset.sources.push(source);
    assets.set(url, asset);
  };
  const elements = elementsIn(document);
  for (const element of elements) {
    for (const [selector, property, kind] of ATTRIBUTES) {
      if (element.matches(selector)) add(Reflect.get(element, property), kind, { kind: "attribute", property });
    }
    const style = getComputedStyle(element);
    for (const property of STYLE_PROPERTIES) {
      for (const [, url] of style.getPropertyValue(property).matchAll(/url\("(.*?)"\)/g)) {
        add(url, "image", { kind: "computedStyle", property });
      }
    }
  }
  for (const entry of performance.getEntriesByType("resource")) {
    const clues = [String(Reflect.get(entry, "contentType")), new URL(entry.name).pathname];
    const kind = KINDS.find(([pattern]) => clues.some((clue) => pattern.test(clue)))?.[1] ?? "other";
    add(entry.name, kind, { kind: "resource" });
  }
  return { pageUrl: location.href, assets: [...assets.values()], inlineSvgs: inlineSvgs(elements) };
}

/** @param {Element[]} elements */
function inlineSvgs(elements) {
  return elements
    .filter((element) => element instanceof SVGSVGElement && !element.ownerSVGElement)
    .slice(0, MOST_SVGS)
    .map((svg) => ({
      name: svg.getAttribute("aria-label") || svg.querySelector("title")?.textContent || svg.id || "svg",
      markup: new XMLSerializer().serializeToString(svg),
    }))
    .filter(({ markup }) => markup.length <= LONGEST_SVG);
}

/** The file that an element shows, links to or holds, and the name that its link suggests. @param {Element} element */
export function mediaOf(element) {
  const shown = (/** @type {any} */ media) => media && (media.currentSrc || media.src);
  const link = element.closest("a[href]");
  const linked = link instanceof HTMLAnchorElement && { url: link.href, name: link.download };
  const own = element.matches("img, video, audio, source, embed") && shown(element);
  if (own) return { url: own, name: "" };
  const inner = shown(element.querySelector("img, video, audio"));
  return linked || (inner ? { url: inner, name: "" } : null);
}

/** Fetches a file with the page's own rights. @param {string} url @param {number} limit @param {RequestInit} options */
export async function fetchFile(url, limit, options) {
  const response = await fetch(url, options);
  if (!response.ok) throw new Error(`status ${response.status}`);
  let size = 0;
  const counter = new TransformStream({
    transform(chunk, stream) {
      if ((size += chunk.length) > limit) throw new Error(`it is larger than ${limit >> 20} MiB`);
      stream.enqueue(chunk);
    },
  });
  const bytes = await new Response(response.body?.pipeThrough(counter)).bytes();
  return { headers: Object.fromEntries(response.headers), base64: bytes.toBase64() };
}
