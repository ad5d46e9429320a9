// Runs in the browser's own PDF viewer, which alone has the file: the protocol gives the viewer's page in its place.

const POLL_MS = 50;

/**
 * The file in base64, or `null` if this viewer cannot give it. These members are the viewer's private ones.
 * @param {number} limit In bytes.
 */
export async function shownFile(limit) {
  if (document.readyState !== "complete") await new Promise((resolve) => addEventListener("load", resolve));
  const viewer = /** @type {any} */ (document.querySelector("pdf-viewer"));
  if (!viewer) return null;
  await customElements.whenDefined("pdf-viewer");
  while (viewer.loadState_ === "loading" && !viewer.showPasswordDialog) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
  if (viewer.loadState_ !== "success") return null;
  /** @type {ArrayBuffer[]} */
  const blocks = [];
  for (let [length, total] = [0, Infinity]; length < total;) {
    const size = length === 0 ? 0 : Math.min(blocks[0].byteLength, total - length);
    const { dataToSave, totalFileSize } = await viewer.pluginController_.getSaveDataBlock("ORIGINAL", length, size);
    if (!dataToSave?.byteLength || totalFileSize > limit) return null;
    blocks.push(dataToSave);
    [length, total] = [length + dataToSave.byteLength, totalFileSize];
  }
  return (await new Blob(blocks).bytes()).toBase64();
}
