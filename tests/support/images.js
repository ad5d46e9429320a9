// Runs in Node and in tabshell's kernel, so it imports nothing.

const JPEG_FRAME_MARKERS = [0xffc0, 0xffc2];

/** The format and size of a PNG or JPEG image, as "png 1280x720". */
export function describeImage(bytes) {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  if (view.getUint32(0) === 0x89504e47) return `png ${view.getUint32(16)}x${view.getUint32(20)}`;
  if (view.getUint16(0) !== 0xffd8) return "neither PNG nor JPEG";
  let segment = 2;
  while (!JPEG_FRAME_MARKERS.includes(view.getUint16(segment))) segment += 2 + view.getUint16(segment + 2);
  return `jpeg ${view.getUint16(segment + 7)}x${view.getUint16(segment + 5)}`;
}
