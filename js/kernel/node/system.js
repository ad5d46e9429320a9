// All that scripts learn of the machine and of how they were started.

import { Object } from "../intrinsics.js";

/** @type {Record<string, string>} */
const NODE_NAMES = { macos: "darwin", x86_64: "x64", aarch64: "arm64" };

/** @typedef {{ cwd: string, homeDir: string | null, tmpDir: string, env: Record<string, string> }} Surroundings */

export const system = {
  cwd: "",
  homeDir: "",
  tmpDir: "",
  platform: "",
  arch: "",
  /** @type {Record<string, string>} */
  env: {},
  /** The script that is being run, if a file is. @type {string | null} */
  main: null,
  /** @type {string[]} */
  args: [],
};

/**
 * @param {Surroundings} surroundings
 * @param {string[]} names Rust's names for the operating system and the processor.
 */
export function noteSystem({ cwd, homeDir, tmpDir, env }, names) {
  const [platform, arch] = names.map((name) => NODE_NAMES[name] ?? name);
  Object.assign(system, { cwd, homeDir: homeDir ?? tmpDir, tmpDir, env, platform, arch });
}
