// Runs one program under Node.js and under tabshell.

import assert from "node:assert/strict";
import { realpath, symlink } from "node:fs/promises";
import { BROWSER_FLAGS, findBrowser } from "../support/browser.js";
import { startServer } from "../support/server.js";
import { createWorkspace } from "../support/tabshell.js";
import { routes } from "./playwright-scripts.js";

/**
 * Runs the first of `files` under each, in a folder of its own, and checks that it prints the same and ends with
 * `status`. `packages` is the folder whose `node_modules` it may use. Gives tabshell's result.
 */
export async function checkUnderBoth(context, files, { packages, env = {}, args = [], input, status = 0 } = {}) {
  const [script] = Object.keys(files);
  const modules = packages && (await realpath(`${packages}/node_modules`));
  const flags = Object.entries(env).flatMap((pair) => ["--env", pair.join("=")]);
  if (modules) flags.push("--allow-read", modules);
  const run = async (words, options) => {
    const workspace = await createWorkspace(context);
    await workspace.write(files);
    if (modules) await symlink(modules, `${workspace.cwd}/node_modules`);
    const ended = await workspace.run([...words, ...args], { input, ...options });
    assert.equal(ended.status, status, `${words[0]}: ${ended.stderr}`);
    return { ...ended, stdout: ended.stdout.replaceAll(workspace.cwd, "@") };
  };
  const expected = await run(["--experimental-strip-types", script], { command: process.execPath, env });
  const found = await run(["run", ...flags, script, "--"]);
  assert.match(expected.stdout, /^(?!undefined\n$)./s);
  assert.equal(found.stdout, expected.stdout);
  return found;
}

/** The text of a call of a function or a method. */
const callOf = (work) => (/^async (?!function)[\w"]/.test(work) ? `Object.values({ ${work} })[0]()` : `(${work})()`);

export function checkJob(context, packages, job) {
  const code = `${callOf(job)}.then((result) => console.log(JSON.stringify(result)))`;
  return checkUnderBoth(context, { "job.cjs": code }, { packages });
}

/** Runs one of playwright-scripts.js as an ES module (`mjs`) or as CommonJS (`cjs`). */
export async function checkPlaywrightScript(context, packages, script, extension) {
  const server = await startServer(routes);
  context.after(() => server.close());
  const take = (names, from) =>
    extension === "mjs" ? `import ${names} from "${from}";` : `const ${names} = require("${from}");`;
  const code = `${take("{ chromium, devices, errors, request }", "playwright")} ${take("{ expect }", "playwright/test")}
    const site = process.env.SITE, launch = JSON.parse(process.env.LAUNCH);
    ${callOf(script)}.catch((error) => { console.error(error); process.exit(1) })`;
  const launch = { executablePath: findBrowser(), args: BROWSER_FLAGS };
  const env = { SITE: server.origin, LAUNCH: JSON.stringify(launch) };
  return checkUnderBoth(context, { [`script.${extension}`]: code }, { packages, env });
}
