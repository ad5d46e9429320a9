// `node:zlib`, on the kernel's codecs.

import { bytesOf, checkRange, kernel, nodeError, timers, toBuffer } from "../kernel/internals.js";
import { callable, SET_UP } from "./callable.js";
import { checkFunction } from "./errors.js";
import "./stream.js";
import { Transform } from "./stream/duplex.js";

/** @param {string} prefix @param {string} names Numbered from 0. */
const numbered = (prefix, names) => Object.fromEntries(names.split(" ").map((name, index) => [prefix + name, index]));

/** @type {Record<string, number>} */
const constants = {
  ...numbered("Z_", "NO_FLUSH PARTIAL_FLUSH SYNC_FLUSH FULL_FLUSH FINISH BLOCK"),
  ...numbered("Z_", "OK STREAM_END NEED_DICT"),
  ...numbered("Z_", "DEFAULT_STRATEGY FILTERED HUFFMAN_ONLY RLE FIXED"),
  ...numbered("BROTLI_OPERATION_", "PROCESS FLUSH FINISH"),
  ...numbered("BROTLI_PARAM_", "MODE QUALITY LGWIN LGBLOCK DISABLE_LITERAL_CONTEXT_MODELING SIZE_HINT"),
  ...numbered("BROTLI_MODE_", "GENERIC TEXT FONT"),
  ...{ Z_ERRNO: -1, Z_STREAM_ERROR: -2, Z_DATA_ERROR: -3, Z_MEM_ERROR: -4, Z_BUF_ERROR: -5, Z_VERSION_ERROR: -6 },
  ...{ Z_NO_COMPRESSION: 0, Z_BEST_SPEED: 1, Z_BEST_COMPRESSION: 9, Z_DEFAULT_COMPRESSION: -1 },
  ...{ Z_MIN_CHUNK: 64, Z_DEFAULT_CHUNK: 16384, Z_MIN_WINDOWBITS: 8, Z_MAX_WINDOWBITS: 15, Z_DEFAULT_WINDOWBITS: 15 },
  ...{ BROTLI_MIN_QUALITY: 0, BROTLI_MAX_QUALITY: 11, BROTLI_DEFAULT_QUALITY: 11 },
};
const { Z_NO_FLUSH, Z_FULL_FLUSH, Z_FINISH } = constants;

/** Each class, its container, whether it compresses, and the name of its function. */
const KINDS = /** @type {const} */ ([
  ["Deflate", "zlib", true],
  ["Inflate", "zlib", false],
  ["DeflateRaw", "raw", true],
  ["InflateRaw", "raw", false],
  ["Gzip", "gzip", true],
  ["Gunzip", "gzip", false],
  ["Unzip", "either", false],
  ["BrotliCompress", "brotli", true],
  ["BrotliDecompress", "brotli", false],
]);
const NO_BYTES = Buffer.alloc(0);
const GZIP_MARK = 0x1f;
const progress = new globalThis.Uint32Array(2);

/** One run of compression or decompression. It is what Node.js calls a stream's `_handle`, which pngjs drives itself. */
class Codec {
  hasEnded = false;

  /** @param {string} container @param {boolean} compresses @param {any} options */
  constructor(container, compresses, options) {
    /** @param {string} name @param {number} usual @param {number} lowest @param {number} highest */
    const option = (name, usual, lowest, highest) =>
      checkRange(`options.${name}`, options[name] ?? usual, lowest, highest);
    const isBrotli = container === "brotli";
    this.settings = {
      container,
      compresses,
      level: isBrotli ? (options.params?.[constants.BROTLI_PARAM_QUALITY] ?? 11) : option("level", -1, -1, 9),
      windowBits: isBrotli
        ? (options.params?.[constants.BROTLI_PARAM_LGWIN] ?? 22)
        : compresses
          ? Math.max(option("windowBits", 15, 8, 15), 9)
          : 15,
      memLevel: option("memLevel", 8, 1, 9),
      strategy: option("strategy", 0, 0, 4),
    };
    this.dictionary = options.dictionary ? toBytes(options.dictionary) : NO_BYTES;
    this.engine = kernel.openCodec(this.settings, this.dictionary);
    /** The room and the input that the last `writeSync` left. */
    this.left = [0, 0];
  }

