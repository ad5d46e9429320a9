// What Node.js has and tabshell does not, with what to use instead. Packages import much that they never use, so each
// of these can be imported, and fails when it is called.

import { makeError } from "../kernel/internals.js";

const NO_SOCKETS = "Scripts get no sockets. Use fetch, or a tab.";
const NO_PROCESSES = "Scripts start no processes or threads. Run that step outside tabshell.";
const NO_ADD_ONS = "Scripts load no native code. Use a package that is written in JavaScript or WebAssembly.";
const PLAIN_PACKAGE = "Import a package written in plain JavaScript.";

const FILES = {
  "truncate ftruncate": "Use writeFile.",
  "opendir glob": "Use readdir, which takes { recursive: true }.",
  "link symlink": "Scripts make no links. Use copyFile or cp.",
  readlink: "Use realpath.",
  "readv writev": "Use read and write.",
  "chown lchown lutimes statfs fchmod fchown futimes": "There are chmod and utimes, which take a path.",
};
const WATCH = { "watch watchFile unwatchFile": "Call stat or readdir in a loop, with a timer." };
const HTTP = {
  "request get createServer Server ClientRequest IncomingMessage OutgoingMessage ServerResponse": NO_SOCKETS,
};
const DNS = {
  "lookup lookupService resolve resolve4 resolve6 resolveMx resolveSrv resolveTxt reverse Resolver": NO_SOCKETS,
};

/** For each module, names that share a hint. @type {Record<string, Record<string, string>>} */
const MEMBERS = {
  assert: { "CallTracker partialDeepStrictEqual": "Use the global expect." },
  async_hooks: { "createHook executionAsyncResource": "Pass the context as an argument." },
  buffer: { transcode: "Use TextDecoder." },
  child_process: { "spawn spawnSync exec execSync execFile execFileSync fork ChildProcess": NO_PROCESSES },
  cluster: { "fork setupPrimary": NO_PROCESSES },
  crypto: {
    [`createCipheriv createDecipheriv createSign createVerify sign verify createPublicKey createPrivateKey
      createSecretKey createECDH generateKey generateKeySync generateKeyPair generateKeyPairSync publicEncrypt
      privateDecrypt pbkdf2 pbkdf2Sync scrypt scryptSync hkdf hkdfSync randomFill KeyObject X509Certificate`]:
      "There are hashes, HMAC and random values. For the rest, import a package written in plain JavaScript.",
  },
  dgram: { "createSocket Socket": NO_SOCKETS },
  dns: DNS,
  "dns/promises": DNS,
  domain: { "create Domain": "Use try and catch." },
  fs: { ...withSyncTwins(FILES), ...WATCH, openAsBlob: "Use new Blob([await readFile(path)])." },
  "fs/promises": { ...FILES, ...WATCH },
  http: HTTP,
  http2: { "connect createServer createSecureServer": NO_SOCKETS },
  https: HTTP,
  inspector: { "open Session": "Use console.log, or tab.dev for a page." },
  module: { "register registerHooks syncBuiltinESMExports": "TypeScript and JSON load without a hook." },
  net: { "connect createConnection createServer Socket Server BlockList": NO_SOCKETS },
  os: {
    "freemem totalmem hostname loadavg machine networkInterfaces uptime userInfo version":
      "Scripts learn only platform, type, arch, homedir and tmpdir of the machine.",
  },
  path: { matchesGlob: "Use a regular expression on the path." },
  "path.win32": {
    "basename dirname extname format isAbsolute join normalize parse relative resolve": "Paths here are POSIX paths.",
  },
  perf_hooks: { "PerformanceObserver monitorEventLoopDelay createHistogram": "Use performance.now()." },
  process: {
    chdir: "The working folder is fixed. Use absolute paths.",
    "kill abort": "Use process.exit().",
    "binding dlopen": NO_ADD_ONS,
    "memoryUsage cpuUsage resourceUsage": "Use performance.now() to measure time.",
    loadEnvFile: "Pass variables with --env.",
  },
  // Only the loaders of add-ons call it, to learn which C library there is.
  "process.report": { getReport: NO_ADD_ONS },
  punycode: { "encode decode toASCII toUnicode": 'Use new URL(), or require("punycode/") of the package.' },
  repl: { start: "Run tabshell with no arguments." },
  stream: { compose: "Use pipeline." },
  tls: { "connect createServer createSecureContext TLSSocket Server": NO_SOCKETS },
  tty: { "ReadStream WriteStream": "Use process.stdin and process.stdout." },
  url: { domainToUnicode: PLAIN_PACKAGE },
  util: { "aborted parseEnv MIMEType getSystemErrorName getCallSites": PLAIN_PACKAGE },
  v8: { "serialize deserialize getHeapStatistics setFlagsFromString": "Use JSON or structuredClone." },
  vm: {
    "Script compileFunction createContext isContext runInContext runInNewContext runInThisContext":
      "Scripts make no other contexts. Use new Function(), or tab.playwright.evaluate().",
  },
  worker_threads: { "Worker receiveMessageOnPort": NO_PROCESSES },
  zlib: {
    "createZstdCompress createZstdDecompress zstdCompress zstdCompressSync zstdDecompress zstdDecompressSync":
      PLAIN_PACKAGE,
  },
};

