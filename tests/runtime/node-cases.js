// Calls whose outcome must be the same in a cell as in Node.js. This file runs in both.

import { Buffer } from "node:buffer";
import crypto from "node:crypto";
import fs from "node:fs";
import fsp from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import * as timers from "node:timers/promises";
import url from "node:url";
import util from "node:util";
import { seeded, topics as streamTopics } from "./stream-cases.js";

/** Each case's source with what it returned or threw. A case gets a folder that holds `file` and `folder/inner`. */
export async function observe(topic, root) {
  const observed = [];
  for (const run of topics[topic]) {
    const folder = fs.mkdtempSync(`${root}/case-`);
    const at = (name) => `${folder}/${name}`;
    fs.mkdirSync(at("folder"));
    for (const name of ["file", "folder/inner"]) fs.writeFileSync(at(name), "héllo");
    const outcome = await Promise.resolve(at).then(run).catch(failure);
    const text = JSON.stringify(outcome, (_, value) => (typeof value === "bigint" ? `${value}n` : value));
    observed.push([String(run), JSON.parse(text?.replaceAll(folder, "@") ?? `"nothing"`)]);
  }
  return observed;
}

function failure({ name, code, message, syscall, path }) {
  return code?.startsWith("ERR_") ? { code } : syscall ? { code, message, syscall, path } : { name, code };
}

/** 300 strings, drawn from `pieces` in the same order everywhere. */
function samples(pieces) {
  const next = seeded();
  return Array.from({ length: 300 }, () => Array.from({ length: next(7) }, () => pieces[next(pieces.length)]).join(""));
}

const PATHS = samples(["/", "/", ".", "..", "a", "b.c", "../"]);
const TEXTS = samples(["a", "F", "0", "9z", "é", "\ufeff", "😀", "\ud800", " ", "\0"]);
const DIGITS = samples(["a", "F", "09", "Zz", "-", "_", "+/", " ", "\n"]);
const ENCODINGS = ["utf8", "UTF-8", "latin1", "ascii", "utf16le", "hex", "base64", "base64url"];
const bytes = () => Buffer.from("abcabc");
const after = (buffer, change) => [change(buffer), buffer];
const tree = (at) => fs.readdirSync(at(""), { recursive: true }).sort();
const parse = (line, more) => {
  const options = { all: { type: "boolean", short: "a" }, out: { type: "string", short: "o", default: "x" } };
  return util.parseArgs({
    args: line.split(" "),
    options: { ...options, tag: { type: "string", multiple: true } },
    ...more,
  });
};

