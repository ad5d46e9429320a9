// `require`, and the exports of each CommonJS file. Rust finds and compiles the files.

import { checkString, kernel, makeError, system, typeChecks, wrongValue } from "../kernel/internals.js";
import { fileURLToPath, pathToFileURL } from "./file-urls.js";
import { lacking, LACKING_MODULES } from "./lacking.js";
import { builtIn } from "./modules.js";
import { dirname } from "./path.js";

const { isModuleNamespaceObject } = typeChecks();

/** By path, as `require.cache` shows it. @type {Record<string, Module>} */
export const cache = Object.create(null);
/** What a specifier has meant, by the folder that asked and that specifier. @type {Map<string, string>} */
const resolved = new Map();

export class Module {
  /** @type {any} */
  exports = {};
  loaded = false;
  /** @type {Module[]} */
  children = [];
  /** @type {string[]} */
  paths = [];

  /** @param {string} filename @param {Module | null} [parent] */
  constructor(filename, parent = null) {
    this.id = filename === system.main ? "." : filename;
    this.filename = filename;
    this.path = dirname(filename);
    this.parent = parent;
  }

  /** @param {string} specifier */
  require(specifier) {
    const key = `${this.path}\0${checkString("id", specifier)}`;
    const url = resolved.get(key) ?? resolve(specifier, this.filename);
    const exports = load(url, this);
    resolved.set(key, url);
    return exports;
  }
}

/** @param {string | URL} file A path that ends in a slash is a folder. */
export function createRequire(file) {
  const path = file instanceof URL || String(file).startsWith("file:") ? fileURLToPath(file) : file;
  if (!checkString("filename", path).startsWith("/")) throw wrongValue("filename", "an absolute path or a URL", file);
  return requireOf(() => new Module(path.endsWith("/") ? `${path}index.js` : path, unnamedParent));
}

/** For cells, and for scripts that use it beside `import`. */
export function globalRequire() {
  return requireOf(() => new Module(system.main ?? `${system.cwd}/cell`));
}

/** The values of a facade's exports. @param {string} url @param {string[]} names @returns {unknown[]} */
export function importCommonJs(url, names) {
  const exports = load(url, unnamedParent);
  return names.map((name) => {
    if (name === "default") return exports;
    if (name in Object(exports)) return exports[name];
    if (Object.hasOwn(LACKING_MODULES, url.replace("node:", ""))) return lacking(`${name} of ${url}`, "Do without it.");
    const message = `The module "${url}" has no export named "${name}"`;
    throw makeError({ layer: "script", code: "syntax", message, hint: `It exports: ${exportNames(url).join(", ")}.` });
  });
}

/** @param {string} url */
export function exportNames(url) {
  const exports = load(url, unnamedParent);
  if (/\.json(\?|$)/.test(url) || Object(exports) !== exports) return ["default"];
  // A getter that throws, as some do to explain a removed member, must not fail the import.
  const isReadable = (/** @type {string} */ name) => {
    try {
      Reflect.get(exports, name);
      return true;
    } catch {
      return false;
    }
  };
  return ["default", ...Object.keys(exports).filter((name) => name.isWellFormed() && isReadable(name))];
}

/** As with ES modules, local files are read again for each cell. So is whatever a stopped cell left half loaded. */
export function forgetLocalFiles() {
  resolved.clear();
  for (const path in cache) {
    if (!cache[path]?.loaded || (path.startsWith("/") && !path.includes("/node_modules/"))) delete cache[path];
  }
}

/** The parent of whatever is imported. Old scripts take a module without one for the main one. */
const unnamedParent = new Module("/");

/** @param {() => Module} module */
function requireOf(module) {
  const require = (/** @type {string} */ specifier) => module().require(specifier);
  /** @param {string} specifier @param {{ paths?: string[] }} [options] */
  const resolveToName = (specifier, { paths } = {}) => {
    let failure;
    for (const referrer of paths?.map((folder) => `${folder}/index.js`) ?? [module().filename]) {
      try {
        const url = resolve(checkString("request", specifier), referrer);
        return url.startsWith("file:") ? fileURLToPath(url) : specifier;
      } catch (error) {
        failure = error;
      }
    }
    throw failure;
  };
  Object.assign(require, { cache, extensions: Object.create(null), resolve: resolveToName });
  return Object.defineProperty(require, "main", { get: () => cache[system.main ?? ""], enumerable: true });
}

/** @param {string} specifier @param {string} filename */
function resolve(specifier, filename) {
  return specifier.startsWith("node:") ? specifier : kernel.resolve(specifier, pathToFileURL(filename).href, "require");
}

/** @param {string} url @param {Module} parent */
function load(url, parent) {
  if (url.startsWith("node:")) return builtIn(url.slice(5));
  const filename = url.startsWith("file:") ? fileURLToPath(url) : url;
  const key = filename + (/\?.*/.exec(url)?.[0] ?? "");
  if (cache[key]) return cache[key].exports;
  const code = kernel.load(url);
  const module = (cache[key] = new Module(filename, filename === system.main ? null : parent));
  if (parent !== unnamedParent) parent.children.push(module);
  try {
    if (isModuleNamespaceObject(code)) module.exports = exportsOf(code);
    else
      code.call(
        module.exports,
        module.exports,
        requireOf(() => module),
        module,
        filename,
        module.path,
      );
  } catch (error) {
    delete cache[key];
    throw error;
  }
  module.loaded = true;
  return module.exports;
}

/** What `require` gives for an ES module. Compiled code finds the default by the mark. @param {any} namespace */
function exportsOf(namespace) {
  if ("module.exports" in namespace) return namespace["module.exports"];
  if (!("default" in namespace) || "__esModule" in namespace) return namespace;
  const live = Object.keys(namespace).map((name) => [name, { get: () => namespace[name], enumerable: true }]);
  return Object.create(null, { ...Object.fromEntries(live), __esModule: { value: true } });
}
