import { existsSync } from "node:fs";
import path from "node:path";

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

/** Chromium without its windows and services, which tabshell takes for headless work. */
export function findHeadlessShell() {
  return onPath(["chromium-headless-shell", "chrome-headless-shell"]).find(existsSync);
}

/** The browser that tabshell would start by itself. */
export const findHeadlessBrowser = () => process.env.TABSHELL_CHROME ?? findHeadlessShell() ?? findBrowser();

export function findBrowser() {
  const candidates = [...onPath(NAMES), ...APPLICATIONS];
  const found = process.env.TABSHELL_CHROME ?? candidates.find(existsSync);
  if (!found) throw new Error("Install Chrome or Chromium, or set TABSHELL_CHROME to its executable.");
  return found;
}
