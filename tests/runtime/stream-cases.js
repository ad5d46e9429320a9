// More calls for node-cases.js: the modules whose outcome is a matter of order.

import assert from "node:assert";
import EventEmitter, { on, once } from "node:events";
import fs from "node:fs";
import fsp from "node:fs/promises";
import querystring from "node:querystring";
import readline from "node:readline";
import stream, { Duplex, PassThrough, Readable, Transform, Writable } from "node:stream";
import { buffer, text } from "node:stream/consumers";
import { finished, pipeline } from "node:stream/promises";
import { StringDecoder } from "node:string_decoder";
import { setImmediate as turn } from "node:timers/promises";
import url from "node:url";
import util from "node:util";
import zlib from "node:zlib";

/** Numbers below a limit, in the same order everywhere. */
export function seeded(seed = 1) {
  return (limit) => (seed = (seed * 48271) % 0x7fffffff) % limit;
}

/** Bytes in parts of random sizes. */
function split(bytes, next, largest) {
  const parts = [];
  for (let start = 0; start < bytes.length; start += parts.at(-1).length)
    parts.push(bytes.subarray(start, start + 1 + next(largest)));
  return parts;
}

/** The events of each stream that `build` watches, once all is quiet. */
async function events(build) {
  const logs = [];
  const watch = (source) => {
    const log = logs[logs.push([]) - 1];
    for (const name of ["end", "finish", "close", "drain", "error"])
      source.on(name, (error) => log.push(name + (error?.code ?? error?.message ?? "")));
    return Object.assign(source, { note: (...values) => log.push(values.join()) });
  };
  const result = await build(watch);
  for (let count = 0; count < 30; count++) await turn();
  return [result, logs];
}

const caught = (promise) => promise.catch((error) => `${error.name} ${error.code ?? error.message}`);
const slow = (options) =>
  new Writable({
    highWaterMark: 2,
    write(chunk, _, done) {
      this.note(chunk);
      setImmediate(done);
    },
    ...options,
  });
const failing = () =>
  new Transform({ transform: (chunk, _, done) => done(String(chunk) === "b" ? new Error("no") : null, chunk) });
const TEXT = Buffer.from("aé€😀\r\nb\n\rc".repeat(3000));
const CODECS = [
  ["gzip", "gunzip"],
  ["gzip", "unzip"],
  ["deflate", "inflate"],
  ["deflate", "unzip"],
  ["deflateRaw", "inflateRaw"],
  ["brotliCompress", "brotliDecompress"],
];
const creator = (verb) => zlib[`create${verb[0].toUpperCase()}${verb.slice(1)}`];
const cyclic = (value) => Object.assign(value, { self: value });
const VALUES = () => [
  0,
  -0,
  NaN,
  "0",
  null,
  undefined,
  [],
  [undefined],
  Array(1),
  {},
  Object.create(null),
  { a: 1 },
  { a: "1" },
  cyclic({}),
  new Date(0),
  new Date(1),
  /a/,
  /a/g,
  new Error("a"),
  new TypeError("a"),
  new Set([{}, 1]),
  new Set([1, {}]),
  new Map([[{}, 1]]),
  new Map([[{}, 2]]),
  Buffer.from("a"),
  new Uint8Array([97]),
  Object(1),
];
const holds = (check, ...values) => {
  try {
    return (check(...values), 1);
  } catch (error) {
    return error.code === "ERR_ASSERTION" ? 0 : error.name;
  }
};
const ADDRESSES = [
  "HTTP://u:p%40@A.test:80/a/../b c?x=1&x=2#h",
  "https://a.test",
  "/a?b",
  "a/b#c",
  "//a.test/b",
  "mailto:a@b.test",
  "file:///a",
  "http://[::1]:3/",
  "?a",
  "",
];

