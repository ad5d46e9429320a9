/** The response that a `data:` URL stands for. @param {string} address @returns {import("./fetch.js").Fetched} */
export function readDataUrl(address) {
  const [url = ""] = address.split("#");
  const [, given = "", isBase64, data] = /^data:([^,]*?)(; *base64 *)?,(.*)$/is.exec(url) ?? [];
  if (data === undefined) throw new TypeError("fetch failed: the data: URL has no comma");
  // A URL is ASCII, so each character is now one byte.
  const bytes = data.replace(/%([\da-f]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
  const type = given.trim().replace(/^;/, "text/plain;").replace(/; +/g, ";");
  const contentType = type.includes("/")
    ? type.replace(/^[^;]+/, (it) => it.toLowerCase())
    : "text/plain;charset=US-ASCII";
  try {
    const body = { base64: btoa(isBase64 ? atob(bytes) : bytes) };
    const head = { status: 200, statusText: "OK", redirected: false, server: null };
    return { id: "", url, ...head, headers: [["content-type", contentType]], body };
  } catch {
    throw new TypeError("fetch failed: the data: URL is not valid base64");
  }
}
