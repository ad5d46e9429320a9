// What is drawn over the frames of a video. It is laid out as HTML inside an SVG image, which runs no script and loads
// nothing, and which the filmed page never sees.

/**
 * @typedef {object} ActionLayer
 * @property {"action"} kind
 * @property {string} title
 * @property {[x: number, y: number, width: number, height: number] | null} [target]
 * @property {string} [position] Of the title, such as `top-right`.
 * @property {"none" | "pointer"} [cursor]
 * @property {number} [fontSize]
 * @property {{ point?: string, highlight?: string, title?: string }} [style]
 */
/**
 * @typedef {ActionLayer
 *   | { kind: "html", html: string }
 *   | { kind: "chapter", title: string, description?: string }
 *   | { kind: "notice", text: string }} Layer
 */

const FONT = 'ui-sans-serif, -apple-system, "Segoe UI", Inter, Roboto, "Liberation Sans", sans-serif';
const FILLING = "position: absolute; inset: 0";
const CENTRED = `${FILLING}; display: grid; place-content: center; gap: 12px; padding: 48px; text-align: center`;
const LABEL =
  "max-width: 100%; max-height: 4.2em; box-sizing: border-box; padding: 0.3em 0.7em; overflow: hidden; " +
  "border-radius: 8px; background: rgb(16 18 22 / 88%); color: white; line-height: 1.3; white-space: pre-wrap";
const ARROW =
  "width: 16px; height: 24px; clip-path: polygon(0 0, 100% 66%, 55% 68%, 78% 96%, 60% 100%, 38% 73%, 0 92%)";
/** What XML cannot hold, and what would turn text around. */
const UNPRINTABLE = /(?![\n\t])[\p{Cc}\p{Cs}\u202a-\u202e\u2066-\u2069\ufffe\uffff]/gu;

/** The address of an image. @param {Layer[]} layers @param {number[]} size In CSS pixels. */
export function overlayOf(layers, [width, height]) {
  const partOf = (/** @type {Layer} */ layer) => {
    const xml = new XMLSerializer().serializeToString(block(`${FILLING}; font: 16px ${FONT}`, ...nodesOf(layer)));
    const printable = xml.replace(UNPRINTABLE, "\ufffd");
    // HTML allows names that XML does not, and one of them would cost the whole image.
    return new DOMParser().parseFromString(printable, "text/xml").querySelector("parsererror") ? "" : printable;
  };
  const content = `<foreignObject width="100%" height="100%">${layers.map(partOf).join("")}</foreignObject>`;
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}">${content}</svg>`;
  return `data:image/svg+xml,${encodeURIComponent(svg)}`;
}

/** @param {Layer} layer @returns {Node[]} */
function nodesOf(layer) {
  switch (layer.kind) {
    case "html":
      return [...new DOMParser().parseFromString(`<body>${layer.html}`, "text/html").body.childNodes];
    case "notice":
      return [block(`${CENTRED}; color: #9aa2b1; font-size: 22px`, layer.text)];
    case "chapter": {
      const lines = [
        block("font-size: 40px; font-weight: 600", layer.title),
        block("font-size: 22px", layer.description ?? ""),
      ];
      return [block(`${CENTRED}; background: rgb(16 18 22 / 82%); color: white; overflow-wrap: anywhere`, ...lines)];
    }
    case "action":
      return [...marksOf(layer), titleOf(layer)];
  }
}

/** @param {ActionLayer} action */
function titleOf({ title, position = "top-right", fontSize = 24, style }) {
  const [down, across = "center"] = position.split("-");
  const place = `place-items: ${down === "top" ? "start" : "end"} ${across}`;
  const label = block(`${LABEL}; overflow-wrap: anywhere; font-size: ${fontSize}px; ${style?.title ?? ""}`, title);
  return block(`${FILLING}; display: grid; padding: 12px; ${place}`, label);
}

/** @param {ActionLayer} action */
function marksOf({ target, cursor = "pointer", style }) {
  if (!target) return [];
  const [x, y, width, height] = target;
  const box = `position: absolute; left: ${x}px; top: ${y}px; width: ${width}px; height: ${height}px`;
  const point = `position: absolute; left: ${x + width / 2}px; top: ${y + height / 2}px`;
  const arrow = block(
    `${point}; filter: drop-shadow(0 0 1px white) drop-shadow(0 0 1px white)`,
    block(`${ARROW}; background: black`),
  );
  return [
    ...(style?.highlight ? [block(`${box}; box-sizing: border-box; ${style.highlight}`)] : []),
    ...(style?.point ? [block(`${point}; translate: -50% -50%; ${style.point}`)] : []),
    ...(cursor === "pointer" ? [arrow] : []),
  ];
}

/** @param {string} style @param {(Node | string)[]} children */
function block(style, ...children) {
  const element = document.createElement("div");
  element.setAttribute("style", style);
  element.append(...children);
  return element;
}
