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

export function findBrowser() {
  const folders = process.env.PATH.split(path.delimiter);
  const candidates = [...NAMES.flatMap((name) => folders.map((folder) => path.join(folder, name))), ...APPLICATIONS];
  const found = process.env.TABSHELL_CHROME ?? candidates.find(existsSync);
  if (!found) throw new Error("Install Chrome or Chromium, or set TABSHELL_CHROME to its executable.");
  return found;
}
