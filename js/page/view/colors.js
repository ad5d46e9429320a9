// Colours as numbers and as words.

/** The hue at which each colour ends. @type {[number, string][]} */
const HUES = [
  [15, "red"],
  [45, "orange"],
  [68, "yellow"],
  [165, "green"],
  [195, "cyan"],
  [255, "blue"],
  [305, "purple"],
  [345, "pink"],
  [360, "red"],
];

/** @type {OffscreenCanvasRenderingContext2D | null | undefined} */
let palette;

/**
 * @param {string} color A computed one.
 * @returns {number[]} Red, green and blue up to 255, and alpha up to 1.
 */
export function channelsOf(color) {
  if (color.startsWith("rgb")) return [...(color.match(/[\d.]+/g) ?? []).map(Number), 1].slice(0, 4);
  // Only the browser can convert from its other colour spaces.
  palette ??= new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  if (!palette || !CSS.supports("color", color)) return [0, 0, 0, 0];
  palette.clearRect(0, 0, 1, 1);
  palette.fillStyle = color;
  palette.fillRect(0, 0, 1, 1);
  const [red, green, blue, alpha] = palette.getImageData(0, 0, 1, 1).data;
  return [red, green, blue, alpha / 255];
}

/** @param {string} color */
export function colorWordFor(color) {
  const [red, green, blue] = channelsOf(color);
  const [most, least] = [Math.max(red, green, blue), Math.min(red, green, blue)];
  if (most - least < 32) return most < 64 ? "black" : least > 224 ? "white" : "gray";
  const hue = ((Math.atan2(Math.sqrt(3) * (green - blue), 2 * red - green - blue) * 180) / Math.PI + 360) % 360;
  const word = HUES.find(([end]) => hue < end)?.[1] ?? "red";
  if (word === "red" && least > 160) return "pink";
  return (word === "orange" || (word === "red" && green > blue + 10)) && most < 170 ? "brown" : word;
}

/** Such as "red #e53935", unless it is mostly transparent. @param {string} color */
export function describeColor(color) {
  const channels = channelsOf(color);
  const hex = channels.slice(0, 3).map((channel) => Math.round(channel).toString(16).padStart(2, "0"));
  return channels[3] < 0.5 ? undefined : `${colorWordFor(color)} #${hex.join("")}`;
}

/** Whether text of this colour is as pale as a placeholder. @param {string} color */
export function isFaint(color) {
  const [red, green, blue, alpha] = channelsOf(color);
  const lightness = (red + green + blue) / 3;
  return alpha < 0.55 || (colorWordFor(color) === "gray" && lightness > 110 && lightness < 200);
}
