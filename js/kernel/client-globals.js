/** The globals that the client and `js/node` may use, which eslint checks. They get the originals, whatever a script assigns. */
export const clientGlobals =
  `AbortController AbortSignal Array ArrayBuffer BigInt Blob Boolean Buffer DataView Date Error
  File Function JSON Map Math Number Object Promise Proxy RangeError ReadableStream Reflect RegExp Set String Symbol
  SyntaxError TextDecoder TextEncoder TypeError URL URLSearchParams Uint8Array WeakMap WeakSet atob btoa clearTimeout
  crypto decodeURIComponent encodeURI encodeURIComponent performance queueMicrotask setTimeout`.split(/\s+/);
