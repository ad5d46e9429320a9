// Runs first in a new document, to keep a script's init scripts out of the origins where it may not evaluate.

/**
 * @param {[string, string[]][]} answers The `scheme:port` pairs allowed on each host. `*` stands for other names.
 * @param {number[]} ports Those that the answers tell apart. 0 stands for the others.
 * @param {boolean} elsewhere The answer for a document of no site.
 */
export function mayEvaluate(answers, ports, elsewhere) {
  const origin = [location.origin, globalThis.origin, ...location.ancestorOrigins].find((it) => it.startsWith("http"));
  if (!origin) return elsewhere;
  const url = new URL(origin);
  const port = Number(url.port) || (url.protocol === "https:" ? 443 : 80);
  const labels = hostOf(url).split(".");
  const names = [labels.join("."), ...labels.map((_, index) => ["*", ...labels.slice(index + 1)].join("."))];
  const byHost = new Map(answers);
  const allowed = names.map((name) => byHost.get(name)).find(Boolean) ?? [];
  return allowed.includes(`${url.protocol}${ports.includes(port) ? port : 0}`);
}

/** In the one spelling that rules use. @param {URL} url */
function hostOf({ hostname }) {
  const halves = /^\[::ffff:(\w+):(\w+)\]$/.exec(hostname)?.slice(1);
  const bytes = halves?.map((half) => parseInt(half, 16)).flatMap((half) => [half >> 8, half & 255]);
  return bytes?.join(".") ?? hostname.replace(/\.+$/, "");
}
