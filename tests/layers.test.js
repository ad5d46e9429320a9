// Holds the code to docs/architecture.md.
import assert from "node:assert/strict";
import { existsSync, globSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";

const ROOT = path.resolve(import.meta.dirname, "..");
const read = (file) => readFileSync(path.join(ROOT, file), "utf8");
const codeOf = (file) => read(file).replace(/^\s*(\/\/|\/?\*).*/gm, "");

function filesOf(pattern) {
  const files = globSync(pattern, { cwd: ROOT });
  assert.notEqual(files.length, 0, `nothing matches ${pattern}`);
  return files;
}

function importsOf(file) {
  const specifiers = [...codeOf(file).matchAll(/^(?:import|export)\b[^;]*?"(\.[^"]+)";/gm)].map(([, it]) => it);
  return specifiers.map((specifier) => path.join(path.dirname(file), specifier));
}

/** The modules of `ops`, from the bottom. Each may use only those of the rows before its own. */
const STACK = [
  "platform text",
  "rights tree locator steps",
  "base",
  "view manual policy pdf source",
  "secrets provenance",
  "journal outbox",
  "services cdp x11",
  "input backend",
  "tab desktop",
  "browser",
  "page video",
  "session",
  "api live record",
].map((row) => row.split(" "));

/** The paths that a `use` names, with its groups written out. */
function pathsOf(tree) {
  const group = /([\w:]*)\{([^{}]*)\}/;
  const spread = (_, stem, items) => items.replace(/[^,\s][^,]*/g, (item) => stem + item);
  while (group.test(tree)) tree = tree.replace(group, spread);
  return (tree.match(/[^,\s][^,]*/g) ?? []).map((it) => it.trim().split(/::| as /));
}
const usesOf = (code) => [...code.matchAll(/\buse ([^;]*);/g)].flatMap(([, tree]) => pathsOf(tree));

/** The modules of `ops` that a file uses, whether by their own names, the root's re-exports or `super`. */
function modulesUsedBy(file) {
  const exported = new Map(usesOf(codeOf("ops/src/lib.rs")).map((names) => [names.at(-1), names[0]]));
  const resolve = (name) => ((exported.get(name) ?? name) === name ? name : resolve(exported.get(name)));
  const code = codeOf(file).replace(/#\[cfg\(test\)\]\nmod tests \{[^]*/, "");
  const inline = (code.match(/\b(crate|super)(::\w+)+/g) ?? []).map((it) => it.split("::"));
  const depth = file.replace("/mod.rs", "").split("/").length - 2;
  const belowRoot = (names) => {
    if (names[0] === "crate") return [names[1]];
    return names.slice(0, depth).every((name) => name === "super") ? [names[depth]] : [];
  };
  return [...usesOf(code), ...inline].flatMap(belowRoot).filter(Boolean).map(resolve);
}

test("each module of ops uses only those below it", () => {
  const rowOf = (module) => STACK.findIndex((row) => row.includes(module));
  const strays = filesOf("ops/src/**/*.rs").flatMap((file) => {
    const own = path.basename(file.split("/")[2], ".rs");
    const isAllowed = (module) => module === own || (rowOf(module) >= 0 && rowOf(module) < rowOf(own));
    return own === "lib" ? [] : modulesUsedBy(file).flatMap((it) => (isAllowed(it) ? [] : `${file} uses ${it}`));
  });
  assert.deepEqual(strays, []);
});

for (const [files, stranger, sign] of [
  ["runtime/src/**/*.rs", "CDP", /\bchromiumoxide\b|"(Page|Runtime|Target|Network|Input)\.[a-z]/],
  ["runtime/src/kernel/**/*.rs", "the session, or the privileged side", /\bcrate::(session|skill)\b|\bOps\b/],
  ["runtime/src/{session,skill,trust,bin}/**/*.rs", "V8", /\b(deno_core|v8)::/],
  ["runtime/src/bin/**/*.rs", "more than the library's public API", /\btabshell_ops\b|#\[path\b/],
  ["{ops,runtime}/src/{*.rs,!(platform|desktop)/**/*.rs}", "which system it is on", /\btarget_os\b/],
  ["ops/src/**/*.rs", "V8, terminals or MCP", /\b(deno_core|v8|rmcp|rustyline|clap)::|\be?print(ln)?!/],
  [
    "ops/src/{tab,browser,page,api,live,record}/**/*.rs",
    "which backend it has",
    /BrowserChoice|\bis_(isolated|relayed)\b/,
  ],
]) {
  test(`${files} never knows ${stranger}`, () => {
    assert.deepEqual(
      filesOf(files).filter((file) => sign.test(codeOf(file))),
      [],
    );
  });
}

for (const [folder, others] of Object.entries({
  client: ["shared"],
  page: ["shared"],
  kernel: [],
  node: ["kernel"],
  extension: [],
})) {
  test(`js/${folder} imports only from ${[folder, ...others].join(" and ")}`, () => {
    const targets = filesOf(`js/${folder}/**/*.{js,mjs}`).flatMap(importsOf);
    const strays = targets.filter((target) => ![folder, ...others].includes(target.split("/")[1]));
    assert.deepEqual(strays, []);
  });
}

test("no module of js/client imports itself by way of others", () => {
  const left = new Map(filesOf("js/client/**/*.{js,mjs}").map((file) => [file, importsOf(file)]));
  const isFree = ([, imports]) => !imports.some((file) => left.has(file));
  for (let free; (free = [...left].find(isFree));) left.delete(free[0]);
  assert.deepEqual([...left.keys()], []);
});

test("each crate embeds only files of its own folder, since its package holds no others", () => {
  const strays = filesOf("{ops,runtime}/{build.rs,src/**/*.rs}").flatMap((file) => {
    const sign = file.endsWith("build.rs") ? /"(\.\.\/[^"]*)"/g : /\binclude\w*!\(\s*(?:concat!\(\s*)?"([^"]*)"/g;
    const targets = [...codeOf(file).matchAll(sign)].map(([, relative]) => path.join(path.dirname(file), relative));
    return targets.filter((target) => target.split("/")[0] !== file.split("/")[0]).map((it) => `${file}: ${it}`);
  });
  assert.deepEqual(strays, []);
});

test("the page names every folder, and no file that is gone", () => {
  const page = read("docs/architecture.md");
  const folders = ["js", "ops/src", "runtime/src"].flatMap((parent) =>
    readdirSync(path.join(ROOT, parent), { withFileTypes: true })
      .filter((entry) => entry.isDirectory())
      .map(({ name }) => ({ name, whole: `${parent}/${name}` })),
  );
  const unnamed = folders.filter(({ name, whole }) => !page.includes(`\`${name}/\``) && !page.includes(whole));
  const gone = page.match(/(?<=`)(js|ops|runtime|tests)\/[^`]*/g).filter((file) => !existsSync(path.join(ROOT, file)));
  assert.deepEqual([unnamed, gone], [[], []]);
});
