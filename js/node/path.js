// `node:path`, for POSIX.

import { checkString, system } from "../kernel/internals.js";

/** @param {string} path */
export function isAbsolute(path) {
  return checkString("path", path).startsWith("/");
}

/** @param {string} path */
export function normalize(path) {
  const inner = namesIn(path).join("/");
  const ending = path.endsWith("/") ? "/" : "";
  return isAbsolute(path) ? `/${inner && inner + ending}` : (inner || ".") + ending;
}

/** @param {string[]} paths */
export function join(...paths) {
  return normalize(paths.filter((path) => checkString("path", path)).join("/"));
}

/** @param {string[]} paths */
export function resolve(...paths) {
  const whole = paths.reduce((base, path) => (isAbsolute(path) ? path : `${base}/${path}`), system.cwd);
  return `/${namesIn(whole).join("/")}`;
}

/** @param {string} from @param {string} to */
export function relative(from, to) {
  const [start, end] = [namesIn(resolve(from)), namesIn(resolve(to))];
  let shared = 0;
  while (shared < start.length && start[shared] === end[shared]) shared++;
  return [...start.slice(shared).fill(".."), ...end.slice(shared)].join("/");
}

/** @param {string} path */
export function parse(path) {
  const root = isAbsolute(path) ? "/" : "";
  const trimmed = path.replace(/(?<!\/)\/+$/, "");
  const slash = trimmed.lastIndexOf("/");
  const base = trimmed.slice(slash + 1);
  const dot = base === ".." ? -1 : base.lastIndexOf(".");
  const ext = dot > 0 ? base.slice(dot) : "";
  return { root, dir: slash > 0 ? trimmed.slice(0, slash) : root, base, ext, name: ext ? base.slice(0, dot) : base };
}

/** @param {Partial<ReturnType<typeof parse>>} parts */
export function format({ root = "", dir, base, name = "", ext = "" }) {
  const file = base || `${name}${ext && !ext.startsWith(".") ? "." : ""}${ext}`;
  return !dir || dir === root ? root + file : `${dir}/${file}`;
}

/** @param {string} path */
export function dirname(path) {
  const { dir } = parse(path);
  // POSIX lets two leading slashes mean something of their own.
  return dir === "/" && /^\/\/[^/]/.test(path) ? "//" : dir || ".";
}

/** @param {string} path */
export function basename(path, suffix = "") {
  const { base } = parse(path);
  if (path === suffix) return "";
  return suffix && base !== suffix && base.endsWith(suffix) ? base.slice(0, -suffix.length) : base;
}

/** @param {string} path */
export function extname(path) {
  return parse(path).ext;
}

export const sep = "/";
export const delimiter = ":";

/** The names that are left once `.` and `..` have had their effect. @param {string} path */
function namesIn(path) {
  /** @type {string[]} */
  const names = [];
  for (const name of checkString("path", path).split("/")) {
    if (name === ".." && names.length > 0 && names.at(-1) !== "..") names.pop();
    else if (name === ".." ? !isAbsolute(path) : name !== "" && name !== ".") names.push(name);
  }
  return names;
}
