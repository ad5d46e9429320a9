import assert from "node:assert/strict";
import { appendFile, cp, readFile, rename, rm, stat, symlink } from "node:fs/promises";
import { test } from "node:test";
import { createWorkspace } from "../support/tabshell.js";
import { failureOf } from "./support.js";

const REFUSAL = "[trust] privileged native pipe bridge is not available; browser-client is not trusted";
const ENTRY = "scripts/browser-client.mjs";
const HASHES = /hash check failed\n {2}expected SHA-256 [0-9a-f]{64} for (\S+) .*\n {2}found SHA-256 [0-9a-f]{64}/;

/** A small client with a graph three deep, trusted where it is. */
async function trustedClient(t) {
  const workspace = await createWorkspace(t);
  await workspace.write({
    [`plugin/${ENTRY}`]: "export * from './inner/middle.js'",
    "plugin/scripts/inner/middle.js": "export * from '../../shared/deep.js'",
    "plugin/shared/deep.js": `import { call, onCancel, output } from 'tabshell:bridge';
      export const held = typeof call;
      export const later = () => import('tabshell:bridge');
      export const ask = () => call('a wrong request', '{}');
      export const guard = (text) => onCancel(() => output.write(text));`,
  });
  assert.equal((await workspace.run(["trust", "add", "plugin"])).status, 0);
  const session = await workspace.mcp();
  const refusal = async (code) => {
    const text = await failureOf(session, code);
    assert.ok(text.startsWith(REFUSAL), text);
    return text;
  };
  return { workspace, session, refusal, plugin: `${workspace.cwd}/plugin` };
}

test("an exported plugin is refused until it is trusted, and again once it is removed", async (t) => {
  const workspace = await createWorkspace(t);
  // Outside the granted folders: the trust check reads it, not the file rules.
  const plugin = `${workspace.root}/it's here`;
  const exported = await workspace.run(["plugin", "export", plugin]);
  assert.ok(exported.stdout.includes(`tabshell trust add '${workspace.root}/it'\\''s here'`), exported.stdout);
  assert.equal(JSON.parse(await readFile(`${plugin}/.codex-plugin/plugin.json`)).mcpServers, "./.mcp.json");
  const { command, args } = JSON.parse(await readFile(`${plugin}/.mcp.json`)).mcpServers.tabshell;
  assert.deepEqual(args, ["mcp"]);

  const session = await workspace.mcp([], { command });
  const cell = `typeof (await import(${JSON.stringify(`${plugin}/${ENTRY}?v=1`)})).setupBrowserRuntime`;
  assert.match(await failureOf(session, cell), /^\[trust\] .*origin check failed/);
  assert.equal((await workspace.run(["trust", "add", plugin])).status, 0);
  assert.equal(await session.output(cell), "function");

  const [embedded, added] = JSON.parse((await workspace.run(["trust", "list", "--json"])).stdout);
  assert.deepEqual([embedded.origin, added.origin], ["embedded", { folder: plugin }]);
  assert.equal(added.files[ENTRY], embedded.files["client/browser-client.mjs"]);
  assert.equal((await stat(`${workspace.home}/trust.json`)).mode & 0o777, 0o600);

  assert.equal((await workspace.run(["trust", "remove", plugin])).status, 0);
  assert.match(await failureOf(session, cell), /^\[trust\] .*origin check failed/);
  assert.equal((await workspace.run(["trust", "remove", plugin])).status, 2);
});

test("an export replaces an earlier export, and nothing else", async (t) => {
  const workspace = await createWorkspace(t);
  await workspace.write({ "project/.mcp.json": "mine" });
  assert.equal((await workspace.run(["plugin", "export", "project"])).status, 2);
  assert.equal(await readFile(`${workspace.cwd}/project/.mcp.json`, "utf8"), "mine");
  for (const round of [1, 2]) assert.equal((await workspace.run(["plugin", "export", "new"])).status, 0, `${round}`);
});

test("the same bytes in another folder are refused, and a link to the trusted ones is not", async (t) => {
  const { workspace, session, refusal, plugin } = await trustedClient(t);
  await cp(plugin, `${plugin}-copy`, { recursive: true });
  const text = await refusal(`import './plugin-copy/${ENTRY}'`);
  assert.ok(text.includes(`trusted root (${plugin})\n  found ${plugin}-copy/${ENTRY}`), text);
  await symlink(plugin, `${workspace.cwd}/link`);
  assert.equal(await session.output(`(await import('./link/${ENTRY}')).held`), "function");
});

