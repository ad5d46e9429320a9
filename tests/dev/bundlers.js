// Serves the applications of store.js as Vite and webpack build them.

import { mkdir, mkdtemp, realpath, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { promisify } from "node:util";
import react from "@vitejs/plugin-react";
import vue from "@vitejs/plugin-vue";
import * as vite from "vite";
import webpack from "webpack";
import { startServer } from "../support/server.js";
import { FILES } from "./store.js";

const API = {
  "/api/checkout": { status: 422, type: "application/json", body: '{"error":"postcode is missing"}' },
  "/api/rates": { type: "application/json", body: "{}" },
};

async function createProject(context) {
  const root = await realpath(await mkdtemp(path.join(tmpdir(), "tabshell-store-")));
  context.after(() => rm(root, { recursive: true, force: true }));
  await mkdir(`${root}/src`);
  await symlink(`${import.meta.dirname}/node_modules`, `${root}/node_modules`);
  await Promise.all(Object.entries(FILES).map(([name, text]) => writeFile(`${root}/${name}`, text)));
  return root;
}

async function serve(context, routes) {
  const server = await startServer({ ...API, ...routes });
  context.after(() => server.close());
  return server.origin;
}

const viteConfig = (root) => ({
  root,
  configFile: false,
  logLevel: "silent",
  cacheDir: `${root}/cache/node_modules`,
  plugins: [react(), vue()],
});

/** Each gives the address of its server, and the folder of its project. */
export async function viteDevelopment(context) {
  const root = await createProject(context);
  process.env.NODE_ENV = "development";
  const options = { host: "127.0.0.1", port: 0, cors: false, proxy: { "/api": await serve(context) } };
  const server = await vite.createServer({ ...viteConfig(root), server: options });
  context.after(() => server.close());
  await server.listen();
  return { origin: `http://127.0.0.1:${server.httpServer.address().port}`, root };
}

export async function viteProduction(context) {
  const root = await createProject(context);
  process.env.NODE_ENV = "production";
  const input = [`${root}/index.html`, `${root}/vue.html`];
  await vite.build({ ...viteConfig(root), build: { sourcemap: true, rolldownOptions: { input } } });
  return { origin: await serve(context, { "/": { folder: `${root}/dist` } }), root };
}

export async function withWebpack(context, mode, devtool) {
  const root = await createProject(context);
  const rules = [
    { test: /\.tsx?$/, loader: "esbuild-loader", options: { jsx: "automatic", target: "es2022" } },
    { test: /\.css$/, use: ["style-loader", "css-loader"] },
  ];
  const config = {
    context: root,
    mode,
    devtool,
    entry: "./src/main.tsx",
    module: { rules },
    resolve: { extensions: [".tsx", ".ts", ".js"] },
  };
  const stats = await promisify(webpack)({ ...config, output: { path: `${root}/dist` } });
  if (stats.hasErrors()) throw new Error(stats.toString("errors-only"));
  await writeFile(
    `${root}/dist/index.html`,
    FILES["index.html"].replace('type="module" src="/src/main.tsx"', 'src="/main.js"'),
  );
  return { origin: await serve(context, { "/": { folder: `${root}/dist` } }), root };
}