  reset() {
    this.close();
    this.engine = kernel.openCodec(this.settings, this.dictionary);
    this.hasEnded = false;
  }

  close() {
    kernel.closeCodec(this.engine);
  }

  /** @param {Uint8Array} input @param {number} flush @param {number} room */
  step(input, flush, room) {
    const { container, compresses } = this.settings;
    // A gzip file may have several members. Whatever else follows the end is ignored.
    if (this.hasEnded && !compresses && ["gzip", "either"].includes(container) && input[0] === GZIP_MARK) this.reset();
    if (this.hasEnded) return { output: NO_BYTES, read: 0 };
    let output;
    try {
      // Brotli numbers its operations otherwise.
      output = toBuffer(
        kernel.runCodec(this.engine, input, container === "brotli" && flush === 2 ? Z_FINISH : flush, room, progress),
      );
    } catch (cause) {
      throw typeof cause === "string"
        ? zlibError(cause.endsWith("dictionary") ? "Z_NEED_DICT" : "Z_DATA_ERROR", cause)
        : cause;
    }
    this.hasEnded = progress[1] === 1;
    return { output, read: progress[0] };
  }

  /** All the output for some input, in parts. Returns how much it read. @param {Uint8Array} input @param {number} flush @param {number} room */
  *run(input, flush, room) {
    for (let total = 0; ;) {
      const { output, read } = this.step(input.subarray(total), flush, room);
      total += read;
      if (output.length > 0) yield output;
      else if (read === 0) {
        const isFinish =
          flush === (this.settings.container === "brotli" ? constants.BROTLI_OPERATION_FINISH : Z_FINISH);
        if (isFinish && !this.hasEnded) throw zlibError("Z_BUF_ERROR", "unexpected end of file");
        return total;
      }
      // A second flush would write another empty block.
      if (
        this.settings.compresses &&
        total === input.length &&
        output.length < room &&
        flush !== Z_FINISH &&
        this.settings.container !== "brotli"
      )
        return total;
    }
  }

  /** @param {number} flush @param {Uint8Array} input @param {number} start @param {number} length @param {Uint8Array} target @param {number} offset @param {number} room */
  writeSync(flush, input, start, length, target, offset, room) {
    let [unread, free] = [length, room];
    while (free > 0) {
      const { output, read } = this.step(input.subarray(start + length - unread, start + length), flush, free);
      if (read === 0 && output.length === 0) break;
      target.set(output, offset + room - free);
      [unread, free] = [unread - read, free - output.length];
    }
    this.left.splice(0, 2, free, unread);
    if (flush === Z_FINISH && free > 0 && !this.hasEnded) throw zlibError("Z_BUF_ERROR", "unexpected end of file");
  }
}

class Zlib extends Transform {
  /** @param {any[]} values A container, whether it compresses, and options. */
  [SET_UP](...values) {
    const [container, compresses, options] = values;
    const { flush = Z_NO_FLUSH, finishFlush, chunkSize = 16384, maxOutputLength = Infinity, ...rest } = options ?? {};
    super[SET_UP]({ ...rest, encoding: undefined, objectMode: false });
    /** @type {Codec} */
    this._handle = new Codec(container, compresses, rest);
    /** @type {number} */
    this._chunkSize = Math.min(checkRange("options.chunkSize", chunkSize, constants.Z_MIN_CHUNK, Infinity), 1 << 20);
    /** @type {number} */
    this._defaultFlushFlag = flush;
    /** @type {number} */
    this._finishFlushFlag = finishFlush ?? (container === "brotli" ? constants.BROTLI_OPERATION_FINISH : Z_FINISH);
    /** @type {number} */
    this._maxOutputLength = maxOutputLength;
    /** @type {number} */
    this.bytesWritten = 0;
    // For those who drive the handle.
    Object.assign(this, { _writeState: this._handle.left, _outBuffer: Buffer.alloc(this._chunkSize), _outOffset: 0 });
  }

