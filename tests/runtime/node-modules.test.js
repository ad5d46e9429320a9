import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdir, readFile, symlink, truncate } from "node:fs/promises";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { isDeepStrictEqual } from "node:util";
import { topics } from "./node-cases.js";
import { failureOf, sharedSession } from "./support.js";

const { workspace, session } = await sharedSession();
const CASES_FILE = `${workspace.cwd}/node-cases.js`;
for (const name of ["node-cases.js", "stream-cases.js"]) {
  await workspace.write({ [name]: await readFile(`${import.meta.dirname}/${name}`) });
}
await session.output(`import fs from "node:fs"; import fsp from "node:fs/promises";`);

const USERS_FILES = ["theirs.txt", "theirs/inner.txt", ".env", "mixed/.env", "../outside/file.txt"];
await workspace.write(Object.fromEntries(USERS_FILES.map((name) => [name, "kept"])));
await symlink("../outside", `${workspace.cwd}/way-out`);
await symlink(".env", `${workspace.cwd}/to-env`);
await session.output(`fs.writeFileSync("mine.txt", "mine")`);

for (const topic of Object.keys(topics)) {
  test(`as in Node.js: ${topic}`, async () => {
    const { observe } = await import(pathToFileURL(CASES_FILE));
    const expected = await observe(topic, workspace.root);
    const cell = `JSON.stringify(await (await import("./node-cases.js")).observe("${topic}", nodeRepl.tmpDir))`;
    const { text } = await session.js(`fs.writeFileSync("observed.json", ${cell})`);
    const observed = JSON.parse(
      await readFile(`${workspace.cwd}/observed.json`, "utf8").catch(() => assert.fail(text)),
    );
    assert.equal(observed.length, expected.length, text);
    const differing = (cases, others) => cases.filter((one, index) => !isDeepStrictEqual(one, others[index]));
    assert.deepEqual(differing(observed, expected), differing(expected, observed));
  });
}

