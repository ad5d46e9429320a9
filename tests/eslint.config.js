// Patterns are relative to the project's root, where `./dev lint` runs eslint.
import js from "@eslint/js";
import globals from "globals";
import * as builtIns from "../js/kernel/built-ins.js";

const readonly = (...names) => Object.fromEntries(names.map((name) => [name, "readonly"]));
const cell = readonly(
  "agent",
  "args",
  "browser",
  "Buffer",
  "cua",
  "display",
  "expect",
  "input",
  "nodeRepl",
  "secret",
  "selectors",
  "skills",
);
const environment = (files, ...sets) => ({ files, languageOptions: { globals: Object.assign({}, ...sets) } });
const unprotected = Object.keys({ ...globals.builtin, ...globals["shared-node-browser"] })
  .filter((name) => ![...Object.keys(builtIns), "globalThis", "Infinity", "NaN", "undefined"].includes(name))
  .map((name) => ({ name, message: "A script may assign to it. Add it to js/kernel/built-ins.js." }));

export default [
  { ignores: ["target/", ".cache/"] },
  js.configs.recommended,
  {
    linterOptions: { reportUnusedDisableDirectives: "error" },
    rules: {
      eqeqeq: ["error", "always", { null: "ignore" }],
      "no-redeclare": ["error", { builtinGlobals: false }],
      "no-unused-vars": ["error", { argsIgnorePattern: "^_", ignoreRestSiblings: true }],
      "no-var": "error",
      "prefer-const": ["error", { destructuring: "all" }],
    },
  },
  environment(["js/{client,kernel,node,shared}/**/*.{js,mjs}"], globals["shared-node-browser"], readonly("Buffer")),
  { files: ["js/{client,node,shared}/**/*.{js,mjs}"], rules: { "no-restricted-globals": ["error", ...unprotected] } },
  environment(["js/{page,watch}/**/*.{js,mjs}"], globals.browser),
  // The engine would take any other timer for the page's, and wait for it. No action follows a recording or a PDF,
  // and the timers of a controlled clock are the page's.
  {
    files: ["js/page/**/*.js"],
    ignores: ["js/page/actions/clock.js", "js/page/clock/**", "js/page/pdf-viewer.js", "js/page/record/**"],
    rules: { "no-restricted-globals": ["error", "setTimeout", "setInterval"] },
  },
  environment(["js/extension/**/*.{js,mjs}"], globals.browser, globals.serviceworker, globals.webextensions),
  environment(["scripts/**/*.{js,mjs}"], globals.nodeBuiltin),
  // These also hold functions that run in a cell or in a page.
  environment(["examples/**/*.{js,mjs}"], globals.browser, cell),
  environment(["tests/**/*.{js,mjs}"], globals.nodeBuiltin, globals.browser, cell),
];
