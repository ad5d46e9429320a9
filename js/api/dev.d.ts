import type { Device } from "./contexts.js";

export type LogLevel = "debug" | "info" | "log" | "warn" | "error";
/** `source` is the author's `file:line:column`, and `count` the number of times in a row that it came. */
export interface LogEntry {
  level: LogLevel; message: string; timestamp: string; url?: string; source?: string; stack?: string; count?: number;
  earlierPage?: true;
}
/** `status` and `milliseconds` are absent until they are known. `blocked` says why the browser stopped it, such as CORS. */
export interface NetworkEntry {
  id: number; method: string; url: string; type: string; status?: number; failure?: string; blocked?: string;
  milliseconds?: number; earlierPage?: true;
}
/** `initiator` is the stack that made it, and `notes` say why a body is missing or cut. Times are milliseconds. */
export interface RequestDetail extends NetworkEntry {
  requestHeaders: Record<string, string>; requestBody?: string; responseHeaders?: Record<string, string>;
  responseBody?: string; notes?: string[]; size: { transferred: number; body: number }; initiator?: string;
  timing: { start: string; queued?: number; dns?: number; connect?: number; tls?: number; wait?: number; receive?: number; total?: number };
  redirectedFrom?: number;
}
/** `value` is in milliseconds, but for CLS. `phases` add up to it. `element`, `url`, `pushedBy` and `script` are to blame. */
export interface Vital {
  value: number; rating: "good" | "needs-improvement" | "poor"; phases?: Record<string, number>; element?: string;
  url?: string; movedDown?: number; pushedBy?: string; afterRequest?: string; script?: string; event?: string; atMost?: number; trigger?: string;
  forcedLayout?: number;
}
export interface ProfiledRequest { id: number; url: string; bytes: number; milliseconds?: number }
/** Each list has the worst five. A function's time includes that of the libraries that it calls. `code` is that of the hottest and its callers. */
export interface Profile {
  blockingMilliseconds: number; longTasks: { start: number; milliseconds: number; mostly?: string; layout?: number }[];
  hottestFunctions: { name: string; milliseconds: number; source?: string; hottestLine?: string; callers?: string[] }[]; code?: string;
  blockingRequests: ProfiledRequest[]; heaviestRequests: ProfiledRequest[]; trace: string; isCut?: true;
}

/** `tab.dev`. Positions go through source maps. */
export interface DevTools {
  /**
   * What is wrong with the present page, in under 1,000 tokens: errors by cause, failed and slow requests, broken images,
   * sideways overflow and poor vitals, each with its file, its line and the code around it. A healthy page gives one line.
   */
  report(): Promise<string>;
  /** The newest 50 console messages, uncaught errors and browser issues, oldest first. `filter` is a part of the message. */
  logs(query?: { levels?: (LogLevel | "warning")[]; filter?: string; limit?: number; sinceNavigation?: boolean }): Promise<LogEntry[]>;
  /**
   * The newest 50 requests, oldest first, with credentials masked. `filter` is a part of the address, `types` are such as
   * "document", "fetch" and "xhr", and `failed` means no answer or a status from 400.
   */
  network(query?: { filter?: string; types?: string[]; failed?: boolean; limit?: number; sinceNavigation?: boolean }): Promise<NetworkEntry[]>;
  /** A past request in full, with credentials masked. Each body is cut at `maxLength` bytes, 10,000 by default. */
  request(id: number, options?: { maxLength?: number }): Promise<RequestDetail>;
  /** Saves the present page's requests for `routeFromHAR`, and gives the path. Only with `credentials` has it cookies and such headers. */
  har(path: string, options?: { urlFilter?: string | RegExp; credentials?: boolean }): Promise<string>;
  /** The author's code, from source maps: a file, the lines around one of its lines, or the lines that hold a text. With nothing, the files' names. */
  source(fileOrText?: string, line?: number): Promise<string>;
  /** The Core Web Vitals so far. One that the page has not had yet is null. */
  vitals(): Promise<{ lcp: Vital | null; cls: Vital; inp: Vital | null; ttfb: Vital | null; longestScript?: Vital }>;
  /** Runs `step`, such as a click or a reload, and says where the time went. `trace` is a file for DevTools' Performance panel. */
  profile(step: () => unknown, options?: { path?: string }): Promise<Profile>;
}

/** `cpu` is how many times slower. `latency` is in milliseconds, and `download` and `upload` in kilobits a second. */
export interface Conditions {
  device?: string | Device | null; cpu?: number | null; locale?: string | null; timezone?: string | null;
  network?: "offline" | "3G" | "Slow 4G" | "Fast 4G" | { latency?: number; download?: number; upload?: number } | null;
}