test("a module is one object, with or without its prefix, by default or by name, in cells and files", async () => {
  await workspace.write({ "uses.js": `export { join, default as path } from "path"; export * as fs from "fs";` });
  const cell = `
    import path, { join } from "node:path";
    import * as uses from "./uses.js";
    import { Buffer as Imported } from "buffer";
    [uses.path === path, uses.join === join, uses.fs.promises === fsp, Imported === Buffer, path.resolve("a")]`;
  assert.deepEqual(JSON.parse(await session.output(cell.replace(/\[uses.*/, "JSON.stringify($&)"))), [
    ...[true, true, true, true],
    `${workspace.cwd}/a`,
  ]);
});

test("os names the session's folders", async () => {
  const cell = `import os from "os"; os.tmpdir() === nodeRepl.tmpDir && os.homedir() === nodeRepl.homeDir`;
  assert.equal(await session.output(cell), "true");
});

test("a loop of file calls lets timers run", async () => {
  const cell = `let isDue; setTimeout(() => (isDue = true), 5); while (!isDue) await fsp.stat("."); "done"`;
  assert.equal(await session.output(cell), "done");
});

test("a loop of file calls ends with its cell", async () => {
  const loop = `for (;;) try { fs.appendFileSync("grows.txt", "x") } catch {}`;
  assert.match(await failureOf(session, loop, { timeout_ms: 1000 }), /^\[kernel\]/);
  assert.equal(await session.output(`fs.statSync("grows.txt").size > 0`), "true");
});

for (const [name, code, expected] of [
  ["a missing file", `await fsp.readFile("no")`, /^\[script\] ENOENT: no such file or directory, open 'no'\n.*cell-/],
  ["a module", `import { exec } from "node:child_process"; exec("ls")`, /exec of child_process is not[^]*no processes/],
  ["a module without its prefix", `import http from "http"; http.get()`, /get of http is not available[^]*Use fetch/],
  ["a module that Node.js lacks too", `import "node:constructor"`, /"node:constructor" is not available/],
  ["a member", `import { truncateSync as t } from "fs"; t("a")`, /truncateSync of fs is not[^]*writeFile/],
  ["a link", `await fsp.symlink("a", "b")`, /symlink of fs\/promises is not available[^]*no links/],
  ["an unknown export", `import { nothing } from "node:path"`, /no export named "nothing"[^]*basename/],
  ["a member of crypto.subtle", `globalThis.crypto.subtle.sign()`, /sign of crypto.subtle is not[^]*createHmac/],
  ["an algorithm", `(await import("crypto")).createHash("md4")`, /not supported: md4. Use one of md5/],
  ["module", `module.exports = 1`, /module is not defined[^]*Use `export`/],
  ["__dirname", `__dirname`, /import\.meta\.dirname/],
  ["a module that was not imported", `util.format()`, /import util from "node:util"/],
]) {
  test(`the error names what is missing: ${name}`, async () => assert.match(await failureOf(session, code), expected));
}

for (const [code, reason] of [
  [`fs.readFileSync("../outside/file.txt")`, /outside the granted/],
  [`fs.readFileSync("way-out/file.txt")`, /outside the granted/],
  [`fs.openSync("way-out/file.txt")`, /outside the granted/],
  [`await fs.createReadStream(".env").toArray()`, /dot-name/],
  [`fs.writeSync(fs.openSync("theirs.txt", "a"), "more")`, /did not create/],
  [`fs.readdirSync("way-out")`, /outside the granted/],
  [`fs.statSync("way-out")`, /outside the granted/],
  [`fs.realpathSync("way-out")`, /outside the granted/],
  [`fs.lstatSync("way-out/file.txt")`, /outside the granted/],
  [`fs.unlinkSync("way-out/file.txt")`, /outside the granted/],
  [`fs.mkdirSync("way-out/new", { recursive: true })`, /outside the granted/],
  [`fs.copyFileSync("way-out/file.txt", "new")`, /outside the granted/],
  [`fs.copyFileSync("mine.txt", "way-out/new")`, /outside the granted/],
  [`fs.renameSync("way-out/file.txt", "new")`, /outside the granted/],
  [`fs.renameSync("mine.txt", "../outside/new")`, /outside the granted/],
  [`fs.readFileSync(".env")`, /dot-name/],
  [`fs.readFileSync("to-env")`, /dot-name/],
  [`fs.statSync("mixed/.env")`, /dot-name/],
  [`fs.mkdirSync("new/.git", { recursive: true })`, /dot-name/],
  [`fs.renameSync("mine.txt", ".new")`, /dot-name/],
  [`fs.writeFileSync("theirs.txt", "")`, /did not create/],
  [`fs.appendFileSync("theirs.txt", "more")`, /did not create/],
  [`fs.accessSync("theirs.txt", fs.constants.W_OK)`, /did not create/],
  [`fs.copyFileSync("mine.txt", "theirs.txt")`, /did not create/],
  [`fs.renameSync("mine.txt", "theirs.txt")`, /did not create/],
  [`fs.renameSync("theirs.txt", "new")`, /did not create/],
  [`fs.renameSync("theirs", "new")`, /did not create/],
  [`fs.chmodSync("theirs.txt", 0)`, /did not create/],
  [`fs.utimesSync("way-out/file.txt", 0, 0)`, /outside the granted/],
  [`fs.unlinkSync("theirs.txt")`, /did not create/],
  [`fs.rmSync("theirs", { recursive: true, force: true })`, /did not create/],
  [`fs.rmdirSync(nodeRepl.tmpDir)`, /granted folder itself/],
]) {
  test(`the file rules refuse ${code}`, async () => {
    const text = await failureOf(session, code);
    assert.match(text, /^\[policy\]/);
    assert.match(text, reason);
    for (const name of USERS_FILES) assert.equal(await readFile(`${workspace.cwd}/${name}`, "utf8"), "kept");
    for (const name of ["new", ".new", "../outside/new"]) assert.ok(!existsSync(`${workspace.cwd}/${name}`));
  });
}

test("dot-names are not listed, and do not exist", async () => {
  const cell = `String([fs.readdirSync("mixed").length, fs.readdirSync(".").includes(".env"), fs.existsSync(".env")])`;
  assert.equal(await session.output(cell), "0,false,false");
});

test("where files may be replaced, hidden ones still cannot be moved, removed or made", async () => {
  await workspace.write({ "open/a/.env": "kept", "open/old.txt": "old", "open/b/node_modules/.hook": "" });
  await symlink(".made", `${workspace.cwd}/open/dangling`);
  const home = `${workspace.cwd}/open/c/home`;
  await mkdir(home, { recursive: true });
  const writer = await workspace.mcp(["--allow-write", "open"], { env: { TABSHELL_HOME: home } });
  await writer.output(`import fs from "fs"; fs.appendFileSync("open/old.txt", "er"); fs.rmSync("open/old.txt")`);
  assert.match(await failureOf(writer, `fs.renameSync("open/a", "open/node_modules")`), /dot-name/);
  assert.match(await failureOf(writer, `fs.renameSync("open/b/node_modules", "open/d")`), /dot-name/);
  assert.match(await failureOf(writer, `fs.rmSync("open/a", { recursive: true })`), /holds dot-names/);
  assert.match(await failureOf(writer, `fs.writeFileSync("open/dangling", "")`), /leads nowhere/);
  assert.match(await failureOf(writer, `fs.renameSync("open/c", "open/d")`), /tabshell's own/);
  assert.equal(
    await writer.output(`String(fs.readdirSync("open", { recursive: true }))`),
    "a,b,c,dangling,b/node_modules,b/node_modules/.hook",
  );
  assert.ok(existsSync(`${workspace.cwd}/open/a/.env`) && !existsSync(`${workspace.cwd}/open/.made`));
});

test("a pipe and a huge file are refused at once", async () => {
  const pipe = `${await session.output("nodeRepl.tmpDir")}/pipe`;
  execFileSync("mkfifo", [pipe]);
  await workspace.write({ huge: "" });
  await truncate(`${workspace.cwd}/huge`, 2 ** 36);
  assert.match(await failureOf(session, `fs.readFileSync("${pipe}")`), /not a plain file/);
  assert.match(await failureOf(session, `fs.writeFileSync("${pipe}", "")`), /ENXIO/);
  assert.match(await failureOf(session, `fs.readdirSync("${pipe}")`), /ENOTDIR/);
  assert.match(await failureOf(session, `fs.readFileSync("huge")`), /past the limit of 128 MiB/);
  assert.match(await failureOf(session, `fs.copyFileSync("huge", "huge-too")`), /past the limit of 128 MiB/);
  assert.equal(await session.output(`fs.statSync("huge").size`), String(2 ** 36));
});

test("a screenshot is a Buffer that prints short, and a Buffer reaches a page as bytes", async () => {
  const cell = `
    const tab = await browser.tabs.new();
    const shot = await tab.playwright.screenshot();
    const sent = await tab.playwright.evaluate((bytes) => [...bytes], Buffer.from("-ab").subarray(1));
    console.log(shot, Buffer.isBuffer(shot), shot.toString("latin1", 1, 4), shot.readUInt32BE(16), String(sent))`;
  assert.match(await session.output(cell), /^\[\d+ bytes\] true PNG 1280 97,98\n$/);
});

test("a path that ends in a slash never becomes a file, and private things stay private", async () => {
  await session.output(`fs.writeFileSync("key.txt", "1", { mode: 0o600 })`);
  for (const call of ["renameSync", "copyFileSync"]) {
    assert.match(await failureOf(session, `fs.${call}("key.txt", nodeRepl.tmpDir + "/done/")`), /ENOTDIR/);
  }
  await session.output(`fs.copyFileSync("key.txt", "copy.txt"); fs.mkdirSync("vault", { mode: 0o700 })`);
  assert.equal(await session.output(`["copy.txt", "vault"].map((it) => fs.statSync(it).mode & 0o77).join()`), "0,0");
});

test("a mode that is no number is refused", async () => {
  for (const mode of ["'rw'", "-1", "{}"]) {
    assert.match(await failureOf(session, `fs.writeFileSync("odd.txt", "", { mode: ${mode} })`), /"mode" must be/);
  }
  assert.equal(await session.output(`fs.existsSync("odd.txt")`), "false");
});
