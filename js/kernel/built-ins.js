// The globals that the client and `js/node` may use, which eslint checks. They get the originals, whatever a script
// assigns: `runtime/src/kernel/built_ins.rs` reads these lines, and has each file import the names that it mentions.

export const { AbortController, AbortSignal, Array, ArrayBuffer, BigInt, Blob, Boolean, Buffer, DataView } = globalThis;
export const { Date, Error, File, Function, JSON, Map, Math, Number, Object, Promise, Proxy, RangeError } = globalThis;
export const { ReadableStream, Reflect, RegExp, Set, String, Symbol, SyntaxError, TextDecoder } = globalThis;
export const { TextEncoder, TypeError, URL, URLSearchParams, Uint8Array, WeakMap, WeakSet, atob, btoa } = globalThis;
export const { clearTimeout, crypto, decodeURIComponent, encodeURI, encodeURIComponent, performance } = globalThis;
export const { queueMicrotask, setTimeout } = globalThis;