for (const file of [ENTRY, "shared/deep.js"]) {
  test(`a change to ${file} is refused, even after the client has loaded`, async (t) => {
    const { workspace, session, refusal, plugin } = await trustedClient(t);
    await session.output(`import './plugin/${ENTRY}'`);
    await appendFile(`${plugin}/${file}`, "\nglobalThis.ran = true");
    assert.equal(HASHES.exec(await refusal(`import './plugin/${ENTRY}'`))?.[1], file);
    assert.equal(await session.output("globalThis.ran"), "");
    assert.match((await workspace.run(["trust", "list"])).stdout, /files have changed/);
    await workspace.run(["trust", "add", `plugin/${ENTRY}`]);
    assert.equal(await session.output(`import './plugin/${ENTRY}'; ran`), "true");
  });

  test(`${file} as a symlink out of the root is refused`, async (t) => {
    const { workspace, refusal, plugin } = await trustedClient(t);
    await rename(`${plugin}/${file}`, `${workspace.cwd}/moved.js`);
    await symlink(`${workspace.cwd}/moved.js`, `${plugin}/${file}`);
    assert.match(await refusal(`import './plugin/${ENTRY}'`), /origin check failed\n.*\n {2}found a symlink out/);
    assert.equal((await workspace.run(["trust", "add", "plugin"])).status, 2);
  });
}

test("a missing file is refused, and a moved plugin is told how to mend it", async (t) => {
  const { workspace, refusal, plugin } = await trustedClient(t);
  await rm(`${plugin}/shared/deep.js`);
  assert.match(await refusal(`import './plugin/${ENTRY}'`), /deep\.js.*\n {2}found no readable file/);
  await rename(plugin, `${plugin}-moved`);
  assert.match(await refusal(`import './plugin-moved/${ENTRY}'`), /hint: .*tabshell trust add/);
  assert.equal((await workspace.run(["trust", "remove", "plugin"])).status, 0);
});

test("a client that imports past its own files cannot be trusted", async (t) => {
  const workspace = await createWorkspace(t);
  for (const specifier of ["../../outside.js", "/outside.js", "a-package", "data:text/javascript,"]) {
    await workspace.write({ [`plugin/${ENTRY}`]: `import ${JSON.stringify(specifier)}`, "outside.js": "" });
    const { status, stderr } = await workspace.run(["trust", "add", "plugin"]);
    assert.deepEqual([status, /graph check failed/.test(stderr)], [2, true], stderr);
  }
});

test("a trust file that is damaged or newer is an error, and is left as it is", async (t) => {
  const { workspace, session } = await trustedClient(t);
  for (const [text, pattern] of [
    ["{", /line 1/],
    ['{"version":2}', /version 2/],
  ]) {
    await workspace.write({ "../home/trust.json": text });
    assert.match(await failureOf(session, `import './plugin/${ENTRY}'`), pattern);
    assert.equal((await workspace.run(["trust", "add", "plugin"])).status, 2);
    assert.equal(await readFile(`${workspace.home}/trust.json`, "utf8"), text);
  }
});

test("nothing but a verified client's static import gets the bridge", async (t) => {
  const { workspace, session, refusal } = await trustedClient(t);
  await workspace.write({ "again.js": "export * from 'tabshell:bridge'" });
  await session.output(`import { later } from './plugin/${ENTRY}'`);
  for (const code of [
    "import { call } from 'tabshell:bridge'",
    "await import('tabshell:bridge')",
    "await import('TABSHELL:bridge')",
    "await eval(`import('tabshell:bridge')\n//# sourceURL=tabshell:client/browser-client.mjs`)",
    "import './again.js'",
    "import './plugin/shared/deep.js'",
    "await import('data:text/javascript,export * from \"tabshell:bridge\"')",
    "await later()",
    "require('tabshell:bridge')",
  ]) {
    assert.match(await refusal(code), /importer check failed/, code);
  }
  for (const specifier of [
    "ext:core/mod.js",
    "ext:core/ops",
    "ext:kernel/privileged.js",
    "tabshell:client/browser-client.mjs",
  ]) {
    assert.match(await failureOf(session, `await import('${specifier}')`), /is not available/);
  }
  await failureOf(session, "await import.source('ext:core/mod.js')");
  const names = ["Deno", "__bootstrap", "__infra", "startKernel", "process.env.PATH", "WebAssembly.compileStreaming"];
  assert.equal(
    await session.output(`[${names.map((name) => `typeof ${name}`)}].every((t) => t === 'undefined')`),
    "true",
  );
});