  /** @param {Uint8Array & { flush?: number }} chunk @param {string} _encoding @param {(error?: unknown) => void} done */
  _transform(chunk, _encoding, done) {
    const parts = this._handle.run(chunk, chunk.flush ?? this._defaultFlushFlag, this._chunkSize);
    // A little input can give a great deal of output, so this waits for the reader between parts.
    const proceed = () => {
      for (let next; !this.destroyed;) {
        try {
          next = parts.next();
        } catch (error) {
          return done(error);
        }
        if (next.done) {
          this.bytesWritten += next.value;
          return done();
        }
        if (!this.push(next.value)) return this._whenRead(() => timers.setImmediate(proceed));
      }
    };
    timers.setImmediate(proceed);
  }

  /** @param {(error?: unknown) => void} done */
  _flush(done) {
    this._transform(flushing(this._finishFlushFlag), "buffer", done);
  }

  /** @param {unknown} error @param {(error?: unknown) => void} done */
  _destroy(error, done) {
    this._handle?.close();
    done(error);
  }

  /** All the output at once. @param {Uint8Array} input @param {number} flush */
  _processChunk(input, flush) {
    const parts = [];
    let size = 0;
    for (const part of this._handle.run(input, flush, this._chunkSize)) {
      if ((size += part.length) > this._maxOutputLength) {
        throw nodeError(
          RangeError,
          "ERR_BUFFER_TOO_LARGE",
          `Cannot create a Buffer larger than ${this._maxOutputLength} bytes`,
        );
      }
      parts.push(part);
    }
    return Buffer.concat(parts);
  }

  /** @param {any[]} values A kind of flush, which may be left out, and a callback. */
  flush(...values) {
    const usual = this._handle.settings.container === "brotli" ? constants.BROTLI_OPERATION_FLUSH : Z_FULL_FLUSH;
    const callback = values.find((value) => typeof value === "function");
    if (this._writableState.ending) return void (callback && this.once("end", callback));
    this.write(flushing(typeof values[0] === "number" ? values[0] : usual), callback);
  }

  reset() {
    this._handle.reset();
  }

  /** @param {() => void} [callback] */
  close(callback) {
    if (callback) this.once("close", callback);
    this.destroy();
  }
}
callable(Zlib);

/** An empty write that asks for a flush. @param {number} flush */
function flushing(flush) {
  return Object.assign(Buffer.alloc(0), { flush });
}

/** @param {any} data */
function toBytes(data) {
  return data instanceof ArrayBuffer ? Buffer.from(data) : bytesOf("buffer", data);
}

/** @param {string} code @param {string} message */
function zlibError(code, message) {
  return Object.assign(nodeError(Error, code, message), { errno: constants[code] });
}

/** @type {Record<string, unknown>} */
const zlib = {
  ...constants,
  constants,
  crc32: (/** @type {unknown} */ data, start = 0) => kernel.crc32(toBytes(data), start),
};

for (const [name, container, compresses] of KINDS) {
  const Kind = class extends Zlib {
    /** @param {any[]} values */
    [SET_UP](...values) {
      super[SET_UP](container, compresses, values[0]);
    }
  };
  /** @param {unknown} data @param {{ info?: boolean }} [options] */
  const atOnce = (data, options) => {
    const engine = new Kind(options);
    try {
      const buffer = engine._processChunk(toBytes(data), engine._finishFlushFlag);
      return options?.info ? { buffer, engine } : buffer;
    } finally {
      engine._handle.close();
    }
  };
  const verb = name.replace(/^./, (first) => first.toLowerCase());
  Object.assign(zlib, {
    [name]: callable(Object.defineProperty(Kind, "name", { value: name })),
    [`create${name}`]: (/** @type {object} */ options) => new Kind(options),
    [`${verb}Sync`]: atOnce,
    /** @param {unknown} data @param {any[]} rest Options, which may be left out, and a callback. */
    [verb](data, ...rest) {
      const callback = checkFunction("callback", rest.pop());
      timers.setImmediate(() => Promise.try(atOnce, data, rest[0]).then((result) => callback(null, result), callback));
    },
  });
}

export default zlib;