export const topics = {
  ...streamTopics,
  Buffer: [
    () => ["utf8", "latin1", "ascii", "ucs2"].map((name) => TEXTS.map((text) => Buffer.from(text, name))),
    () => ["hex", "base64", "base64url"].map((name) => DIGITS.map((text) => Buffer.from(text, name))),
    () => ENCODINGS.map((name) => TEXTS.map((text) => Buffer.from(text).toString(name, 1))),
    () => [Buffer.from("YQ==", "base64"), Buffer.from([256, -1, "7"]), Buffer.from(new Uint16Array([1, 258]))],
    () => [Buffer.from(new Uint8Array([1, 2, 3]).buffer, 1, 1), Buffer.from(bytes().toJSON()), ["a"].map(Buffer.from)],
    () => Buffer.from(1),
    () => Buffer.from("a", "klingon"),
    () => [Buffer.alloc(2), Buffer.alloc(3, 7), Buffer.alloc(5, "ab"), Buffer.alloc(3, "ff01", "hex")],
    () => Buffer.alloc(-1),
    () => [Buffer.concat([]), Buffer.concat([bytes(), Uint8Array.of(1)]), Buffer.concat([bytes(), bytes()], 4)],
    () => Buffer.concat(["a"]),
    () => [Buffer.byteLength("é😀"), Buffer.byteLength("YQ==", "base64"), Buffer.byteLength(new ArrayBuffer(3))],
    () => [Buffer.isBuffer(bytes().subarray(1)), Buffer.isBuffer(Uint8Array.of()), Buffer.isEncoding("HEX")],
    () => TEXTS.map((text) => Buffer.from(text)).sort(Buffer.compare),
    () => [bytes().equals(bytes()), bytes().compare(bytes(), 3, 6, 0, 3), `${bytes()}`, bytes().toString("utf8", 2, 4)],
    () => after(bytes(), (buffer) => buffer.slice(1, -1).fill("z", 1)),
    () => after(Buffer.alloc(4), (buffer) => bytes().copy(buffer, 1, 2)),
    () => after(Buffer.alloc(4), (buffer) => [buffer.write("a😀"), buffer.write("ff", 3, "hex")]),
    () => ["bc", 98, "", "x", bytes()].map((part) => [0, 2, -2, 9].map((from) => bytes().indexOf(part, from))),
    () => ["bc", 98, "", "x"].map((part) => [undefined, 2, -3, -9].map((from) => bytes().lastIndexOf(part, from))),
    () => [bytes().includes("6263", "hex"), bytes().readUInt16BE(1), bytes().readInt32LE(), bytes().readUint8(5)],
    () => after(Buffer.alloc(17), (to) => [to.writeDoubleLE(1.5), to.writeBigInt64BE(-2n, 8), to.writeInt8(-1, 16)]),
    () => bytes().readUInt32BE(3),
    () => bytes().writeUInt8(256),
    () => [0, 2, 51, 60].map((size) => util.inspect(Buffer.alloc(size, 10))),
  ],
  path: [
    ...["normalize", "dirname", "basename", "extname", "isAbsolute"].map(
      (name) => () => PATHS.map((one) => [one, path[name](one)]),
    ),
    () => PATHS.filter((one) => one.startsWith("a")).map(path.parse),
    () => PATHS.map((one, index) => [path.join(one, PATHS.at(-index)), path.resolve("/r", one, PATHS.at(-index))]),
    () => PATHS.map((one, index) => path.relative(`/${one}`, `/${PATHS.at(-index)}`)),
    () => [path.basename("/a/b.txt", ".txt"), path.basename("a/.txt", ".txt"), path.parse("/a.b"), path.posix.sep],
    () => [{ dir: "a", name: "b", ext: "c" }, { root: "/", base: "b" }, path.parse("/a/b.c")].map(path.format),
    () => path.join("a", undefined),
  ],
  "url and os": [
    () => ["/a b/é#?%\\\n~[", "/a/../b/", "/"].map((one) => url.pathToFileURL(one).href),
    () => [url.fileURLToPath("file:///a%20b?c"), url.fileURLToPath(new url.URL("file://localhost/%C3%A9"))],
    () => url.fileURLToPath("https://example.com/"),
    () => url.fileURLToPath("file:///a%2Fb"),
    () => url.fileURLToPath("file://host/a"),
    () => [url.domainToASCII("bücher.example"), os.EOL, os.platform(), os.arch(), os.type(), os.endianness()],
  ],
  crypto: [
    () =>
      ["md5", "sha1", "sha224", "SHA256", "sha-384", "sha512"].map((name) =>
        crypto.createHash(name).update("é").update(bytes()).digest("hex"),
      ),
    () => ["", "key", Buffer.alloc(200, 1)].map((key) => crypto.createHmac("sha256", key).update("61", "hex").digest()),
    () => [crypto.hash("sha1", "a"), crypto.createHash("md5").update("a").copy().update("b").digest("base64url")],
    () => after(crypto.createHash("md5"), (hash) => [hash.digest(), hash.digest()]),
    () => crypto.createHash("md5").update(1),
    () => after(crypto.createHash("sha1").update("a"), (hash) => [hash.copy().update("b").digest(), hash.digest()]),
    () => ["YW Jj", "YQ", "YQ=", "-_-_", "Y", "YR=="].map((text) => Buffer.from(text, "base64").length),
    () => [0, 1, 7, 11].map((end) => Buffer.alloc(11).fill("abc", 1, end)),
    async () => Buffer.from(await globalThis.crypto.subtle.digest({ name: "SHA-256" }, bytes())),
    () => [crypto.timingSafeEqual(bytes(), bytes()), crypto.timingSafeEqual(bytes(), Buffer.from("abcabd"))],
    () => crypto.timingSafeEqual(bytes(), Buffer.alloc(1)),
    () => new Set(PATHS.map(() => crypto.randomBytes(16).toString("hex"))).size,
    () => [...new Set(PATHS.map(() => crypto.randomInt(-1, 3)))].sort(),
    () => crypto.randomInt(0),
    () =>
      PATHS.every(() =>
        /^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/.test(globalThis.crypto.randomUUID()),
      ),
    () => globalThis.crypto.getRandomValues(new BigUint64Array(4)).every((value) => value > 0n),
  ],
  "util and timers": [
    () => util.format("%s %d %i %f %j %O %% %x %s", "a", "4", 4.5, "1.5x", { a: 1 }, ["b"]),
    () => [util.format("%s %s", { a: { b: 1 } }, 5n, "more", { c: "d" }), util.format(1, "a"), util.format("%%")],
    () =>
      [undefined, { depth: 0 }, { depth: null }].map((how) =>
        util.inspect({ a: { b: { c: { d: 1 } } } }, how).includes("d:"),
      ),
    () => util.inspect([new Map([["it's", 1]]), { [util.inspect.custom]: () => "own" }]),
    () => [util.types.isDate(new Date()), util.types.isPromise({}), util.stripVTControlCharacters("\x1b[1ma")],
    () => Promise.all([util.promisify((a, done) => done(null, a))(1), util.promisify(setTimeout)(1, "late")]),
    () => util.promisify((done) => done(new RangeError()))(),
    () => ["-ao y", "-oy --tag a --tag=b=c", "--out=-1"].map((line) => parse(line)),
    () => [parse("one --all -- --two", { allowPositionals: true }), parse("--x=1 -y z", { strict: false })],
    () => parse("--no-all", { allowNegative: true }),
    ...["--what", "word", "--out", "--out --all", "--all=1"].map((line) => () => parse(line)),
    () => Promise.all([timers.setTimeout(1, "a"), timers.setImmediate("b")]),
    async () => {
      for await (const value of timers.setInterval(1, "c")) return value;
    },
    () => timers.setTimeout(60_000, "a", { signal: AbortSignal.abort() }),
  ],
  fs: [
    (at) => Promise.all([fsp.readFile(at("file")), fsp.readFile(url.pathToFileURL(at("file")), { encoding: "hex" })]),
    (at) => util.promisify(fs.readFile)(at("file"), "utf8"),
    (at) => util.promisify(fs.stat)(at("no")),
    ...["no", "file/below"].flatMap((name) =>
      ["readFile", "readdir", "stat", "lstat", "access", "unlink", "rmdir", "realpath"].map(
        (call) => (at) => fsp[call](at(name)),
      ),
    ),
    (at) => fsp.readFile(at("folder")).catch(({ code }) => code),
    () => fsp.readFile(""),
    () => fsp.readFile(undefined),
    (at) => fsp.readFile(at("a\0")),
    (at) => [
      fs.writeFileSync(at("file"), "61", "hex"),
      fs.appendFileSync(at("file"), Uint16Array.of(98)),
      fs.readFileSync(at("file")),
    ],
    (at) => [fs.writeFileSync(at("new"), "", { mode: 0o600, flag: "ax" }), fs.statSync(at("new")).mode],
    (at) => fsp.writeFile(at("file"), "", { flag: "wx" }),
    (at) => fsp.writeFile(at("no/file"), ""),
    (at) => fsp.writeFile(at("folder"), ""),
    (at) => fsp.writeFile(at("file"), {}),
    (at) => [1, 2].map(() => fs.mkdirSync(at("folder/a/b/"), { recursive: true })),
    ...["folder", "no/below"].map((name) => (at) => fsp.mkdir(at(name))),
    ...["file", "file/below"].map((name) => (at) => fsp.mkdir(at(name), { recursive: true })),
    (at) => [fs.readdirSync(at("")), tree(at), fs.realpathSync(at("folder/../file")), fs.existsSync(at("no"))],
    (at) => fs.readdirSync(at("folder"), { withFileTypes: true }).map((it) => [it.name, it.parentPath, it.isFile()]),
    (at) => [fs.statSync(at("file"))].map((found) => [found.size, found.isDirectory(), Date.now() - found.mtime < 1e5]),
    (at) => fs.statSync(at("no"), { throwIfNoEntry: false }),
    (at) => [fs.renameSync(at("folder"), at("new")), fs.renameSync(at("file"), at("new/inner")), tree(at)],
    (at) => fsp.rename(at("no"), at("new")),
    (at) => [
      fs.copyFileSync(at("file"), at("file")),
      fs.copyFileSync(at("file"), at("new")),
      fs.readFileSync(at("new")),
    ],
    (at) => fsp.copyFile(at("file"), at("folder/inner"), fs.constants.COPYFILE_EXCL),
    (at) => [fs.cpSync(at("folder"), at("a/b"), { recursive: true }), tree(at)],
    (at) => fsp.cp(at("folder"), at("folder/copy"), { recursive: true }),
    (at) => [fs.rmSync(at("folder"), { recursive: true }), fs.rmSync(at("no"), { force: true }), tree(at)],
    ...["folder", "no"].map((name) => (at) => fsp.rm(at(name))),
    (at) => fsp.rmdir(at("folder")),
    (at) =>
      ["file", "folder"].map((name) => {
        fs.chmodSync(at(name), "700");
        fs.utimesSync(at(name), 1, new Date(2000));
        return [fs.statSync(at(name)).mode, fs.statSync(at(name)).mtime];
      }),
    (at) => [fs.existsSync("/"), fs.statSync(at("../..")).isDirectory()],
    (at) => fsp.unlink(at("folder")),
  ],
};
