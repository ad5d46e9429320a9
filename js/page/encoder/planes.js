// VP8 cannot say what its numbers mean, so players take them as BT.601 in the limited range. Left to itself the browser
// would encode the full range, and every light grey would play as white.

/** @type {VideoColorSpaceInit} */
const BT_601 = { matrix: "smpte170m", primaries: "smpte170m", transfer: "smpte170m", fullRange: false };

/** Gives what makes a frame of these pixels for any time, in microseconds. @param {ImageData} pixels */
export function frameMakerOf({ data, width, height }) {
  const [area, across] = [width * height, (width + 1) >> 1];
  const quarter = across * ((height + 1) >> 1);
  const planes = new Uint8Array(area + 2 * quarter);
  for (let place = 0, at = 0; place < area; place++, at += 4) {
    planes[place] = 16 + ((66 * data[at] + 129 * data[at + 1] + 25 * data[at + 2] + 128) >> 8);
  }
  for (let y = 0, place = area; y < height; y += 2) {
    for (let x = 0; x < width; x += 2, place++) {
      // The two corners of each square of four pixels.
      const one = 4 * (y * width + x);
      const other = 4 * (Math.min(y + 1, height - 1) * width + Math.min(x + 1, width - 1));
      const red = data[one] + data[other];
      const green = data[one + 1] + data[other + 1];
      const blue = data[one + 2] + data[other + 2];
      planes[place] = 128 + ((-38 * red - 74 * green + 112 * blue + 256) >> 9);
      planes[place + quarter] = 128 + ((112 * red - 94 * green - 18 * blue + 256) >> 9);
    }
  }
  return (/** @type {number} */ timestamp) =>
    new VideoFrame(planes, { format: "I420", codedWidth: width, codedHeight: height, colorSpace: BT_601, timestamp });
}
