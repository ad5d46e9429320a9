// Draws and encodes the frames of videos, in a page of a browser that does nothing else. See ops/src/video.

import { overlayOf } from "./encoder/layers.js";
import { frameMakerOf } from "./encoder/planes.js";

/** @import { Layer } from "./encoder/layers.js" */
/** @typedef {{ time: number, isKey: boolean, base64: string }} Encoded */

const BACKGROUND = "#101216";
const KEYFRAME_INTERVAL_MS = 4000;
/** Enough for small text to be read. A page that stands still uses almost none of it. */
const BITS_PER_PIXEL_AND_SECOND = 5;

class Film {
  /** @type {Encoded[]} */
  encoded = [];
  /** @type {Error | undefined} */
  failure;
  lastKeyframe = -Infinity;
  /** The last layers that were drawn. @type {{ key: string, image: HTMLImageElement } | undefined} */
  overlay;
  /** Of what is drawn, once that has been encoded. @type {((timestamp: number) => VideoFrame) | undefined} */
  makeFrame;

  /** @param {{ width: number, height: number }} size @param {number} framerate */
  constructor({ width, height }, framerate) {
    this.canvas = new OffscreenCanvas(width, height);
    this.pen = /** @type {OffscreenCanvasRenderingContext2D} */ (
      this.canvas.getContext("2d", { willReadFrequently: true })
    );
    this.pen.imageSmoothingQuality = "medium";
    this.encoder = new VideoEncoder({
      output: (chunk) => {
        const bytes = new Uint8Array(chunk.byteLength);
        chunk.copyTo(bytes);
        this.encoded.push({ time: chunk.timestamp / 1000, isKey: chunk.type === "key", base64: base64Of(bytes) });
      },
      error: (error) => (this.failure = error),
    });
    const bitrate = width * height * BITS_PER_PIXEL_AND_SECOND;
    this.encoder.configure({ codec: "vp8", width, height, bitrate, framerate });
  }

  take() {
    if (this.failure) throw this.failure;
    return this.encoded.splice(0);
  }
}

/** @type {Map<number, Film>} */
const films = new Map();
const filmOf = (/** @type {number} */ id) => /** @type {Film} */ (films.get(id));

/** @param {number} id @param {{ width: number, height: number }} size @param {number} fps */
export function begin(id, size, fps) {
  films.set(id, new Film(size, fps));
  return true;
}

/**
 * Draws the page at the top left, as large as fits, and the layers over it.
 * @param {number} id
 * @param {{ jpeg: string | null, viewport: [number, number] | null, layers: Layer[] }} frame
 */
export async function draw(id, { jpeg, viewport, layers }) {
  const film = filmOf(id);
  const { canvas, pen } = film;
  const [width, height] = viewport ?? [canvas.width, canvas.height];
  const scale = Math.min(canvas.width / width, canvas.height / height);
  // A damaged picture costs the video only itself.
  const picture = jpeg && (await imageOf(`data:image/jpeg;base64,${jpeg}`).catch(() => null));
  film.makeFrame = undefined;
  pen.fillStyle = BACKGROUND;
  pen.fillRect(0, 0, canvas.width, canvas.height);
  if (picture) pen.drawImage(picture, 0, 0, width * scale, height * scale);
  if (layers.length === 0) return true;
  const [whole, key] = [[canvas.width / scale, canvas.height / scale], JSON.stringify([layers, scale])];
  if (film.overlay?.key !== key) film.overlay = { key, image: await imageOf(overlayOf(layers, whole)) };
  pen.drawImage(film.overlay.image, 0, 0, canvas.width, canvas.height);
  return true;
}

/** Gives what has been encoded since the last call. @param {number} id @param {number} time In milliseconds. */
export async function encode(id, time) {
  const film = filmOf(id);
  const keyFrame = time - film.lastKeyframe >= KEYFRAME_INTERVAL_MS;
  if (keyFrame) film.lastKeyframe = time;
  const earlier = film.take();
  film.makeFrame ??= frameMakerOf(film.pen.getImageData(0, 0, film.canvas.width, film.canvas.height));
  const frame = film.makeFrame(time * 1000);
  film.encoder.encode(frame, { keyFrame });
  frame.close();
  while (film.encoder.encodeQueueSize > 1) await new Promise((resolve) => (film.encoder.ondequeue = resolve));
  return earlier;
}

/** @param {number} id @param {number} quality From 0 to 100. */
export async function jpeg(id, quality) {
  const blob = await filmOf(id).canvas.convertToBlob({ type: "image/jpeg", quality: quality / 100 });
  return base64Of(new Uint8Array(await blob.arrayBuffer()));
}

/** @param {number} id */
export async function finish(id) {
  const film = filmOf(id);
  films.delete(id);
  await film.encoder.flush();
  film.encoder.close();
  return film.take();
}

/** @param {string} src */
async function imageOf(src) {
  const image = Object.assign(new Image(), { src });
  await image.decode();
  return image;
}

/** `toBase64` is newer than the oldest browser that we drive. @param {Uint8Array} bytes */
function base64Of(bytes) {
  const STEP = 1 << 14;
  let text = "";
  for (let start = 0; start < bytes.length; start += STEP)
    text += String.fromCharCode(...bytes.subarray(start, start + STEP));
  return btoa(text);
}
