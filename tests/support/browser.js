import { existsSync } from "node:fs";
import path from "node:path";
import { IS_LONG_RUN } from "./long-run.js";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "microsoft-edge"];
const APPLICATIONS = ["Google Chrome", "Chromium"].map((name) => `/Applications/${name}.app/Contents/MacOS/${name}`);

/** For a browser that tabshell does not start itself. They keep it off the network, loopback aside. */
export const BROWSER_FLAGS = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-gpu",
  "--disable-quic",
  "--disable-sync",
  "--no-first-run",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost, EXCLUDE *.localhost",
  ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
];

function onPath(names) {
  const folders = process.env.PATH.split(path.delimiter);
  return names.flatMap((name) => folders.map((folder) => path.join(folder, name)));
}

/** Chromium without its windows and services, which takes half the time. A long run uses the full browser. */
export function findHeadlessShell() {
  return IS_LONG_RUN || process.env.TABSHELL_CHROME ? undefined : onPath(["chromium-headless-shell"]).find(existsSync);
}

export function findBrowser() {
  const candidates = [...onPath(NAMES), ...APPLICATIONS];
  const found = process.env.TABSHELL_CHROME ?? candidates.find(existsSync);
  if (!found) throw new Error("Install Chrome or Chromium, or set TABSHELL_CHROME to its executable.");
  return found;
}
