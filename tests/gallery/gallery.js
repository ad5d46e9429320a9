// Serves a page for each library in pages/, bundled on first use. `node tests/gallery/gallery.js` does so until stopped.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, readdirSync } from "node:fs";
import path from "node:path";
import { startServer } from "../support/server.js";

const HERE = import.meta.dirname;
const BUNDLES = path.join(HERE, "node_modules/.cache/gallery");
const FILES = new Map(readdirSync(path.join(HERE, "pages")).map((file) => [path.parse(file).name, `pages/${file}`]));
const SHARED_SOURCES = ["package-lock.json", ...readdirSync(path.join(HERE, "kit")).map((file) => `kit/${file}`)];

export const LIBRARIES = [...FILES.keys()];
/** These are among the other tests' packages, so they need none of the gallery's own, which take a gigabyte. */
export const SMALL_LIBRARIES = ["codemirror5", "quill", "sortable", "tom-select"];

/** Gives the folder below `BUNDLES` that has `page.js` and `page.css`. */
async function bundle(library) {
  const hash = createHash("sha256");
  for (const file of [FILES.get(library), ...SHARED_SOURCES]) hash.update(readFileSync(path.join(HERE, file)));
  const folder = `${library}-${hash.digest("hex").slice(0, 12)}`;
  if (existsSync(path.join(BUNDLES, folder, "page.js"))) return folder;
  const { build } = await import("esbuild");
  await build({
    absWorkingDir: HERE,
    entryPoints: { page: FILES.get(library) },
    outdir: path.join(BUNDLES, folder),
    bundle: true,
    minify: true,
    format: "esm",
    jsx: "automatic",
    loader: { ".ttf": "dataurl" },
    // This build of Vue compiles templates in the page.
    alias: { vue: "vue/dist/vue.esm-bundler.js" },
    define: { "process.env.NODE_ENV": '"production"', global: "globalThis" },
    logLevel: "error",
  });
  return folder;
}

/** A server as `startServer` gives it, with `pageOf(library)` for each page's address. */
export async function startGallery(libraries = LIBRARIES) {
  if (libraries.some((library) => !SMALL_LIBRARIES.includes(library))) {
    execFileSync("bash", ["-ec", ". scripts/tools.sh; need_packages tests/gallery"], { cwd: path.join(HERE, "../..") });
  }
  const routes = { "/bundles/": { folder: BUNDLES } };
  for (const library of libraries) {
    const files = `/bundles/${await bundle(library)}/page`;
    routes[`/${library}`] = `<!doctype html><html lang=en><title>${library}</title>
      <link rel=stylesheet href="${files}.css"><main id=app></main><script type=module src="${files}.js"></script>`;
  }
  const server = await startServer(routes);
  return { ...server, pageOf: (library) => `http://127.0.0.1:${server.port}/${library}` };
}

if (process.argv[1] === import.meta.filename) {
  const libraries = process.argv.length > 2 ? process.argv.slice(2) : LIBRARIES;
  const gallery = await startGallery(libraries);
  for (const library of libraries) console.log(gallery.pageOf(library));
}
