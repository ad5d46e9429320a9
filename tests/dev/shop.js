// A small TypeScript application with known faults, built with esbuild.

import { build } from "esbuild";

export const SOURCES = {
  "src/pricing.ts": `interface Item { price: { amount: number } }
// Types and comments move the lines of the built code.

export function total(item: Item): number {
  return item.price.amount;
}
export function slowSum(): number {
  let sum = 0;
  for (const end = Date.now() + 300; Date.now() < end; ) for (let n = 0; n < 1e5; n++) sum += Math.sqrt(n + sum);
  return sum;
}`,
  "src/main.ts": `import { on } from "../node_modules/events/index";
import { slowSum, total } from "./pricing";

on("total", () => console.log(total({} as never)));
on("pay", async () => {
  const body = JSON.stringify({ item: 7, password: "letmein" });
  await fetch("/pay?token=abc", { method: "POST", body, headers: { authorization: "Bearer abc" } });
});
on("wrap", () => {
  try {
    total({} as never);
  } catch (cause) {
    console.error(new Error("No total", { cause }));
  }
});
on("sum", () => (document.title = String(slowSum())));
on("show", () => (document.body.appendChild(new Image()).src = "/pictures/lamp.png"));`,
  "node_modules/events/index.ts": `export function on(name: string, listener: () => void) {
  const button = document.body.appendChild(document.createElement("button"));
  button.textContent = name;
  button.onclick = () => void listener();
}`,
};

/** The built script and its map. `options` are esbuild's. */
export async function buildShop(options) {
  const setup = (bundler) => {
    const pathOf = ({ path, importer }) => new URL(`${path}.ts`, `file://${importer || "/"}`).pathname;
    bundler.onResolve({ filter: /./ }, (asked) => ({ path: pathOf(asked) }));
    bundler.onLoad({ filter: /./ }, ({ path }) => ({ contents: SOURCES[path.slice(1)], loader: "ts" }));
  };
  const { outputFiles } = await build({
    entryPoints: ["src/main"],
    outfile: "/assets/main.js",
    bundle: true,
    write: false,
    plugins: [{ name: "sources", setup }],
    ...options,
  });
  const textOf = (ending) => outputFiles.find(({ path }) => path.endsWith(ending))?.text;
  return { script: textOf(".js"), map: textOf(".map") };
}

/** Has a server serve a build, and gives its page's address. `link` changes where the map is said to be. */
export function serveShop(server, { script, map }, { link, headers } = {}) {
  const name = `/assets/${server.unique()}.js`;
  const body = script.replace("main.js.map", link ?? `${name}.map`);
  Object.assign(server.routes, {
    [name]: { type: "text/javascript", body, headers: headers?.(`${name}.map`) },
    [`${name}.map`]: { type: "application/json", body: map },
    "/pay": {
      status: 422,
      type: "application/json",
      body: '{"error":"out of stock"}',
      headers: { "cache-control": "no-store", "set-cookie": "visit=abcdefgh" },
    },
  });
  return server.html(`<!doctype html><body><script src="${name}"></script>`);
}