/** An agent only holds settings, and packages make one as they load. */
function Agent() {}
const http = () => ({
  Agent,
  globalAgent: Object.create(Agent.prototype),
  maxHeaderSize: 16384,
  METHODS: [],
  STATUS_CODES: {},
});
const nothing = () => ({});

/** The modules that do no work here, with what packages read of them in passing. @type {Record<string, () => object>} */
export const LACKING_MODULES = {
  ...Object.fromEntries(
    "child_process dgram dns/promises domain inspector punycode repl tls v8 vm"
      .split(" ")
      .map((name) => [name, nothing]),
  ),
  cluster: () => ({ isPrimary: true, isMaster: true, isWorker: false }),
  dns: () => ({ promises: addLacking("dns/promises", {}) }),
  http,
  http2: () => ({ constants: {} }),
  https: http,
  net() {
    const isIPv4 = (/** @type {string} */ text) => /^[\d.]+$/.test(text) && URL.parse(`http://${text}`)?.host === text;
    const isIPv6 = (/** @type {string} */ text) => /^[\da-f:.]+$/i.test(text) && URL.canParse(`http://[${text}]`);
    return { isIPv4, isIPv6, isIP: (/** @type {string} */ text) => (isIPv4(text) ? 4 : isIPv6(text) ? 6 : 0) };
  },
  worker_threads() {
    const { MessageChannel, MessagePort } = globalThis;
    return {
      isMainThread: true,
      parentPort: null,
      threadId: 0,
      workerData: null,
      MessageChannel,
      MessagePort,
      markAsUncloneable() {},
    };
  },
};

/**
 * @template {object} T
 * @param {string} module
 * @param {T} members
 */
export function addLacking(module, members) {
  for (const [names, hint] of Object.entries(MEMBERS[module] ?? {})) {
    for (const name of names.split(/\s+/)) Reflect.set(members, name, lacking(`${name} of ${module}`, hint));
  }
  return members;
}

/** A function that fails, and names the package that called it. @param {string} what @param {string} hint */
export function lacking(what, hint) {
  return function () {
    const callers = [...String(new Error().stack).matchAll(/.*\/node_modules\/((?:@[^/]+\/)?[^/]+)\//g)];
    const [inner, outer] = [callers.at(0)?.[1], callers.at(-1)?.[1]];
    const user = inner
      ? `, and the package "${inner}"${inner === outer ? "" : `, which "${outer}" uses,`} needs it`
      : "";
    throw makeError({
      layer: "script",
      code: "unsupported",
      message: `${what} is not available in tabshell${user}`,
      hint,
    });
  };
}

/** @param {Record<string, string>} hints */
function withSyncTwins(hints) {
  return Object.fromEntries(Object.entries(hints).map(([names, hint]) => [names.replace(/\w+/g, "$& $&Sync"), hint]));
}