export const topics = {
  events: [
    () => {
      const [source, log] = [new EventEmitter(), []];
      const [a, b] = ["a", "b"].map((name) => (value) => log.push(name + value));
      source
        .on("newListener", (name) => log.push(`new ${name}`))
        .on("removeListener", (name) => log.push(`gone ${name}`));
      source
        .on("x", () => source.off("x", a))
        .on("x", a)
        .once("x", b)
        .prependListener("x", b);
      return [
        source.emit("x", 1),
        source.emit("x", 2),
        source.emit("y"),
        source.listenerCount("x"),
        source.removeAllListeners().eventNames(),
        log,
      ];
    },
    () => new EventEmitter().emit("error", "text"),
    () => {
      function Old() {
        EventEmitter.call(this);
      }
      util.inherits(Old, EventEmitter);
      const [one, other] = [new Old(), Object.assign({}, EventEmitter.prototype)];
      return [
        one.on("a", String).emit("a"),
        new Old().emit("a"),
        other.on("a", String).emit("a"),
        one instanceof EventEmitter,
      ];
    },
    async () => {
      const source = new EventEmitter();
      const waits = [
        once(source, "a"),
        once(source, "b"),
        Array.fromAsync(on(source, "a", { close: ["b"] })),
        once(source, "a", { signal: AbortSignal.abort() }),
      ].map(caught);
      source.emit("a", 1, 2);
      source.emit("error", new Error("no"));
      return [await Promise.all(waits), source.eventNames()];
    },
  ],
  stream: [
    () =>
      events(
        (watch) =>
          void watch(Readable.from(["ab", "cd", "ef"]))
            .pipe(watch(new PassThrough()))
            .pipe(watch(slow())),
      ),
    () =>
      events((watch) =>
        caught(pipeline(watch(Readable.from(["a", "b", "c"])), watch(failing()), new PassThrough().resume())),
      ).then(([error, logs]) => [error, logs[1]]),
    () =>
      events((watch) => {
        const target = watch(
          slow({
            writev(all, done) {
              this.note(all.length);
              done();
            },
          }),
        );
        target.cork();
        return [target.write("a"), target.write("bc"), target.end("d", () => target.note("ended")).writableEnded];
      }),
    () => events((watch) => void watch(slow()).end().write("late")),
    () =>
      events((watch) => {
        const target = watch(slow());
        for (const chunk of "ab") target.write(chunk, (error) => target.note(error?.code));
        return caught(finished(target.destroy()));
      }),
    () =>
      events(
        (watch) =>
          void watch(
            slow({
              construct: (done) => setImmediate(done),
              final(done) {
                this.note("final");
                done(new Error("no"));
              },
            }),
          ).end("a"),
      ),
    () =>
      events((watch) => {
        const source = watch(new Readable({ read() {} }));
        source.on("readable", () => {
          for (let part; (part = source.read(3));) source.note(part);
        });
        for (const part of ["ab", "cdefg", null]) source.push(part);
      }),
    () =>
      events(async (watch) => {
        const source = watch(Readable.from(["a", "b"]));
        for await (const part of source) return [part];
      }),
    () =>
      events((watch) => {
        const both = watch(
          new Duplex({
            allowHalfOpen: false,
            read() {
              this.push(null);
            },
            write: (_, __, done) => done(),
          }),
        );
        return [both.resume() instanceof Writable, both instanceof stream];
      }),
    async () => {
      let made = 0;
      const source = new Readable({
        objectMode: true,
        read() {
          this.push(++made);
        },
      });
      source.pipe(new Writable({ objectMode: true, write() {} }));
      await turn();
      return made < 100;
    },
    async () =>
      (
        await Readable.from(split(TEXT, seeded(), 9), { objectMode: false })
          .setEncoding("utf8")
          .toArray()
      ).join("") === String(TEXT),
    () =>
      pipeline(
        ["a", "b"],
        async function* (source) {
          for await (const part of source) yield part + part;
        },
        new PassThrough(),
        text,
      ),
    () => caught(pipeline(new PassThrough(), new PassThrough(), { signal: AbortSignal.abort() })),
    () =>
      Readable.from([1, 2, 3, 4, 5])
        .map(async (n) => n * 2, { concurrency: 2 })
        .filter((n) => n > 2)
        .drop(1)
        .take(2)
        .reduce((a, b) => a + b),
    () => text(Readable.fromWeb(Readable.toWeb(Readable.from([Buffer.from("a")])).pipeThrough(new TransformStream()))),
    () => {
      function Old() {
        Transform.call(this, { objectMode: true });
      }
      util.inherits(Old, Transform);
      Object.assign(Old.prototype, { _transform: (n, _, done) => done(null, n + 1), _flush: (done) => done(null, 0) });
      return Readable.from([1]).pipe(new Old()).toArray();
    },
    () => new PassThrough().write(1),
  ],
  "file streams": [
    async (at) => {
      await pipeline(Readable.from(split(TEXT, seeded(), 5000)), fs.createWriteStream(at("new")));
      return (await buffer(fs.createReadStream(at("new"), { highWaterMark: 999 }))).equals(TEXT);
    },
    async (at) => {
      await finished(fs.createWriteStream(at("file"), { flags: "a" }).end("!"));
      return text(fs.createReadStream(at("file"), { start: 3, end: 6 }));
    },
    (at) => text(fs.createReadStream(at("no"))),
    (at) => {
      const fd = fs.openSync(at("log"), fs.constants.O_RDWR | fs.constants.O_CREAT | fs.constants.O_TRUNC);
      fs.writeSync(fd, "1", 0);
      const first = fs.readFileSync(fd, "utf8");
      fs.renameSync(at("log"), at("old"));
      fs.writeFileSync(at("log"), "new");
      fs.writeSync(fd, "2");
      return [first, ...["old", "log"].map((name) => fs.readFileSync(at(name), "utf8"))];
    },
    async (at) => {
      const file = fs.createWriteStream(at("new")).end("a");
      await once(file, "close");
      return new Promise((done) => file.close(() => done("closed")));
    },
    (at) => finished(fs.createWriteStream(at("no/file")).end("a")),
    (at) => {
      const [fd, part] = [fs.openSync(at("file")), Buffer.alloc(4)];
      return [
        fs.readSync(fd, part, 1, 2),
        fs.readSync(fd, part, 0, 1, 5),
        part,
        fs.readFileSync(fd, "utf8"),
        fs.fstatSync(fd).size,
        fs.closeSync(fd),
      ];
    },
    async (at) => {
      const file = await fsp.open(at("new"), "w");
      await file.write("a\n");
      await file.writeFile("b");
      await file.close();
      return Array.fromAsync((await fsp.open(at("new"))).readLines());
    },
    () =>
      Array.fromAsync(
        readline.createInterface({
          input: Readable.from(split(TEXT.subarray(0, 320), seeded(), 4)),
          crlfDelay: Infinity,
        }),
      ),
  ],
  zlib: [
    () =>
      CODECS.map(([pack, unpack]) =>
        [TEXT, ""].map((data) => zlib[`${unpack}Sync`](zlib[`${pack}Sync`](data)).equals(Buffer.from(data))),
      ),
    () =>
      Promise.all(
        CODECS.map(([pack, unpack]) =>
          pipeline(split(TEXT, seeded(), 9000), creator(pack)(), creator(unpack)({ chunkSize: 1024 }), buffer).then(
            (all) => all.equals(TEXT),
          ),
        ),
      ),
    () =>
      String(
        zlib.gunzipSync(
          Buffer.concat([Buffer.from("H4sIAAAAAAAAA0sEAEO+t+gBAAAA", "base64"), zlib.gzipSync("b"), Buffer.alloc(9)]),
        ),
      ),
    () => [
      zlib.deflateSync("a", { level: 0 }),
      zlib.gzipSync("").length,
      zlib.crc32("hello", 3),
      String(zlib.brotliDecompressSync(Buffer.from("CwCAYQM=", "base64"))),
    ],
    ...CODECS.map(
      ([pack, unpack]) =>
        () =>
          zlib[`${unpack}Sync`](zlib[`${pack}Sync`](TEXT).subarray(0, 20)),
    ),
    () => util.promisify(zlib.gunzip)("no gzip"),
    () => zlib.inflateSync(zlib.deflateSync(TEXT), { maxOutputLength: 100 }),
    () => zlib.deflateSync("a", { level: 10 }),
    () =>
      ["inflate", "inflateRaw"].map((verb) =>
        String(
          zlib[`${verb}Sync`](zlib[`${verb.replace("in", "de")}Sync`]("abcd", { dictionary: TEXT }), {
            dictionary: TEXT,
          }),
        ),
      ),
    async () => {
      const parts = [];
      const packer = zlib.createGzip().on("data", (part) => parts.push(part));
      packer.write("a");
      await new Promise((done) => packer.flush(done));
      await turn();
      return String(zlib.gunzipSync(Buffer.concat(parts), { finishFlush: zlib.constants.Z_SYNC_FLUSH }));
    },
  ],
  assert: [
    ...["deepEqual", "deepStrictEqual", "equal", "strictEqual"].map(
      (name) => () =>
        VALUES().map((a) =>
          VALUES()
            .map((b) => holds(assert[name], a, b))
            .join(""),
        ),
    ),
    () =>
      [
        TypeError,
        RangeError,
        /no/,
        /yes/,
        { message: /^no$/ },
        { code: 1 },
        (error) => error.message === "no",
        "text",
      ].map((wanted) =>
        holds(
          assert.throws,
          () => {
            throw new TypeError("no");
          },
          wanted,
        ),
      ),
    () => [
      holds(assert, 0),
      holds(assert.throws, String),
      holds(assert.strict.equal, 1, "1"),
      holds(assert.match, "a", /a/),
      holds(assert.ifError, 0),
      holds(assert.ok, 0, new URIError()),
    ],
    () =>
      Promise.all(
        [
          assert.rejects(Promise.reject(1)),
          assert.rejects(async () => {}),
          assert.doesNotReject(Promise.reject(1)),
        ].map(caught),
      ),
  ],
  "text and addresses": [
    () =>
      ["utf8", "utf16le", "base64", "hex", "latin1"].map((name) => {
        const decoder = new StringDecoder(name);
        return [
          ...split(Buffer.from("aé€😀".repeat(9), name === "utf16le" ? name : "utf8"), seeded(), 4).map((part) =>
            decoder.write(part),
          ),
          decoder.end(Buffer.from([0xe2])),
        ].join("");
      }),
    () => ["a=1&a=2&b&=c&d=%zz+%C3%A9&e=f=g&&__proto__=1", ""].map((query) => querystring.parse(query)),
    () => querystring.stringify({ "a b": ["é", 1], c: null, d: {}, e: [], f: true }),
    () =>
      ADDRESSES.map((address) => [url.parse(address), url.parse(address, true).query, url.format(url.parse(address))]),
    () =>
      [
        ["/a/b", "c"],
        ["a/b", "../c"],
        ["http://a.test/b/", "//c.test"],
        ["", "#a"],
      ].map((pair) => url.resolve(...pair)),
    () => [
      Buffer("é"),
      new Buffer([1]),
      Buffer.from("abcd").swap16(),
      Buffer.from([255, 1, 2]).readIntBE(0, 3),
      Buffer.alloc(2).subarray(1).constructor === Buffer,
    ],
  ],
};
