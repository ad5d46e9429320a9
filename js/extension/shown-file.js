// Chrome detaches the debugger from a tab that shows a PDF, so no page can fetch that file for the session.

/** In base64 it must fit one native message. */
const LARGEST_FILE = 40 << 20;

/**
 * Requests again what a tab shows, and gives it in base64. It follows no redirect, which no policy would have seen.
 * @param {number} tabId
 * @param {string} url
 */
export async function shownFile(tabId, url) {
  const [shown, wanted] = [(await chrome.tabs.get(tabId)).url ?? "", url].map((it) => it.split("#")[0]);
  if (shown !== wanted || !/^https?:/.test(url)) throw new Error("the tab shows no such file");
  const response = await fetch(url, { credentials: "include", redirect: "error", cache: "force-cache" });
  if (!response.ok) throw new Error(`status ${response.status}`);
  let size = 0;
  const counter = new TransformStream({
    transform(chunk, stream) {
      if ((size += chunk.length) > LARGEST_FILE) throw new Error(`it is larger than ${LARGEST_FILE >> 20} MiB`);
      stream.enqueue(chunk);
    },
  });
  return (await new Response(response.body?.pipeThrough(counter)).bytes()).toBase64();
}