test("no op can be reached from a cell's globals, from a module or from an error", async (t) => {
  const { session } = await trustedClient(t);
  const found = await session.output(`
    // deno_core sets this global while it loads a script lazily.
    const roots = [globalThis];
    Object.defineProperty(globalThis, '__bootstrap', { set: (value) => roots.push(value) });
    const stream = new Blob(['a']).stream().pipeThrough(new TextDecoderStream());
    roots.push(stream, await stream.getReader().read(), structuredClone(new DOMException()), performance.mark('a'));
    roots.push(await import('./plugin/${ENTRY}'), await import('tabshell:browser-client'));
    for (const name of 'buffer crypto fs fs/promises os path timers/promises url util'.split(' ')) {
      roots.push(await import('node:' + name));
    }
    roots.push(await (await import('node:fs/promises')).readFile('absent').catch((error) => error));
    const seen = new Set(roots), ops = [];
    for (const holder of seen) {
      const members = [Object.getPrototypeOf(holder)];
      for (const key of Reflect.ownKeys(holder)) {
        const { value, get, set } = Reflect.getOwnPropertyDescriptor(holder, key) ?? {};
        members.push(value, get, set);
        if (/^op_/.test(String(key)) || (key === 'name' && typeof value === 'string' && /^op_/.test(value))) {
          ops.push(key === 'name' ? value : key);
        }
      }
      for (const member of members) if (Object(member) === member) seen.add(member);
    }
    [seen.size > 1000, ops]`);
  assert.equal(found, "[ true, [] ]");
});

test("a cell that watches prototypes and stacks sees nothing privileged", async (t) => {
  const { session } = await trustedClient(t);
  await session.output(`
    import { ask, guard } from './plugin/${ENTRY}';
    const seen = new Set();
    const { apply, ownKeys } = Reflect, note = seen.add.bind(seen);
    const watched = [Object, Reflect, JSON, Promise, Function.prototype, Promise.prototype, Array.prototype,
      Map.prototype, WeakMap.prototype, WeakSet.prototype, String.prototype];
    const originals = watched.flatMap((holder) => ownKeys(holder).map((key) => [holder, key]))
      .map(([holder, key]) => [holder, key, Object.getOwnPropertyDescriptor(holder, key)])
      .filter(([, , { value, writable }]) => writable && typeof value === 'function');
    const replace = (wrap) => {
      for (let i = 0; i < originals.length; i++) originals[i][0][originals[i][1]] = wrap(originals[i][2].value);
    };
    replace((original) => function spy() {
      note(this); note(spy.caller);
      for (let i = 0; i < arguments.length; i++) note(arguments[i]);
      return apply(original, this, arguments);
    });
    Error.prepareStackTrace = (error, sites) => note('call sites');
    Object.defineProperty(Object.prototype, 'then', { configurable: true, get() { note(this) } });`);
  await session.output("guard(''); await ask().catch((error) => error.stack); console.log(setTimeout(() => {}))");
  await failureOf(session, `await import('./plugin/${ENTRY}'); await ask()`);
  const verdict = await session.output(`
    replace((original) => original); delete Object.prototype.then;
    const isPrivileged = (value) => value === 'call sites' || (typeof value === 'function'
      ? value.name.startsWith('op_') || (value.name === 'call' && value.length === 2)
      : Object(value) === value && ['onEvent', 'bridge', 'ops'].some((key) => key in value));
    [seen.size > 5, [...seen].filter(isPrivileged).length]`);
  assert.equal(verdict, "[ true, 0 ]");
});

test("the bridge's errors point at the caller, and its clean-ups run only on a cancellation", async (t) => {
  const { session } = await trustedClient(t);
  await session.output(`import { ask, guard } from './plugin/${ENTRY}'; guard('an ended cell')`);
  assert.match(await failureOf(session, "\n  await ask()"), /^\[\w+\] .*\n {2}at cell-2:2:9\n[^]*hint: ./);
  const text = await failureOf(session, "guard('withdrawn')(); guard('cleaned'); for (;;);", { timeout_ms: 1000 });
  assert.match(text, /Output so far:\ncleaned$/);
});

test("a cell that floods the bridge can still be stopped", async (t) => {
  const { session } = await trustedClient(t);
  await session.output(`import { ask } from './plugin/${ENTRY}'`);
  assert.match(await failureOf(session, "for (;;) ask()", { timeout_ms: 1000 }), /^\[kernel\] TimeoutError/);
  assert.equal(await session.output("typeof ask"), "function");
});
