// What `tabshell watch` says of past runs. The other end is in runtime/src/watch/run.rs and replay.rs.

import type { Entry } from "../protocol.d.ts";

export interface Run {
  file: string;
  name: string;
  host: string | null;
  started: string;
  folder: string;
  outcome: "done" | "failed" | "unfinished" | "running";
  cells: number;
  failures: number;
  error: string | null;
  sites: string[];
  isTraced: boolean;
}

export interface PageRequest {
  type: "request";
  method: string;
  url: string;
  resourceType: string;
  status: number | null;
  failure: string | null;
  ms: number;
}
export interface PageLog { type: "log"; level: string; message: string }

/** Its numbers are places in the replay's lists. */
export interface Step {
  entry: number;
  before: number | null;
  after: number | null;
  target: [x: number, y: number, width: number, height: number] | null;
  activity: (PageRequest | PageLog)[];
}

export interface Shot {
  jpeg: number | null;
  viewport: [width: number, height: number] | null;
  /** Why it has no picture. */
  blank: string | null;
  url: string | null;
  snapshot: string | null;
}

export interface Replay { run: Run; entries: Entry[]; steps: Step[]; shots: Shot[]; jpegs: string[] }
